"""One entry of a config's `providers`, and what must not be copied from it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from workbench.checks.credentials import secrets
from workbench.document.values import Json, as_list, describe, to_text
from workbench.importers.promptfoo.context import FILE, TO_SET_UP, ImportContext, NotCarriedError, is_file

ADDRESS_KEYS = ("apiBaseUrl", "apiHost", "baseUrl", "apiEndpoint", "endpoint")

_FIELDS = ("id", "label", "config", "transform", "prompts", "env", "delay")
_SECRET_KEY = re.compile(
    r"(?i)(.*(api.?key|access.?key|private.?key|token|secret|password|passwd|credentials?)|key|auth|authorization"
    r"|cookie|signature|sig)"
)
_ENVIRONMENT = re.compile(r"\{[{%][^{}]*\benv\b|\$\{\w+\}")


@dataclass(frozen=True)
class Provider:
    id: str
    label: str = ""
    config: dict[str, Json] = field(default_factory=dict)
    transform: Json = None
    prompts: Json = None
    """Its filter."""
    env: dict[str, Json] = field(default_factory=dict)
    why_not: str = ""

    @property
    def is_http(self) -> bool:
        return bool(re.match(r"(?i)https?($|:)", self.id))

    @property
    def title(self) -> str:
        """Its label, or else a short form of its id with nothing secret in it."""
        if self.label:
            return self.label
        if "://" in self.id and not is_file(self.id):
            return re.sub(r".*@", "", re.split(r"[/?#]", self.id.partition("://")[2])[0]) or "address"
        if self.id.startswith("exec:"):
            words = [word for word in self.id.removeprefix("exec:").split()[:2] if not re.search(r"^-|[=:]", word)]
            return " ".join(PurePath(word).name for word in words) or "command"
        if self.id.startswith((FILE, "python:")):
            return PurePath(self.id.removeprefix(FILE).removeprefix("python:")).name
        return re.sub(r"^\w+:((chat|messages|responses|completion):)?(?=.)", "", self.id)


def read_providers(given: Json, context: ImportContext) -> Iterator[Provider]:
    """Each provider, from any of the ways to write one or several."""
    for entry in as_list(given):
        reference: Json = entry.get("id") if isinstance(entry, dict) else entry
        if not (is_file(reference) and reference.lower().endswith((".yaml", ".yml", ".json"))):
            yield _provider(entry)
            continue
        try:
            held = context.data(reference)
        except NotCarriedError as error:
            yield Provider(reference, why_not=str(error))
        else:
            yield from map(_provider, held if isinstance(held, list) and held else [held])


def _provider(entry: Json) -> Provider:
    if isinstance(entry, str):
        return Provider(entry.strip())
    if isinstance(entry, dict) and len(entry) == 1:
        ((key, value),) = entry.items()
        if key not in _FIELDS and isinstance(value, dict):
            entry = {"label": value.get("id"), **value, "id": key}
    if not isinstance(entry, dict) or not isinstance(entry.get("id"), str):
        given = "an object with no id" if isinstance(entry, dict) else describe(entry)
        return Provider("provider", why_not=f"A provider is an id, or an object with one, but this is {given}.")
    config, env = _object(entry.get("config")), _object(entry.get("env"))
    label = to_text(entry.get("label") or "")
    return Provider(entry["id"].strip(), label, config, entry.get("transform"), entry.get("prompts"), env)


def _object(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def is_secret(name: str, value: Json) -> bool:
    """Whether a setting is named like a secret, looks like one, or would be read from the environment."""
    if not isinstance(value, str):
        return type(value) is int and bool(_SECRET_KEY.fullmatch(name))
    if _ENVIRONMENT.search(value) or any(secrets(value)):
        return True
    return bool(_SECRET_KEY.fullmatch(name)) and "{{" not in value


def without_secrets(value: Json, what: str, context: ImportContext, also: tuple[str, ...] = ()) -> Json:
    """The value less each secret in it, and less the keys in `also`. The report names what was left out."""
    if isinstance(value, list):
        return [item for each in value for item in without_secrets({"an item": each}, what, context, also).values()]
    if not isinstance(value, dict):
        return value
    kept = {}
    for name, item in value.items():
        if name in also or is_secret(name, item):
            context.note(TO_SET_UP, f'"{name}" was left out of {what}: a project holds no key, server or variable.')
        else:
            kept[name] = without_secrets(item, what, context, also)
    return kept
