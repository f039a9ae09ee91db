"""Replacing a file so that a crash leaves either the old one or the new one."""

import errno
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import copyfileobj
from typing import BinaryIO

from workbench.document.errors import FileError
from workbench.document.packed import PackedContent, opened


def write_atomically(path: Path, data: bytes | PackedContent) -> None:
    """Replace one file, or raise FileError and leave it as it was."""
    write_together({path: data})


def write_together(contents: Mapping[Path, bytes | PackedContent]) -> None:
    """No file is replaced until all have been written. Then they are replaced in the order given."""
    with ExitStack() as everything:
        replacements = {}
        try:
            for path, data in contents.items():
                replacements[path] = everything.enter_context(ExitStack())
                file = replacements[path].enter_context(replacing(path))
                copyfileobj(opened(data), file)
                # A full disk may only show here.
                file.flush()
                os.fsync(file.fileno())
            for path in contents:
                replacements[path].close()
        except OSError as error:
            raise FileError(path, f"Cannot save the file: {error.strerror}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the file's place when the block ends without an error."""
    target = Path(os.path.realpath(path))
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    # Replacing needs only the folder's permission, so it would overwrite a read-only file.
    if mode is not None and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    # Not tempfile, whose files are private: a new file gets the permissions that the user's umask gives.
    temporary = target.parent / f".{os.urandom(8).hex()}.tmp"
    try:
        with temporary.open("xb") as file:
            if mode is not None:
                temporary.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
