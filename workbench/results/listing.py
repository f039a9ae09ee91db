"""What a table of results shows: its columns, which rows pass its filters, and their order."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from heapq import merge
from itertools import islice
from math import inf
from typing import Any, Literal, NamedTuple

from workbench.results.descriptions import outcome, why
from workbench.results.keys import finite_number
from workbench.results.overview import row_key
from workbench.results.records import CaseResult, CheckResult, status_rank
from workbench.results.snapshot import Snapshot

_MOST_KEYS = 40
_SORTED_AT_ONCE = 5000
_CONDITION = re.compile(r"([^<>=:]+)(<=|>=|[<>=:])(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Texts(NamedTuple):
    """The parts of a case that are kept with its trace, and not with its result."""

    input: str = ""
    output: str = ""


class Column(NamedTuple):
    kind: Literal["case", "variant", "result", "check", "input", "output", "tags", "metadata", "why"]
    title: str
    variants: tuple[tuple[str, str], ...] = ()
    """In the column of variants: each one's key among the run's suites, with its name."""

    def check(self, result: CaseResult) -> CheckResult | None:
        """The verdict in this column, if it holds verdicts and the case has one."""
        if self.kind == "result":
            return CheckResult("", result.status, result.reason)
        if self.kind == "check":
            return next((check for check in result.checks if check.name == self.title), None)
        return None

    def text(self, result: CaseResult, texts: Texts) -> str:
        """A check's text is its status alone."""
        match self.kind:
            case "case":
                return result.id
            case "variant":
                return dict(self.variants).get(result.suite, "")
            case "result":
                return outcome(result)
            case "check":
                check = self.check(result)
                return check.status if check else ""
            case "input":
                return texts.input
            case "output":
                return texts.output
            case "tags":
                return ", ".join(result.tags)
            case "metadata":
                return result.metadata.get(self.title, "")
            case "why":
                return why(result)

    def number(self, result: CaseResult, texts: Texts) -> float | None:
        """A check's score, or the number that the text is."""
        if self.kind == "check":
            check = self.check(result)
            return check.score if check else None
        return finite_number(self.text(result, texts))

    def rank(self, result: CaseResult, texts: Texts) -> Any:
        """Verdicts sort worst first, and numbers by size before any text."""
        if self.kind == "result":
            return status_rank(result.status), -sum(check.status != "pass" for check in result.checks)
        if self.kind == "check":
            check = self.check(result)
            return (status_rank(check.status), check.score or 0) if check else (status_rank(""), 0)
        if self.kind == "metadata":
            number = self.number(result, texts)
            return (inf, self.text(result, texts)) if number is None else (number, "")
        return self.text(result, texts)


CASE, RESULT, WHY = Column("case", "Case"), Column("result", "Result"), Column("why", "Why")
INPUT, OUTPUT, TAGS = Column("input", "Input"), Column("output", "Output"), Column("tags", "Tags")


def columns_of(snapshot: Snapshot | None, results: Iterable[CaseResult]) -> list[Column]:
    """Every column that these results can fill."""
    suites = snapshot.suites if snapshot else []
    checks = dict.fromkeys(name for suite in suites for name in suite.checks)
    keys: dict[str, str] = {}
    tagged = False
    for result in results:
        tagged = tagged or bool(result.tags)
        if len(keys) < _MOST_KEYS:
            keys |= result.metadata
    columns = [CASE, RESULT, *(Column("check", name) for name in checks), INPUT, OUTPUT]
    if variants := tuple((suite.name, suite.variant) for suite in suites if suite.variant):
        columns.insert(1, Column("variant", "Variant", variants))
    if tagged:
        columns.append(TAGS)
    return [*columns, *(Column("metadata", key) for key in islice(keys, _MOST_KEYS)), WHY]


class Condition(NamedTuple):
    """Such as `tier = free`, `output: refund` or `helpful < 3`."""

    column: Column
    sign: str
    value: str

    def holds(self, result: CaseResult, texts: Texts) -> bool:
        """Letter case is ignored. A case with no number is neither below nor above one."""
        text = self.column.text(result, texts).casefold()
        if self.sign == ":":
            return self.value in text
        if self.sign == "=" and self.column.kind == "tags" and result.tags:
            return self.value in map(str.casefold, result.tags)
        if self.sign == "=" and text == self.value:
            return True
        found, wanted = self.column.number(result, texts), finite_number(self.value)
        if found is None or wanted is None:
            return False
        return bool(_ORDERS.get(self.sign, operator.eq)(found, wanted))


class Search:
    """What was typed in a table's filter: conditions on columns with commas between them, or else a text to find."""

    def __init__(self, typed: str = "", columns: Sequence[Column] = ()) -> None:
        self.text = typed.strip().casefold()
        parts = [_condition(part, columns) for part in self.text.split(",")]
        if not all(parts):
            parts = [_condition(self.text, columns)]
        self.conditions = [part for part in parts if part]

    @property
    def reads_texts(self) -> bool:
        """Whether it needs the cases' inputs and outputs."""
        if self.conditions:
            return any(condition.column in (INPUT, OUTPUT) for condition in self.conditions)
        return bool(self.text)

    def finds(self, result: CaseResult, texts: Texts) -> bool:
        """Whether the case meets every condition, or has the text anywhere."""
        if self.conditions:
            return all(condition.holds(result, texts) for condition in self.conditions)
        everything = result.id, why(result), *texts, *result.tags, *result.metadata.values()
        return self.text in "\n".join(everything).casefold()


def _condition(typed: str, columns: Sequence[Column]) -> Condition | None:
    if found := _CONDITION.fullmatch(typed):
        name, sign, value = map(str.strip, found.groups())
        for column in columns:
            if column.title.casefold() == name:
                return Condition(column, sign, value)
    return None


class Filter(NamedTuple):
    status: str = ""
    search: Search = Search()
    among: tuple[Collection[int], ...] = ()
    """A result's `row_key` must be in each."""

    def apply(
        self, results: list[CaseResult], suites: Mapping[str, int], texts: Iterable[tuple[int, Texts]] | None = None
    ) -> list[CaseResult]:
        """`texts` come by `row_key`, and are read only where the search needs them."""
        shown = [result for result in results if result.status == self.status] if self.status else list(results)
        for keys in map(set, self.among):
            shown = [result for result in shown if row_key(suites[result.suite], result.position) in keys]
        if texts is not None and self.search.reads_texts:
            by_key = {row_key(suites[result.suite], result.position): result for result in shown}
            return [by_key[key] for key, own in texts if key in by_key and self.search.finds(by_key[key], own)]
        if self.search.text:
            return [result for result in shown if self.search.finds(result, Texts())]
        return shown


def ranked(results: list[CaseResult], rank: Callable[[CaseResult], Any], descending: bool) -> list[CaseResult]:
    """A stable sort in short steps over the distinct ranks, since no other thread runs while a list is sorted."""
    places: dict[Any, dict[int, None]] = defaultdict(dict)
    for index, result in enumerate(results):
        places[rank(result)][index] = None
    ranks = list(places)
    parts = [
        sorted(ranks[at : at + _SORTED_AT_ONCE], reverse=descending) for at in range(0, len(ranks), _SORTED_AT_ONCE)
    ]
    return [results[index] for key in merge(*parts, reverse=descending) for index in places[key]]
