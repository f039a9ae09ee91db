"""Noticing that files have changed on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from stat import S_ISREG


class FileVersions:
    """A digest of each file as it was last read or written."""

    def __init__(self) -> None:
        self.digests: dict[Path, str] = {}
        self._seen: dict[Path, tuple[object, str]] = {}

    def take(self, file: Path) -> None:
        self.digests[file] = self._digest(file)

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """Takes the digest from before the read, so that a change during it is still noticed, and only if it worked."""
        digest = self._digest(file)
        yield
        self.digests[file] = digest

    def update(self, other: "FileVersions") -> None:
        """Take over what another has taken, without reading the files again."""
        self.digests |= other.digests
        self._seen |= other._seen

    def forget(self, file: Path | None) -> None:
        if file:
            self.digests.pop(file, None)

    def changed(self) -> list[Path]:
        """A file that is gone does not count: there is nothing to load from it, and nothing to overwrite."""
        return [file for file, digest in self.digests.items() if self._digest(file) not in (digest, "")]

    def touched(self) -> bool:
        """Whether `changed` would have to read a file."""
        marks = {file: file_mark(file) for file in self.digests}
        return any(mark and mark != self._seen.get(file, (None,))[0] for file, mark in marks.items())

    def state(self) -> list[str]:
        """Differs whenever the content of any of the files does."""
        return [self._digest(file) for file in self.digests]

    def _digest(self, file: Path) -> str:
        if not (mark := file_mark(file)):
            return ""
        if file not in self._seen or self._seen[file][0] != mark:
            try:
                with file.open("rb") as stream:
                    self._seen[file] = mark, file_digest(stream, "sha256").hexdigest()
            except OSError:
                return ""
        return self._seen[file][1]


def file_mark(file: Path) -> tuple[int, ...]:
    """Differs once the file has been written. Empty for one that is gone, and for a device or a pipe."""
    try:
        status = file.stat()
    except OSError:
        return ()
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino) if S_ISREG(status.st_mode) else ()
