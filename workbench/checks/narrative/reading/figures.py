"""Claims that put a number on a metric."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

from workbench.checks.narrative.claims import Change, Period, Relation, Value
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import SOMEWHERE, Context
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, STATISTICS, Mark, having
from workbench.checks.narrative.reading.statistics import RELATIONS, statistic_of
from workbench.checks.narrative.units import conversions, same_kind

# More than this in one clause make a list or a table, not a statement.
_MOST_FIGURES = 8
_MOST_RIVALS = 12


def read_figures(clauses: Sequence[Clause], context: Context) -> None:
    carried: list[Mark] = []
    for clause, following in zip_longest(clauses, clauses[1:]):
        figures = [mark for mark in clause.having("figure") if mark.asserted and not mark.used]
        if len(figures) > _MOST_FIGURES:
            context.unclear((figures[0].start, figures[-1].end), "It is not clear what these figures are.")
            continue
        ends = _range_ends(clause, figures)
        for mark in figures:
            cues = _cues(clause, mark, figures)
            # "Sleep averaged 7 and mood 6."
            if (
                not cues
                and all(
                    word.has("metric", "figure", "article", "about", "rate") or word.text in ("for", "at")
                    for word in clause.marks
                )
                and clause.having("metric")
            ):
                cues = carried
            if not cues and len(figures) > 1 and clause.having("respectively"):
                cues = carried
            # "It takes two days, on average."
            if not cues and following and mark is figures[-1] and _is_afterthought(following):
                cues = following.having(*STATISTICS)
            carried = cues
            _read(clause, mark, cues, ends.get(mark, ""), figures, context)
        for mark in figures:
            mark.used = True
        _never_negative(clause, context)


def _is_afterthought(clause: Clause) -> bool:
    return clause.marks[0].text in ("on", "at") and len(clause.marks) < 4 and clause.marks[-1].has(*STATISTICS)


def _never_negative(clause: Clause, context: Context) -> None:
    for mark in clause.having("negative", "positive"):
        if (
            mark.asserted
            and mark.text in ("negative", "positive")
            and clause.having("universal")
            and not context.relating
        ):
            relation: Relation = "at_least" if mark.has("negative") == clause.denies(mark) else "at_most"
            start, end = clause.span(mark)
            for name in context.subjects(clause, mark):
                context.claims.append(
                    Value(start=start, end=end, metric=name, statistic="every", relation=relation, value=0)
                )


def _range_ends(clause: Clause, figures: Sequence[Mark]) -> dict[Mark, str]:
    """Which figures open and close a range. The first takes the unit and scale of the second."""
    ends = {}
    for first, second in pairwise(figures):
        assert first.figure and second.figure
        between = clause.marks[clause.marks.index(first) + 1 : clause.marks.index(second)]
        joints, opening = {word.text for word in between}, {word.text for word in clause.before(first, 5)}
        if first in ends or not (
            not between or joints & {"to", "up to", "–", "-"} or ("and" in joints and "between" in opening)
        ):
            continue
        if (
            ("by" in opening and "from" not in opening)
            or (between and having(clause.before(first, 1), *MOVES, *COMPARATIVES))
            or "from" in joints
        ):
            continue
        ends[first], ends[second] = "opens", "closes"
        scale = (
            second.figure.scale
            if first.figure.scale == 1 and first.figure.value * second.figure.scale <= second.figure.value
            else 1
        )
        first.figure = first.figure._replace(
            value=first.figure.value * scale,
            step=first.figure.step * scale,
            unit=first.figure.unit or second.figure.unit,
        )
        second.figure = second.figure._replace(unit=second.figure.unit or first.figure.unit)
    return ends


def _cues(clause: Clause, mark: Mark, figures: Sequence[Mark]) -> list[Mark]:
    """The words that say which statistic a figure is, the nearest first."""
    before, after = clause.before(mark), clause.after(mark)
    for other in figures:
        before = before[before.index(other) + 1 :] if other in before else before
        after = after[: after.index(other)][:2] if other in after else after
    # In "from 3 at its lowest to 9 at its highest", each cue follows its figure.
    if mark is not figures[0] and before[:1] and before[0].text in ("at", "on") and having(before[:3], *STATISTICS):
        before = before[3:]
    elif after[:1] and after[0].text in ("at", "on") and (own := having(clause.after(mark, 3), "max", "min")):
        return own
    led = clause.lead.having(*STATISTICS) if clause.lead and mark is figures[0] else []
    trailing = (
        [] if {word.text for word in after} & {"to", "and"} and mark is not figures[-1] else having(after, *STATISTICS)
    )
    cues = [*reversed(having(before, *STATISTICS)), *trailing, *led]
    cues = [cue for cue in cues if not cue.used and _is_cue(clause, cue)]
    return sorted(cues, key=lambda cue: cue.has("typical"))


def _is_cue(clause: Clause, cue: Mark) -> bool:
    if cue not in clause.marks:
        return cue.text not in ("high", "low")
    if having(clause.before(cue, 1), "defining", "above", "below") or any(
        word.used for word in having(clause.before(cue, 1), "figure") if word.figure and "day" in word.figure.unit
    ):
        return False
    # "Stayed low at 2%" names no minimum.
    return (
        cue.text not in ("high", "low", "top")
        or bool(having(clause.before(cue, 2), "article"))
        or [word.text for word in clause.after(cue, 1)] in (["of"], ["was"])
    )


def _read(
    clause: Clause, mark: Mark, cues: Sequence[Mark], end: str, figures: Sequence[Mark], context: Context
) -> None:
    figure = mark.figure
    assert figure
    before, after = clause.before(mark), clause.after(mark)
    span = clause.span(mark, *(cue for cue in cues[:1] if cue in clause.marks))
    if having(before[-3:], "goal") or having(after[:2], "goal"):
        return
    metrics = _metrics(clause, mark, bool(cues or end or (figure.unit and having(after[:2], "rate"))), figures, context)
    plain = having(cues[:1], "mean", "max", "min") or (clause.denies(mark) and having(before[-1:], "above", "below"))
    guessed = _comparable(figure.unit, context.candidates(clause), context) if plain and not metrics else []
    elsewhen = (
        (clause.setting("elsewhen") and not having(after, "against"))
        or having(clause.joints, "against")
        or having(before, "against")
    )
    if (
        not (metrics or guessed)
        or _is_distance(clause, mark)
        or elsewhen
        or having(cues[:1], "total")
        or (having(after[:1], "occasions") and not cues)
        or (
            [word.text for word in after[:1]] == ["of"]
            and {word.words[0].root for word in after[1:3]} & {"time", "day", "night", "week"}
        )
    ):
        context.unclear(span, "It is not clear that this figure is one of the data's statistics.")
        return
    period = _period(clause, mark, figures, context)
    near = [word for word in before if not word.has(*RELATIONS, "article")][-1:]
    moved = (
        having(near, *MOVES, *COMPARATIVES)
        and not having(before[-1:], "above", "below", "at_most", "just_above", "just_below")
        and not having(near, "flat")
    )
    if not end and (
        [word.text for word in near] == ["by"]
        or (moved and not cues)
        or having(after[:1], *MOVES, *COMPARATIVES)
        or ([word.text for word in near] == ["of"] and having(before[-3:], "up", "down", "better", "change"))
    ):
        falls = having([*before, *after[:1]], "down", "less")
        if falls or having([*before, *after[:1]], "up", "more"):
            amount = -abs(figure.value) if falls else figure.value
            context.claims += [
                Change(
                    start=span[0],
                    end=span[1],
                    metric=name,
                    amount=amount,
                    unit=figure.unit,
                    period=context.period(clause, mark),
                )
                for name in metrics
            ]
        else:
            context.unclear(span, "The size of this change cannot be checked.")
        return

    def readings(names: Sequence[str], unit: str = figure.unit) -> list[Value]:
        return [
            Value(
                start=span[0],
                end=span[1],
                metric=name,
                statistic=said[0],
                relation=said[1],
                value=figure.value,
                unit=unit,
                step=figure.step,
                period=period,
            )
            for name in names
            if (said := statistic_of(clause, mark, cues, end, name, context))
        ]

    if not (likely := readings(metrics)) and not readings(guessed):
        context.unclear(span, "It is not clear which statistic this figure is.")
    elif not likely:
        context.either(readings(guessed), likely=False)
    for reading in likely:
        others = readings(_rivals(clause, mark, reading.metric, context))
        # "It averaged two hours and peaked at four."
        if context.unit and not figure.unit and _comparable(context.unit, [reading.metric], context):
            others += readings([reading.metric], context.unit)
        context.either([reading, *others], likely=True)
    context.unit = figure.unit or context.unit


def _is_distance(clause: Clause, mark: Mark) -> bool:
    """How far from another value, as in "within 2 degrees of normal" and "3 points above the mean"."""
    before, after = clause.before(mark, 2), clause.after(mark, 3)
    within = "within" in [word.text for word in before] and "of" in [word.text for word in after]
    offset = having(after[:1], "above", "below") and having(after[1:], "mean", "typical", "goal")
    return within or bool(offset or having([*before, *after], "distance"))


def _comparable(unit: str, names: Iterable[str], context: Context) -> list[str]:
    known = context.data.metrics
    return [name for name in names if name in known and conversions(unit, known[name])]


def _rivals(clause: Clause, mark: Mark, name: str, context: Context) -> list[str]:
    """The other metrics that a figure could belong to, unless its clause plainly names this one."""
    assert mark.figure
    mentions = clause.having("metric")
    own = [word for word in mentions if word.metrics == (name,)]
    if clause.having("respectively") or (own == mentions and having(own, "whole")):
        return []
    beside = [other for word in mentions for other in word.metrics] if len(clause.having("figure")) == 1 else []
    others = dict.fromkeys([*beside, *context.unnamed] if own else context.data.metrics)
    return _comparable(mark.figure.unit, [other for other in others if other != name][:_MOST_RIVALS], context)


def _metrics(clause: Clause, mark: Mark, cued: bool, figures: Sequence[Mark], context: Context) -> Sequence[str]:
    assert mark.figure
    after, unit, known = clause.after(mark, 3), mark.figure.unit, context.data.metrics
    counted = next((word for word in after if word.text not in ("of", "in", "for") and not word.has("article")), None)
    if counted and counted.metrics and not clause.having("respectively"):
        subject = having(clause.before(mark), "metric")
        # In "tickets per agent averaged 12 tickets" the noun counts; in "attendance was 90% of students" it does not.
        if not subject or (counted is after[0] and not unit) or after[0].text == "for":
            return context.meant(counted)
    names = context.subjects(clause, mark, loose=cued or bool(clause.having("date")))
    if len(names) > 1:
        paired = clause.having("respectively") and len(names) == len(figures)
        return [names[figures.index(mark)]] if paired else names if clause.having("pronoun") else ()
    fitting = [name for name, metric in known.items() if unit and same_kind(unit, metric)]
    if names and (names[0] not in known or conversions(unit, known[names[0]])):
        stated = having(clause.marks, "metric") or names[0] in fitting
        return (
            fitting
            if len(fitting) == 1 and not stated and not clause.having("pronoun") and clause.marks[0].has("article")
            else names
        )
    return fitting if len(fitting) == 1 and cued and not having(clause.before(mark)[:3], "foreign") else names


def _period(clause: Clause, mark: Mark, figures: Sequence[Mark], context: Context) -> Period | None:
    before, after = clause.before(mark), clause.after(mark)
    for other in figures:
        after = after[: after.index(other)] if other in after else after
    if dates := having(after, "date"):
        return dates[0].period
    if len(figures) > 1 and clause.having("date"):
        dates = having(before, "date")
        return dates[-1].period if dates and dates[-1].start < figures[0].start and mark is figures[0] else SOMEWHERE
    return context.period(clause, mark)
