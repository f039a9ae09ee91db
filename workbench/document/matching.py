"""Which entries of an edited object or list are the old ones, perhaps renamed, moved or changed."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import msgspec

from workbench.document.values import Json

K = TypeVar("K")

_MOST_COMPARISONS = 10_000
_ALIKE = 0.5


def match_keys(old: Mapping[str, Json], new: Mapping[str, Json]) -> dict[str, str]:
    """The old key for each new one that has one."""
    gone = {key: value for key, value in old.items() if key not in new}
    come = {key: value for key, value in new.items() if key not in old}
    return {key: key for key in new if key in old} | _pair(gone, come)


def match_items(old: Sequence[Json], new: Sequence[Json]) -> dict[int, int]:
    """The old index for each new one that has one."""
    found: dict[int, int] = {}
    # Matching both ends first keeps repeated items in their places.
    for index in range(min(len(old), len(new))):
        if _print(old[index]) != _print(new[index]):
            break
        found[index] = index
    for back in range(1, min(len(old), len(new)) - len(found) + 1):
        if _print(old[-back]) != _print(new[-back]):
            break
        found[len(new) - back] = len(old) - back
    taken = set(found.values())
    gone = {index: item for index, item in enumerate(old) if index not in taken}
    found |= _pair(gone, {index: item for index, item in enumerate(new) if index not in found})
    taken = set(found.values())
    for index in range(len(new)):
        in_place = found.get(index - 1, index - 1) + 1
        if index not in found and in_place < len(old) and in_place not in taken:
            found[index] = in_place
            taken.add(in_place)
    return found


def _pair(gone: dict[K, Json], come: dict[K, Json]) -> dict[K, K]:
    """Equal values first, then the most alike."""
    waiting: dict[bytes, deque[K]] = defaultdict(deque)
    for key, value in gone.items():
        waiting[_print(value)].append(key)
    found = {key: equal.popleft() for key, value in come.items() if (equal := waiting.get(_print(value)))}
    left = {key: set(_leaves(gone[key])) for keys in waiting.values() for key in keys}
    if len(left) * (len(come) - len(found)) > _MOST_COMPARISONS:
        return found
    right = {key: set(_leaves(value)) for key, value in come.items() if key not in found}
    scores = [(2 * len(a & b) / (len(a) + len(b)), old, new) for old, a in left.items() for new, b in right.items()]
    for score, old, new in sorted(scores, key=lambda scored: -scored[0]):
        if score >= _ALIKE and old in left and new not in found:
            found[new] = old
            del left[old]
    return found


def _print(value: Json) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def _leaves(value: Json, key: str = "") -> Iterator[tuple[str, bytes]]:
    if isinstance(value, dict) and value:
        for name, item in value.items():
            yield from _leaves(item, name)
    else:
        yield key, _print(value)
