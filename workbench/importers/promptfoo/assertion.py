"""One assertion as its converter sees it: its value rendered or read, and its threshold."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from workbench.checks.jinja import is_template
from workbench.document.values import Json, describe
from workbench.importers.promptfoo.context import ImportContext, NotCarriedError, OneLineCheck, Vars, is_file
from workbench.nodes.scores import as_score

NOT = "not-"

_ONE_VAR = re.compile(r"\{\{\s*(?!(?:true|false|null|none)\b)([A-Za-z_]\w*)\s*\}\}")


class DependsOnTestError(Exception):
    """The assertion was asked for as one check for all tests, but each needs its own."""


@dataclass(frozen=True)
class Assertion:
    """`variables` is None where the check is to serve every test."""

    written: dict[str, Json]
    variables: Vars | None
    options: dict[str, Json]
    context: ImportContext

    @property
    def type(self) -> str:
        """Without any `not-`."""
        return str(self.written.get("type", "")).removeprefix(NOT)

    @property
    def negated(self) -> bool:
        return str(self.written.get("type", "")).startswith(NOT)

    def value(self) -> Json:
        """The value, read from its file or rendered. Texts in a list are rendered too, but not those in an object."""
        value = self.written.get("value")
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        return self._resolved(value)

    def text(self) -> str:
        """The value, which must be a text that is not empty."""
        value = self.value()
        if value in (None, ""):
            raise self.empty()
        if not isinstance(value, str):
            raise self.wrong_value("text", value)
        return value

    def var_source(self, port: str) -> OneLineCheck | None:
        """Where a check for all tests has just `{{name}}` as its value, the key that reads it from each case."""
        value = self.written.get("value")
        var = _ONE_VAR.fullmatch(value) if self.variables is None and isinstance(value, str) else None
        return {"from": {port: f"input.{var[1]}"}} if var else None

    def threshold(self, default: float | None = None) -> float:
        """The threshold, which is required where there is no default."""
        threshold = self.written.get("threshold")
        number = as_score(default if threshold is None else threshold)
        if number is None:
            raise NotCarriedError(f"{self.type} needs a number as its threshold, but has {describe(threshold)}.")
        return number

    def empty(self) -> NotCarriedError:
        return NotCarriedError(f"The value of {self.type} is empty, so it would check nothing.")

    def wrong_value(self, wanted: str, value: Json) -> NotCarriedError:
        return NotCarriedError(f"{self.type} takes {wanted}, but its value is {describe(value)}.")

    def _resolved(self, value: Json) -> Json:
        if is_file(value):
            return self._read(value)
        if not isinstance(value, str) or not is_template(value):
            return value
        if self.variables is None:
            raise DependsOnTestError
        return self.context.render(value, self.variables)

    def _read(self, reference: str) -> Json:
        suffix = PurePosixPath(reference).suffix.lower()
        if suffix in (".json", ".yaml", ".yml"):
            return self.context.data(reference)
        if suffix == ".txt":
            return self.context.text(reference).strip()
        raise NotCarriedError(
            f"The value of {self.type} is {reference}. Only JSON, YAML and .txt files are read, and no code is run."
        )
