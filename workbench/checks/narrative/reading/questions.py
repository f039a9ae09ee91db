"""Questions that the text answers itself."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from workbench.checks.narrative.reading.marks import STATISTICS, Mark, having


def answered(rows: Sequence[list[Mark]]) -> Iterator[list[Mark]]:
    """The sentences, with a question and its short answer put as one statement."""
    joined = False
    for row, reply in zip_longest(rows, rows[1:]):
        if joined:
            joined = False
        elif not reply or row[-1].text != "?" or len(row) < 3 or having(row, "not", "joint", "unreal"):
            yield row
        elif row[0].has("be") and not row[-2].is_content and _is_yes_or_no(reply):
            denial = [Mark(row[0].words, frozenset({"not"}))] if reply[0].has("no") else []
            yield [*denial, *row[1:-1]]
        elif having(row, *STATISTICS) and not having(row, "figure") and having(reply[:3], "figure"):
            joined = True
            yield [*row[:-1], *reply]
        else:
            yield row


def _is_yes_or_no(reply: Sequence[Mark]) -> bool:
    return reply[0].has("yes", "no") and all(mark.has("break") for mark in reply[1:2])
