"""Putting one question to a role's judge, be it a chat model, the local one, or a list of them in turn."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypeVar

from msgspec.structs import replace

from workbench.checks.question import Question
from workbench.document.errors import WorkbenchError
from workbench.models.base import Message, ModelCall, Request
from workbench.models.names import LOCAL
from workbench.nodes.base import Context
from workbench.nodes.ports import NodeError

if TYPE_CHECKING:
    from workbench.models.local.model import LocalModel

LoadModel: TypeAlias = Callable[[], "LocalModel"]
Answer = TypeVar("Answer")

_ADVICE = " Use a stronger judge, such as a chat model."
"""It ends the local judge's abstentions, and has no place where the role lists such a model."""


class Undecided(NodeError):
    """A judge could not decide. Where its role lists another model, that one is asked."""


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


async def in_turn(
    context: Context, role: str, ask: Callable[[Context], Awaitable[Answer]], *, chat_only: bool = False
) -> Answer:
    """The answer of the first of the role's models that decides. In the context that `ask` gets, the role has one.

    With `chat_only`, the local judge is passed over. A fault that is no abstention is raised at once.
    """
    if len(context.models.roles.models_for(role)) == 1:
        return await ask(context)
    judges = [model for model in context.models.judges(role) if not (chat_only and model == LOCAL)]
    reasons = []
    for place, model in enumerate(judges):
        calls: list[ModelCall] = []
        try:
            answer = await ask(context.with_model(role, model, calls))
        except WorkbenchError as error:
            if not _is_abstention(error, calls):
                raise
            reason = " ".join(str(error).replace(_ADVICE, "").split())
            reasons.append(f"{model}: {reason}")
            if model != judges[-1]:
                _note(calls, model, handed_on=reason)
        else:
            _note(calls, model, decided=True, spared=_spared(context, judges[: place + 1], judges[place + 1 :]))
            return answer
        finally:
            context.trace(calls)
    raise Undecided("\n".join([f'No model of the role "{role}" could decide.', *reasons]))


def _is_abstention(error: WorkbenchError, calls: Sequence[ModelCall]) -> bool:
    """An outage, a wrong key and the spending limit say nothing of the question, so they are not."""
    from workbench.checks.verdict import NoVerdict

    if failed := [call for call in calls if call.error]:
        return all(call.declined for call in failed)
    return isinstance(error, Undecided | NoVerdict)


def _spared(context: Context, asked: Sequence[str], later: Sequence[str]) -> str:
    """The paid model that would have been next. Nothing was saved if another paid one was asked."""
    if any(map(context.models.is_paid, asked)):
        return ""
    return next(filter(context.models.is_paid, later), "")


def _note(calls: list[ModelCall], model: str, **outcome: object) -> None:
    """Write how a model's turn ended on its last call. The local judge may have ended it without one."""
    last = calls.pop() if calls else ModelCall(model, ())
    calls.append(replace(last, **outcome))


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
    *,
    chat_only: bool = False,
) -> tuple[bool, str, str]:
    """The verdict, the whole reply and the reason. No verdict is a WorkbenchError."""
    if chat_only and len(context.models.roles.models_for(role)) == 1 and context.is_local(role):
        raise needs_chat_model("this check", role)
    return await in_turn(context, role, partial(_ask_one, role, question, settings, sample), chat_only=chat_only)


def needs_chat_model(what: str, role: str) -> Undecided:
    """The local judge's abstention from what it is never asked."""
    return Undecided(
        f'The local judge cannot decide {what}. Give the role "{role}" a chat model: under '
        f"Run › Models in the window, under `models` in the project, or with --model {role}=MODEL."
    )


async def _ask_one(
    role: str, question: Question, settings: Request, sample: tuple[int, ...], context: Context
) -> tuple[bool, str, str]:
    if context.is_local(role):
        call = await context.locally(partial(_decide, question))
        return call.text == "YES", f"{call.raw}\n{call.text}", call.raw
    from workbench.checks.verdict import read_verdict

    read = partial(read_verdict, expectation=question.expectation)
    reply = await context.chat(role, settings.asking(question.messages(), sample), read)
    verdict = read(reply)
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
        declined=decision.passed is None,
        decided_by=decision.decided_by,
        margin=decision.margin,
    )
