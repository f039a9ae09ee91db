"""What every converter is given: the report, and the files that a config may name."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from workbench.checks.jinja import TemplateError, Work, render
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.folders import home_of
from workbench.document.names import Names
from workbench.document.values import Json, parse_json
from workbench.document.yaml_reader import YamlError, place, read_text, read_yaml
from workbench.importers import Note

FILE = "file://"
MAX_READ = 50_000_000
"""Characters, over all the files that one config names."""
MAX_TEMPLATE_STEPS = 3_000_000
MAX_TEMPLATE_CHARACTERS = 200_000_000

NOT_CARRIED = "Not carried over"
DIFFERS = "Works differently"
UNCHECKED = "Passes in promptfoo without being checked"
TO_SET_UP = "To set up"

Vars = Mapping[str, Json]
OneLineCheck = dict[str, Json]
"""A check as a project file spells it."""

_WILDCARD = re.compile(r"[*?\[]")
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


class ImportContext:
    """One import: where the config is, and what there is to tell about it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.absolute().parent.resolve()
        self.place = ""
        """What is being converted, such as a test's id. A note applies there unless it says otherwise."""
        self.config: dict[str, Json] = {}
        self.suites: dict[str, str] = {}
        """The suite of each case, by its id."""
        self.reads_prompt = False
        """Whether a script may read `context.prompt`, so that targets must report what they send."""
        self._roles: dict[str, str] = {}
        self._data: dict[Path, Json] = {}
        self._home = home_of(self.folder)
        self._places: dict[tuple[str, str], dict[str, None]] = {}
        self._texts: dict[Path, str] = {}
        self._read = 0
        self._work = Work()

    def note(self, topic: str, message: str, place: str = "") -> None:
        """Adds to the report. The same message in many places is given once."""
        self._places.setdefault((topic, message), {})[place or self.place or self.path.name] = None

    @property
    def notes(self) -> list[Note]:
        notes = []
        for (topic, message), (first, *others) in self._places.items():
            where = f"{first} and {len(others):,} more" if others else first
            notes.append(Note(topic, message, suite=self.suites.get(first, ""), part=where))
        return notes

    def role_for(self, model: str) -> str:
        """The role of a grading model: `judge` for the first, then `judge 2`. The empty name leaves it unset."""
        if model not in self._roles:
            self._roles[model] = Names(self._roles.values()).take("judge")
        return self._roles[model]

    @property
    def judges(self) -> dict[str, str]:
        """Grading models by role."""
        return {role: model for model, role in self._roles.items() if model}

    @property
    def documents(self) -> list[Json]:
        """What the JSON and YAML files that were read hold."""
        return list(self._data.values())

    def locate(self, reference: str) -> Path:
        """The real file behind a path or `file://` value, which need not exist. It may be no outside or secret one."""
        name = reference.removeprefix(FILE)
        if "\0" in name:
            raise NotCarriedError("A file's name cannot hold the character U+0000.")
        file = Path(os.path.realpath(self.folder / name))
        if not file.is_relative_to(self._home):
            if not os.path.lexists(file) and not _WILDCARD.search(name):
                raise NotCarriedError(f"The file {name} is missing.")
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
            self.count_read(len(text))
            self._texts[file] = text.removeprefix("\ufeff").replace("\r\n", "\n")
        return self._texts[file]

    def count_read(self, size: int) -> None:
        """Raises FileError once too much has been read."""
        self._read += size
        if self._read > MAX_READ:
            raise FileError(self.path, f"The files that this config names hold more than {MAX_READ // 10**6} MB.")

    def data(self, reference: str) -> Json:
        """What a JSON or YAML file holds."""
        file, text = self.file(reference), self.text(reference)
        try:
            if file not in self._data:
                self._data[file] = parse_data(text)
            return self._data[file]
        except YamlError as error:
            line, _ = place(text, error.index)
            raise NotCarriedError(f"{reference.removeprefix(FILE)}, line {line}: {error.cause}") from None

    def render(self, template: str, variables: Vars) -> str:
        """The text that promptfoo's Nunjucks would give."""
        try:
            return render(template, variables, self._work)
        except TemplateError as error:
            raise NotCarriedError(str(error)) from None
        finally:
            if self._work.steps > MAX_TEMPLATE_STEPS or self._work.characters > MAX_TEMPLATE_CHARACTERS:
                limits = f"{MAX_TEMPLATE_STEPS:,} steps or {MAX_TEMPLATE_CHARACTERS:,} characters"
                raise FileError(self.path, f"The templates in this config take more than {limits} to fill in.")

    def matches(self, reference: str) -> list[str]:
        """The files that a pattern with `*` stands for, in order of their names. Any other path stands for itself."""
        pattern = reference.removeprefix(FILE)
        if not _WILDCARD.search(pattern) or os.path.isfile(self.locate(pattern)):  # noqa: PTH113
            return [reference]
        start = _WILDCARD.split(pattern, maxsplit=1)[0].rpartition("/")
        folder, rest = "".join(start[:2]), pattern.removeprefix("".join(start[:2]))
        if ".." in Path(rest).parts:
            raise NotCarriedError(f'{pattern} has ".." after a wildcard, so it was not read.')
        real = self.locate(folder)
        try:
            found = sorted(file.relative_to(real) for file in real.glob(rest) if not file.is_dir())
        except (OSError, ValueError):
            found = []
        shown = (name for name in found if rest.startswith(".") or not name.name.startswith("."))
        if not (files := [FILE + folder + name.as_posix() for name in shown]):
            raise NotCarriedError(f"No file matches {pattern}.")
        return files


def parse_data(text: str) -> Json:
    """JSON or YAML. Raises YamlError."""
    try:
        return parse_json(text)
    except ValueError:
        return read_yaml(text).value
