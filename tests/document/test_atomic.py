import errno
import os

import pytest

from workbench.document.atomic import write_atomically
from workbench.document.errors import FileError


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and symbolic links")
def test_writes_through_a_link_and_keeps_permissions(path):
    path.chmod(0o640)
    link = path.with_name("link")
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_a_full_disk_leaves_the_old_file_and_no_other(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match="No space left"):
        write_atomically(path, b"new")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_read_only_file_is_refused(path):
    path.chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("this user can write to any file")
    with pytest.raises(FileError, match="read-only"):
        write_atomically(path, b"new")


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(FileError, match="Cannot save"):
        write_atomically(tmp_path / "missing" / "file", b"new")
