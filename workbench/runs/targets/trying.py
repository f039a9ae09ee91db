"""Sending one case to an HTTP target, to see what goes out and what comes back."""

import os
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from uuid import uuid4

from workbench.document.case import Case
from workbench.document.conversation import parsed
from workbench.document.targets import SECRET_NAME, VARIABLE, HttpTarget, adapter_graphs
from workbench.document.turns import history, turn_request, turn_texts, turns_fault
from workbench.document.values import Json, to_json, to_text
from workbench.models.secrets import MASK, Secret, Secrets
from workbench.models.settings import load_settings
from workbench.runs.targets.base import TargetError
from workbench.runs.targets.outside import Outside
from workbench.runs.targets.web import HttpCaller, Sent, filled_headers, request_for
from workbench.runs.waiting import until_stopped, wait_for

_LONGEST_SHOWN = 20_000


@dataclass
class Attempt:
    """Texts to show, with secrets masked."""

    request: str
    reply: str = ""
    answer: str = ""
    fault: str = ""


def try_case(target: HttpTarget, case: Case, folder: Path, stop: Event) -> Attempt:
    """Send the case, or its first turn. Raises a WorkbenchError where nothing can be sent."""
    shown = _masking(target, Outside(target, folder, load_settings()).secrets)
    sent = _first_request(target, case)
    body = "" if sent.body is None else to_json(sent.body, 2)
    headers = [f"{name}: {VARIABLE.sub(MASK, text)}" for name, text in target.headers.items()]
    attempt = Attempt(shown("\n".join([f"{target.method} {sent.address}", *headers, "", body])))

    async def send() -> None:
        async with aclosing(HttpCaller(target, filled_headers(target))) as caller:
            response, data = received = await caller.send(sent)
            text = to_text(parsed(data.decode(response.encoding or "utf-8", errors="replace")), 2)
            attempt.reply = shown(f"HTTP {response.status_code} {response.reason_phrase}\n\n{text}")
            attempt.answer = shown(_answer_text(caller.read(received), target))

    try:
        wait_for(until_stopped([send()], stop.is_set))
    except TimeoutError:
        attempt.fault = f"It did not answer within {target.timeout:g} seconds."
    except TargetError as error:
        attempt.fault = shown(str(error))
    return attempt


def _first_request(target: HttpTarget, case: Case) -> Sent:
    if adapter_graphs(target):
        raise TargetError("Try does not run the graphs before and after a target. Run the case instead.")
    if fault := turns_fault(case, recorded=False):
        raise TargetError(fault)
    if not case.turns:
        return request_for(target, case.input or {}, recorded=case.messages)
    text, session = turn_texts(case.turns)[0], uuid4().hex
    messages = [*history(case), {"role": "user", "content": text}]
    return request_for(target, turn_request(case, messages, session), session)


def _answer_text(answer: Json, target: HttpTarget) -> str:
    parts = answer if target.paths else {"output": answer}
    return "\n".join(f"{name}: {to_text(value)}" for name, value in parts.items() if name != "metadata")


def _masking(target: HttpTarget, of_the_run: Secrets) -> Callable[[str], str]:
    """What makes a text fit to show. It hides short variables too, and a secret that is typed into a header."""
    keys = [os.environ[name].strip() for name in target.variables]
    for name, text in target.headers.items():
        if SECRET_NAME.search(name) and text.strip() and not VARIABLE.search(text):
            keys.append(text.split(maxsplit=1)[-1])

    def shown(text: str) -> str:
        # The margin lets a key that lies across the cut be seen whole.
        masked = text[: _LONGEST_SHOWN * 2]
        for key in keys:
            masked = Secret(key).hidden_in(masked)
        masked = of_the_run.masked(Secrets(keys).masked(masked))
        return masked if len(text) <= _LONGEST_SHOWN else f"{masked[:_LONGEST_SHOWN]}… (the rest is not shown)"

    return shown
