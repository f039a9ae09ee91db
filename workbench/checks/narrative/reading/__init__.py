"""Reading claims out of a text. The data lends its names and units, and is not compared with anything here."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from workbench.checks.narrative.claims import Either, Guess, Reading
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.lexicon import Word, split
from workbench.checks.narrative.names import MetricNames, is_agent
from workbench.checks.narrative.reading.changes import read_multiples
from workbench.checks.narrative.reading.clauses import clauses_of
from workbench.checks.narrative.reading.confidence import read_confidence
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.figures import read_figures
from workbench.checks.narrative.reading.gaps import anchor_changes, read_gaps
from workbench.checks.narrative.reading.marks import having, mark_up
from workbench.checks.narrative.reading.patterns import known_patterns, read_patterns
from workbench.checks.narrative.reading.questions import answered
from workbench.checks.narrative.reading.relations import read_relations
from workbench.checks.narrative.reading.repeats import with_doubts
from workbench.checks.narrative.reading.scope import read_extent
from workbench.checks.narrative.reading.sureness import follow_heading, with_sureness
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
# Emphasis, odd spaces, and the line breaks of wrapped text.
_LAYOUT = re.compile(r"[*`\t\r]|\n(?=[a-z])|(?<=[a-z,])\n(?=\d+[^.)\d])")
_LIST_NUMBER = re.compile(r"^ *\d{1,2}[.)](?= +[A-Z])", re.M)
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
    text = _LIST_NUMBER.sub(lambda found: " " * len(found[0]), _LAYOUT.sub(" ", text))
    names, years = MetricNames(data, settings), _years(data)
    rows = list(answered([mark_up(text, words, names, years) for words in _sentences(text)]))
    mentions = [mark for row in rows for mark in row if not is_agent(mark.words)]
    context = ReadingContext(text, data, settings, {name for mark in mentions for name in mark.metrics})
    context.is_report = len(rows) + 2 * ("\n" in text.strip()) >= _SHORTEST_REPORT
    patterns = known_patterns(context)
    end = 0
    for row in rows:
        if text.count("\n", end, row[0].start) > 1:
            context.begin_paragraph()
        end = row[-1].end
        follow_heading(row, context)
        if having(row, "figure") and all(mark.has("figure", "break") for mark in row) and not context.topic:
            context.unclear((row[0].start, row[-1].end), "Nothing says what these figures are.")
            continue
        clauses, count = clauses_of(row), len(context.claims)
        context.follow(clauses)
        read_extent(clauses, context)
        read_patterns(clauses, patterns, context)
        read_relations(clauses, context)
        read_gaps(clauses, context)
        read_multiples(clauses, context)
        read_figures(clauses, context)
        anchor_changes(clauses, count, context)
        read_trends(clauses, context)
        read_confidence(clauses, context)
        mark_unread(clauses, context.claims[count:], context)
        context.claims[count:] = with_sureness(clauses, context.claims[count:], context)
    return sorted(dict.fromkeys(with_doubts(context.claims, rows)), key=lambda claim: claim.start)


def _placed(claim: _Placed, places: Sequence[int]) -> _Placed:
    """With the places that it has in the text as it was given."""
    moved = replace(claim, start=places[claim.start], end=places[claim.end])
    if isinstance(moved, Either | Guess):
        return replace(moved, readings=tuple(_placed(reading, places) for reading in moved.readings))
    return moved


def _sentences(text: str) -> Iterator[list[Word]]:
    end = 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        words = split(text, start, end)
        yield from (words[at : at + _LONGEST_SENTENCE] for at in range(0, len(words), _LONGEST_SENTENCE))


def _years(data: Data) -> range:
    """The numbers that are more likely years than values."""
    dated = [metric.series.dates for metric in data.metrics.values() if metric.series and metric.series.dates]
    return (
        range(min(days[0].year for days in dated) - 10, max(days[-1].year for days in dated) + 11)
        if dated
        else range(0)
    )
