"""The one rule for which case of a run is which case of another run, or of the suite as it is now.

A case with an id is known by it. Any other is known by what it holds, and never by its number, which an inserted row
changes. What a target made of a case is no part of it.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import blake2b

import msgspec

from workbench.document.case import Case
from workbench.document.values import Json

_encode = msgspec.json.Encoder(order="sorted").encode


class Identity(msgspec.Struct, frozen=True, gc=False):
    """What a case is known by. Its parts are digests, empty where it has no such part."""

    id: str
    numbered: bool
    input: bytes
    """With any turns, and the messages before them."""
    expected: bytes
    """With whether it must fail."""
    output: bytes
    """The recorded one."""


def digest(value: Json) -> bytes:
    """Equal for equal JSON in any order of keys. Unlike Python's `==`, it tells `1` from `true` and from `1.0`."""
    return blake2b(_encode(value), digest_size=12).digest() if value else b""


def identify(case: Case) -> Identity:
    """What the case is known by."""
    expected = digest(case.expected) + (b"!" if case.must_fail else b"")
    return Identity(case.id, case.numbered, digest(case.question), expected, digest(case.output))


def content(case: Identity) -> bytes:
    """Equal for cases that differ at most in their ids, tags and labels."""
    return b"|".join((case.input, case.expected, case.output))


def _question(case: Identity) -> bytes:
    return case.input + b"|" + case.expected if case.input or case.expected else b""


def _answer(case: Identity) -> bytes:
    return case.input + b"|" + case.output if case.input or case.output else b""


def _input(case: Identity) -> bytes:
    return case.input


def is_only_an_output(case: Identity) -> bool:
    return not (case.input or case.expected)


def _only_an_output(case: Identity) -> bytes:
    return b"bare" if is_only_an_output(case) else b""


_SIGNS: tuple[Callable[[Identity], bytes], ...] = (content, _answer, _question, _input, _only_an_output)
"""From surest to weakest. A sign is empty where it says nothing."""


def pair(before: Sequence[Identity], after: Sequence[Identity]) -> dict[int, int]:
    """For the cases of one suite: the index in `before` of each index in `after` that has a partner."""
    pairs = _match(_ids(before), _ids(after))
    old, new = _unpaired(before, after, pairs)
    if _in_step(old, new):
        return pairs | dict(zip(new, old, strict=True))
    for sign in _SIGNS:
        # Two different ids are two cases, so one of a pair must be without.
        for old_is_numbered in True, False:
            old, new = _unpaired(before, after, pairs)
            old_keys = {at: sign(case) for at, case in old.items() if case.numbered == old_is_numbered}
            new_keys = {at: sign(case) for at, case in new.items() if case.numbered or old_is_numbered}
            pairs |= _match(old_keys, new_keys, even=sign is _only_an_output)
    return pairs


def guesses(before: Sequence[Identity], after: Sequence[Identity], pairs: dict[int, int]) -> set[int]:
    """The indexes in `after` that may as well be other cases than their partners.

    No id, input or expectation ties such a case to its partner, or it has the input that another id had.
    """
    old_inputs, new_inputs = (Counter(case.input for case in cases) for cases in (before, after))
    found = set()
    for at, partner in pairs.items():
        then, now = before[partner], after[at]
        named = not then.numbered and not now.numbered
        is_renumbered = now.input != then.input and now.input in old_inputs
        own_input = now.input and old_inputs[now.input] == new_inputs[now.input] == 1
        if is_renumbered or (not named and not own_input and then.expected != now.expected):
            found.add(at)
    return found


def _ids(cases: Sequence[Identity]) -> dict[int, bytes]:
    return {at: case.id.encode() for at, case in enumerate(cases) if not case.numbered}


def _unpaired(
    before: Sequence[Identity], after: Sequence[Identity], pairs: dict[int, int]
) -> tuple[dict[int, Identity], dict[int, Identity]]:
    taken = set(pairs.values())
    old = {at: case for at, case in enumerate(before) if at not in taken}
    return old, {at: case for at, case in enumerate(after) if at not in pairs}


def _in_step(old: dict[int, Identity], new: dict[int, Identity]) -> bool:
    """Whether the rows stand where they stood, and only their outputs or only their expectations were edited.

    Order must then decide before content does, or two cases that swapped outputs would hide.
    """
    if len(old) != len(new):
        return False
    rows = list(zip(old.values(), new.values(), strict=True))
    if not all(then.numbered or now.numbered for then, now in rows):
        return False
    return any(all(sign(then) and sign(then) == sign(now) for then, now in rows) for sign in (_question, _answer))


def _match(old: dict[int, bytes], new: dict[int, bytes], *, even: bool = False) -> dict[int, int]:
    """Cases with the same key pair in order. With `even`, only where both sides have as many of it."""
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
