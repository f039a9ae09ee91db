"""Which case of one run is which case of another run, or of the suite as it is now."""

from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import TypeAlias

import msgspec

from workbench.document.case import Part

_encode = msgspec.json.Encoder(order="sorted").encode


class Identity(msgspec.Struct, frozen=True, gc=False):
    """What a case is known by. Its parts are digests, empty where it has no such part."""

    id: str
    numbered: bool
    input: bytes
    expected: bytes
    output: bytes


Signs: TypeAlias = tuple[tuple[Callable[[Identity], bytes], bool], ...]
"""From surest to weakest: a key, empty where it says nothing, and whether both sides must have as many of it."""


def _whole(case: Identity) -> bytes:
    return b"|".join((case.input, case.expected, case.output))


def _question(case: Identity) -> bytes:
    return case.input + b"|" + case.expected if case.input or case.expected else b""


def _answer(case: Identity) -> bytes:
    return case.input + b"|" + case.output if case.input or case.output else b""


# Order decides before output does, or two cases that swapped outputs would hide.
ACROSS_RUNS: Signs = (
    (_question, True),
    (_whole, False),
    (_question, False),
    (_answer, False),
    (lambda case: case.input, False),
    (lambda case: b"" if case.input or case.expected else b"bare", True),
)
# Here it is the expectation that changes. A verdict will rest on the pair, so uneven numbers are never guessed at.
ACROSS_EDITS: Signs = ((_whole, False), (_answer, True), (_question, True), (lambda case: case.input, True))


def digests(*parts: Part) -> list[bytes]:
    return [blake2b(_encode(part), digest_size=12).digest() if part else b"" for part in parts]


def pair(before: Sequence[Identity], after: Sequence[Identity], signs: Signs = ACROSS_RUNS) -> dict[int, int]:
    """For the cases of one suite: the index in `before` of each index in `after` that has a partner."""
    pairs = _match(_ids(before), _ids(after), even=False)
    old, new = _unnamed(before, after), _unnamed(after, before)
    for sign, even in signs:
        taken = set(pairs.values())
        old, new = [at for at in old if at not in taken], [at for at in new if at not in pairs]
        pairs |= _match({at: sign(before[at]) for at in old}, {at: sign(after[at]) for at in new}, even=even)
    return pairs


def _ids(cases: Sequence[Identity]) -> dict[int, bytes]:
    return {at: case.id.encode() for at, case in enumerate(cases) if not case.numbered}


def _unnamed(cases: Sequence[Identity], others: Sequence[Identity]) -> list[int]:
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
