"""The errors that users are meant to read."""

from collections.abc import Iterable
from pathlib import Path


class WorkbenchError(Exception):
    """Something the user can put right. The message is complete: show it without a traceback."""


class FileError(WorkbenchError):
    def __init__(self, path: Path, cause: str, line: int | None = None, column: int | None = None) -> None:
        self.path, self.cause, self.line, self.column = path, cause, line, column
        place = ":".join(str(part) for part in (path, line, column) if part is not None)
        super().__init__(f"{place}: {cause}")


class EditError(WorkbenchError):
    """An edit was refused, and the project is as it was."""


def nearest(word: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    import difflib

    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no name is close."""
    close = nearest(word, known, cutoff=0.5)
    return f' Did you mean "{close}"?' if close else ""
