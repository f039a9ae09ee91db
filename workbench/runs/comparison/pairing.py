"""Which case of one run is which case of another."""

from collections import Counter
from collections.abc import Callable, Sequence

from workbench.runs.comparison.sides import Entry

# From the surest sign to the weakest. Each is a key, empty where it says nothing, and whether both runs must have as
# many cases with that key. Where they have, order decides before output does, or two that swapped outputs would hide.
_SIGNS: tuple[tuple[Callable[[Entry], bytes], bool], ...] = (
    (lambda case: case.input + b"|" + case.expected if case.input or case.expected else b"", True),
    (lambda case: b"|".join((case.input, case.expected, case.output)), False),
    (lambda case: case.input + b"|" + case.expected if case.input or case.expected else b"", False),
    (lambda case: case.input + b"|" + case.output if case.input or case.output else b"", False),
    (lambda case: case.input, False),
    (lambda case: b"" if case.input or case.expected else b"bare", True),
)


def pair(before: Sequence[Entry], after: Sequence[Entry]) -> dict[int, int]:
    """For the cases of one suite: the index in `before` of each index in `after` that has a partner."""
    pairs = _match(_ids(before), _ids(after), even=False)
    old, new = _unnamed(before, after), _unnamed(after, before)
    for sign, even in _SIGNS:
        taken = set(pairs.values())
        old, new = [at for at in old if at not in taken], [at for at in new if at not in pairs]
        pairs |= _match({at: sign(before[at]) for at in old}, {at: sign(after[at]) for at in new}, even=even)
    return pairs


def _ids(cases: Sequence[Entry]) -> dict[int, bytes]:
    return {at: case.id.encode() for at, case in enumerate(cases) if not case.numbered}


def _unnamed(cases: Sequence[Entry], others: Sequence[Entry]) -> list[int]:
    """An id is no help where the other run has none."""
    no_ids = all(case.numbered for case in others)
    return [at for at, case in enumerate(cases) if case.numbered or no_ids]


def _match(old: dict[int, bytes], new: dict[int, bytes], *, even: bool) -> dict[int, int]:
    """Cases with the same key pair in order."""
    if even:
        had, has = Counter(old.values()), Counter(new.values())
        new = {at: key for at, key in new.items() if had[key] == has[key]}
    # A chain of indexes, since a list for each key would keep the garbage collector busy and the window waiting.
    first: dict[bytes, int | None] = {}
    following = {}
    for at, key in reversed(old.items()):
        following[at], first[key] = first.get(key), at
    pairs = {}
    for at, key in new.items():
        if key and (partner := first.get(key)) is not None:
            pairs[at], first[key] = partner, following[partner]
    return pairs
