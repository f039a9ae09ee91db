"""What follows a project that is saved under another name or elsewhere: its paths, runs and cached replies."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from workbench.document.model import Project, Suite
from workbench.document.targets import CommandTarget, PromptTarget, PythonTarget, Target
from workbench.runs.store import FILE, Store, StoredRun, default_folder


def copy_runs(before: Project, after: Project) -> dict[str, str]:
    """Returns the new id of each run, by its old one. Projects in one folder share a store, so ids can change."""
    from workbench.models import cache

    source, destination = default_folder(before), default_folder(after)
    if (source / cache.FILE).exists() and source.resolve() != destination.resolve():
        with cache.Cache(destination) as replies:
            replies.copy_from(source)
    if not (source / FILE).exists():
        return {}
    with Store(source) as store:
        oldest_first = list(store.runs(before.name))[::-1]
    if not oldest_first:
        return {}
    with _Runs(destination) as runs:
        return runs.copy_from(source, oldest_first, after.name)


def forget_unsaved_runs() -> None:
    """Delete the runs of a project that was never saved, so that the next one starts with none."""
    for file in default_folder(Project()).iterdir():
        # Windows refuses while a pass that was told to stop still has the file open.
        with suppress(OSError):
            file.unlink()


class _Runs(Store):
    def copy_from(self, folder: Path, runs: list[StoredRun], project: str) -> dict[str, str]:
        # Saving back under an earlier name must not bring a run a second time.
        present = {run.started: run.id for run in self.runs(project)}
        ids: dict[str, str] = {}
        with self._faults():
            self._db.execute("ATTACH ? AS source", (str(folder / FILE),))
            with self._db:
                for run in runs:
                    ids[run.id] = present.get(run.started) or self._copy(run, project, ids)
        return ids

    def _copy(self, run: StoredRun, project: str, ids: dict[str, str]) -> str:
        scope = msgspec.structs.replace(
            run.snapshot.scope, outputs_of=ids.get(run.snapshot.scope.outputs_of, _gone(run))
        )
        snapshot = msgspec.json.encode(msgspec.structs.replace(run.snapshot, project=project, scope=scope))
        added = self._db.execute(
            "INSERT INTO main.runs (project, started, ended, tally, snapshot) "
            "SELECT ?, started, ended, tally, ? FROM source.runs WHERE id = ?",
            (project, snapshot, run.id),
        )
        self._db.execute(
            "INSERT INTO main.batches "
            "SELECT ?, suite, first, last, faults, results, evidence FROM source.batches WHERE run = ?",
            (added.lastrowid, run.id),
        )
        return str(added.lastrowid)


def _gone(run: StoredRun) -> str:
    """What stands for a deleted run whose outputs were judged again: its id may be another run's in this store."""
    return "(deleted)" if run.snapshot.scope.outputs_of else ""


def relative_path(path: Path, folder: Path) -> str:
    """A file as a project in this folder names it."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:
        # Another drive, on Windows.
        return path.resolve().as_posix()


def moved(project: Project, folder: Path) -> Project:
    """The project as it must be written in that folder, to point to the same files."""

    def rebase(name: str) -> str:
        return relative_path(project.folder / name, folder)

    def moved_target(target: Target) -> Target:
        """What names no file that is there may be a module, or be meant for the new folder."""
        match target:
            case PythonTarget(python) if os.path.isfile(project.folder / python.rpartition(":")[0]):  # noqa: PTH113
                script, _, function = python.rpartition(":")
                return msgspec.structs.replace(target, python=f"{rebase(script)}:{function}")
            case PromptTarget(file=str(file)) if os.path.isfile(project.folder / file):  # noqa: PTH113
                return msgspec.structs.replace(target, prompt={"file": rebase(file)})
            case CommandTarget(folder=start) if start:
                return msgspec.structs.replace(target, folder=rebase(start))
        return target

    def moved_suite(suite: Suite) -> Suite:
        variants = {
            name: variant if variant.target is None else replace(variant, target=moved_target(variant.target))
            for name, variant in suite.variants.items()
        }
        cases = rebase(suite.cases) if isinstance(suite.cases, str) else suite.cases
        return replace(suite, cases=cases, target=moved_target(suite.target), variants=variants)

    suites = {name: moved_suite(suite) for name, suite in project.suites.items()}
    panels = dict(project.panels)
    for name, panel in project.panels.items():
        if isinstance(file := panel.sample.get("file"), str) and file:
            panels[name] = replace(panel, sample={**panel.sample, "file": rebase(file)})
    case_files = {rebase(name): held for name, held in project.case_files.items()}
    return replace(project, suites=suites, panels=panels, case_files=case_files)
