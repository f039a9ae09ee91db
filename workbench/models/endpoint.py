"""One server's calls: its limits, retries within a deadline, and a record that is safe to store."""

import asyncio
import pkgutil
import random
from collections import Counter, defaultdict
from contextlib import nullcontext
from time import perf_counter

import msgspec

from workbench.models.base import ModelCall, ModelSetupError, Request, ToolCall
from workbench.models.client import Client, HttpResponse, Reply, TooLarge
from workbench.models.context import Ollama, cut_by_count, cut_by_padding, looks_cut, may_be_ollama, padded
from workbench.models.deferred import import_deferring
from workbench.models.faults import is_busy, is_failing, lasting_advice, read_complaint, retry_after
from workbench.models.limits import Budget, Deadlines, Pace
from workbench.models.prices import Tokens, cost_of, load_prices
from workbench.models.replies import read_model_list, read_reply
from workbench.models.secrets import SHORTEST_SECRET, Secret
from workbench.models.settings import BUILT_IN, Server

# By name, since importing one imports its SDK.
_CLIENTS = {
    "openai": "workbench.models.openai_client:OpenAIClient",
    "responses": "workbench.models.responses_client:ResponsesClient",
    "anthropic": "workbench.models.anthropic_client:AnthropicClient",
}
_SELDOM_USED_IN_OPENAI = ("lib", "types", "types.chat", "types.responses", "types.shared", "types.shared_params")
_TRIES = 3
_TRIES_AS_TOLD = 10
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 5
_FAILURES_BEFORE_NO_RETRIES = 20
_PROMPT_REFUSED = (400, 403, 413, 422)
_LONGEST_ERROR = 500
# Providers add instructions of their own to a request with tools.
_TOOL_PREAMBLE_TOKENS = 600

_Settings = tuple[Request, bool]


class _NoAnswer(Exception):
    """Its message is worded to follow the model's name."""


