"""A copy of unsaved work, kept outside the project until it is saved or given up."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

import msgspec
from msgspec.json import encode

from workbench.document.atomic import replacing
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.folders import user_folder
from workbench.document.model import Project
from workbench.document.project_data import from_data, to_data
from workbench.document.values import Json
from workbench.workspace.editing import Workspace

_SLICE = 100


class _Stopped(Exception):
    pass


class Unsaved(msgspec.Struct):
    path: str
    project: Json
    """None where only case files were edited."""
    digests: dict[str, str]
    """Of the files as they were when the edits began."""
    case_files: dict[str, Json]
    """Last, since it is written a piece at a time."""


def recovery_folder() -> Path:
    folder = user_folder("state") / "recovery"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def unsaved_work(workspace: Workspace, project: Project) -> Unsaved:
    data = to_data(project) if workspace.is_edited(project, project.path) else None
    digests = {str(file): digest for file, digest in workspace.versions.digests.items()}
    return Unsaved(str(project.path or ""), data, digests, dict(workspace.edited_cases(project)))


def keep(file: Path, unsaved: Unsaved, stop: Event) -> None:
    """Replace the copy, unless `stop` is set before it is whole."""
    try:
        with suppress(_Stopped), replacing(file) as stream:
            for piece in _pieces(unsaved):
                if stop.is_set():
                    raise _Stopped
                stream.write(piece)
    except OSError as error:
        raise FileError(file, f"Cannot save the file: {error.strerror}.") from error


def _pieces(unsaved: Unsaved) -> Iterator[bytes]:
    """Its JSON. In one piece it would hold the interpreter, and so the window, and double the memory."""
    yield encode(msgspec.structs.replace(unsaved, case_files={})).removesuffix(b"}}")
    for number, (name, records) in enumerate(unsaved.case_files.items()):
        yield b"," * bool(number) + encode(name) + b":["
        for at in range(0, len(records), _SLICE):
            yield b"," * bool(at) + encode(records[at : at + _SLICE], enc_hook=dict)[1:-1]
        yield b"]"
    yield b"}}"


def read_unsaved(file: Path) -> Unsaved:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Unsaved)
    except (OSError, ValueError) as error:
        raise FileError(file, f"The unsaved work cannot be read: {error}.") from None


def restore(unsaved: Unsaved, workspace: Workspace) -> tuple[Project, Project]:
    """The project as it is on disk, and with the unsaved work."""
    path = Path(unsaved.path) if unsaved.path else None
    try:
        saved = workspace.open(path) if path else Project()
    except WorkbenchError:
        if unsaved.project is None:
            raise
        saved = Project(path=path)
    edited = saved if unsaved.project is None else from_data(unsaved.project)
    files = {**saved.case_files, **{name: tuple(records) for name, records in unsaved.case_files.items()}}
    edited = workspace.reloaded(replace(edited, path=path, case_files=files), "mine")
    # A file that has changed since then is a conflict like any other.
    versions = {Path(file): digest for file, digest in unsaved.digests.items()}
    workspace.versions.digests |= {
        file: digest for file, digest in versions.items() if workspace.is_edited(edited, file)
    }
    return saved, edited
