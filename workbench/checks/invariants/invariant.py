"""One invariant: an expression, a sentence that is skipped, or a mistake."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from workbench.checks.expressions import Expression, ExpressionError
from workbench.checks.expressions.lines import Line
from workbench.checks.expressions.report import NOTE, Mark, StatesReport, is_note, one_or_many, result_of
from workbench.checks.expressions.syntax import KEYWORDS, MAX_LENGTH
from workbench.checks.rules.rule import Rule
from workbench.document.errors import WorkbenchError
from workbench.document.values import brief

_OPERATOR = re.compile(r"==|!=|>=|<=|&&|\|\||=>|=<")
_QUOTED = re.compile(r"\"[^\"]*\"|(?<!\w)'[^']*'")
_WORD = re.compile(r"[^\W\d][\w'’-]*[.,;:!?]?")
_CODE = re.compile(r"[<>=&|\[\]]|\w\(")


class Invariant:
    def __init__(self, text: str, *, data_only: bool = False, over_steps: bool = False) -> None:
        self.text, self.fault, self._skipped = text, "", ""
        self.line = Line(text, over_steps=over_steps)
        self._expression: Expression | None = None
        try:
            self._expression = self.line.compile(self.line.body, data_only=data_only)
        except ExpressionError as error:
            self._skipped = _why_skipped(self.line.body)
            self.fault = "" if self._skipped else str(error)

    @property
    def skipped(self) -> bool:
        return bool(self._skipped)

    def mark(self, state: object) -> Mark:
        if self._expression:
            return "pass" if self._expression.holds(state) else "fail"
        if self.fault:
            raise WorkbenchError(self.fault)
        return "skipped"

    def explain(self, state: object, mark: Mark) -> str:
        if not self._expression:
            return self._skipped
        evidence = self._expression.evidence(state)
        return ("Passed" if mark == "pass" else "Failed") + (f": {evidence}." if evidence else ".")


class InvariantReport(StatesReport):
    @property
    def unchecked(self) -> str:
        """A line that was skipped may be broken for all that anyone knows."""
        skipped = [result.text for result in self.results if result.status == "skipped" and not is_note(result.text)]
        if not (skipped and (self.states or self.over_steps)):
            return super().unchecked
        more = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        return f"Not evaluated: {brief(skipped[0])}{more}. Write an expression, or start the line with # for a note."


def report_on(states: Sequence[object], invariants: Iterable[Invariant]) -> StatesReport:
    """Takes the states through each invariant."""
    return InvariantReport([result_of(invariant, states) for invariant in invariants], states)


def check_invariants(states: object, invariants: Iterable[str], *, data_only: bool = False) -> StatesReport:
    """`states` is one state or a list of them."""
    texts = [invariants] if isinstance(invariants, str) else invariants
    return report_on(one_or_many(states), [Invariant(text, data_only=data_only) for text in texts])


def _why_skipped(text: str) -> str:
    if is_note(text):
        return NOTE
    if not Rule(text).fault:
        return "This is a rule, so it was not evaluated as an invariant."
    return "This reads like a sentence, so it was not evaluated." * _is_sentence(text)


def _is_sentence(text: str) -> bool:
    """No expression has two plain words in a row. One slip can make two, so near operators it takes three."""
    if len(text) > MAX_LENGTH or len(text.split()) <= 3 or _OPERATOR.search(text):
        return False
    words = _QUOTED.sub('""', text).split()
    runs = groupby(words, lambda word: bool(_WORD.fullmatch(word)) and word.lower() not in KEYWORDS)
    longest = max((len(list(run)) for plain, run in runs if plain), default=0)
    return longest >= (3 if _CODE.search(text) else 2)
