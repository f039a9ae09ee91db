"""Who won, from the statuses alone."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from workbench.analysis.ranking.gaps import Lead, cases_to_settle, measure_gap
from workbench.results.records import Status

RankingFinding: TypeAlias = Literal["winner", "too_close", "errors", "stopped", "unlike", "no_cases"]
"""`errors`: the lead rests on others' errors. `unlike`: the validators or the judges differ."""


class RankingOutcome(NamedTuple):
    """Contenders are given by their indexes."""

    finding: RankingFinding
    cases: int
    """How many cases all the contenders have. Only those are counted here."""
    places: list[int]
    """The contenders, with the most passes first."""
    gaps: dict[int, Lead]
    """The leader's lead over each of the others."""
    rivals: list[int]
    """Those that the leader is too close to, or leads only by their errors."""
    cases_needed: int | None = None
    """Where it is too close, about how many cases in all would settle it."""

    @property
    def leader(self) -> int:
        return self.places[0]

    @property
    def winner(self) -> int | None:
        return self.leader if self.finding == "winner" else None


def decide(columns: Sequence[Sequence[Status]]) -> RankingOutcome:
    """Each column has one contender's statuses on the same cases. A winner is clearly ahead of every other."""
    count, cases = len(columns), len(columns[0])
    places = sorted(range(count), key=lambda at: -columns[at].count("pass"))
    if not cases:
        return RankingOutcome("no_cases", 0, places, {}, [])
    pairs = {rival: list(zip(columns[places[0]], columns[rival], strict=True)) for rival in places[1:]}
    gaps = {rival: _gap(paired, count) for rival, paired in pairs.items()}
    if all(column.count("error") == cases for column in columns):
        return RankingOutcome("errors", cases, places, gaps, [])
    if excused := [rival for rival in gaps if _rests_on_errors(gaps[rival], pairs[rival], count)]:
        return RankingOutcome("errors", cases, places, gaps, excused)
    if close := [rival for rival, gap in gaps.items() if not gap.is_clear]:
        needed = max(cases_to_settle(gaps[rival], count) for rival in close)
        return RankingOutcome("too_close", cases, places, gaps, close, needed)
    return RankingOutcome("winner", cases, places, gaps, [])


def _gap(pairs: Sequence[tuple[Status, Status]], contenders: int) -> Lead:
    ahead = sum(leader == "pass" and rival != "pass" for leader, rival in pairs)
    behind = sum(leader != "pass" and rival == "pass" for leader, rival in pairs)
    return measure_gap(len(pairs), ahead, behind, contenders)


def _rests_on_errors(gap: Lead, pairs: Sequence[tuple[Status, Status]], contenders: int) -> bool:
    """Whether the lead is gone, or no longer clear, on the cases where the rival reached a verdict."""
    judged = _gap([(leader, rival) for leader, rival in pairs if rival != "error"], contenders)
    return (gap.is_clear and not judged.is_clear) or judged.difference <= 0 < gap.difference
