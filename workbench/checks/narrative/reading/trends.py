"""Claims about which way a metric goes."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec.structs import replace

from workbench.checks.narrative.claims import (
    Change,
    Direction,
    Either,
    Extreme,
    Guess,
    Trend,
    Value,
    plain_reading,
)
from workbench.checks.narrative.names import better_way, faster_way
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import SOMEWHERE, ReadingContext, names_another_measure
from workbench.checks.narrative.reading.cues import is_base
from workbench.checks.narrative.reading.framing import read_framing
from workbench.checks.narrative.reading.gaps import read_comparison
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, saying, unknown
from workbench.checks.narrative.reading.statistics import RELATIONS, extreme_of
from workbench.checks.narrative.units import days_in

OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "better": "worse", "worse": "better"}

_DEGREES = ("steep", "vague", "weak", "not", "article", "figure", "about")
_EMPHASES = ("single", "consecutive", "successive")
_SLIGHT_PERCENT = 15
_RECENT = 8
_NO_METRIC = "It is not clear that this is about a metric in the data."
_NO_START = "It is not clear when this change began."
_DIRECTIONS: dict[Direction, tuple[str, ...]] = {
    "flat": ("flat",),
    "up": ("up", "more", "high"),
    "down": ("down", "less", "low"),
    "better": ("better", "nicer"),
    "worse": ("worse", "poorer"),
}


def direction_of(mark: Mark, metric: str) -> Direction | None:
    if mark.has("faster", "quicker", "slower", "tardier"):
        way = faster_way(metric)
        return way and (way if mark.has("faster", "quicker") else OPPOSITE[way])
    return next((direction for direction, tags in _DIRECTIONS.items() if mark.has(*tags)), None)


def read_trends(clauses: Sequence[Clause], context: ReadingContext) -> None:
    told: dict[Clause, list[Trend]] = {}
    earlier = context.trends
    for clause in clauses:
        read_comparison(clause, context)
        marks = [mark for mark in clause.marks if mark.asserted and not mark.used and _tells_trend(clause, mark)]
        measured = _measured_after(clause, clauses, context)
        told[clause] = [trend for mark in marks for trend in _trends(clause, mark, marks, measured, context)]
        told[clause] = told[clause] if marks else _elided(clause, context)
        context.trends = told[clause] or context.trends
        _extremes(clause, context)
    affirmed = [trend for trends in told.values() for trend in trends if not trend.negated]
    for clause, trends in told.items():
        for trend in trends:
            if trend.every and not trend.period and _has_a_dated_step(clauses, clause):
                context.unclear((trend.start, trend.end), "It is not clear which steps this is about.")
                continue
            context.claims.append(replace(trend, period=SOMEWHERE) if _is_one_stretch(trend, affirmed) else trend)
            _degree(clause, trend, context)
    read_framing(told, earlier, context)
    context.trends = context.trends if any(told.values()) else []


def _has_a_dated_step(clauses: Sequence[Clause], clause: Clause) -> bool:
    """Another clause has a date that the steps may run from or leave out. That of a figure at the end is neither."""
    at = clauses.index(clause)
    others = [*clauses[:at], *(later for later in clauses[at:] if not later.having("figure"))]
    return any(other.having("date") for other in others)


def _measured_after(clause: Clause, clauses: Sequence[Clause], context: ReadingContext) -> list[str]:
    """The metric of the figure that follows. With no subject of its own, as in ", averaging 12", it has this one.

    After "with" it may run the other way, as fumes do to air quality, so it bears out a judgement but no direction.
    """
    for later in clauses[clauses.index(clause) + 1 :][:1]:
        opening = next((mark for mark in later.marks if mark.text not in ("in", "at")), later.marks[0])
        shares_subject = later.opens_with(",") and opening.has("mean", "typical", "max", "min", "about", "figure")
        if shares_subject and names_another_measure(clause, clause.marks[-1]):
            return []
        if shares_subject or (later.opens_with("with", ":") and not clause.having("up", "down", "more", "less")):
            claims = [plain_reading(claim) for claim in context.claims[-_RECENT:] if claim.end > opening.start]
            return [claim.metric for claim in claims if isinstance(claim, Value)][:1]
    return []


def _degree(clause: Clause, trend: Trend, context: ReadingContext) -> None:
    """A change that is called slight must be small."""
    slight = saying(clause.marks, "slightly", "marginally", "fractionally")
    dated = trend.period is None or trend.period.part is None
    if not (slight and dated and context.has_series) or trend.negated or trend.direction not in ("up", "down"):
        return
    start, end = clause.marks[0].start, clause.marks[-1].end
    amount = _SLIGHT_PERCENT if trend.direction == "up" else -_SLIGHT_PERCENT
    change = Change(
        start=start, end=end, metric=trend.metric, amount=amount, unit="%", relation="at_most", period=trend.period
    )
    context.claims.append(Guess(start=start, end=end, readings=(change,), why="This change may be more than slight."))


def _is_one_stretch(trend: Trend, affirmed: Sequence[Trend]) -> bool:
    """A sentence that gives a metric two directions tells of stretches, and not of the whole."""
    ways = [other.direction for other in affirmed if other.metric == trend.metric and other.period is None]
    clashes = any(
        OPPOSITE.get(way) == trend.direction or (way == "flat") != (trend.direction == "flat") for way in ways
    )
    return clashes and not trend.negated and not trend.period


def _tells_trend(clause: Clause, mark: Mark) -> bool:
    if mark.has("change"):
        return clause.denies(mark) and (not mark.has("occasions") or mark.text.endswith("ed"))
    if mark.has("flat"):
        return not _names_a_thing(clause, mark) and not _qualifies_a_noun(clause, mark)
    if mark.has(*MOVES):
        return not any(rule(clause, mark) for rule in (_names_a_thing, _gives_a_level, _gives_a_rate, _is_done_more))
    return mark.has(*COMPARATIVES) and _compares_with_earlier(clause, mark) and not _gives_a_level(clause, mark)


def _names_a_thing(clause: Clause, mark: Mark) -> bool:
    """A word that is also the name of a thing tells a direction only straight after its subject."""
    before = clause.before(mark, 1)
    is_verb = having(before, "metric", "be", "pronoun", "steep", "stand_in") or saying(before, "to")
    return mark.text.endswith("ings") or (mark.has("thing") and not is_verb)


def _qualifies_a_noun(clause: Clause, mark: Mark) -> bool:
    """A steady rise is not steady."""
    after = clause.after(mark, 2)
    is_adjective = mark.text in ("steady", "consistent", "constant", "stable")
    return is_adjective and bool(unknown(after[:1]) or having(after, *MOVES))


def _gives_a_level(clause: Clause, mark: Mark) -> bool:
    """A move past a bound, or to an extreme, says where the metric got to and not where it is going."""
    after = clause.after(mark)
    levels = [
        word
        for word in having(after[:5], "figure", "goal")
        if not (word.figure and word.used and days_in(word.figure.unit))
    ]
    passes = having(after[:2], "above", "below", "at_most", "max", "min", "superlative")
    is_momentary = mark.has("event") and not mark.text.endswith("ing") and not clause.having("date")
    is_momentary = is_momentary or (mark is clause.marks[0] and mark.has(*COMPARATIVES))
    lands = saying(after[:1], "to") and (
        is_momentary or having(after[:7], "max", "min", "best", "worst", "superlative")
    )
    return bool(levels and (passes or lands))


def _gives_a_rate(clause: Clause, mark: Mark) -> bool:
    """So much a day, as the object of a verb of change, is the metric's value and not its trend."""
    after = [word for word in clause.after(mark) if not word.has("article", "metric", *RELATIONS) and word.text != "by"]
    amount = after[0].figure if after else None
    return bool(amount and amount.unit != "%" and having(after[1:], "rate", "mean", "every"))


