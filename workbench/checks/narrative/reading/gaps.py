"""Claims about how far apart two known values are."""

from collections.abc import Sequence

from workbench.checks.narrative.claims import Change, Comparison, Gap, Term
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import MOVES, Mark, having, saying
from workbench.checks.narrative.reading.statistics import extreme_of, relation_of

_CUES = ("mean", "typical", "max", "min", "best", "worst", "fastest", "slowest", "superlative")
_WIDTHS = ("spread", "distance", "range")
_OTHER_BASES = ("elsewhen", "recurring", "goal", "not", "median", "sum", "first", "last", "start", "end", "becoming")


def read_gaps(clauses: Sequence[Clause], context: ReadingContext) -> None:
    """One statistic set against another, of the same metric or of two."""
    marks = [mark for clause in clauses for mark in clause.marks]
    if having(marks, *_OTHER_BASES):
        return
    for clause in _rejoined(clauses):
        for mark in clause.having("figure", "multiple"):
            if not mark.asserted or mark.used:
                continue
            if _is_width(clause, mark, marks):
                _read_width(clause, mark, context)
            elif (amount := _amount(clause, mark)) is not None:
                _read_gap(clause, mark, amount, marks[: marks.index(mark)], context)


def read_comparison(clause: Clause, context: ReadingContext) -> None:
    """Which of two is the higher, with no figure: two metrics, or one metric at two dates."""
    if clause.having("figure", "not", "recurring", "every", *MOVES) or (clause.lead and clause.lead.having("date")):
        return
    for mark in clause.having("above", "below", "more", "less")[:1]:
        pivots = [mark] if mark.has("above", "below") else saying(clause.after(mark), "than")
        if not (mark.asserted and pivots) or mark.has("preposition", "spanning"):
            continue
        names = [name for word in clause.having("metric") for name in context.meant(word)]
        periods = [word.period for word in clause.having("date")]
        if not all(period and period.first and period.last for period in periods):
            continue
        are_metrics = len(set(names)) == 2 and mark.has("above", "below") and having(clause.after(mark, 2), "metric")
        if are_metrics and len(periods) < 2:
            periods = (periods or [None]) * 2
        elif len(names) == 1 and len(periods) == 2 and len(having(clause.after(pivots[-1]), "date")) == 1:
            names *= 2
        else:
            continue
        mark.used = True
        high, low = (0, 1) if mark.has("above", "more") else (1, 0)
        start, end, when = clause.marks[0].start, clause.marks[-1].end, (periods[high], periods[low])
        context.claims.append(Comparison(start=start, end=end, higher=names[high], lower=names[low], periods=when))


def _rejoined(clauses: Sequence[Clause]) -> list[Clause]:
    """After a multiple, "as" opens no clause."""
    whole: list[Clause] = []
    for clause in clauses:
        if whole and clause.opens_with("as") and whole[-1].having("multiple"):
            first = whole.pop()
            whole.append(Clause(first.joints, [*first.marks, *clause.joints, *clause.marks], first.topic, first.lead))
        else:
            whole.append(clause)
    return whole


def _is_width(clause: Clause, mark: Mark, marks: Sequence[Mark]) -> bool:
    """The figure is the distance from the lowest value to the highest."""
    if len(having(marks, "figure")) != 1 or having(marks, "mean", "typical", "rate", "mostly", "date"):
        return False
    before = clause.before(mark, 3)
    varies = having(before, "range") and "by" in [word.text for word in before]
    ends = having(marks, "max", "best") and having(marks, "min", "worst")
    return bool(varies or (ends and having([*clause.having("spread", "distance"), *clause.after(mark, 1)], *_WIDTHS)))


def _read_width(clause: Clause, mark: Mark, context: ReadingContext) -> None:
    assert mark.figure
    names = context.subjects(clause, mark, loose=True)
    if len(names) != 1:
        return
    for word in (mark, *clause.having(*_CUES)):
        word.used = True
    change = _change(clause, mark, names[0], mark.figure.value)
    ends = Term(names[0], "max"), Term(names[0], "min")
    context.claims.append(Gap(start=change.start, end=change.end, change=change, subject=ends[0], base=ends[1]))


