"""The failures that the HTML report shows: which cases, under which cause, and their texts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from workbench.document.case import part_value
from workbench.document.values import Json, to_text
from workbench.nodes.base import CaseSpan
from workbench.results.descriptions import shortened
from workbench.results.given import given_to_validator
from workbench.results.overview import ResultGroup, largest_first
from workbench.results.own_checks import expected_text
from workbench.results.records import CheckResult
from workbench.results.rendering import render_markdown, render_plain, spans_in
from workbench.results.review import Review
from workbench.results.transcript import ShownStep, transcripts

CASES_SHOWN = 100
CAUSES_SHOWN = 30
PART_LENGTH = 20_000
PASSAGES_SHOWN = 50
_OPENING_LENGTH = 200

_Render = Callable[[str, Iterable[CaseSpan]], str]


@dataclass
class FailureCause:
    """Cases are given by `row_key`. Each is shown in full once, and its other causes link to it."""

    group: ResultGroup
    cases: list[int]
    shown: list[int] = field(default_factory=list)
    linked: list[int] = field(default_factory=list)


class Failures(NamedTuple):
    causes: list[FailureCause]
    causes_left_out: int
    cases_shown: int


def choose(groups: Mapping[ResultGroup, list[int]]) -> Failures:
    """The largest causes. They take cases in turn, so that a common one cannot crowd out the others."""
    merged = _with_singles_merged(groups)
    causes = [FailureCause(group, cases) for group, cases in list(merged.items())[:CAUSES_SHOWN]]
    chosen: set[int] = set()
    for turn in range(CASES_SHOWN):
        for cause in causes:
            if turn < len(cause.cases) and len(chosen) < CASES_SHOWN:
                chosen.add(cause.cases[turn])
    placed: set[int] = set()
    # A case goes under its rarest cause, which has the fewest others to show.
    for cause in reversed(causes):
        for case in filter(chosen.__contains__, cause.cases):
            (cause.linked if case in placed else cause.shown).append(case)
            placed.add(case)
    return Failures(causes, len(merged) - len(causes), len(chosen))


def _with_singles_merged(groups: Mapping[ResultGroup, list[int]]) -> dict[ResultGroup, list[int]]:
    """A judge words each reason anew, so a check's causes of one case each become one group, with no reason."""
    merged: dict[ResultGroup, list[int]] = defaultdict(list)
    for group, cases in groups.items():
        merged[group if len(cases) > 1 else group._replace(reason="")] += cases
    return largest_first(merged)


class ShownText(NamedTuple):
    title: str
    html: Markup
    left_out: int
    """How many characters."""


class CaseTexts:
    """What was asked, retrieved, answered and expected. Each of the four is cut at `PART_LENGTH`."""

    def __init__(self, review: Review) -> None:
        given = given_to_validator(review.evidence)
        self.checks: tuple[CheckResult, ...] = (review.evidence.result or review.result).checks
        question = _question(part_value(given.get("input")))
        self.conversation, self.calls = transcripts(given, self.checks)
        self.question = [] if self.conversation.holds_question else self._whole(question, "", render_plain)
        self.opening = shortened(question or "", _OPENING_LENGTH)
        self.answer = self._answer(part_value(given.get("output")))
        expected = review.evidence.case.expected
        self.expected = [] if expected is None else self._whole(expected_text(expected), "", render_plain)
        context = given.get("context")
        self.passages_left_out = 0
        if isinstance(context, list):
            self.passages = self._items(context[:PASSAGES_SHOWN], "context", render_plain)
            self.passages_left_out = len(context) - len(self.passages)
        else:
            self.passages = self._whole(context or None, "context", render_plain)

    def said(self, row: ShownStep) -> list[ShownText]:
        """The text of a step that is no call."""
        if row.is_answer:
            return self.answer
        render = render_markdown if row.step.kind == "assistant" else render_plain
        return [_text("", row.step.text, [], render, row.length)]

    def _answer(self, value: Json) -> list[ShownText]:
        is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if is_texts and 0 < len(value) <= PASSAGES_SHOWN:
            return self._items(value, "output", render_markdown)
        return self._whole(value, "output", render_markdown)

    def _whole(self, value: Json, part: str, render: _Render) -> list[ShownText]:
        return [] if value is None else [_text("", value, spans_in(self.checks, part), render, PART_LENGTH)]

    def _items(self, values: list[Json], part: str, render: _Render) -> list[ShownText]:
        texts, room = [], PART_LENGTH
        for item, value in enumerate(values):
            texts.append(_text(str(item + 1), value, spans_in(self.checks, part, item), render, room))
            room = max(0, room - len(to_text(value, 2)))
        return texts


def _question(value: Json) -> str | None:
    if not isinstance(value, dict):
        return None if value is None else to_text(value, 2)
    # Passages that came inside the input have their own place.
    return "\n".join(f"{name}: {to_text(part, 2)}" for name, part in value.items() if name != "context") or None


def _text(title: str, value: Json, spans: list[CaseSpan], render: _Render, room: int) -> ShownText:
    text = to_text(value, 2)
    html = render(text[:room], spans) if isinstance(value, str) else render_plain(text[:room])
    return ShownText(title, Markup(html), max(0, len(text) - room))