def _is_done_more(clause: Clause, mark: Mark) -> bool:
    """Where a verb's object has a comparative, that tells the trend."""
    after = clause.after(mark, 4)
    has_object = saying(after[:1], "your", "our", "the") and saying(after, "more", "less")
    return bool(has_object or (saying(after[:1], "more", "less", "fewer") and having(after[1:2], "metric")))


def _compares_with_earlier(clause: Clause, mark: Mark) -> bool:
    """A comparative tells a trend after a verb of change or one in progress, or when it is set against the past."""
    after = clause.after(mark)
    verbs = [word for word in clause.before(mark) if not _is_adverb(word)]
    if not verbs:
        return mark.text in ("up", "down")
    if saying(after, "than"):
        return bool(having(after, "start", "elsewhen") or saying(after, "before", "ago", "were", "was", "did"))
    if mark.text in ("up", "down"):
        return verbs[-1].has("be", "metric", "becoming")
    if unknown(after[:1]) or having(after[:1], "figure"):
        return False
    in_progress = any(word.words[0].text.endswith("ing") for word in verbs[-2:]) and having(verbs, "be")
    return verbs[-1].has("becoming") or bool(in_progress)


def _is_adverb(mark: Mark) -> bool:
    return mark.has(*_DEGREES) or mark.tags == {"filler"} or mark.text.endswith("ly")


