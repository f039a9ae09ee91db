"""Searching any value for what should not be in it. The finders of personal data and of secrets build on this."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from workbench.checks.text.places import Place
from workbench.checks.text.tables import headed_cells
from workbench.checks.text.visible import Visible
from workbench.document.values import Json, kind_of, to_text


class Find(NamedTuple):
    """`what` is a phrase such as "an email address". The place is in the text that the finder was given."""

    what: str
    start: int
    end: int


class Leak(NamedTuple):
    what: str
    text: str
    path: tuple[str | int, ...]
    """The keys and indexes that lead to the text that holds it."""
    place: Place


Finder: TypeAlias = Callable[[str], Iterable[Find]]

# In JSON held as text, the letter of an escape would otherwise join the word after it.
_ESCAPED_SPACE = re.compile(r"\\[rt]")


def leaks_in(value: Json, finder: Finder) -> list[Leak]:
    """What the finder finds in each text, number and key of the value. Of two that overlap, the first found stays."""
    leaks = []
    for path, label, written in _texts(value, ()):
        visible = Visible(_ESCAPED_SPACE.sub("  ", written.replace("\\n", " \n")))
        # A key says what its value is, as the words before a number do in a sentence.
        text = label + visible.text
        taken, kept = bytearray(len(text)), []
        for find in chain(finder(text), _in_columns(text, finder)):
            if find.start >= len(label) and not any(taken[find.start : find.end]):
                taken[find.start : find.end] = b"\1" * (find.end - find.start)
                kept.append(find)
        for what, start, end in sorted(kept, key=lambda find: find.start):
            leaks.append(Leak(what, text[start:end], path, visible.as_written(start - len(label), end - len(label))))
    return leaks


def _in_columns(text: str, finder: Finder) -> Iterator[Find]:
    """What is found in a table's cells once each stands after its heading, as a value does after its key."""
    lines: list[str] = []
    starts, shifts, length = [], [], 0
    for heading, cell, at in headed_cells(text):
        label = f"{heading[-60:]}: "
        starts.append(length + len(label))
        shifts.append((at - starts[-1], len(cell)))
        lines.append(f"{label}{cell}\n")
        length += len(lines[-1])
    for what, start, end in finder("".join(lines)) if lines else ():
        index = bisect_right(starts, start) - 1
        shift, size = shifts[index]
        if index >= 0 and end <= starts[index] + size:
            yield Find(what, start + shift, end + shift)


def _texts(
    value: Json, path: tuple[str | int, ...], label: str = ""
) -> Iterator[tuple[tuple[str | int, ...], str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield (*path, key), "", key
            yield from _texts(item, (*path, key), f"{key[-60:]}: ")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, (*path, index), label)
    elif kind_of(value) in ("string", "number"):
        yield path, label, to_text(value)
