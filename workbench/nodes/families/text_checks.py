"""Checks on text."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Literal

from msgspec.structs import replace

from workbench.checks.equality import Equality
from workbench.checks.javascript_patterns import python_pattern
from workbench.checks.patterns import TextPattern
from workbench.checks.text.normal import canonical, folded, plain
from workbench.checks.text.search import holds_part, holds_uncut, holds_verbatim, places_of, texts_within
from workbench.checks.text.verbatim import code_units, from_code_units, verbatim_text
from workbench.document.values import Json, brief, describe, kind_of, to_text
from workbench.nodes.base import REASON, RESULT, Halt, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports

IgnoreCase = Annotated[bool, setting("Upper and lower case are equal.")]
Exact = Annotated[bool, setting("Typographic quotes, hyphens, spaces and invisible marks are not read as plain ones.")]
WholeWord = Annotated[bool, setting('Find it only as a whole word: "no" is not in "know", nor "250" in "7,250".')]
Inside = Annotated[
    bool, setting("Search inside each text of a list or object. A check that reads context always does.")
]
Verbatim = Annotated[
    bool,
    setting("Take the text as a program would: nothing is trimmed or normalised, and other values are compact JSON."),
]

# Edit distance takes quadratic time.
MAX_SIMILARITY_LENGTH = 100_000
_QUICK_SIMILARITY_LENGTH = 5_000


def searching_inside(spec: Spec, inside: bool, verbatim: bool = False) -> Ports:
    """A search's ports. With `inside`, its first input takes lists and objects too, and with `verbatim` anything."""
    text, *others = spec.inputs
    if verbatim:
        return Ports((replace(text, kind="any", also=()), *others), spec.outputs)
    return Ports((replace(text, also=("list", "object")) if inside else text, *others), spec.outputs)


