"""Files that a project names outside its own folder, and which of them the user has allowed the window to use."""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from workbench.document.folders import home_of, user_folder
from workbench.document.model import Panel, Project, Suite
from workbench.document.targets import CommandTarget, PromptTarget, PythonTarget, Target
from workbench.document.values import to_text
from workbench.results.snapshot import Scope
from workbench.runs.store import FILE, default_folder


def withheld(project: Project, files: Iterable[Path]) -> list[Path]:
    """Those of the real files that lie outside, and have not been allowed."""
    if project.path is None:
        # Nobody else has had a hand in a project that was never saved.
        return []
    home = home_of(project.folder)
    outside = (file for file in dict.fromkeys(files) if not file.is_relative_to(home))
    return [file for file in outside if not _mark(project, file).exists()]


def withheld_cases(project: Project, suite: Suite) -> list[Path]:
    """The suite's case file, if the window may not read it yet. What is no file is refused without a question."""
    files = [project.file(suite.cases)] if isinstance(suite.cases, str) else []
    return withheld(project, filter(os.path.isfile, files))


def allow(project: Project, files: Iterable[Path]) -> None:
    """Remember, for projects in this folder, that the user agrees to the use of these real files."""
    for file in withheld(project, files):
        mark = _mark(project, file)
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def carry_permissions(before: Project, after: Project) -> None:
    """What a project could use, it can still use once it has been saved in another folder."""
    files = list(_case_files(before, before.suites))
    for panel in before.panels.values():
        files += panel_files(before, panel)
    allow(after, set(files).difference(withheld(before, files)))


def run_files(project: Project, suites: Iterable[str], scope: Scope) -> list[Path]:
    """The real files that a run of these suites reads, runs or stores its results in."""
    names = [name for name in suites if name in project.suites]
    files = [Path(os.path.realpath(scope.cases))] if scope.cases else list(_case_files(project, names))
    if not scope.outputs_of:
        for name in names:
            for target in project.suites[name].targets:
                files += target_files(project, target)
    return [*files, project.file(str(default_folder(project) / FILE))]


def panel_files(project: Project, panel: Panel) -> list[Path]:
    """The real file that holds a panel's data, if one does."""
    name = to_text(panel.sample.get("file") or "")
    return [project.file(name)] if name else []


def _case_files(project: Project, suites: Iterable[str]) -> Iterator[Path]:
    for name in suites:
        if isinstance(cases := project.suites[name].cases, str):
            yield project.file(cases)


def target_files(project: Project, target: Target) -> list[Path]:
    """The real files that it reads or runs. An interpreter or program is named by the question about the target."""
    names: tuple[str, ...] = ()
    if isinstance(target, PythonTarget):
        script = target.python.rpartition(":")[0]
        names = script, f"{script.replace('.', '/')}.py"
    elif isinstance(target, CommandTarget):
        names = tuple(str(Path(target.folder, word)) for word in target.command[1:])
    elif isinstance(target, PromptTarget) and target.file:
        names = (target.file,)
    return [project.file(name) for name in names if os.path.isfile(project.folder / name)]  # noqa: PTH113


def _mark(project: Project, file: Path) -> Path:
    name = sha256(ascii([str(project.folder.resolve()), str(file)]).encode()).hexdigest()
    return user_folder("config") / "trusted" / name
