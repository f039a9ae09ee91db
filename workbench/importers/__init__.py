"""Another tool's project in, a project of ours and a report out.

Each module or package in this folder is one `Importer`. All are loaded whenever a project is opened, so each puts off
its heavy imports until `convert` is called.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from workbench.document.errors import FileError
from workbench.document.model import Project


class Note(NamedTuple):
    """One thing that the user of an import should know, and where in the project it applies."""

    topic: str
    message: str
    graph: str = ""
    node: str = ""
    suite: str = ""
    part: str = ""
    """A case, or a part of the original that has no place of its own in the project."""

    @property
    def place(self) -> str:
        return " › ".join(filter(None, (self.graph, self.node, self.suite, self.part)))

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class Imported(NamedTuple):
    """A converted project, and the report of what changed."""

    project: Project
    notes: list[Note]
    nodes: int
    """How many the file has."""
    placeholders: int
    noun: str = "nodes"
    """What the other tool calls the things that became nodes."""
    causes: Sequence[str] = ()
    """Why each placeholder is one, where the importer keeps that."""

    @property
    def summary(self) -> str:
        sizes = f"Graphs: {len(self.project.graphs)}. Suites: {len(self.project.suites)}."
        return f"{self.nodes - self.placeholders} of {self.nodes} {self.noun} were converted. {sizes}"

    def by_topic(self) -> dict[str, list[Note]]:
        """The topics come in the order of their first notes."""
        topics: dict[str, list[Note]] = {}
        for note in self.notes:
            topics.setdefault(note.topic, []).append(note)
        return topics


class Importer(Protocol):
    """The names that an importer's module defines."""

    TOOL: str
    """The other tool's name, as users read it."""
    PATTERNS: tuple[str, ...]
    """The file names that a file dialog offers, such as `*.json`."""

    def recognises(self, path: Path) -> bool:
        """Whether this is one of the tool's files. It may not exist, as where a project is about to be saved."""

    def convert(self, path: Path) -> Imported:
        """Runs nothing, and raises FileError. The project has no path, so that saving cannot write to the original."""


def all_importers() -> list[Importer]:
    """Every importer, in the order of their modules' names."""
    return [cast(Importer, import_module(f"{__name__}.{found.name}")) for found in pkgutil.iter_modules(__path__)]


def importer_for(path: Path) -> Importer | None:
    """The importer that recognises a file, if any does."""
    return next((importer for importer in all_importers() if importer.recognises(path)), None)


def import_file(path: Path) -> Imported:
    """Converts a file that is said to be another tool's. Where none recognises it, as after a renaming, each tries."""
    if importer := importer_for(path):
        return importer.convert(path)
    refusals = []
    for importer in all_importers():
        try:
            return importer.convert(path)
        except FileError as refusal:
            refusals.append(refusal)
    causes = dict.fromkeys(refusal.cause for refusal in refusals)
    raise refusals[0] if len(causes) == 1 else FileError(path, " ".join(causes))


def tool_names() -> str:
    """The tools whose projects can be imported, for a message."""
    return " or ".join(importer.TOOL for importer in all_importers())
