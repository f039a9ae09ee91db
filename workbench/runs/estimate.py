"""How many calls a run will make, found by rehearsing a few of its cases with stand-in replies."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from workbench.models.base import ModelCall, Request
from workbench.models.hub import Models, Policy, Reader
from workbench.models.names import LOCAL
from workbench.models.prices import Tokens, cost_of
from workbench.models.roles import Roles
from workbench.models.usage import dollars
from workbench.runs.job import Job
from workbench.runs.runner import wait_for

if TYPE_CHECKING:
    from workbench.models.local_worker import LocalWork

_CASES_REHEARSED = 40
_CHARACTERS_A_TOKEN = 4
_USUAL_REPLY_TOKENS = 100


class Estimate(NamedTuple):
    calls: Counter[str]
    """By model: those that neither the cache nor the local judge will answer."""
    cost: float | None

    def __str__(self) -> str:
        parts = (f"{count:,} call{'s' * (count != 1)} to {model}" for model, count in self.calls.items())
        return f"About {' and '.join(parts)}, {'roughly ' * bool(self.cost)}{dollars(self.cost)}."


class _Rehearsal(Models):
    def __init__(self, roles: Roles, policy: Policy) -> None:
        super().__init__(roles, policy)
        self.asked: list[tuple[str, Request]] = []

    async def _fill(self, key: bytes, model: str, request: Request, read: Reader) -> ModelCall:
        return await self._ask(model, request)

    async def _ask(self, model: str, request: Request) -> ModelCall:
        self.asked.append((model, request))
        # Each stand-in differs, as real replies would, or the calls that follow it would count as one.
        return ModelCall(model, request.messages, f"Reply {len(self.asked)}.\nYES")

    async def locally(self, work: "LocalWork") -> ModelCall:
        return ModelCall(LOCAL, (), "YES")


def estimate(job: Job) -> Estimate:
    if set(job.snapshot.models.values()) <= {LOCAL}:
        return Estimate(Counter(), 0.0)
    return wait_for(_rehearse(job))


async def _rehearse(job: Job) -> Estimate:
    models = _Rehearsal(job.models.roles, job.models.policy)
    calls: dict[str, float] = {}
    cost: float | None = 0.0
    try:
        for suite in job.snapshot.suites:
            judge, models.asked = job.judge(suite, models), []
            stride = -(-suite.total // _CASES_REHEARSED)
            sample = list(islice(job.cases(suite.name), 0, None, stride)) if judge.waits and stride else []
            for position, case in sample:
                await judge.judge(position, case)
            for model, request in dict.fromkeys(models.asked) if job.options.cache else models.asked:
                weight = suite.total / len(sample)
                calls[model] = calls.get(model, 0) + weight
                read = sum(len(message.content) for message in request.messages) // _CHARACTERS_A_TOKEN
                price = cost_of(model, models.roles.server_for(model), Tokens(read, _USUAL_REPLY_TOKENS))
                cost = None if cost is None or price is None else cost + price * weight
    finally:
        await models.aclose()
    return Estimate(Counter({model: round(count) for model, count in calls.items()}), cost)
