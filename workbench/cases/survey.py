"""What the columns of a file that no suite reads yet probably hold, by their names and by their cells."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import mean, median

from workbench.cases.columns import keys_of
from workbench.document.case import read_case
from workbench.document.fields import AS_LIST, FIELDS, PLAIN, UNUSED, CaseError, place_named, short_name
from workbench.document.guessing import guess_columns, name_words
from workbench.document.list_cells import read_list
from workbench.document.model import Record
from workbench.document.values import Json, to_text

_SAMPLE = 200
_WORDS_IN_PROSE = 3
_LIKELY_MILLISECONDS = 100
_ROW_NUMBERS = re.compile(r"\(column 1\)|Unnamed: 0")
_AMOUNT = re.compile(r"\$?\s*([0-9]+(?:[.,][0-9]+)?(?:e[-+]?[0-9]+)?)\s*(?:ms|s)?", re.IGNORECASE)
_MILLISECONDS = {"ms", "msec", "milli", "millisecond"}
_SECONDS = {"s", "sec", "second"}
_TIME_WORDS = {"response", "time", "total", "in", "taken"} | _SECONDS | _MILLISECONDS
_LATENCY_SIGNS = {"latency", "duration", "elapsed"}
_NOTE_SIGNS = {"note", "comment", "critique", "reason", "why"}
_NOTE_WORDS = _NOTE_SIGNS | {"label", "verdict", "fail", "failure", "review", "reviewer", "annotator", "human"}
_COST_WORDS = {"cost", "total", "in", "usd", "dollar", "llm", "model"}


def guess_choices(records: Sequence[Record]) -> dict[str, str]:
    """What each column holds, as a suite's `columns` would say it."""
    survey = _Survey(records)
    survey.take_own_names()
    survey.take_known_names()
    survey.take_figures()
    survey.take_suggestive_names()
    survey.take_notes()
    survey.take_by_content()
    survey.mark_lists()
    return {key: survey.choices.get(key, "metadata") for key in survey.cells}


