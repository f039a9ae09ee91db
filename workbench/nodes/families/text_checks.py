"""Checks on text."""

from functools import cached_property
from typing import Annotated, Literal

from workbench.checks.equality import Equality
from workbench.checks.patterns import Pattern, whole_word
from workbench.document.values import Json, brief, describe, kind_of, to_text
from workbench.nodes.base import REASON, RESULT, Halt, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports

IgnoreCase = Annotated[bool, setting("Upper and lower case are equal.")]

# Edit distance takes quadratic time.
MAX_SIMILARITY_LENGTH = 100_000


class Contains(NodeType, frozen=True):
    """Checks that a text holds a piece of text, or that a list holds an item."""

    spec = Spec(
        "contains",
        "Contains",
        "Checks",
        "text-search",
        (
            Port("text", "string", "The text or list to search.", also=("list",)),
            Port("part", doc="What to look for.", from_setting=True),
        ),
        (RESULT, REASON),
    )

    part: Annotated[str, setting("What to look for, when that input is not wired.")] = ""
    ignore_case: IgnoreCase = False
    whole_word: Annotated[bool, setting('Find it only as a whole word: "no" is not in "know".')] = False

    def run(self, text: Json, part: Json) -> tuple[bool, str]:
        if isinstance(text, list):
            equality = Equality(ignore_case=self.ignore_case)
            found = any(not equality.differences(item, part) for item in text)
        else:
            found = self._in_text(text, part)
        return found, f"{brief(part)} was {'found' if found else 'not found in ' + brief(text)}."

    def _in_text(self, text: str, part: Json) -> bool:
        if kind_of(part) not in ("string", "number"):
            raise NodeError(f"Only text or a number can be found in text, but the part is {describe(part)}.")
        part = to_text(part)
        if not part.strip():
            raise NodeError("The part to look for is empty, so it would check nothing.")
        if self.whole_word:
            return whole_word(part, self.ignore_case).search(text) is not None
        return part.casefold() in text.casefold() if self.ignore_case else part in text


class Regex(NodeType, frozen=True):
    """Checks text against a regular expression. A search that takes over a second is an error."""

    spec = Spec(
        "regex",
        "Regex",
        "Checks",
        "regex",
        (Port("text", "string", "The text to search."),),
        (
            RESULT,
            Port("match", "string", "The first group, or else the whole match. Not taken without a match."),
            REASON,
        ),
    )

    pattern: Annotated[str, setting("A Python regular expression.")] = ""
    whole_text: Annotated[bool, setting("The whole text must match, not just a part.")] = False
    ignore_case: IgnoreCase = False

    @cached_property
    def _pattern(self) -> Pattern:
        return Pattern(self.pattern, self.ignore_case)

    def check(self) -> None:
        if not self.pattern:
            raise NodeError("Give a pattern.")
        Pattern(self.pattern, self.ignore_case)

    def run(self, text: str) -> tuple[bool, str | Halt, str]:
        match = self._pattern.search(text, whole=self.whole_text)
        if match is None:
            reason = f"/{self.pattern}/ does not match {brief(text)}."
            return False, Halt("skipped", reason), reason
        whole = match[0]
        found = next(group for group in match.groups() if group is not None) if match.lastindex else whole
        return True, found, f"/{self.pattern}/ matches {brief(whole)}."


class Similarity(NodeType, frozen=True):
    """Checks that two texts are spelled alike. It counts edits and knows nothing of meaning."""

    spec = Spec(
        "similarity",
        "Similarity",
        "Checks",
        "approximately-equal",
        (Port("actual", "string", "The text under test."), Port("expected", "string", "What to compare with.")),
        (RESULT, Port("score", "number", "From 0, nothing alike, to 1, the same."), REASON),
    )

    threshold: Annotated[float, setting("The lowest score that passes.", gt=0, le=1)] = 0.8
    ignore_case: IgnoreCase = False
    ignore_order: Annotated[bool, setting("Sort the words of both texts first.")] = False

    def summary(self) -> str:
        return f"at least {self.threshold:g}"

    def run(self, actual: str, expected: str) -> tuple[bool, float, str]:
        from rapidfuzz.distance import Levenshtein

        if max(len(actual), len(expected)) > MAX_SIMILARITY_LENGTH:
            raise NodeError(f"Similarity takes texts of up to {MAX_SIMILARITY_LENGTH:,} characters.")
        score = round(Levenshtein.normalized_similarity(actual, expected, processor=self._prepare), 9)
        holds = score >= self.threshold
        return holds, score, f"The similarity, {score:.4g}, is {'at least' if holds else 'below'} {self.threshold:g}."

    def _prepare(self, text: str) -> str:
        text = text.casefold() if self.ignore_case else text
        return " ".join(sorted(text.split())) if self.ignore_order else text


class Length(NodeType, frozen=True):
    """Measures a text or a list. With a minimum or a maximum it is also a check, and has `result` and `reason`."""

    spec = Spec(
        "length",
        "Length",
        "Checks",
        "ruler",
        (Port("value", "string", "The text or list to measure.", also=("list",)),),
        (RESULT, Port("length", "number", "The count."), REASON),
    )

    unit: Annotated[
        Literal["characters", "words", "lines"], setting("What to count in text. A list counts its items.")
    ] = "characters"
    min: Annotated[int | None, setting("The fewest allowed.")] = None
    max: Annotated[int | None, setting("The most allowed.")] = None

    @property
    def _bounded(self) -> bool:
        return self.min is not None or self.max is not None

    def ports(self, site: Site) -> Ports:
        return Ports(self.spec.inputs, self.spec.outputs if self._bounded else self.spec.outputs[1:2])

    def check(self) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise NodeError("The minimum is above the maximum.")

    def run(self, value: Json) -> int | tuple[bool, int, str]:
        unit = "items" if isinstance(value, list) else self.unit
        length = len(value.split() if unit == "words" else value.splitlines() if unit == "lines" else value)
        if not self._bounded:
            return length
        if self.min is not None and length < self.min:
            return False, length, f"It has {length} {unit}; the minimum is {self.min}."
        if self.max is not None and length > self.max:
            return False, length, f"It has {length} {unit}; the maximum is {self.max}."
        return True, length, f"It has {length} {unit}."
