"""Converting promptfoo configs to our own projects."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.document.errors import FileError
from workbench.document.model import SUFFIX
from workbench.importers import Imported

TOOL = "promptfoo"
PATTERNS = ("*.yaml", "*.yml", "*.json")

_USUAL_NAME = re.compile(r"(?i)promptfooconfig\b.*\.(ya?ml|json|[cm]?[jt]s)")
_FIRST_ENTRY = re.compile(r"^([ \t]*)(?!---|//|```|[#%]|\{\s*$)(\S)", re.MULTILINE)
_TEST_KEYS = {"tests", "defaultTest", "scenarios", "redteam"}


def recognises(path: Path) -> bool:
    """By its top-level keys, whatever its name. The usual name is enough, so that a broken config is told as one."""
    usual = _USUAL_NAME.fullmatch(path.name)
    if path.name.endswith(SUFFIX) or not (usual or f"*{path.suffix.lower()}" in PATTERNS):
        return False
    keys = _top_keys(path)
    if "format" in keys:
        return False
    if usual or "defaultTest" in keys or {"prompts", "providers"} <= keys:
        return True
    return bool(keys & _TEST_KEYS and keys & {"prompts", "providers", "targets"})


def convert(path: Path) -> Imported:
    """The config's tests, prompts and providers as a project."""
    from workbench.importers.promptfoo.importer import import_promptfoo

    return import_promptfoo(path)


def _top_keys(path: Path) -> set[str]:
    """Found without parsing YAML, which is slow, and so also in a file that does not parse."""
    from workbench.document.yaml_reader import read_text

    try:
        text = read_text(path).removeprefix("\ufeff").replace("\r", "\n") if path.is_file() else ""
    except (FileError, OSError):
        return set()
    first = _FIRST_ENTRY.search(text)
    if not first or first[2] in "-[":
        return set()
    with suppress(msgspec.DecodeError, RecursionError):
        return set(msgspec.json.decode(text, type=dict[str, msgspec.Raw]))
    return set(re.findall(rf"""^{first[1]}["']?(\w+)["']?[^\S\n]*:""", text, re.MULTILINE))
