"""How far one pass rate is ahead of another on the same cases, and how sure that is."""

from math import ceil, comb, sqrt
from statistics import NormalDist
from typing import NamedTuple

from workbench.results.chance import LEVEL

SMALL_GAP = 0.05
"""The gap to plan for where none was seen."""

_POWER = 0.8
_HALVINGS = 30


class Lead(NamedTuple):
    """The leader against one rival. `low` and `high` bound the difference of their pass rates."""

    cases: int
    ahead: int
    """The cases that only the leader passed."""
    behind: int
    """The cases that only the rival passed."""
    low: float
    high: float

    @property
    def difference(self) -> float:
        return (self.ahead - self.behind) / self.cases if self.cases else 0

    @property
    def is_clear(self) -> bool:
        return self.low > 0


def measure_gap(cases: int, ahead: int, behind: int, contenders: int) -> Lead:
    """By Tango's score interval for paired rates, with a continuity correction."""
    if not cases:
        return Lead(0, 0, 0, -1, 1)
    z = _critical_value(contenders)
    return Lead(cases, ahead, behind, _lower_bound(cases, ahead, behind, z), -_lower_bound(cases, behind, ahead, z))


def cases_to_settle(gap: Lead, contenders: int) -> int:
    """About how many cases in all would show a true gap of this size four times in five, by Connor's formula."""
    difference = gap.difference or SMALL_GAP
    differing = max((gap.ahead + gap.behind) / gap.cases, difference)
    spread = _critical_value(contenders) * sqrt(differing)
    spread += NormalDist().inv_cdf(_POWER) * sqrt(differing - difference**2)
    # The continuity correction takes one case off the lead, which is the second term under the root.
    needed = ceil(((spread + sqrt(spread**2 + 4 * difference)) / (2 * difference)) ** 2)
    step: int = 10 ** max(len(str(needed)) - 2, 0)
    return ceil(needed / step) * step


def _critical_value(contenders: int) -> float:
    """The data pick the leader, so any pair might be the one shown. The level is shared among all the pairs."""
    return NormalDist().inv_cdf(1 - LEVEL / 2 / comb(contenders, 2))


def _lower_bound(cases: int, ahead: int, behind: int, z: float) -> float:
    refuted, possible = -1.0, (ahead - behind) / cases
    for _ in range(_HALVINGS):
        middle = (refuted + possible) / 2
        if ahead - behind - cases * middle - 1 > z * _deviation(cases, ahead, behind, middle):
            refuted = middle
        else:
            possible = middle
    return refuted


def _deviation(cases: int, ahead: int, behind: int, difference: float) -> float:
    """The standard deviation of `ahead - behind`, if the rates truly differ by this much."""
    linear = (2 * cases - ahead + behind) * difference - ahead - behind
    constant = -behind * difference * (1 - difference)
    likeliest_behind = (sqrt(max(linear**2 - 8 * cases * constant, 0)) - linear) / (4 * cases)
    return sqrt(max(cases * (2 * likeliest_behind + difference * (1 - difference)), 0))
