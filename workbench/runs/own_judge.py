"""Keeping the model that makes an output apart from the one that judges it."""

from collections.abc import Iterable
from contextlib import suppress

from workbench.document.model import Suite
from workbench.document.roles import split_models
from workbench.document.targets import GraphTarget, PromptTarget
from workbench.engine.catalog import Catalog
from workbench.models.base import ModelSetupError
from workbench.models.names import WRITER
from workbench.models.roles import Roles, chatting_models


def writer_roles(catalog: Catalog, suite: Suite) -> list[str]:
    """The roles that make the suite's outputs."""
    if isinstance(suite.target, PromptTarget):
        return [WRITER]
    return catalog.roles(suite.target.graph) if isinstance(suite.target, GraphTarget) else []


def writer_models(catalog: Catalog, suite: Suite, roles: Roles) -> dict[str, str]:
    """By role, the models that make the suite's outputs."""
    return _models(writer_roles(catalog, suite), roles)


def own_judges(catalog: Catalog, validator: str, roles: Roles, writers: Iterable[str]) -> list[str]:
    """The models of the validator that are among those which make its outputs."""
    return judging_own(writers, _models(catalog.roles(validator), roles).values())


def judging_own(writers: Iterable[str], judges: Iterable[str]) -> list[str]:
    """Given the texts of the roles that write and of those that judge, the models that do both."""
    judging = {model for text in judges for model in split_models(text)}
    return sorted(judging.intersection(chatting_models(writers)))


def own_judge_warning(model: str) -> str:
    """What to tell the user of such a model."""
    return f"{model} judges outputs that it made itself, and may favour them. Give the judge another model."


def _models(names: list[str], roles: Roles) -> dict[str, str]:
    found = {}
    for name in names:
        # A role with no model is reported as a problem of its own.
        with suppress(ModelSetupError):
            found[name] = roles.model_for(name)
    return found