class _Survey:
    def __init__(self, records: Sequence[Record]) -> None:
        self.cells: dict[str, list[Json]] = {key: [] for key in keys_of(records)}
        """Those that are not empty, by column."""
        for record in records:
            for key, cell in record.items():
                if cell not in (None, ""):
                    self.cells[key].append(cell)
        self.choices: dict[str, str] = {}

    def take_own_names(self) -> None:
        for key in self.cells:
            if place := place_named(key):
                choice = ".".join((short_name(place[0]), *place[1:]))
                if self._fits(key, choice):
                    self.choices[key] = choice
            elif _ROW_NUMBERS.fullmatch(key) and self._mostly(key, lambda cell: to_text(cell).isdigit()):
                self.choices[key] = UNUSED

    def take_known_names(self) -> None:
        """Those of another tool's data set."""
        self.choices |= PLAIN.implied(self.cells)

    def take_figures(self) -> None:
        """Latency and cost go where the checks of those names look for them."""
        for key in self._left():
            amounts = [_AMOUNT.fullmatch(to_text(cell).strip()) for cell in self.cells[key][:_SAMPLE]]
            figures = [float(amount[1].replace(",", ".")) for amount in amounts if amount]
            if len(figures) * 2 > len(amounts):
                choice = _figure_named(name_words(key), median(figures))
                if choice and choice not in self.choices.values():
                    self.choices[key] = choice

    def take_suggestive_names(self) -> None:
        for key in self._left():
            for field in guess_columns([key], (*FIELDS, "context")).values():
                choice = short_name(field)
                if self._lacks(choice) and self._fits(key, choice):
                    self.choices[key] = choice

    def take_notes(self) -> None:
        """Those beside the labels, which give the verdict away and must not be taken for the question."""
        if "label" in self.choices.values():
            names = {key: name_words(key) for key in self._left()}
            notes = [key for key, words in names.items() if words & _NOTE_SIGNS and words <= _NOTE_WORDS]
            self._take("label_note", notes)

    def take_by_content(self) -> None:
        """Only the passages, question and answer. A wrong gold answer or label would go unnoticed."""
        self._take("context", [key for key in self._left() if self._mostly(key, _is_passages)])
        self._take("input", [key for key in self._left() if self._mostly(key, _is_question)])
        if PLAIN.implied(self.cells) or any(map(self._holds_turns, self.choices)):
            # A known data set or a script with no outputs has other prose, such as a persona or a comment.
            return
        prose = [key for key in self._left() if self._mostly(key, _is_prose)]
        self._take("output", sorted(prose, key=self._usual_length, reverse=True))
        self._take("input", [key for key in prose if key not in self.choices])

    def mark_lists(self) -> None:
        for key, choice in self.choices.items():
            texts = [cell for cell in self.cells[key] if isinstance(cell, str)]
            if choice in ("context", "tags") and any(text.lstrip().startswith("[") for text in texts):
                # One damaged list among sound ones is to be reported, and not to turn them all into text.
                sound = sum(_items(text) is not None for text in texts[:_SAMPLE])
                if sound * 2 > len(texts[:_SAMPLE]):
                    self.choices[key] = choice + AS_LIST

    def _holds_turns(self, key: str) -> bool:
        return self.choices[key] == "turns" and not self._mostly(key, lambda cell: to_text(cell).isdigit())

    def _left(self) -> list[str]:
        return [key for key in self.cells if key not in self.choices]

    def _lacks(self, field: str) -> bool:
        """A question may stand beside fields of the input, while any other part is whole or in fields."""
        taken = self.choices.values()
        return field not in taken and (field == "input" or not any(each.startswith(f"{field}.") for each in taken))

    def _take(self, field: str, keys: Sequence[str]) -> None:
        if keys and self._lacks(field):
            self.choices[keys[0]] = field

    def _mostly(self, key: str, holds: Callable[[Json], bool]) -> bool:
        sample = self.cells[key][:_SAMPLE]
        return sum(map(holds, sample)) * 2 > len(sample)

    def _usual_length(self, key: str) -> float:
        return mean(len(to_text(cell)) for cell in self.cells[key][:_SAMPLE])

    def _fits(self, key: str, choice: str) -> bool:
        """Whether no cell would be refused there: ids differ, labels are verdicts, and tags are words."""
        cells = self.cells[key]
        if choice not in ("id", "label", "tags"):
            return True
        try:
            ids = {read_case({"output": "", choice: cell}, 0).id for cell in cells}
        except CaseError:
            return False
        return choice != "id" or len(ids) == len(cells)


def _figure_named(words: set[str], usual: float) -> str:
    if "cost" in words and words <= _COST_WORDS:
        return "metadata.cost"
    is_latency = words & _LATENCY_SIGNS or words >= {"response", "time"} or words & (_SECONDS | _MILLISECONDS)
    if not is_latency or not words <= _TIME_WORDS | _LATENCY_SIGNS:
        return ""
    if words & _SECONDS:
        return "metadata.latency_s"
    if words & _MILLISECONDS or usual >= _LIKELY_MILLISECONDS:
        return "metadata.latency_ms"
    return "metadata.latency"


def _items(cell: Json) -> list[Json] | None:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError):
            return read_list(cell)
    return cell if isinstance(cell, list) else None


def _is_passages(cell: Json) -> bool:
    return any(map(_is_prose, _items(cell) or ()))


def _is_question(cell: Json) -> bool:
    return isinstance(cell, str) and cell.rstrip().endswith(("?", "？", "؟"))


def _is_prose(cell: Json) -> bool:
    if not isinstance(cell, str):
        return False
    return cell.rstrip().endswith("。") or len(re.findall(r"[^\W\d_]{2,}\S*", cell[:200])) >= _WORDS_IN_PROSE
