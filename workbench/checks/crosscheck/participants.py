"""Models and agents behind one face, and hearing from one within a time limit."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from inspect import isawaitable
from threading import Thread
from time import perf_counter
from typing import NamedTuple, Protocol, TypeVar

from workbench.checks.crosscheck.answers import Answer, final_answer
from workbench.checks.crosscheck.result import Response
from workbench.document.errors import WorkbenchError
from workbench.models.base import Message, ModelCall, Request
from workbench.models.hub import Models
from workbench.models.names import LOCAL
from workbench.models.reasoning import without_reasoning
from workbench.models.usage import usage_of

T = TypeVar("T")


class Agent(Protocol):
    def chat(self, prompt: str, /) -> str | Awaitable[str]: ...


class Vote(NamedTuple):
    """A reply whose answer is known, and need not be read from its text."""

    text: str
    answer: Answer


class Participant(NamedTuple):
    name: str
    ask: Callable[[str, list[ModelCall]], Awaitable[str | Vote]]
    """Takes the prompt, and a list to which it adds the calls that it makes."""


def participant(given: "str | Agent | Participant", models: Models, seat: int) -> Participant:
    if isinstance(given, Participant):
        return given
    if isinstance(given, str):
        return Participant(given, partial(_ask_model, models, given, seat))
    return Participant(str(getattr(given, "name", "") or type(given).__name__), partial(_ask_agent, given))


async def hear(speaker: Participant, prompt: str, timeout: float) -> Response:
    """Whatever goes wrong is in the response's `error`."""
    calls: list[ModelCall] = []
    started, limit = perf_counter(), asyncio.timeout(timeout)
    try:
        async with limit:
            reply = await speaker.ask(prompt, calls)
        seconds = perf_counter() - started
        text, answer = reply if isinstance(reply, Vote) else _read(reply, prompt)
        return Response(speaker.name, text, answer, seconds=seconds, usage=usage_of(calls))
    except Exception as error:  # noqa: BLE001 - an agent may raise anything
        fault = str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
        fault = f"No answer within {timeout:g} seconds." if limit.expired() else fault or type(error).__name__
        return Response(speaker.name, error=fault, seconds=perf_counter() - started, usage=usage_of(calls))


def on_own_thread(work: Callable[[], T]) -> Future[T]:
    """A pool's threads are waited for at exit, so one that hangs would keep the process alive."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again by the future
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _read(reply: object, prompt: str) -> tuple[str, Answer | None]:
    if not isinstance(reply, str):
        raise WorkbenchError(f"The reply is {type(reply).__name__}, not text.")
    if not (text := (without_reasoning(reply) or "").strip()):
        raise WorkbenchError("The reply holds only reasoning." if reply.strip() else "The reply is empty.")
    return text, final_answer(text, prompt)


async def _ask_model(models: Models, name: str, seat: int, prompt: str, calls: list[ModelCall]) -> str:
    if models.roles.model_for(name) == LOCAL:
        raise WorkbenchError("The local judge cannot chat. It can only sit on a jury.")
    models.require(name)
    calls.append(call := await models.chat(name, Request((Message("user", prompt),), sample=(seat,))))
    if call.error:
        raise WorkbenchError(call.error)
    return call.text


async def _ask_agent(agent: Agent, prompt: str, calls: list[ModelCall]) -> str:
    reply = await asyncio.wrap_future(on_own_thread(partial(agent.chat, prompt)))
    return await reply if isawaitable(reply) else reply
