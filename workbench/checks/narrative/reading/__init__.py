"""Reading claims out of a text. The data lends its names and units, and is not compared with anything here."""

import re
from collections.abc import Iterator

from workbench.checks.local_judge.words import plain, sentences
from workbench.checks.narrative.claims import Caveat, Reading
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.lexicon import Word, split
from workbench.checks.narrative.names import Names
from workbench.checks.narrative.reading.clauses import clauses_of
from workbench.checks.narrative.reading.confidence import read_confidence
from workbench.checks.narrative.reading.context import Context
from workbench.checks.narrative.reading.figures import read_figures
from workbench.checks.narrative.reading.marks import having, mark_up
from workbench.checks.narrative.reading.patterns import known_patterns, read_patterns
from workbench.checks.narrative.reading.questions import answered
from workbench.checks.narrative.reading.relations import read_relations
from workbench.checks.narrative.reading.repeats import with_doubts
from workbench.checks.narrative.reading.scope import read_extent
from workbench.checks.narrative.reading.trends import read_trends
from workbench.checks.narrative.settings import DEFAULTS, Settings
from workbench.document.errors import WorkbenchError

MAX_CHARACTERS = 200_000

# The work on a sentence grows faster than its length, so one that never ends is read in pieces.
_LONGEST_SENTENCE = 120
# Emphasis, odd spaces, and the line breaks of wrapped text.
_LAYOUT = re.compile(r"[*`\t\r\xa0\u202f]|\n(?=[a-z])|(?<=[a-z,])\n(?=\d+[^.)\d])")


def read_claims(text: str, data: Data, settings: Settings = DEFAULTS) -> list[Reading]:
    if len(text) > MAX_CHARACTERS:
        raise WorkbenchError(f"A narrative can have {MAX_CHARACTERS:,} characters, and this has {len(text):,}.")
    text = _LAYOUT.sub(" ", plain(text))
    names, years = Names(data, settings), _years(data)
    rows = list(answered([mark_up(text, words, names, years) for words in _sentences(text)]))
    context = Context(text, data, settings, {name for row in rows for mark in row for name in mark.metrics})
    patterns = known_patterns(context)
    end = 0
    for row in rows:
        if text.count("\n", end, row[0].start) > 1:
            context.begin_paragraph()
        end = row[-1].end
        if having(row, "figure") and all(mark.has("figure", "break") for mark in row) and not context.topic:
            context.unclear((row[0].start, row[-1].end), "Nothing says what these figures are.")
            continue
        clauses, count = clauses_of(row), len(context.claims)
        context.follow(clauses)
        read_extent(clauses, context)
        read_patterns(clauses, patterns, context)
        read_relations(clauses, context)
        read_figures(clauses, context)
        read_trends(clauses, context)
        read_confidence(clauses, context)
        unread = all(isinstance(claim, Caveat) for claim in context.claims[count:])
        if unread and any(mark.asserted for mark in having(row, "metric")) and len(row) > 2:
            context.unclear((row[0].start, row[-1].end), "This mentions a metric, but no claim could be read from it.")
    if not context.claims and (said := [row for row in rows if len(row) > 2 and row[0].asserted and row[1].asserted]):
        context.unclear((said[0][0].start, said[0][-1].end), "No claim could be read from this.")
    return sorted(dict.fromkeys(with_doubts(context.claims, rows)), key=lambda claim: claim.start)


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
