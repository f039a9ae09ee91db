"""What every converter is given: the report, and the files that a config may name."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from workbench.document.errors import FileError, WorkbenchError
from workbench.document.folders import home_of
from workbench.document.values import Json, parse_json
from workbench.document.yaml_reader import YamlError, place, read_text, read_yaml
from workbench.importers import Note

FILE = "file://"
MAX_READ = 50_000_000
"""Characters, over all the files that one config names."""

NOT_CARRIED = "Not carried over"
DIFFERS = "Works differently"
UNCHECKED = "Passes in promptfoo without being checked"
TO_SET_UP = "To set up"

Vars = Mapping[str, Json]
OneLineCheck = dict[str, Json]
"""A check as a project file spells it."""

_SECRET_FILE = re.compile(
    r"(?i)\.env(rc|\..*)?|.*\.(env|pem|key|p12|pfx)|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|npmrc|pypirc|pgpass)"
    r"|\.git(-credentials)?|\.(ssh|aws|gnupg|kube|docker)|\.?(credentials|secrets?)(\.(json|ya?ml|toml))?"
)


class NotCarriedError(WorkbenchError):
    """A part of the config has no counterpart here. The message says why, in full sentences."""


def placeholder(original: str, why: str) -> OneLineCheck:
    """A check that is an error in every case that has it."""
    return {"type": "placeholder", "original": original, "why": why}


def is_file(value: Json) -> bool:
    """Whether the value is a `file://` reference."""
    return isinstance(value, str) and value.startswith(FILE)


class Context:
    """One import: where the config is, and what there is to tell about it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.absolute().parent.resolve()
        self.place = ""
        """What is being converted, such as a test's id. A note applies there unless it says otherwise."""
        self._home = home_of(self.folder)
        self._places: dict[tuple[str, str], dict[str, None]] = {}
        self._texts: dict[Path, str] = {}
        self._read = 0

    def note(self, topic: str, message: str, place: str = "") -> None:
        """Adds to the report. The same message in many places is given once."""
        self._places.setdefault((topic, message), {})[place or self.place or self.path.name] = None

    @property
    def notes(self) -> list[Note]:
        notes = []
        for (topic, message), (first, *others) in self._places.items():
            where = f"{first} and {len(others):,} more" if others else first
            notes.append(Note(topic, message, node=where))
        return notes

    def locate(self, reference: str) -> Path:
        """The real file behind a path or `file://` value, which need not exist. It may be no outside or secret one."""
        name = reference.removeprefix(FILE)
        if "\0" in name:
            raise NotCarriedError("A file's name cannot hold the character U+0000.")
        file = Path(os.path.realpath(self.folder / name))
        if not file.is_relative_to(self._home):
            raise NotCarriedError(
                f"{name} lies outside the config's repository or folder, so it was not read. Copy it in."
            )
        if any(map(_SECRET_FILE.fullmatch, (Path(name).name, *file.relative_to(self._home).parts))):
            raise NotCarriedError(f"{name} is named like a file of secrets, so it was not read.")
        return file

    def file(self, reference: str) -> Path:
        """As `locate`, for a file that must be there."""
        file = self.locate(reference)
        if not os.path.isfile(file):  # noqa: PTH113
            raise NotCarriedError(f"The file {reference.removeprefix(FILE)} is missing.")
        return file

    def text(self, reference: str) -> str:
        """A file's text, untrimmed, without a byte order mark and with plain line endings."""
        file = self.file(reference)
        if file not in self._texts:
            try:
                text = read_text(file)
            except FileError as error:
                raise NotCarriedError(f"{reference.removeprefix(FILE)}: {error.cause}") from None
            self._read += len(text)
            if self._read > MAX_READ:
                raise FileError(self.path, f"The files that this config names hold more than {MAX_READ // 10**6} MB.")
            self._texts[file] = text.removeprefix("\ufeff").replace("\r\n", "\n")
        return self._texts[file]

    def data(self, reference: str) -> Json:
        """What a JSON or YAML file holds."""
        text = self.text(reference)
        try:
            return parse_data(text)
        except YamlError as error:
            line, _ = place(text, error.index)
            raise NotCarriedError(f"{reference.removeprefix(FILE)}, line {line}: {error.cause}") from None

    def render(self, template: str, variables: Vars) -> str:
        """The text that promptfoo's Nunjucks would give."""
        from workbench.checks.jinja import TemplateError, render

        try:
            return render(template, variables)
        except TemplateError as error:
            raise NotCarriedError(str(error)) from None


def parse_data(text: str) -> Json:
    """JSON or YAML. Raises YamlError."""
    try:
        return parse_json(text)
    except ValueError:
        return read_yaml(text).value
