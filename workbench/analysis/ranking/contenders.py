"""One variant or run, cut down to what a ranking needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

from workbench.analysis.comparison.reading import Entry, LatencySummary, entry_of, latency_of, unless_stopped
from workbench.document.values import to_text
from workbench.models.base import ModelCall
from workbench.models.roles import chatting_models
from workbench.models.usage import Usage, usage_of
from workbench.results.effort import effort_of, judge_calls, target_calls
from workbench.results.records import CaseResult, Effort, Evidence, Tally
from workbench.results.snapshot import SuiteSnapshot
from workbench.results.summary import Counts
from workbench.runs.store import Store, StoredRun


@dataclass
class Spending:
    """The model calls of a target, or of a judge."""

    usage: Usage = field(default_factory=Usage)
    """What was paid."""
    models: list[str] = field(default_factory=list)

    def add(self, calls: list[ModelCall]) -> None:
        """Count more calls."""
        if calls:
            self.usage += usage_of(calls)
            self.models = list(dict.fromkeys([*self.models, *(call.model for call in calls)]))


class Part(NamedTuple):
    """A contender's share of one suite."""

    suite: SuiteSnapshot
    entries: list[Entry]


@dataclass
class Contender:
    """A variant of a run, or a run that has none."""

    name: str
    run: StoredRun
    variant: str
    parts: dict[str, Part] = field(default_factory=dict)
    """By the suite's plain name."""
    tally: Tally = field(default_factory=Tally)
    checks: dict[str, Counts] = field(default_factory=dict)
    """Each has its `pass_rate` and `mean` score."""
    target: Spending = field(default_factory=Spending)
    judge: Spending = field(default_factory=Spending)
    first_request: str = ""
    """What a target graph first asked its model, since a graph has no one prompt."""
    efforts: list[Effort] = field(default_factory=list)
    """For each case that its target answered, what that takes without the cache."""

    @property
    def latency(self) -> LatencySummary | None:
        return latency_of([effort.seconds for effort in self.efforts if effort.seconds is not None])

    @property
    def pass_rate(self) -> float | None:
        """Of the cases that were reached, errors among them."""
        return self.tally.passed / self.tally.done if self.tally.done else None

    @property
    def price_per_thousand(self) -> float | None:
        """What 1,000 answers cost without the cache. None where the cost of any is unknown."""
        costs = [effort.target_cost for effort in self.efforts if effort.target_cost is not None]
        if not costs or len(costs) < len(self.efforts):
            return None
        return 1000 * sum(costs) / len(costs)

    @property
    def prompt(self) -> str:
        """Its prompt, or what else made its outputs."""
        texts = list(dict.fromkeys(_target_text(part.suite) for part in self.parts.values()))
        if self.first_request and any("graph" in part.suite.target for part in self.parts.values()):
            texts += ["Its first request:", self.first_request]
        return "\n\n".join(texts)


def read_contender(store: Store, contender: Contender, suites: Iterable[SuiteSnapshot], stop: Event | None) -> None:
    """Fill in a contender from these suites of its run."""
    run, suites = contender.run, list(suites)
    for suite in suites:
        part = contender.parts[suite.suite] = Part(suite, [])
        contender.tally.total += suite.total
        # Outputs that were only judged again have no calls to tell their model by.
        writers = chatting_models(suite.models.values())
        contender.target.models = list(dict.fromkeys([*contender.target.models, *writers]))
        prefix = f"{suite.suite} / " if len(suites) > 1 else ""
        contender.checks |= {prefix + check: Counts() for check in suite.checks}
        for result, evidence in unless_stopped(store.judged(run.id, run.snapshot.suite_names.index(suite.name)), stop):
            part.entries.append(entry_of(result, evidence))
            _count(contender, result, prefix)
            # A call that failed is quick and free, and must not flatter the answers that did come.
            if not evidence.recorded and not evidence.fault:
                contender.efforts.append(result.effort or effort_of(evidence))
            for repeat in evidence.repeats():
                _count_calls(contender, repeat)


def _count(contender: Contender, result: CaseResult, prefix: str) -> None:
    contender.tally.add([result])
    for check in result.checks:
        contender.checks[prefix + check.name].add(check.status, check.score)


def _count_calls(contender: Contender, evidence: Evidence) -> None:
    contender.judge.add(judge_calls(evidence))
    contender.target.add(calls := target_calls(evidence))
    if calls and not contender.first_request:
        contender.first_request = "\n\n".join(f"{message.role}: {message.content}" for message in calls[0].messages)


def _target_text(suite: SuiteSnapshot) -> str:
    if not suite.target:
        return "Recorded outputs"
    (kind, value), *settings = suite.target.items()
    if kind != "prompt":
        # Headers stay out of a page that is made to be passed on.
        return f"{kind}: {to_text(value)}"
    if isinstance(value, list):
        value = "\n\n".join(f"{message['role']}: {message['content']}" for message in value)
    return "\n\n".join([value, *(f"[{name}: {to_text(setting)}]" for name, setting in settings)])
