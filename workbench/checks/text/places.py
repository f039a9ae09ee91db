"""Where something that was found in a plainer spelling of a text stands in the text itself."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, islice, pairwise
from typing import TypeAlias

Place: TypeAlias = tuple[int, int]

MAX_PLACES = 20
# A stretch ends before a space, across which no spelling joins characters.
_STRETCH = re.compile(r".{1,500}[^ \n]*", re.DOTALL)


def as_written(text: str, spell: Callable[[str], str], places: Iterable[Place]) -> list[Place]:
    """The first places in `spell(text)`, as places in `text`. One that cannot be traced back is left out."""
    if not (first_places := list(islice(places, MAX_PLACES))):
        return []
    cuts = [0, *(stretch.end() for stretch in _STRETCH.finditer(text))]
    stretches = [spell(text[start:end]) for start, end in pairwise(cuts)]
    lengths = [0, *accumulate(map(len, stretches))]
    spelled, indexes = "".join(stretches), range(len(text) + 1)

    def spelled_length(index: int) -> int:
        stretch = bisect_right(cuts, index) - 1
        return lengths[stretch] + len(spell(text[cuts[stretch] : index]))

    found = []
    for start, end in first_places:
        wanted = spelled[start:end]
        if spell(text[start:end]) != wanted or spelled_length(start) != start:
            start = bisect_right(indexes, start, key=spelled_length) - 1
            # A letter's accent adds nothing to the length, and an ellipsis adds three.
            end = max(bisect_right(indexes, end, key=spelled_length) - 1, bisect_left(indexes, end, key=spelled_length))
        if wanted and wanted in spell(text[start:end]):
            found.append((start, min(end, len(text))))
    return found
