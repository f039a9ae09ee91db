"""Reading claims out of a text. The data lends its names and units, and is not compared with anything here."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from msgspec.structs import replace

from workbench.checks.narrative.claims import Either, Reading
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.lexicon import Word, split
from workbench.checks.narrative.names import MetricNames
from workbench.checks.narrative.reading.changes import read_changes
from workbench.checks.narrative.reading.clauses import Clause, clauses_of
from workbench.checks.narrative.reading.confidence import read_confidence
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.dates import Calendar
from workbench.checks.narrative.reading.figures import read_figures, sign_figures
from workbench.checks.narrative.reading.links import read_links
from workbench.checks.narrative.reading.marks import STATISTICS, Mark, having, mark_up
from workbench.checks.narrative.reading.patterns import Known, known_patterns, read_patterns
from workbench.checks.narrative.reading.times import read_extent
from workbench.checks.narrative.reading.trends import read_trends
from workbench.checks.narrative.reading.unread import mark_unread
from workbench.checks.narrative.settings import DEFAULTS, Settings
from workbench.checks.text.normal import plain
from workbench.checks.text.words import sentences
from workbench.document.errors import WorkbenchError

MAX_CHARACTERS = 200_000

# The work on a sentence grows faster than its length, so one that never ends is read in pieces.
_LONGEST_SENTENCE = 120
# In sentences. A text with a line break needs two fewer.
_SHORTEST_REPORT = 6
_HEADING = re.compile(r"^[# _]*(\w[^\n.!?]{0,60})$(?=\n)", re.M)
# Emphasis, odd spaces, and the line breaks of wrapped text.
_LAYOUT = re.compile(r"[*`\t\r]|\n(?=[a-z])|(?<=[a-z,])\n(?=\d+[^.)\d])")
# The numbers of a list, and HTML tags.
_MARKUP = re.compile(r"^ *\d{1,2}[.)](?= +[A-Z])|</?[a-z]\w{0,9}>", re.M)
_LETTER = re.compile(r".[\u0300-\u036f]*", re.S)

_Placed = TypeVar("_Placed", bound=Reading)


def read_claims(text: str, data: Data, settings: Settings = DEFAULTS) -> list[Reading]:
    if len(text) > MAX_CHARACTERS:
        raise WorkbenchError(f"A narrative can have {MAX_CHARACTERS:,} characters, and this has {len(text):,}.")
    if text.isascii():
        return _read(text, data, settings)
    letters = [(plain(found[0]), found.start()) for found in _LETTER.finditer(text)]
    places = [start for letter, start in letters for _ in letter] + [len(text)]
    claims = _read("".join(letter for letter, _ in letters), data, settings)
    return [_placed(claim, places) for claim in claims]


def _read(text: str, data: Data, settings: Settings) -> list[Reading]:
    text = _MARKUP.sub(lambda found: " " * len(found[0]), _LAYOUT.sub(" ", text))
    names, calendar = MetricNames(data, settings), Calendar(data)
    rows = list(_answered([mark_up(text, words, names, calendar) for words in _sentences(text)]))
    named = {name for row in rows for mark in row if not mark.has("doer") for name in mark.metrics}
    context = ReadingContext(data, settings, named, len(rows) + 2 * ("\n" in text.strip()) >= _SHORTEST_REPORT)
    patterns, headings = known_patterns(context), {found.start(1) for found in _HEADING.finditer(text)}
    claims: list[Reading] = []
    end, is_apart = 0, False
    for row in rows:
        if text.count("\n", end, row[0].start) > 1:
            context.begin_paragraph()
        if row[0].start in headings:
            # A title says where all the data is from.
            is_part = end and having(row, "portion", "recurring", "channel")
            is_apart = bool(is_part or having(row, "elsewhen", "goal", "expected", "future"))
        clauses, end = clauses_of(row), row[-1].end
        _read_sentence(clauses, (row[0].start, end), patterns, context)
        for clause in clauses:
            mark_unread(clause, is_apart, context)
        context.is_dated = any(having(clause.lead, "date") for clause in clauses[1:2])
        claims += [claim for clause in clauses for claim in clause.claims]
    return sorted(dict.fromkeys(claims), key=lambda claim: claim.start)


def _read_sentence(clauses: Sequence[Clause], span: tuple[int, int], patterns: Known, context: ReadingContext) -> None:
    """Each step takes the words that it can read, and leaves the rest to those after it."""
    context.follow(clauses)
    for clause in clauses:
        read_extent(clause, context)
    read_patterns(clauses, patterns, context)
    read_links(clauses, context)
    earlier = context.trends
    for clause in clauses:
        sign_figures(clause, context)
    for read in read_changes, read_figures, read_trends:
        for clause in clauses:
            read(clause, context)
    context.trends = [] if context.trends is earlier else context.trends
    for clause in clauses:
        read_confidence(clause, span)


def _placed(claim: _Placed, places: Sequence[int]) -> _Placed:
    """With the places that it has in the text as it was given."""
    moved = replace(claim, start=places[claim.start], end=places[claim.end])
    if isinstance(moved, Either):
        return replace(moved, readings=tuple(_placed(reading, places) for reading in moved.readings))
    return moved


def _sentences(text: str) -> Iterator[list[Word]]:
    end = 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        words = split(text, start, end)
        yield from (words[at : at + _LONGEST_SENTENCE] for at in range(0, len(words), _LONGEST_SENTENCE))


def _answered(rows: Sequence[list[Mark]]) -> Iterator[list[Mark]]:
    """The sentences, with a question and its short answer put as one statement."""
    is_joined = False
    for row, reply in zip_longest(rows, rows[1:]):
        if is_joined:
            is_joined = False
        elif not reply or not row[-1].has("=?") or len(row) < 3 or having(row, "not", "joint", "unreal"):
            yield row
        elif row[0].has("be") and reply[0].has("yes", "no") and all(mark.has("break") for mark in reply[1:2]):
            denial = [Mark(row[0].words, {"not"})] if reply[0].has("no") else []
            yield [*denial, *row[1:-1]]
        else:
            is_joined = bool(having(row, *STATISTICS) and not having(row, "figure") and having(reply[:3], "figure"))
            yield [*row[:-1], *reply] if is_joined else row
