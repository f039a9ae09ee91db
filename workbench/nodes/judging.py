"""Putting one question to a role's judge, be it a chat model or the local one."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypeVar

from workbench.checks.question import Question
from workbench.models.base import Message, ModelCall, Request
from workbench.models.names import LOCAL
from workbench.nodes.base import Context
from workbench.nodes.ports import NodeError

if TYPE_CHECKING:
    from workbench.models.local.model import LocalModel

LoadModel: TypeAlias = Callable[[], "LocalModel"]


class Undecided(NodeError):
    """A judge could not decide."""


class LocalDecision(Protocol):
    """What the trace keeps of the local judge's work. `passed` is None for an abstention."""

    @property
    def passed(self) -> bool | None: ...
    @property
    def reason(self) -> str: ...
    @property
    def decided_by(self) -> str: ...
    @property
    def margin(self) -> float | None: ...


Decided = TypeVar("Decided", bound=LocalDecision)


async def decide_locally(context: Context, asked: str, work: Callable[[LoadModel], Decided]) -> Decided:
    """Do `work` on the local judge's thread, and trace it as the answer to `asked`. An abstention is raised."""
    decisions: list[Decided] = []

    def traced(model: LoadModel) -> ModelCall:
        decisions.append(work(model))
        return _as_call(asked, decisions[0])

    await context.locally(traced)
    if not decisions:
        raise Undecided("An estimate does not ask the local judge.")
    return decisions[0]


async def judge(
    context: Context,
    role: str,
    question: Question,
    settings: Request,
    sample: tuple[int, ...] = (),
) -> tuple[bool, str, str]:
    """The verdict, the whole reply and the reason. No verdict is a WorkbenchError."""
    if context.is_local(role):
        call = await context.locally(partial(_decide, question))
        return call.text == "YES", f"{call.raw}\n{call.text}", call.raw
    from workbench.checks.verdict import read_verdict

    reply = await context.chat(role, settings.asking(question.messages(), sample), read_verdict)
    verdict = read_verdict(reply)
    said = f"The judge said {'YES' if verdict.passed else 'NO'} to: {question.expectation}"
    return verdict.passed, reply, verdict.reason or said


def _decide(question: Question, model: LoadModel) -> ModelCall:
    from workbench.checks.local_judge.decide import decide

    return _as_call(question.expectation, decide(question, model))


def _as_call(asked: str, decision: LocalDecision) -> ModelCall:
    return ModelCall(
        LOCAL,
        (Message("user", asked),),
        text={True: "YES", False: "NO", None: ""}[decision.passed],
        raw=decision.reason,
        error=decision.reason if decision.passed is None else "",
        decided_by=decision.decided_by,
        margin=decision.margin,
    )
