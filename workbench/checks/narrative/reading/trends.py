"""Claims about which way a metric goes, when it peaked, and whether that is good news."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from workbench.checks.narrative.claims import Change, Direction, Either, Extreme, Framing, Period, Trend, Unclear, Value
from workbench.checks.narrative.names import better_way, faster_way, is_rank
from workbench.checks.narrative.reading.clauses import Clause, span_of
from workbench.checks.narrative.reading.context import ReadingContext, Subject
from workbench.checks.narrative.reading.marks import COMPARATIVES, EXTREMES, MOVES, WAYS, Mark, having, use
from workbench.checks.narrative.reading.statistics import extreme_of
from workbench.checks.narrative.reading.times import SOMEWHERE, dated_period, dates_for, stretch_of, undated_period
from workbench.checks.narrative.units import days_in

OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "better": "worse", "worse": "better"}

_SLIGHT_PERCENT = {"up": 15, "down": -15}
_RUNS = ("straight", "consecutive")
_NO_METRIC = "It is not clear that this is a trend of a metric in the data."
_DIRECTIONS: dict[Direction, tuple[str, ...]] = {
    "flat": ("flat", "change"),
    "up": ("up", "more", "high"),
    "down": ("down", "less", "low"),
    "better": ("better", "nicer"),
    "worse": ("worse", "poorer"),
}


def direction_of(mark: Mark, metric: str) -> Direction | None:
    if mark.has("faster", "quicker", "slower", "tardier"):
        way = faster_way(metric) or ("up" if mark.has("slower") else None)
        return way and (way if mark.has("faster", "quicker") else OPPOSITE[way])
    return next((direction for direction, tags in _DIRECTIONS.items() if mark.has(*tags)), None)


def read_trends(clause: Clause, context: ReadingContext) -> None:
    for mark in clause.unread(*MOVES, *COMPARATIVES, "change"):
        if _tells_trend(mark):
            _read(clause, mark, context, is_sure=not _may_be_no_trend(mark, context))
    for mark in [] if clause.claims else clause.unread(*COMPARATIVES)[:1]:
        if _is_bare_comparative(clause, mark, context):
            _read(clause, mark, context, is_sure=False)
    if not clause.claims:
        clause.claims += _elided(clause, context)
    told = [claim for claim in clause.claims if isinstance(claim, Trend)]
    _read_framing(clause, told, context)
    _read_extremes(clause, context)
    context.trends = told or context.trends


def _tells_trend(mark: Mark) -> bool:
    if not mark.has(*MOVES, *COMPARATIVES):
        return mark.is_denied
    if _names_a_thing(mark) or _gives_a_level(mark) or (mark.has("base") and mark.follows("than", "above", "below")):
        return False
    return not _has_comparative(mark) if mark.has(*MOVES) else _compares_with_earlier(mark)


def _has_comparative(verb: Mark) -> bool:
    """Then that tells the trend, as in "growing smaller" and "picking up the phone less"."""
    return bool(verb.precedes(*COMPARATIVES, within=2 if verb.precedes("metric") else 1))


def _names_a_thing(mark: Mark) -> bool:
    """As in "growth fell" and "a steady pace". A word such as "tank" is a verb only straight after its subject."""
    is_subject = mark.has("derived") and mark.precedes(*WAYS, within=2)
    is_adjective = mark.has("flat") and mark.precedes("unknown", *MOVES) and not mark.has("-ed", "-ing")
    is_noun = mark.has("thing") and not mark.follows("metric", "be", "pronoun", "=to", "stay", "steep", "=slow")
    return bool(is_subject or is_adjective or is_noun)


def _gives_a_level(mark: Mark) -> bool:
    """A move past a bound, or a sudden one to a figure, says where the metric got to and not where it is going."""
    level = mark.precedes("figure", "goal", within=4)
    if not level or level.has("duration") or mark.has("flat"):
        return False
    if level.has("opens"):
        return bool(mark.precedes("=between"))
    if level in mark.after(2) and not level.follows("=to", "=at", "=by"):
        return not (level.figure and level.figure.unit == "%" and level.has("than", "=over"))
    return bool(mark.has("event", "=down", "=up") and mark.precedes("=to") and not having(mark.row, "date"))


def _compares_with_earlier(mark: Mark) -> bool:
    """A comparative tells a trend after a verb of change or one in progress, or when it is set against the past."""
    if having(mark.after(), "than", "=than before", "=than when"):
        return bool(having(mark.after(), "start", "past"))
    if mark.has("=up", "=down"):
        verb = mark.follows("be", "=both", "metric", "becoming", "stand_in", "hedge", "=gone", "=went")
        return bool(verb) or len(mark.row) == 1
    # In "getting more reliable", it is the adjective that grows.
    if mark.has("=more", "=less") and mark.follows("becoming") and mark.after():
        return bool(mark.precedes("metric", "preposition"))
    is_in_progress = any(verb.follows("be") or not verb.before() for verb in having(mark.row, "-ing"))
    return is_in_progress or bool(mark.follows("becoming", "-ed", "=ever", *MOVES))


def _is_bare_comparative(clause: Clause, mark: Mark, context: ReadingContext) -> bool:
    """With nothing else to be compared with, a metric is compared with how it was."""
    is_beside = mark.metrics or mark.precedes("metric") or mark.follows("metric", within=3)
    has_rival = clause.having("than", "base", "whenever", "recurring", "=up", "=down")
    return bool(is_beside) and not has_rival and not context.is_relating


def _may_be_no_trend(mark: Mark, context: ReadingContext) -> bool:
    """The word may tell of an amount, a habit or a link, or deny only that a move was drastic."""
    if not mark.has(*WAYS):
        return False
    is_of_amount = mark.follows("figure", within=3) or _precedes_value(mark) or mark.precedes("=into")
    is_present = not mark.has("-ed", "-ing") and not having(mark.before(), "be", "-ing", "=continues")
    is_habit = mark.follows("whenever") or (is_present and (context.data.patterns or context.is_relating))
    is_linked = context.is_relating and (mark.has(*COMPARATIVES) or mark.words[0].text in ("more", "less"))
    is_named = mark.has("bump") and mark.follows("recurring", "=that", within=3)
    return bool(is_of_amount or is_habit or is_named or is_linked or (mark.is_denied and mark.has("drastic")))


def _precedes_value(mark: Mark) -> bool:
    value = mark.precedes("figure", within=2)
    return bool(value and not value.has("duration", "base"))


def _read(clause: Clause, mark: Mark, context: ReadingContext, is_sure: bool) -> None:
    (start, end), subject = span_of(mark, *having(mark.after(2), "metric")), context.subject(clause, mark)
    use([mark, *having(mark.after(), "base")] if having(mark.row, "than") else [mark])
    negated = mark.is_denied and not mark.has("change")
    period, every = _period(clause, mark, context), _step(clause, mark, negated, context)
    trends = [
        Trend(start=start, end=end, metric=name, direction=way, negated=negated, period=period, every=every)
        for name in subject.names or subject.guesses or context.data.metrics
        if (way := _direction(mark, name, context))
    ]
    # What has been said is seldom said again without the name, so this may be about something else.
    is_repeated = not clause.having("metric") and not context.told.isdisjoint(subject.names)
    doubt = "" if is_sure and not is_repeated else _NO_METRIC
    context.told.update(subject.names)
    if not trends or _is_of_the_trend_itself(mark):
        clause.claims.append(Unclear(start=start, end=end, why=_NO_METRIC))
    elif not subject.names:
        guess = _guess(clause, mark, subject, trends, context)
        clause.claims.append(replace(guess, doubt=guess.doubt or doubt))
    elif subject.is_loose:
        doubt = _NO_METRIC if clause.having("whole") else doubt
        clause.claims += [Either.of([trend], doubt=doubt, needs="figure") for trend in trends]
    else:
        clause.claims += [Either.of([trend], doubt=doubt) for trend in trends]
        is_sized = mark.has("drastic") or clause.having("=slightly", "=marginally")
        if is_sized and context.has_series and not negated and not (period and period.part):
            clause.claims += [_sized(trend, mark) for trend in trends if trend.direction in _SLIGHT_PERCENT]


def _is_of_the_trend_itself(mark: Mark) -> bool:
    """It denies only how steep a move is, or says that the move has stopped."""
    is_steep = having([*mark.before(1), *mark.after(1)], "steep", "every", "rate")
    return mark.has(*WAYS) and bool((mark.is_denied and is_steep) or having(mark.after(), "aborted"))


def _guess(clause: Clause, mark: Mark, subject: Subject, trends: Sequence[Trend], context: ReadingContext) -> Either:
    """The trend of an unknown subject may be that of a metric whose own is not told, if the text shows which."""
    later = clause.later if clause.later.elaborates else Clause()
    # A measure with a name of its own may run the other way, as fumes do to air quality.
    is_another = subject.is_other and not mark.has("better", "worse") and not having(later.marks[:1], "-ing", "=from")
    if not is_another and (own := [trend for trend in trends if trend.metric in context.named_in(later.marks)]):
        doubt = "" if mark.has("better", "worse") and later.tells(Value) else _NO_METRIC
        return Either(start=own[0].start, end=own[0].end, readings=(own[0],), doubt=doubt)
    guess = Either(start=trends[0].start, end=trends[0].end, readings=tuple(trends), plain=len(trends), needs="figure")
    if clause.tells(Value) or (later.tells(Value) and not (is_another and later.having("metric"))):
        return guess
    if not subject.is_other and (mark.has(*COMPARATIVES, "faster", "slower") or not having(mark.before(), "unknown")):
        is_of_time = mark.has("quicker", "tardier", "faster", "slower", "=longer", "=shorter")
        is_tied = not clause.having("unknown") or (is_of_time and faster_way(trends[0].metric))
        return replace(guess, needs="no rival" if is_tied else "mention")
    plain = [trend for trend in trends if trend.metric in context.unnamed]
    doubt = "" if plain and not (subject.is_other and context.named) else _NO_METRIC
    return replace(guess, readings=tuple(dict.fromkeys([*plain, *trends])), plain=len(plain), doubt=doubt)


def _direction(mark: Mark, name: str, context: ReadingContext) -> Direction | None:
    """What takes longer is a time and not a count, and to move up a ranking is to have a lower number."""
    takes_time = mark.has("=longer", "=shorter") and mark.follows("lasting", within=2)
    if takes_time and faster_way(name) != "down" and any(map(faster_way, context.data.metrics)):
        return None
    if mark.has("regaining") and not better_way(name, context.settings):
        return "up"
    return None if mark.has("up", "down") and is_rank(name) else direction_of(mark, name)


def _period(clause: Clause, mark: Mark, context: ReadingContext) -> Period | None:
    dates = dates_for(clause)
    own = [date for date in dates if not date.has("base")]
    if bases := having(dates, "base"):
        return Period(first=bases[0].periods[0].first, last=own[-1].periods[-1].last if own else "")
    if clause.previous and any(date.follows("=through") for date in own[:1]):
        return SOMEWHERE
    if own:
        return dated_period(own[0]) if len(own) == 1 else stretch_of([date.periods[0] for date in own])
    return undated_period(clause, context)


def _step(clause: Clause, mark: Mark, negated: bool, context: ReadingContext) -> float | None:
    """The days in the step at which a move is said to hold every time, or never. "More each day" is only a rate."""
    if negated:
        is_never = clause.having("=never", "=never once", "=not once") or mark.follows("=no", "=without", "=single")
        return min(context.spacings, default=None) if is_never else None
    if clause.setting("unbroken") or any(word in other.text for other in clause.having("duration") for word in _RUNS):
        return min(context.spacings, default=1)
    words = [word.text for other in clause.marks for word in other.words if word.text not in ("single", "successive")]
    steps = [unit for word, unit in pairwise(words) if word in ("every", "each")]
    steps += [unit for unit, *rest in zip(words, words[1:], words[2:], strict=False) if rest == ["after", unit]]
    return None if mark.has("=more", "=fewer", "=less") else next(filter(None, map(days_in, steps)), None)


def _sized(trend: Trend, mark: Mark) -> Either:
    """A move that is called slight must be small, and a drastic one must not be."""
    (start, end), amount = (trend.start, trend.end), _SLIGHT_PERCENT[trend.direction]
    size = Change(start=start, end=end, metric=trend.metric, amount=amount, unit="%", period=trend.period)
    size = replace(size, relation="at_least" if mark.has("drastic") else "at_most")
    return Either(
        start=start, end=end, readings=(size,), doubt="This change may not be of the size that its words say."
    )


def _elided(clause: Clause, context: ReadingContext) -> list[Trend]:
    """A clause with no verb of its own repeats, denies or reverses the trend before it."""
    if not context.trends or not clause.marks[0].asserted:
        return []
    last, (start, end) = context.trends[-1], clause.span
    is_same = clause.having("same") or clause.opens_with("same")
    if clause.having("opposite") and last.direction in OPPOSITE:
        last = replace(last, direction=OPPOSITE[last.direction])
    elif clause.having("unknown") or not (is_same or clause.marks[-1].has("not")):
        return []
    elif clause.having("not"):
        last = replace(last, negated=True)
    return [replace(last, start=start, end=end, metric=name) for name in context.named_in(clause.marks)]


def _read_extremes(clause: Clause, context: ReadingContext) -> None:
    """When a peak or a low came. The largest rise is no extreme of the metric."""
    for mark in clause.having(*EXTREMES):
        dates = [date for date in dates_for(clause) if date.has("base") == mark.has("base")]
        dates = having(mark.before(1), "date") or [date for date in dates if date.start > mark.start] or dates[-1:]
        period = stretch_of(dates[0].periods) if dates else undated_period(clause, context)
        is_claimed = mark.asserted and not mark.is_denied and not mark.precedes(*WAYS, within=2)
        if not is_claimed or not period or period == SOMEWHERE or (mark.used and not context.has_series):
            continue
        subject, end = context.subject(clause, mark), max(word.end for word in (mark, *dates[:1]))
        for name in subject.names or subject.guesses[:1]:
            if which := extreme_of(mark, name, context):
                mark.used, overall = True, not mark.has("turning")
                extreme = Extreme(start=mark.start, end=end, metric=name, which=which, period=period, overall=overall)
                clause.claims.append(Either.of([extreme], doubt="" if subject.names else _NO_METRIC))


def _read_framing(clause: Clause, told: Sequence[Trend], context: ReadingContext) -> None:
    """A comment with no subject of its own is on the trend before it, and one that opens a sentence on the next."""
    opening = [] if having(clause.lead, "metric", "unknown") else having(clause.lead, "good", "bad")
    is_bare = not clause.having("metric") and not clause.opens_with("contrast")
    is_beside = clause.earlier.tells(Trend) or not (clause.previous or clause.next)
    for mark in [*clause.unread("good", "bad"), *opening][:1]:
        for trend in told or (context.trends if is_bare and is_beside else []):
            if not (mark.is_denied or trend.period or trend.negated):
                framing = Framing(start=mark.start, end=mark.end, metric=trend.metric, tone="good")
                clause.claims.append(framing if mark.has("good") else replace(framing, tone="bad"))