def _trends(
    clause: Clause, mark: Mark, all_marks: Sequence[Mark], measured: Sequence[str], context: ReadingContext
) -> list[Trend]:
    """Those whose subject is known. The others go straight to the claims, as doubtful."""
    span = clause.span(mark, *having(clause.after(mark, 2), "metric"))
    if mark.words[0].root == "grow":
        mark = next(iter(having(clause.after(mark, 2), *COMPARATIVES)), mark)
    if _is_elsewhen(clause):
        context.unclear(span, "This is about another time, or someone else.")
        return []
    if clause.denies(mark) and having([*clause.before(mark, 1), *clause.after(mark, 1)], "steep") and mark.has(*MOVES):
        context.unclear(span, "This denies only how steep or steady a change is.")
        return []
    if _has_ended(clause, mark):
        context.unclear(span, "This is about a change in the trend itself.")
        return []
    metrics = _timed(clause, mark, context.subjects(clause, mark), context)
    if clause.having("respectively") and len(metrics) == len(all_marks) and mark in all_marks:
        metrics = [metrics[all_marks.index(mark)]]
    if not metrics:
        _guess_subject(clause, mark, span, measured, context)
        return []
    trends = _read(clause, mark, span, metrics, context)
    dates = [] if mark.has("flat") else clause.having("date")
    if context.has_series and dates and any(trend.period == SOMEWHERE for trend in trends):
        # A move that ended at a date need not have been made then, but is right if it was.
        readings = tuple(replace(trend, period=dates[-1].period) for trend in trends)
        context.claims.append(Guess(start=span[0], end=span[1], readings=readings, why=_NO_START))
        return []
    if len(trends) < len(metrics):
        context.unclear(span, "It is not clear whether faster means higher or lower here.")
    return trends


def _has_ended(clause: Clause, mark: Mark) -> bool:
    """The move is the subject of a verb for stopping or turning."""
    return not mark.has("flat") and bool(having(clause.after(mark), "aborted"))


def _is_elsewhen(clause: Clause) -> bool:
    is_base = having([*clause.joints, *clause.marks], "against") or saying(clause.marks, "from", "on")
    return bool(clause.setting("elsewhen")) and not is_base


def _read(
    clause: Clause, mark: Mark, span: tuple[int, int], names: Iterable[str], context: ReadingContext
) -> list[Trend]:
    """The trend that the mark tells, for each of these metrics that it has a direction for."""
    negated, period = clause.denies(mark) and not mark.has("change"), context.period(clause, mark)
    if mark.text in ("dip", "spike") and saying(clause.before(mark, 4), "a", "one", "no", "the", "that"):
        period = period or SOMEWHERE
    every = _step(clause, negated, context)
    return [
        Trend(start=span[0], end=span[1], metric=name, direction=way, negated=negated, period=period, every=every)
        for name in names
        if (way := _direction(mark, name, context))
    ]


def _direction(mark: Mark, name: str, context: ReadingContext) -> Direction | None:
    if mark.has("change"):
        return "flat"
    if mark.has("regaining") and not better_way(name, context.settings):
        return "up"
    return direction_of(mark, name)