def _change(clause: Clause, mark: Mark, name: str, amount: float) -> Change:
    assert mark.figure
    return Change(
        start=clause.marks[0].start,
        end=clause.marks[-1].end,
        metric=name,
        amount=amount,
        unit=mark.figure.unit,
        relation=relation_of(clause, mark),
        step=mark.figure.step,
    )


def _amount(clause: Clause, mark: Mark) -> float | None:
    """None unless the figure is a multiple, or is followed by a word such as "above"."""
    assert mark.figure
    if having(clause.before(mark), *MOVES):
        return None
    following = clause.after(mark, 2)
    if mark.has("multiple") or mark.figure.unit == "times":
        return None if having(following, "less", "below") else mark.figure.value
    sides = [word for word in having(following, "above", "more", "below", "less") if word.text not in ("over", "past")]
    if not sides:
        return None
    return mark.figure.value if sides[0].has("above", "more") else -mark.figure.value


def _read_gap(clause: Clause, mark: Mark, amount: float, before: Sequence[Mark], context: ReadingContext) -> None:
    after = clause.after(mark)
    earlier, later = _names(before), _names(after)
    names = list(dict.fromkeys([*earlier, *later])) or list(clause.topic)
    if not 0 < len(names) < 3 or having(after, "figure") or (len(names) == 2 and names[1] not in later):
        return
    cues = [cue for cue in having(after, *_CUES) if not cue.text.startswith("as ")]
    # A statistic with an unknown word before it is someone else's.
    if any(word.is_content for cue in cues for word in clause.before(cue, 1)):
        return
    subject, base = _term(names[0], having(before, *_CUES), context), _term(names[-1], cues, context)
    if not subject or not base:
        return
    if dates := having([*before, *after], "date"):
        if not _can_be_dated(mark, dates, subject, base):
            return
        subject, base = subject._replace(period=dates[0].period), base._replace(period=dates[-1].period)
    if subject == base or not (cues or dates or len(names) == 2):
        return
    for word in (mark, *having(after, "metric", "above", "more", "below", "less", *_CUES)):
        word.used = True
    change = _change(clause, mark, names[0], amount)
    context.claims.append(Gap(start=change.start, end=change.end, change=change, subject=subject, base=base))


def _can_be_dated(mark: Mark, dates: Sequence[Mark], subject: Term, base: Term) -> bool:
    """Two metrics at one date, or a multiple of one metric at another date."""
    if subject.statistic != "mean" or base.statistic != "mean":
        return False
    if subject.metric != base.metric:
        return len(dates) == 1
    return len(dates) == 2 and mark.has("multiple") and dates[1].start > mark.start


def _names(marks: Sequence[Mark]) -> list[str]:
    return [mark.metrics[0] for mark in marks if len(mark.metrics) == 1]


def _term(name: str, cues: Sequence[Mark], context: ReadingContext) -> Term | None:
    """The extreme that the cues name, or else the mean."""
    extremes = {extreme_of(cue, name, context) for cue in cues} - {None}
    if not extremes:
        return Term(name, "mean")
    if extremes == {"max"}:
        return Term(name, "max")
    return Term(name, "min") if extremes == {"min"} else None


def anchor_changes(clauses: Sequence[Clause], first: int, context: ReadingContext) -> None:
    """With no series, a change lies between the ends that its sentence gives. Its claims begin at `first`."""
    marks = [mark for clause in clauses for mark in clause.marks if mark.asserted]
    for at, claim in enumerate(context.claims[first:], first):
        if context.has_series or not isinstance(claim, Change) or claim.period:
            continue
        base, subject = (_end(word, marks, claim.metric, context) for word in ("from", "to"))
        if base and subject:
            context.claims[at] = Gap(start=claim.start, end=claim.end, change=claim, subject=subject, base=base)


def _end(opening: str, marks: Sequence[Mark], name: str, context: ReadingContext) -> Term | None:
    """What follows "from" or "to": a figure, or an extreme such as "its peak"."""
    at = next((at for at, mark in enumerate(marks) if mark.words[-1].text == opening), None)
    if at is None:
        return None
    cues = []
    for mark in marks[at + 1 : at + 6]:
        if mark.figure:
            return Term(name, "stated", mark.figure.value, mark.figure.unit)
        if not mark.has("article", "about", *_CUES) and mark.text != "of":
            break
        cues += having([mark], *_CUES)
    return _term(name, cues, context) if cues else None