class Endpoint:
    def __init__(self, name: str, server: Server, key: str, concurrency: int = 1, budget: Budget | None = None) -> None:
        self._name, self._server, self._key, self._budget = name, server, key, budget
        self._hide = Secret(key).hidden_in
        self._client: Client | None = None
        self._connecting = asyncio.Lock()
        self._ollama: Ollama | None = None
        self._in_flight = min(concurrency, server.concurrency or concurrency)
        self._slots = asyncio.Semaphore(self._in_flight)
        self._pace = Pace(server.per_minute)
        self._deadlines = Deadlines(server.timeout, self._in_flight)
        self._answered: defaultdict[str, set[_Settings]] = defaultdict(set)
        self._turned_away: Counter[str] = Counter()
        """By model, the calls in a row that found the server busy to the end."""
        self._failures = 0
        self.broken: dict[str, str] = {}
        """By model, a fault that every call to it would meet. It is asked no more."""

    async def chat(self, model: str, request: Request) -> ModelCall:
        """Raises ModelSetupError at the spending limit. Every other fault is in the call's `error`."""
        messages = tuple(msgspec.structs.replace(item, content=_encodable(item.content)) for item in request.messages)
        request = msgspec.structs.replace(request, messages=messages)
        async with self._slots, self._budget.holding(self._worst(model, request)) if self._budget else nullcontext():
            if model in self.broken:
                return ModelCall(model, messages, error=self.broken[model])
            call = await self._call(model, request)
            if self._budget and (call.cost is not None or not call.error):
                self._budget.charge(model, call.cost)
            return call

    async def list_models(self) -> list[str]:
        try:
            async with asyncio.timeout(min(self._server.timeout, 20)):
                names, fault = read_model_list(await (await self._connect()).list_models())
        except Exception as error:  # noqa: BLE001 - as in `_exchange`
            names, fault = [], _unanswered(error, 20)
        if fault:
            raise ModelSetupError(self._sentence(self._name, fault))
        return names

    async def aclose(self) -> None:
        if self._client is not None:
            await self._client.aclose()
        if self._ollama is not None:
            await self._ollama.aclose()

    def _worst(self, model: str, request: Request) -> float:
        most = len(msgspec.json.encode([request.messages, request.tools, request.schema]))
        most += _TOOL_PREAMBLE_TOKENS if request.tools else 0
        return cost_of(model, self._server, Tokens(most, request.max_tokens)) or 0

    async def _call(self, model: str, request: Request) -> ModelCall:
        try:
            client, response, seconds = await self._exchange(model, request)
        except _NoAnswer as fault:
            return ModelCall(model, request.messages, error=self._sentence(model, str(fault)))
        reply: Reply = read_reply(client, request, response)
        problem = await self._cut(model, request, response, reply.tokens) or reply.fault
        cost = cost_of(model, self._server, reply.tokens) if response.status < 300 else 0.0
        if not problem and reply.tokens and self._needs_second_count(request, reply.tokens):
            problem, more = await self._count_again(model, request, reply.tokens)
            cost = None if cost is None else cost + more
        error = self._sentence(model, problem) if problem else ""
        self._turned_away[model] = self._turned_away[model] + 1 if is_busy(response) else 0
        complaint = read_complaint(response)
        if complaint is None:
            self._answered[model].add(_settings(request))
        elif advice := self._advice(model, request, response):
            error = self.broken[model] = f"{error} {advice}"
        is_about_prompt = complaint is None or (complaint.status in _PROMPT_REFUSED and model not in self.broken)
        return ModelCall(
            model=model,
            messages=request.messages,
            text=self._safe(reply.text),
            tool_calls=tuple(ToolCall(*map(self._safe, msgspec.structs.astuple(call))) for call in reply.tool_calls),
            reasoning=self._safe(reply.reasoning),
            raw=self._hide(_encodable(response.body)),
            error=error,
            declined=bool(error) and is_about_prompt,
            input_tokens=reply.tokens.input if reply.tokens else None,
            output_tokens=reply.tokens.output if reply.tokens else None,
            cost=cost,
            seconds=round(seconds, 4),
        )

    def _safe(self, said: str) -> str:
        return self._hide(_encodable(said)) if len(self._key) >= SHORTEST_SECRET else _encodable(said)

    async def _exchange(self, model: str, request: Request) -> tuple[Client, HttpResponse, float]:
        """The deadline starts with the first request, so waiting for a turn does not use it up."""
        try:
            client = await self._connect()
            await self._pace.turn()
            return client, *await self._keep_trying(client, model, request)
        except Exception as error:  # the SDKs let through errors of their own dependencies
            raise _NoAnswer(_unanswered(error, self._server.timeout)) from error

    async def _keep_trying(self, client: Client, model: str, request: Request) -> tuple[HttpResponse, float]:
        """The last response, and the seconds that it took without the tries and waits before it."""
        busy: HttpResponse | None = None
        tries = failures = 0
        try:
            async with self._deadlines.limit() as timer:
                while True:
                    tries, sent = tries + 1, perf_counter()
                    try:
                        response = await client.send(model.partition(":")[2], request)
                    except ConnectionError:
                        failures += 1
                        self._failures += 1
                        # Against a server that is down, waiting to retry every case would make a long run very long.
                        if failures >= _TRIES or self._failures > _FAILURES_BEFORE_NO_RETRIES:
                            raise
                        await asyncio.sleep(_wait_after(failures))
                        await self._pace.turn()
                        continue
                    self._failures = 0
                    if is_busy(response):
                        busy = response
                        again = self._pause_for(response, tries, timer)
                    elif is_failing(response):
                        failures += 1
                        again = failures < _TRIES and await _slept(response, failures, timer)
                    else:
                        self._pace.recover()
                        self._deadlines.renew()
                        again = False
                    if not again:
                        return response, perf_counter() - sent
                    await self._pace.turn()
        except TimeoutError:
            if busy is None:
                raise
            return busy, self._server.timeout

    def _pause_for(self, busy: HttpResponse, tries: int, timer: asyncio.Timeout) -> bool:
        """Hold back the whole endpoint, unless this call cannot outwait the fault."""
        wait = retry_after(busy)
        if wait is None:
            # Short enough that the last try comes close to the deadline.
            wait = self._pace.back_off(_FIRST_WAIT, min(_LONGEST_WAIT, self._server.timeout / 10))
        elif tries >= _TRIES_AS_TOLD:
            return False
        if not _fits(wait, timer):
            return False
        self._pace.pause(wait)
        return True

    async def _cut(self, model: str, request: Request, response: HttpResponse, tokens: Tokens | None) -> str:
        """The fault, if the server answered without reading the whole prompt."""
        if tokens is None:
            return ""
        by_count = cut_by_count(request, tokens)
        if not may_be_ollama(self._server, response, tokens):
            return by_count
        try:
            self._ollama = self._ollama or Ollama(self._server, self._key)
            async with self._deadlines.limit():
                told = await self._ollama.cut(model.partition(":")[2], request, tokens)
        except Exception as error:  # noqa: BLE001 - as in `_exchange`
            why = _unanswered(error, self._server.timeout)
            return by_count or f"was asked whether it read the whole prompt, and {why}"
        return told or by_count

    def _needs_second_count(self, request: Request, tokens: Tokens) -> bool:
        """OpenAI and Anthropic refuse what does not fit, and Ollama has said what it read."""
        is_known = self._server.base_url in BUILT_IN.values() or (self._ollama is not None and self._ollama.answers)
        return not is_known and looks_cut(request, tokens)

    async def _count_again(self, model: str, request: Request, tokens: Tokens) -> tuple[str, float]:
        """The fault, if a longer prompt shows that the server cuts them, and what it cost to find out."""
        try:
            client, response, _ = await self._exchange(model, longer := padded(request))
        except _NoAnswer as fault:
            return f"was asked whether it read the whole prompt, and {fault}", 0.0
        if counted := read_reply(client, longer, response).tokens:
            return cut_by_padding(tokens, counted), cost_of(model, self._server, counted) or 0.0
        # A server that refuses a longer prompt does not cut it.
        is_refusal = response.status in _PROMPT_REFUSED
        return "" if is_refusal else f"could not say whether it read the whole prompt: HTTP {response.status}", 0.0

    def _advice(self, model: str, request: Request, response: HttpResponse) -> str:
        # More calls than can be in flight at once, so the fault has outlasted one deadline after another.
        if self._turned_away[model] > max(self._in_flight, 2):
            return "Waiting did not help. Try later, or lower the endpoint's per_minute."
        answered = self._answered[model]
        key_name = self._server.key_variable or f"the key of {self._name}"
        return lasting_advice(
            response, key_name, model_answered=bool(answered), settings_answered=_settings(request) in answered
        )

    async def _connect(self) -> Client:
        async with self._connecting:
            if self._client is None:
                # An SDK takes seconds to import, and the run has to go on meanwhile.
                self._client = await asyncio.to_thread(self._make_client)
                # The prices load while the first replies are awaited.
                asyncio.get_running_loop().call_later(0.1, load_prices)
            return self._client

    def _make_client(self) -> Client:
        if self._server.api == "openai":
            import_deferring("openai", *_SELDOM_USED_IN_OPENAI)
        made = pkgutil.resolve_name(_CLIENTS["responses" if self._server.responses else self._server.api])
        client: Client = made(self._server, self._key, built_in=self._name in BUILT_IN)
        return client

    def _sentence(self, subject: str, fault: str) -> str:
        error = f"{subject} {self._hide(_encodable(fault))}"
        if len(error) > _LONGEST_ERROR:
            return error[: _LONGEST_ERROR - 1] + "…"
        return error if error.endswith((".", "!", "?")) else error + "."


def _settings(request: Request) -> _Settings:
    """What a node sends for every case. Its tools may differ from case to case, so only their presence counts."""
    return msgspec.structs.replace(request, messages=(), sample=(), tools=()), bool(request.tools)


def _wait_after(failures: int) -> float:
    return _FIRST_WAIT * 2.0 ** (failures - 1) * random.uniform(0.75, 1)


def _fits(wait: float, timer: asyncio.Timeout) -> bool:
    return asyncio.get_running_loop().time() + wait < (timer.when() or 0)


async def _slept(failed: HttpResponse, failures: int, timer: asyncio.Timeout) -> bool:
    """Wait before another try, unless the deadline would come first."""
    asked = retry_after(failed)
    wait = _wait_after(failures) if asked is None else asked
    if not _fits(wait, timer):
        return False
    await asyncio.sleep(wait)
    return True


def _unanswered(error: Exception, timeout: float) -> str:
    if isinstance(error, TimeoutError):
        return f"did not answer within {timeout:g} seconds"
    if isinstance(error, TooLarge):
        return str(error)
    if isinstance(error, ConnectionError):
        return f"could not be reached at {error}"
    return f"could not be called: {type(error).__name__}: {error}"


def _encodable(text: str) -> str:
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