def _texts_and_numbers(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_and_numbers(item)
    elif kind_of(value) in ("string", "number"):
        yield to_text(value)


def _may_cut_number(part: str) -> bool:
    return part[0].isdecimal() or part[-1].isdecimal()


class Contains(NodeType, frozen=True):
    """Checks that a text holds a piece of text, or that a list holds an item.

    It sees through typography, invisible marks and thousands separators, so a curly apostrophe hides nothing, and
    nor does an escape such as `&amp;`, or emphasis, a link or a line break within a phrase. A part with no letter or
    digit, such as a long dash, is looked for as it is. A number that is only inside a longer one, as in 142 for 42 or
    `$150` for `$15`, is an error.

    A list whose items could never equal the part is an error. So is one that has the part only inside an item, unless
    `inside` or `whole_item` says which is meant.
    """

    spec = Spec(
        "contains",
        "Contains",
        "Checks",
        "text-search",
        (
            Port("text", "string", "The text or list to search.", also=("list",)),
            Port("part", doc="What to look for.", from_setting=True, part="expected"),
        ),
        (RESULT, REASON),
    )

    part: Annotated[str, setting("What to look for, when that input is not wired.")] = ""
    ignore_case: IgnoreCase = False
    whole_word: WholeWord = False
    exact: Exact = False
    inside: Inside = False
    whole_item: Annotated[bool, setting('In a list, only a whole item counts: "York" is not in ["New York"].')] = False
    verbatim: Verbatim = False

    def ports(self, site: Site) -> Ports:
        return searching_inside(self.spec, self.inside, self.verbatim)

    def run(self, text: Json, part: Json) -> tuple[bool, str]:
        text = verbatim_text(text) if self.verbatim else text
        is_simple = type(part) is type(text) is str and not self.whole_word and text.isascii()
        if is_simple and part in text and part.strip() and not _may_cut_number(part):
            return True, f"{brief(part)} was found."
        if self.inside and not (self.whole_item and isinstance(text, list)):
            found = any(self._in_text(within, part) for within in _texts_and_numbers(text))
        else:
            found = self._in_list(text, part) if isinstance(text, list) else self._in_text(text, part)
        return found, f"{brief(part)} was {'found' if found else 'not found in ' + brief(text)}."

    def places(self, inputs: Sequence[Json]) -> list[tuple[int, int]]:
        return places_of(inputs[0], to_text(inputs[1]), self.ignore_case, self.whole_word, self.exact)

    def _in_list(self, items: list[Json], part: Json) -> bool:
        equality = Equality(ignore_case=self.ignore_case, exact=self.exact)
        if any(equality.equal(item, part) for item in items):
            return True
        unread = [item for item in items if isinstance(item, dict | list) and type(item) is not type(part)]
        if unread or (items and isinstance(part, dict | list) and type(part) not in map(type, items)):
            raise NodeError(
                f"{brief(part)} can never equal an item such as {brief((unread or items)[0])}. To search inside the "
                "items, pick a property with Field, such as $[*].name, or make text of the list with To JSON."
            )
        if self.whole_item or not to_text(part).strip():
            return False
        for item in items:
            if isinstance(item, str) and holds_part(item, to_text(part), self.ignore_case, self.whole_word, self.exact):
                raise NodeError(
                    f"No item equals {brief(part)}, but it stands inside {brief(item)}. To search inside the items, "
                    "set `inside`, or put Join before this node. To look for a whole item, set `whole_item`."
                )
        return False

    def _in_text(self, text: str, part: Json) -> bool:
        if kind_of(part) not in ("string", "number"):
            raise NodeError(f"Only text or a number can be found in text, but the part is {describe(part)}.")
        written = verbatim_text(part) if self.verbatim else to_text(part)
        if not (written if self.verbatim else written.strip()):
            raise NodeError("The part to look for is empty, so it would check nothing.")
        if self.verbatim:
            return holds_verbatim(text, written, self.ignore_case, self.whole_word)
        found = holds_part(text, written, self.ignore_case, self.whole_word, self.exact)
        is_loose = found and _may_cut_number(written) and not (self.exact or self.whole_word)
        if is_loose and not holds_uncut(text, written, self.ignore_case):
            raise NodeError(
                f"{written} is found only inside a longer number. To look for that number alone, set `whole_word`. "
                "To take its digits wherever they stand, set `exact`."
            )
        return found


class Regex(NodeType, frozen=True):
    """Checks text against a regular expression. A search that takes over a second is an error.

    Where the text as written does not match, it is tried with plain typography, unless the pattern itself names
    characters by their codes or holds typographic marks.
    """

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

    pattern: Annotated[str, setting("A Python regular expression, unless `javascript` is set.")] = ""
    whole_text: Annotated[bool, setting("The whole text must match, not just a part.")] = False
    ignore_case: IgnoreCase = False
    exact: Exact = False
    inside: Inside = False
    javascript: Annotated[
        bool, setting("The pattern is JavaScript's. The text is taken verbatim, and other values as compact JSON.")
    ] = False

    def ports(self, site: Site) -> Ports:
        return searching_inside(self.spec, self.inside, self.javascript)

    @cached_property
    def _pattern(self) -> TextPattern:
        if self.javascript:
            return TextPattern(python_pattern(code_units(self.pattern)), self.ignore_case, verbatim=True)
        return TextPattern(self.pattern, self.ignore_case, self.exact)

    def check(self) -> None:
        if not self.pattern:
            raise NodeError("Give a pattern.")
        self._pattern.check()
        if self._pattern.found_in_any_text and not self.whole_text:
            raise NodeError("The pattern matches empty text, so it is found in every text and checks nothing.")

    def run(self, text: Json) -> tuple[bool, str | Halt, str]:
        if self.javascript:
            match = self._pattern.search(code_units(verbatim_text(text)), whole=self.whole_text)
        elif isinstance(text, str):
            match = self._pattern.search(text, whole=self.whole_text)
        else:
            matches = (self._pattern.search(within, whole=self.whole_text) for _, within in texts_within(text))
            match = next(filter(None, matches), None)
        if match is None:
            reason = f"/{self.pattern}/ does not match {brief(text)}."
            return False, Halt("skipped", reason), reason
        whole = match[0]
        found = next(group for group in match.groups() if group is not None) if match.lastindex else whole
        if self.javascript:
            whole, found = from_code_units(whole), from_code_units(found)
        return True, found, f"/{self.pattern}/ matches {brief(whole)}."

    def places(self, inputs: Sequence[Json]) -> list[tuple[int, int]]:
        return self._pattern.places(inputs[0], whole=self.whole_text)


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
        if max(len(actual), len(expected)) > MAX_SIMILARITY_LENGTH:
            raise NodeError(f"Similarity takes texts of up to {MAX_SIMILARITY_LENGTH:,} characters.")
        score = round(_similarity(self._prepare(actual), self._prepare(expected)), 9)
        holds = score >= self.threshold
        return holds, score, f"The similarity, {score:.4g}, is {'at least' if holds else 'below'} {self.threshold:g}."

    def _prepare(self, text: str) -> str:
        text = folded(text) if self.ignore_case else plain(text)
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
        Literal["characters", "words", "lines"],
        setting("What to count in text. With no unit set, a list counts its items."),
    ] = "characters"
    min: Annotated[int | None, setting("The fewest allowed.")] = None
    max: Annotated[int | None, setting("The most allowed.")] = None
    verbatim: Verbatim = False

    @property
    def _bounded(self) -> bool:
        return self.min is not None or self.max is not None

    def ports(self, site: Site) -> Ports:
        inputs = searching_inside(self.spec, inside=False, verbatim=self.verbatim).inputs
        return Ports(inputs, self.spec.outputs if self._bounded else self.spec.outputs[1:2])

    def check(self) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise NodeError("The minimum is above the maximum.")
        if self.min is not None and self.min <= 0 and self.max is None:
            raise NodeError("Every length is at least 0, so this checks nothing. Raise the minimum, or give a maximum.")

    def run(self, value: Json) -> int | tuple[bool, int, str]:
        value = verbatim_text(value) if self.verbatim else value
        if isinstance(value, list) and self.unit != "characters":
            raise NodeError(f"A list has no {self.unit}. Join its items first, or leave out the unit to count them.")
        unit = "items" if isinstance(value, list) else self.unit
        length = _count(value, unit, self.verbatim)
        if not self._bounded:
            return length
        if self.min is not None and length < self.min:
            return False, length, f"It has {length} {unit}; the minimum is {self.min}."
        if self.max is not None and length > self.max:
            return False, length, f"It has {length} {unit}; the maximum is {self.max}."
        return True, length, f"It has {length} {unit}."


def _count(value: Json, unit: str, verbatim: bool) -> int:
    if unit == "words":
        from workbench.checks.text.words import count_words

        return len(value.split()) if verbatim else count_words(value)
    if unit == "lines":
        return len(value.splitlines())
    return len(canonical(value) if unit == "characters" and not verbatim else value)


def _similarity(a: str, b: str) -> float:
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cpdist

    if max(len(a), len(b)) <= _QUICK_SIMILARITY_LENGTH:
        return Levenshtein.normalized_similarity(a, b)
    # This call lets other threads run, at the price of importing numpy.
    return float(cpdist([a], [b], scorer=Levenshtein.normalized_similarity, dtype="float64")[0])
