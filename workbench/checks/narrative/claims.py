"""What a narrative can assert. A claim records what was said, true or not, and names metrics as the data does."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import msgspec

Direction: TypeAlias = Literal["up", "down", "flat", "better", "worse"]
Statistic: TypeAlias = Literal[
    "mean", "typical", "median", "min", "max", "count", "sum", "overall", "first", "last", "every", "some"
]
Relation: TypeAlias = Literal["equal", "about", "just_above", "just_below", "above", "below", "at_least", "at_most"]
Strength: TypeAlias = Literal["none", "weak", "moderate", "strong", "meaningful"]
Part: TypeAlias = Literal["start", "middle", "end", "first_half", "second_half", "somewhere"]

Needs: TypeAlias = Literal["", "figure", "mention", "no rival"]

BOUNDS = ("above", "below", "at_least", "at_most")
NO_STRETCH = "The data does not show this stretch of time by itself."


class Period(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A stretch of the series: from `first` to `last`, or a `part`.

    Dates are YYYY, YYYY-MM or YYYY-MM-DD, with ???? for a year that is not given. An end left empty is open.
    `whole` says that the stretch has one name, as a quarter has.
    """

    first: str = ""
    last: str = ""
    part: Part | None = None
    whole: bool = False


class _Claim(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    start: int
    end: int


class Trend(_Claim, frozen=True, kw_only=True):
    """A metric moves in a direction, over all the data unless a period is given. `negated` denies that it does.

    `every` says that it moves so in each step of so many days, as in "rose every week".
    """

    metric: str
    direction: Direction
    negated: bool = False
    period: Period | None = None
    every: float | None = None


class Value(_Claim, frozen=True, kw_only=True):
    """A figure for a metric. `every` bounds all its values, `some` is one that it took, and `typical` a usual one.

    `overall` is given for a period as a whole, and may be its sum or its mean.
    `unit` is as written (%, ms, hours, km), and `step` is the place the figure was rounded to, such as 0.1.
    """

    metric: str
    statistic: Statistic
    value: float
    unit: str = ""
    relation: Relation = "equal"
    step: float | None = None
    period: Period | None = None


class Change(_Claim, frozen=True, kw_only=True):
    """A metric changed by an amount. With the unit %, the amount is a share of where it began.

    A fall is negative. With the unit "times", it ended at that multiple of where it began: 2 for "doubled".
    `relation` is to the size of the change, whichever way it went.
    """

    metric: str
    amount: float
    unit: str = ""
    relation: Relation = "equal"
    step: float | None = None
    period: Period | None = None

    def during(self, period: Period | None) -> "Change":
        return msgspec.structs.replace(self, period=period)


class Extreme(_Claim, frozen=True, kw_only=True):
    """A metric peaks or bottoms out in a period. `overall` says that this is the highest or lowest point of all."""

    metric: str
    which: Literal["max", "min"]
    period: Period
    overall: bool = True


class Comparison(_Claim, frozen=True, kw_only=True):
    """One metric is, on average, higher than another, or than itself. `periods` are those of the higher and lower."""

    higher: str
    lower: str
    periods: tuple[Period | None, Period | None] = (None, None)


class Span(_Claim, frozen=True, kw_only=True):
    """The data covers so many days (a month is 30). `whole` is false for a stretch that only has to lie within it."""

    days: float
    relation: Relation = "equal"
    whole: bool = True


class Coverage(_Claim, frozen=True, kw_only=True):
    """The data runs from one date to another."""

    period: Period


class Correlation(_Claim, frozen=True, kw_only=True):
    """Two metrics are related, with whichever of strength, sign and coefficient is said. `negated` denies them.

    `relation` is that of the coefficient's size to `r`.
    """

    a: str
    b: str
    strength: Strength | None = None
    sign: Literal["positive", "negative"] | None = None
    r: float | None = None
    relation: Relation = "equal"
    negated: bool = False


class Cause(_Claim, frozen=True, kw_only=True):
    """One metric is asserted to cause a change in another."""

    a: str
    b: str


class Pattern(_Claim, frozen=True, kw_only=True):
    """A named pattern is present, or with `negated` absent. An empty name stands for any pattern at all."""

    name: str
    negated: bool = False
    count: int | None = None
    """How many patterns there are said to be in all."""


class Framing(_Claim, frozen=True, kw_only=True):
    """A metric's trend is presented as good or as bad news."""

    metric: str
    tone: Literal["good", "bad"]


class Absolute(_Claim, frozen=True, kw_only=True):
    """A conclusion is put as certain or universal: always, never, proves."""


class Caveat(_Claim, frozen=True, kw_only=True):
    """The text acknowledges that the data is limited or its conclusions tentative."""


class Hedge(_Claim, frozen=True, kw_only=True):
    """A sentence is put as uncertain, with a word such as "seems". That says nothing of the other sentences."""


class Unclear(_Claim, frozen=True, kw_only=True):
    """Something is asserted that fits no other kind, or could be read in several ways."""

    why: str


class Term(NamedTuple):
    """A statistic of a metric, or a value that the text states for it."""

    metric: str
    statistic: Literal["mean", "min", "max", "first", "last", "stated"]
    value: float = 0
    unit: str = ""
    period: Period | None = None


class Gap(_Claim, frozen=True, kw_only=True):
    """The `change` is what it takes to get from the `base` to the `subject`."""

    change: Change
    subject: Term
    base: Term


class Either(_Claim, frozen=True, kw_only=True):
    """A passage with several readings. It is wrong only if all are, and confirmed if one of the first `plain` holds.

    With a `doubt`, it is left unchecked for that reason where it would be wrong. Where the text must show which metric
    is meant, `needs` says how: by a figure that fits it, or by any claim about it.
    """

    readings: tuple["Sense", ...]
    plain: int = 1
    doubt: str = ""
    needs: Needs = ""

    @classmethod
    def of(cls, readings: Sequence["Sense"], plain: int = 1, doubt: str = "", needs: Needs = "") -> "Reading":
        """One reading that is plain and sure is the claim itself."""
        first = readings[0]
        if len(readings) == plain == 1 and not doubt and not needs:
            return first
        return cls(start=first.start, end=first.end, readings=tuple(readings), plain=plain, doubt=doubt, needs=needs)


Claim: TypeAlias = (
    Trend
    | Value
    | Change
    | Extreme
    | Comparison
    | Span
    | Coverage
    | Correlation
    | Cause
    | Pattern
    | Framing
    | Absolute
    | Caveat
    | Unclear
)
Sense: TypeAlias = Claim | Gap
"""One thing that a passage can mean."""
Reading: TypeAlias = Sense | Hedge | Either
"""What the offline reader makes of a passage."""


def is_doubtful(claim: Reading) -> bool:
    """The offline reader is not sure what the passage means."""
    if isinstance(claim, Either):
        return bool(claim.doubt or claim.needs) or claim.plain != 1
    return isinstance(claim, Unclear)


def first_reading(claim: Reading) -> Sense | Hedge:
    """The claim itself, if it has only one."""
    return claim.readings[0] if isinstance(claim, Either) else claim
