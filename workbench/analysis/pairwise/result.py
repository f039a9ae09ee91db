"""What pairwise judging found, as figures, as words and as rows for any view."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import exp, log
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from workbench.document.values import Json
from workbench.models.usage import Usage
from workbench.results.chance import LEVEL, log_choices, mcnemar
from workbench.results.intervals import percent, percent_range

Outcome: TypeAlias = Literal["win", "loss", "tie", "error"]
"""From the side of A."""

_HALVINGS = 24


class Opinion(msgspec.Struct, frozen=True):
    """The judge's answer in one order."""

    shown_first: Literal["a", "b"]
    prefers: Literal["a", "b", "neither"] | None
    """None where there is an error."""
    reason: str
    error: str = ""


class JudgedPair(msgspec.Struct, frozen=True):
    suite: str
    id: str
    input: str
    a: str | None
    """A's output, or None if it has none."""
    b: str | None
    outcome: Outcome
    note: str = ""
    """Why it is an error, or a tie that the judge did not call."""
    opinions: tuple[Opinion, ...] = ()

    @property
    def answered(self) -> bool:
        """Whether the judge gave an answer in both orders."""
        return bool(self.opinions) and self.outcome != "error"

    @property
    def inconsistent(self) -> bool:
        """Whether the judge's answer changed with the order."""
        return self.answered and self.opinions[0].prefers != self.opinions[1].prefers


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def interval(self) -> tuple[float, float]:
        """Exact, at 95%, so that it leaves out a half just when the sign test names a winner."""
        return _lowest_rate(self.part, self.whole), 1 - _lowest_rate(self.whole - self.part, self.whole)

    def as_data(self) -> Json:
        """None where there is nothing to take a share of."""
        if not self.whole:
            return None
        low, high = self.interval
        return {"count": self.part, "of": self.whole, "estimate": self.part / self.whole, "low": low, "high": high}

    def __str__(self) -> str:
        interval = percent_range(self.interval)
        return f"{self.part:,} of {self.whole:,} ({percent(self.part / self.whole)}, 95% interval {interval})"


def _lowest_rate(count: int, total: int) -> float:
    """The lower end of the Clopper-Pearson interval."""
    if not count:
        return 0
    ways = {hits: log_choices(total, hits) for hits in range(count, total + 1)}
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        rate = (low + high) / 2
        tail = sum(exp(each + hits * log(rate) + (total - hits) * log(1 - rate)) for hits, each in ways.items())
        low, high = (rate, high) if tail < LEVEL / 2 else (low, rate)
    return low


def _is_ahead(wins: int, losses: int) -> bool:
    return wins > losses and mcnemar(wins, losses) < LEVEL


@dataclass(frozen=True)
class Pairwise:
    a: str
    b: str
    judge: str
    criteria: str
    cases: list[JudgedPair]
    usage: Usage
    warnings: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> Counter[Outcome]:
        return Counter(case.outcome for case in self.cases)

    @property
    def win_share(self) -> Share:
        """A's wins, of the cases that one side won."""
        return Share(self.counts["win"], self.counts["win"] + self.counts["loss"])

    @property
    def position_bias(self) -> Share:
        """The pairs whose orders disagree, of those that the judge answered in both."""
        return Share(sum(case.inconsistent for case in self.cases), sum(case.answered for case in self.cases))

    @property
    def winner(self) -> str | None:
        """The side that is ahead by more than chance, even if every error had gone against it."""
        leader, wins, losses = self._lead
        return leader if _is_ahead(wins, losses + self.counts["error"]) else None

    @property
    def _lead(self) -> tuple[str, int, int]:
        wins, losses = self.counts["win"], self.counts["loss"]
        return (self.a, wins, losses) if wins >= losses else (self.b, losses, wins)

    @property
    def sentence(self) -> str:
        """Who won, in plain words."""
        leader, wins, losses = self._lead
        errors = self.counts["error"]
        if self.winner:
            return f"The judge prefers {leader}, by {wins:,} cases to {losses:,}. That is more than chance explains."
        if errors == len(self.cases):
            return "No pair could be judged, so there is no result."
        unjudged = f"{errors:,} case{'s' * (errors != 1)} that could not be judged"
        if _is_ahead(wins, losses):
            return f"No winner yet: {leader} leads by {wins:,} to {losses:,}, but the {unjudged} could change that."
        aside = f" That leaves out the {unjudged}." if errors else ""
        if not wins:
            return f"No winner: neither side won a case.{aside}"
        standing = f"each side won {wins:,}" if wins == losses else f"{leader} leads by {wins:,} to {losses:,}"
        return f"Too close to call: {standing}, which could be chance.{aside}"

    def figures(self) -> list[tuple[str, str]]:
        """Each figure's name and text."""
        wins, losses, ties, errors = (self.counts[outcome] for outcome in ("win", "loss", "tie", "error"))
        counts = f"wins {wins:,}, losses {losses:,}, ties {ties:,}, errors {errors:,}, of {len(self.cases):,}"
        found = [(f"{self.a} against {self.b}", counts)]
        if self.win_share.whole:
            found.append((f"Won by {self.a}", f"{self.win_share} of the cases that one side won"))
        if self.position_bias.whole:
            found.append(("Position bias", f"the two orders disagree in {self.position_bias}"))
        return [*found, ("Judge", f"{self.judge}: {self.usage}"), ("Criteria", self.criteria)]

    def outcome_words(self, case: JudgedPair) -> str:
        """Who won the case."""
        tie = "Tie (orders disagree)" if case.inconsistent else "Tie"
        return {"win": f"{self.a} wins", "loss": f"{self.b} wins", "tie": tie, "error": "Error"}[case.outcome]

    def reasons(self, case: JudgedPair) -> list[str]:
        """What the judge said in each order, or why it was not asked."""
        names = {"a": self.a, "b": self.b}
        said = [
            f"With {names[opinion.shown_first]} first: " + "\n".join(filter(None, [opinion.error, opinion.reason]))
            for opinion in case.opinions
        ]
        return said or [case.note]

    def rows(self) -> list[list[str]]:
        """A heading, and then a row for each case."""
        rows = [[self.title(case), self.outcome_words(case), "\n".join(self.reasons(case))] for case in self.cases]
        return [["Case", "Result", "Reasons"], *rows]

    def title(self, case: JudgedPair) -> str:
        """A case's id, with its suite where there are several."""
        return case.id if self.cases[0].suite == self.cases[-1].suite else f"{case.suite} / {case.id}"

    def as_data(self) -> dict[str, Json]:
        """For `--json`."""
        return {
            "a": self.a,
            "b": self.b,
            "judge": self.judge,
            "criteria": self.criteria,
            "total": len(self.cases),
            "wins": self.counts["win"],
            "losses": self.counts["loss"],
            "ties": self.counts["tie"],
            "errors": self.counts["error"],
            "win_share": self.win_share.as_data(),
            "position_bias": self.position_bias.as_data(),
            "winner": self.winner,
            "conclusion": self.sentence,
            "warnings": list(self.warnings),
            "usage": msgspec.to_builtins(self.usage),
            "cases": msgspec.to_builtins(self.cases),
        }
