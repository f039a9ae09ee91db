"""Reading a response: a reply or a fault, whether to try again, and whether any later call could do better."""

import json
import math
import re
from email.utils import parsedate_to_datetime
from time import time

import msgspec

from workbench.document.values import Json, describe, parse_json
from workbench.models.base import Request, ToolCall
from workbench.models.client import THINKING_ONLY, Client, Reply, Response
from workbench.models.reasoning import without_reasoning

_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|unsupported|not a valid) model|model.{0,100}(?:not found|does not exist)",
    re.IGNORECASE,
)


def read_reply(client: Client, request: Request, response: Response) -> Reply:
    body = _body(response)
    if fault := _refusal(response, body):
        return Reply("", fault)
    try:
        reply = client.read(body)
    except (msgspec.ValidationError, UnicodeError) as error:
        return Reply("", f"sent a malformed reply: {error}")
    if reply.tool_calls and not reply.fault:
        faults = (_call_fault(call, request) for call in reply.tool_calls)
        return reply._replace(fault=next(filter(None, faults), ""))
    if reply.fault or (without_reasoning(reply.text) or "").strip():
        return reply
    return reply._replace(fault=THINKING_ONLY if reply.text.strip() else "sent an empty reply")


def read_model_list(response: Response) -> tuple[list[str], str]:
    """The names that are not being retired, or the fault."""
    body = _body(response)
    if fault := _refusal(response, body):
        return [], fault
    match body:
        case {"data": list(models)} | list(models):
            listed = (model for model in models if isinstance(model, dict) and isinstance(model.get("id"), str))
            return sorted(
                item["id"] for item in listed if not (item.get("shutdown_date") or item.get("retires_at"))
            ), ""
    return [], "did not send a list of models"


def setup_advice(response: Response, key_name: str, has_answered: bool) -> str:
    """What to put right, where every other call to the model would fail the same way."""
    status, body = response.status, response.body[:2000]
    if status == 401 or (status == 403 and not has_answered and not re.search("moderat|flagged", body)):
        return f"Check {key_name}."
    if status == 402 or (status in (400, 429) and _NO_CREDIT.search(body)):
        return "Check the account's credit."
    if not has_answered and (status == 404 or 300 <= status < 400 or (status == 400 and _NO_MODEL.search(body))):
        return "Check the model's name and the endpoint's address."
    return ""


def worth_retrying(response: Response) -> bool:
    return response.status in (408, 409, 429) or response.status >= 500


def retry_after(response: Response) -> float | None:
    """In seconds."""
    for name, unit in ("retry-after-ms", 0.001), ("retry-after", 1):
        if (text := response.headers.get(name)) is None:
            continue
        try:
            seconds = float(text) * unit if text[:1].isdigit() else parsedate_to_datetime(text).timestamp() - time()
        except (ValueError, OverflowError):
            continue
        if not math.isnan(seconds):
            return max(seconds, 0)
    return None


def _call_fault(call: ToolCall, request: Request) -> str:
    if not request.tools:
        return f'called the tool "{call.name}" instead of answering, although it was offered none'
    try:
        arguments = parse_json(call.arguments)
    except ValueError as error:
        return f'called "{call.name}" with arguments that are not JSON: {error}'
    return "" if isinstance(arguments, dict) else f'called "{call.name}" with {describe(arguments)}, not an object'


def _body(response: Response) -> Json:
    try:
        # Unlike msgspec, json accepts the half of a surrogate pair that a model can emit.
        return json.loads(response.body)
    except (ValueError, RecursionError):
        return None


def _refusal(response: Response, body: Json) -> str:
    match body:
        case {"error": {"message": str(message)}} | {"error": str(message)} if message:
            complaint = f": {message}"
        case _:
            complaint = ""
    if response.status >= 300:
        return f"answered with HTTP {response.status}{complaint}"
    if complaint:
        return f"answered with an error{complaint}"
    return "sent a malformed reply: it is not a JSON object" if body is None else ""
