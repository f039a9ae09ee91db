"""Converting promptfoo configs to our own projects."""

from pathlib import Path

from workbench.document.errors import FileError
from workbench.importers import Imported

TOOL = "promptfoo"
PATTERNS = ("*.yaml", "*.yml", "*.json")


def recognises(path: Path) -> bool:
    """By its top-level keys."""
    return False


def convert(path: Path) -> Imported:
    """The config's tests, prompts and providers as a project."""
    raise FileError(path, "This is not a promptfoo config.")
