"""How many calls a run will make, found by rehearsing a few of its cases with stand-in replies."""

from collections.abc import Sequence
from itertools import islice
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from workbench.document.case import Case
from workbench.document.turns import reply_text, turn_texts
from workbench.engine.stopping import stoppable
from workbench.models.base import ModelCall, Request
from workbench.models.hub import Models, Policy, Reader
from workbench.models.names import LOCAL
from workbench.models.prices import Tokens, cost_of
from workbench.models.roles import Roles
from workbench.models.settings import Server
from workbench.models.usage import dollars
from workbench.results.records import Evidence
from workbench.runs.job import Job
from workbench.runs.waiting import ask_once, wait_for

if TYPE_CHECKING:
    from workbench.models.local_worker import LocalWork

_CASES_REHEARSED = 40
_CHARACTERS_A_TOKEN = 4
_USUAL_REPLY_TOKENS = 100


class _Asked(NamedTuple):
    model: str
    server: Server
    tokens: Tokens
    weight: float
    """How many of the run's calls this one stands for."""


class Estimate:
    """Of the calls that neither the cache nor the local judge will answer."""

    def __init__(self, asked: list[_Asked], cached: float = 0, *, at_most: bool = False) -> None:
        """`at_most` is for calls that a free model may save by deciding first."""
        self._asked, self._at_most = asked, at_most
        self.cached = round(cached)
        """How many more calls the cache will answer."""
        self.calls = round(sum(call.weight for call in asked))

    def cost(self) -> float | None:
        costs = [(cost_of(call.model, call.server, call.tokens), call.weight) for call in self._asked]
        return None if any(cost is None for cost, _ in costs) else sum((cost or 0) * weight for cost, weight in costs)

    def in_full(self) -> str:
        """The calls and their cost, and then those that are free."""
        cost = self.cost()
        paid = f"{self}, {'roughly ' * bool(cost)}{dollars(cost)}." if self.calls else "No calls to pay for."
        return f"{paid} The cache answers about {self.cached:,}, at no cost." if self.cached else paid

    def __str__(self) -> str:
        names = list(dict.fromkeys(call.model for call in self._asked))
        models = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
        return f"{'Up to' if self._at_most else 'About'} {self.calls:,} call{'s' * (self.calls != 1)} to {models}"


class _Rehearsal(Models):
    def __init__(self, roles: Roles, policy: Policy) -> None:
        super().__init__(roles, policy)
        self.asked: list[tuple[str, Request]] = []
        self.cached = 0
        self.passed_over = False

    def judges(self, role: str) -> tuple[str, ...]:
        """Only a run can tell what the free models will decide, so the first paid one is asked everything."""
        listed = super().judges(role)
        asked = next(filter(self.is_paid, listed), None) or self.roles.chat_model_for(role)
        self.passed_over |= asked != listed[0]
        return (asked,)

    async def chat_with(self, model: str, request: Request, read: Reader) -> ModelCall:
        call = await super().chat_with(model, request, read)
        self.cached += call.cached
        return call

    async def _fill(self, key: bytes, model: str, request: Request, read: Reader) -> ModelCall:
        return await self._ask(model, request)

    async def _ask(self, model: str, request: Request) -> ModelCall:
        self.asked.append((model, request))
        # Each stand-in differs, as real replies would, or the calls that follow it would count as one.
        return ModelCall(model, request.messages, f"Reply {len(self.asked)}.\nYES")

    async def locally(self, work: "LocalWork") -> ModelCall:
        return ModelCall(LOCAL, (), "YES")

    def weighed(self, weight: float) -> list[_Asked]:
        """The calls that would be made, each standing for this many. With a cache, equal ones are made once."""
        calls = []
        for model, request in dict.fromkeys(self.asked) if self.policy.cache else self.asked:
            read = sum(len(message.content) for message in request.messages) // _CHARACTERS_A_TOKEN
            calls.append(_Asked(model, self.roles.server_for(model), Tokens(read, _USUAL_REPLY_TOKENS), weight))
        return calls


def estimate(job: Job, stop: Event | None = None) -> Estimate:
    """Setting `stop` cuts the rehearsal short, and the estimate with it."""
    used = [job.snapshot.models, *(suite.models for suite in job.snapshot.suites)]
    if all(model == LOCAL for models in used for model in models.values()):
        return Estimate([])
    stop = stop or Event()
    return wait_for(_rehearse(job, stop), stop)


def estimate_requests(models: Models, role: str, requests: Sequence[Request], stop: Event) -> Estimate:
    """For requests that are all known beforehand."""
    rehearsal = _Rehearsal(models.roles, models.policy)

    async def rehearse() -> None:
        for request in requests:
            await rehearsal.chat(role, request)

    ask_once(rehearse(), rehearsal, stop)
    return Estimate(rehearsal.weighed(1), rehearsal.cached)


async def _rehearse(job: Job, stop: Event) -> Estimate:
    models = _Rehearsal(job.models.roles, job.models.policy)
    asked, cached = [], 0.0
    try:
        for suite in job.snapshot.suites:
            judge, models.asked, models.cached = job.judge(suite, models), [], 0
            stride = -(-suite.total // _CASES_REHEARSED)
            sample = list(islice(job.items(suite.name), 0, None, stride)) if judge.waits and stride else []
            with stoppable(stop):
                for position, case, past in sample:
                    await judge.judge(position, case, _stand_ins(case) if suite.name in job.outside else past)
            if sample:
                weight = suite.total / len(sample)
                asked += models.weighed(weight)
                cached += models.cached * weight
    finally:
        await models.aclose()
    return Estimate(asked, cached, at_most=models.passed_over)


def _stand_ins(case: Case) -> list[Evidence]:
    """A rehearsal must not call the user's system."""
    output = case.output or case.expected or {"value": f"Output {case.id}"}
    # The target may give these, and a check that lacked them would ask no model.
    reported = {"context": case.context or f"Context {case.id}", "tool_calls": case.tool_calls or []}
    if case.turns:
        questions = turn_texts(case.turns)
        replies = [*(f"Reply to {text}" for text in questions[:-1]), reply_text(output)]
        messages = reported["messages"] = []
        for question, reply in zip(questions, replies, strict=True):
            messages += [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
    return [Evidence(case, recorded=False, made=output, seconds=1, reported=reported)]
