"""A role's models as one text, which is how a project, a run and the command line hold them: `local, openai:NAME`."""

import re
from collections.abc import Iterable

# A gateway's model may have a comma in its name, so a comma divides only before a space or the start of a model.
_BETWEEN_MODELS = re.compile(r",(?=\s|$|local\b|[\w.-]+:)", re.IGNORECASE)


def split_models(text: str) -> list[str]:
    """The models in a role's text, in order. It may have the brackets of a list."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [model.strip() for model in _BETWEEN_MODELS.split(text) if model.strip()]


def join_models(models: Iterable[str]) -> str:
    """The text for a role with these models."""
    return ", ".join(models)
