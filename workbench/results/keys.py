"""Which keys are worth slicing by unasked, and how each divides the cases. Ids and free text divide nothing."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

from workbench.results.records import CaseResult
from workbench.results.slicing import MISSING, TAGS, slices_of

MOST_KEYS = 12
MOST_VALUES = 50
RANGES = 4
_FEW_NUMBERS = 6
_LONGEST_NAME = 60
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ID_WORDS = {"id", "index", "idx", "row", "no", "nr", "number", "ref", "unnamed", "seed", "phone", "zip", "timestamp"}


class Division(NamedTuple):
    """The cases of each slice of one key, by the slice's name."""

    slices: dict[str, list[int]]
    ordered: bool = False
    """The slices are numbers or ranges, and come lowest first."""
    measures: dict[int, float] | None = None
    """Each case's number, where the slices are ranges."""


class Keys:
    """Each case's tags and metadata, gathered by key. A case is any number that names it."""

    def __init__(self) -> None:
        self._cases: list[int] = []
        self._tags: dict[str, list[int]] = defaultdict(list)
        self._tag_names: dict[str, str] = {}
        self._values: dict[str, dict[int, str]] = defaultdict(dict)

    def add(self, case: int, result: CaseResult) -> None:
        """Note one case's values."""
        self._cases.append(case)
        if result.tags:
            for identity, name in slices_of(result, TAGS).items():
                self._tags[self._tag_names.setdefault(identity, name)].append(case)
        for key, value in result.metadata.items():
            self._values[key][case] = value

    def divisions(self, asked: Sequence[str] = ()) -> dict[str, Division]:
        """The keys that were asked for, then the useful ones that most cases have."""
        fullest_first = sorted(self._values, key=lambda key: -len(self._values[key]))
        found: dict[str, Division] = {}
        for key in dict.fromkeys([*asked, TAGS, *fullest_first]):
            if key not in asked and len(found) >= MOST_KEYS:
                break
            if key == TAGS:
                division = self._by_tag(key in asked)
            else:
                division = _by_value(key, self._values.get(key, {}), key in asked)
            if division is None:
                continue
            slices = self._with_missing(division.slices)
            if key in asked or any(len(cases) < len(self._cases) for cases in slices.values()):
                found[key] = division._replace(slices=slices)
        return found

    def _by_tag(self, asked: bool) -> Division | None:
        """Tags are chosen by a person, so the commonest are kept however many there are."""
        commonest = sorted(self._tags.items(), key=lambda item: -len(item[1]))
        if not asked and (not commonest or len(commonest[0][1]) == 1):
            return None
        tagged = {case for cases in self._tags.values() for case in cases}
        untagged = [case for case in self._cases if case not in tagged]
        return Division(dict(commonest if asked else commonest[:MOST_VALUES]) | {MISSING: untagged})

    def _with_missing(self, slices: dict[str, list[int]]) -> dict[str, list[int]]:
        if MISSING not in slices:
            placed = {case for cases in slices.values() for case in cases}
            slices = slices | {MISSING: [case for case in self._cases if case not in placed]}
        return {name: cases for name, cases in slices.items() if cases}


def _by_value(key: str, values: dict[int, str], asked: bool) -> Division | None:
    names = dict.fromkeys(values.values())
    numbers = {name: number for name in names if (number := finite_number(name)) is not None}
    numeric = len(numbers) == len(names)
    # A few cells such as "n/a" or "timeout" do not stop a column from being a measure.
    mostly_numeric = len(numbers) > _FEW_NUMBERS and len(names) - len(numbers) <= _FEW_NUMBERS
    if mostly_numeric and not _is_id(key, numbers.values(), len(values)):
        return _by_range(values, numbers)
    if not asked and not _are_categories(names, len(values)):
        return None
    order = sorted(names, key=numbers.__getitem__) if numeric else names
    slices: dict[str, list[int]] = {name: [] for name in order}
    for case, name in values.items():
        slices[name].append(case)
    return Division(slices, ordered=numeric)


def finite_number(text: str) -> float | None:
    """None for a text that is not one."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if isfinite(number) else None


def _is_id(key: str, numbers: Collection[float], cases: int) -> bool:
    """Whether a column of numbers names its cases, by its title or by counting them off, and measures nothing."""
    words = _WORD.findall(key)
    if words and words[-1].lower() in _ID_WORDS:
        return True
    return len(numbers) == cases == max(numbers) - min(numbers) + 1 and all(map(float.is_integer, numbers))


def _are_categories(names: Collection[str], cases: int) -> bool:
    """A few short values, each shared by two cases or more on average."""
    if not 0 < len(names) <= min(MOST_VALUES, cases / 2):
        return False
    return sum(map(len, names)) / len(names) <= _LONGEST_NAME


def _by_range(values: dict[int, str], numbers: dict[str, float]) -> Division:
    edges = _edges(sorted(numbers[text] for text in values.values() if text in numbers))
    texts = [f"{edge:,.15g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    names = [f"under {texts[0]}", *between, f"{texts[-1]} or more"] if texts else ["any number"]
    slices: dict[str, list[int]] = {name: [] for name in names}
    for case, text in values.items():
        name = names[bisect_right(edges, numbers[text])] if text in numbers else text
        slices.setdefault(name, []).append(case)
    return Division(slices, True, {case: numbers[text] for case, text in values.items() if text in numbers})


def _edges(rising: list[float]) -> list[float]:
    """Where to cut numbers into ranges of about equal counts, at the roundest values that do so."""
    edges = set()
    leeway = len(rising) // (RANGES * 5)
    for part in range(1, RANGES):
        place = len(rising) * part // RANGES
        if rising[place] == rising[0]:
            place = min(bisect_right(rising, rising[0]), len(rising) - 1)
        low, high = rising[max(place - leeway - 1, 0)], rising[min(place + leeway, len(rising) - 1)]
        roundings = (float(f"{rising[place]:.{digits}g}") for digits in range(1, 16))
        edges.add(next((edge for edge in roundings if low < edge <= high), rising[place]))
    return sorted(edge for edge in edges if edge > rising[0])
