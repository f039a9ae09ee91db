"""Which outside targets the user has allowed the window to run."""

import shlex
from hashlib import sha256
from pathlib import Path

from workbench.document.folders import user_folder
from workbench.document.model import Project
from workbench.document.targets import CommandTarget, HttpTarget, OutsideTarget, PythonTarget, target_to_data
from workbench.document.values import brief, to_json


def is_trusted(project: Project, target: OutsideTarget) -> bool:
    return _mark(project, target).exists()


def trust(project: Project, target: OutsideTarget) -> None:
    mark = _mark(project, target)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()


def what_it_does(target: OutsideTarget) -> str:
    match target:
        case PythonTarget():
            words = f"Calls {target.python} with {target.interpreter or 'the Python of this app'}"
        case CommandTarget():
            words = f"Runs {shlex.join(target.command)}"
            words += f" in {target.folder}" if target.folder else ""
            words += f", with each case's {', '.join(target.arguments)} as arguments" if target.arguments else ""
        case HttpTarget():
            sent = f", with the values of {', '.join(target.variables)}" if target.variables else ""
            body = "" if target.body is None else f", in the body {brief(target.body, 300)}"
            verb = "Posts" if target.method == "POST" else "Sends"
            words = f"{verb} each case's input to {target.http}{sent}{body}"
    # Line breaks and direction marks could hide part of it.
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in words)


def _mark(project: Project, target: OutsideTarget) -> Path:
    name = sha256(to_json([str(project.folder.resolve()), project.name, target_to_data(target)]).encode()).hexdigest()
    return user_folder("config") / "trusted" / name
