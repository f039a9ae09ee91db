"""The keys that a config holds, so that they are kept out of the project and the report wherever else they turn up."""

import re
from collections.abc import Iterator

from workbench.document.values import Json

REMOVED = "[key removed]"

_KEY_NAME = re.compile(r"(?i)api[-_ ]?key$|^authorization$|(access|auth|api|bearer)[-_]?token$|client[-_]?secret$")
_KEY_NAME_IN_SETTINGS = re.compile(r"(?i)(key|token|secret|password|passphrase|cookie)$")
_SETTINGS = ("env", "provider", "providers")
# A stand-in such as "not-needed", a variable's name or a template is no key.
_KEY = re.compile(r"(?:(?:Bearer|Basic|Token) +)?(?![A-Z_]+$|[a-z_-]{,15}$|file:)([^\s{}$]{8,})")


class ConfigKeys:
    """Those of one config."""

    def __init__(self, *documents: Json) -> None:
        found = sorted({key for document in documents for key in _keys_in(document, False)}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, found))) if found else None

    def removed_from(self, value: Json) -> Json:
        """A copy with a mark in place of each."""
        if self._pattern is None:
            return value
        if isinstance(value, dict):
            return {self.removed_from(name): self.removed_from(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.removed_from, value))
        return self._pattern.sub(REMOVED, value) if isinstance(value, str) else value

    def are_in(self, value: Json) -> bool:
        """Whether any text in it holds one."""
        return bool(self.removed_from(value) != value)


def _keys_in(value: Json, in_settings: bool) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _keys_in(item, in_settings)
    for name, item in value.items() if isinstance(value, dict) else ():
        is_named = _KEY_NAME.search(name) or (in_settings and _KEY_NAME_IN_SETTINGS.search(name))
        if is_named and isinstance(item, str) and (key := _KEY.fullmatch(item.strip())):
            yield key[1]
        yield from _keys_in(item, in_settings or name in _SETTINGS)