def _guess_subject(
    clause: Clause, mark: Mark, span: tuple[int, int], measured: Sequence[str], context: ReadingContext
) -> None:
    """It is the metric that is `measured` next, one that the text never names, or the one under discussion."""
    if readings := _read(clause, mark, span, measured, context):
        context.claims.append(Either(start=span[0], end=span[1], readings=tuple(readings), needs_figure=True))
    elif readings := _read(clause, mark, span, _timed(clause, mark, context.candidates(clause), context), context):
        context.unnamed_subject(clause, mark, readings)
    else:
        names = context.in_sentence or context.data.names
        if len(names) == 1 and not unknown(clause.before(mark)):
            readings = _read(clause, mark, span, names, context)
        context.claims.append(Guess(start=span[0], end=span[1], readings=tuple(readings), why=_NO_METRIC))


def _timed(clause: Clause, mark: Mark, metrics: Sequence[str], context: ReadingContext) -> list[str]:
    """What takes longer is a time, and not a count."""
    if mark.words[-1].text not in ("longer", "shorter") or not having(clause.before(mark, 2), "lasting"):
        return list(metrics)
    timed = [name for name in context.data.names if faster_way(name) == "down"]
    return [name for name in metrics if name in timed or not timed]


def _step(clause: Clause, negated: bool, context: ReadingContext) -> float | None:
    """The days in the step at which a move is said to hold every time, or never."""
    spacings = [metric.series.spacing for metric in context.data.metrics.values() if metric.series]
    if negated:
        return min(spacings) if spacings and saying(clause.marks, "never", "never once", "not once") else None
    if clause.setting("unbroken"):
        return min(spacings, default=1)
    words = [word.text for mark in clause.marks for word in mark.words if word.text not in _EMPHASES]
    steps = [unit for word, unit in pairwise(words) if word in ("every", "each")]
    steps += [
        unit
        for unit, *rest in zip(words, words[1:], words[2:], strict=False)
        if rest in (["after", unit], ["on", unit])
    ]
    return next((days_in(unit) for unit in steps if days_in(unit)), None)


def _elided(clause: Clause, context: ReadingContext) -> list[Trend]:
    """A clause with no verb of its own repeats, denies or reverses the trend before it."""
    mentions, marks = clause.having("metric"), clause.marks
    if not context.trends or not mentions or not marks[0].asserted or any(mark.used for mark in marks):
        return []
    if unknown(marks) and not clause.having("opposite"):
        return []
    last = context.trends[-1]
    if clause.having("opposite") and last.direction in OPPOSITE:
        last = replace(last, direction=OPPOSITE[last.direction])
    elif marks[-1].text in ("not", "n't") and clause.having("be"):
        last = replace(last, negated=True)
    elif not having(clause.joints + marks, "same"):
        return []
    metrics = [name for mark in mentions for name in context.meant(mark)]
    return [replace(last, start=marks[0].start, end=marks[-1].end, metric=metric) for metric in metrics]


def _extremes(clause: Clause, context: ReadingContext) -> None:
    """When a peak or a low came."""
    for mark in clause.having("max", "min", "best", "worst", "slowest"):
        if not mark.asserted or clause.denies(mark) or mark.text.startswith(("as ", "at ")):
            continue
        after = clause.after(mark)
        rivals = having(after, "max", "min", *MOVES)
        dates = having(after[: after.index(rivals[0])] if rivals else after, "date")
        dates = having(clause.before(mark, 1), "date") or dates
        period = dates[0].period if dates else context.period(clause, mark)
        if is_base(clause, mark) and not having(clause.before(mark, 1), "date"):
            continue
        if period is None or period in (SOMEWHERE, context.recent) or (rivals and not dates):
            continue
        end, overall = max(word.end for word in (mark, *dates[:1])), not mark.has("turning")
        for metric in context.subjects(clause, mark, loose=True):
            which = extreme_of(mark, metric, context)
            if which == "max" or which == "min":
                context.claims.append(
                    Extreme(start=mark.start, end=end, metric=metric, which=which, period=period, overall=overall)
                )
