"""Taking a draft into a project: one that is open, or a new file made for it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from workbench.analysis.drafting.result import Draft
from workbench.document import edits
from workbench.document.atomic import write_atomically
from workbench.document.errors import EditError, FileError, did_you_mean
from workbench.document.fields import place_named
from workbench.document.guessing import guess_columns
from workbench.document.model import Graph, Project, Suite
from workbench.document.project_file import text_to_save
from workbench.engine.catalog import Catalog
from workbench.engine.editing import unused_starters
from workbench.workspace.moving import relative_path
from workbench.workspace.starting import Start

DRAFTED = "drafted"


def accept_draft(project: Project, suite: str, graph: str, draft: Draft, chosen: Collection[str]) -> Project:
    """Add the chosen checks to a graph, which may be new, and make it the suite's validator.

    A role that the project already maps keeps its model, since other graphs may ask it.
    """
    if suite not in project.suites:
        raise EditError(f'The suite "{suite}" is no longer in the project.')
    checks = edits.extract(draft.graph, chosen)
    kept = Graph()
    if graph in project.graphs:
        kept = edits.remove_nodes(project.graphs[graph], unused_starters(project, graph))
    lacking = [name for name, node in checks.nodes.items() if node not in kept.nodes.values()]
    if not lacking:
        raise EditError("The validator already has these checks.")
    joined, _ = edits.insert(kept, edits.extract(checks, lacking), (0, 0))
    asked = Catalog({graph: checks}).roles(graph)
    new_roles = {role: model for role, model in draft.models.items() if role in asked and role not in project.models}
    project = replace(edits.put_graph(project, graph, joined), models={**project.models, **new_roles})
    fitted = draft.saw_sample or project.suites[suite].fitted_to_labels
    return edits.put_suite(project, suite, replace(project.suites[suite], validator=graph, fitted_to_labels=fitted))


class NewProject:
    """The project to come. Whatever would keep it from being written is found before any drafting."""

    def __init__(
        self, cases: Path, path: Path, encoding: str, columns: Mapping[str, str], *, replacing: bool = False
    ) -> None:
        """`columns` correct what is guessed from the file."""
        self._cases, self._path, self._replacing = cases, path, replacing
        start = Start(cases, encoding)
        self._check_path()
        for name in columns:
            if name not in start.mapper.choices:
                raise FileError(cases, f'It has no column "{name}".{did_you_mean(name, start.mapper.choices)}')
        # A field that the user gave to one column is not also guessed for another.
        guesses = start.mapper.choices.items()
        start.mapper.choices = {name: "metadata" if field in columns.values() else field for name, field in guesses}
        start.mapper.choices.update(_doubted_labels(start.mapper.choices, columns))
        start.mapper.choices.update(columns)
        mapped = {} if start.is_recording else start.mapper.columns()
        folder = path.absolute().parent.resolve()
        self.suite = Suite(DRAFTED, cases=relative_path(cases, folder), columns=mapped, encoding=encoding)
        self.project = Project(suites={DRAFTED: self.suite}, path=folder / path.name)

    def write(self, draft: Draft) -> None:
        """Save the project with the draft as its validator."""
        self._check_path()
        suite = replace(self.suite, fitted_to_labels=draft.saw_sample)
        project = replace(self.project, graphs={DRAFTED: draft.graph}, suites={DRAFTED: suite}, models=draft.models)
        write_atomically(self._path, text_to_save(project, self._path).encode())

    def _check_path(self) -> None:
        path = self._path
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise FileError(path, "Name a file in a folder that exists, such as drafted.workbench.yaml.")
        if path.exists() and path.samefile(self._cases):
            raise FileError(path, "The file of cases is never overwritten. Choose another name.")
        if path.exists() and not self._replacing:
            raise FileError(path, "It exists already. Choose another name, or give --force to replace it.")


def _doubted_labels(guesses: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """A column that is named like labels, but was passed over for a cell that is none, where no other has any.

    Reading it as labels names that cell, which says more than that nothing is labelled.
    """
    if any(field.partition(".")[0] in ("label", "must_fail") for field in {**guesses, **given}.values()):
        return {}
    named = [name for name in guesses if place_named(name) == ("label",)]
    return {named[0]: "label"} if named else guess_columns(guesses, ["label"])
