"""Whether a server read the whole prompt. Some drop what does not fit the model's context, and answer as usual."""

import re
from typing import TYPE_CHECKING

import msgspec

from workbench.document.values import Json, parse_json
from workbench.models.base import Message, ModelCall, Request
from workbench.models.client import HttpResponse, credentials, http_options
from workbench.models.prices import Tokens
from workbench.models.proxies import proxy_options
from workbench.models.reasoning import without_reasoning
from workbench.models.settings import Server

if TYPE_CHECKING:
    import httpx2

# Contexts are set in multiples of this. A lower count is a stand-in's constant, and says nothing of the prompt.
_SMALLEST_CONTEXT = 256
# Thai, Lao, Japanese and Chinese have no spaces, so four characters stand for a word.
_UNSPACED_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{4}")
_LEAST_TOKENS_A_WORD = 0.8
_ROUND_CONTEXTS = (512, 1000)
_LEAST_BYTES_A_TOKEN = 1.5
_KEPT_FREE = 4
_PADDING_WORDS = 64
# The least that every API takes.
_SHORTEST_REPLY = 16
_OLLAMA_MARK = re.compile(r'"system_fingerprint":\s*"fp_ollama"')
_RAISE_IN_OLLAMA = "start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or set num_ctx in the model's Modelfile"


class _Loaded(msgspec.Struct):
    name: str
    context_length: int = 0


class _Running(msgspec.Struct):
    models: list[_Loaded]


def cut_by_count(request: Request, tokens: Tokens) -> str:
    """The fault, if the server counted fewer tokens than the prompt can have. It follows the model's name."""
    # Some servers leave what they had cached out of their count.
    read = tokens.input + tokens.cache_read
    if tokens.input < _SMALLEST_CONTEXT or read >= (least := int(_words(request) * _LEAST_TOKENS_A_WORD)):
        return ""
    return (
        f"read only {tokens.input:,} tokens of a prompt that has at least {least:,}, so the server cut it. "
        f"Shorten it, or raise the server's context length. For Ollama, {_RAISE_IN_OLLAMA}"
    )


def _words(request: Request) -> float:
    return sum(map(_words_in, request.messages))


def _words_in(message: Message) -> float:
    """Below what tokenizers give, whatever the language and however much the text repeats itself."""
    # Chat templates drop the reasoning of earlier turns.
    text = (without_reasoning(message.content) or "") if message.role == "assistant" else message.content
    words = sum(any(map(str.isalnum, word)) for word in text.split())
    words += len(set(_UNSPACED_WORD.findall(text)))
    return min(words, len(text) / 4)


def looks_cut(request: Request, tokens: Tokens) -> bool:
    """Whether the count is low for this prompt, or just fills a context, with or without room for the reply."""
    # A token stands for more than a byte, so a prompt of fewer bytes has not lost any.
    size = sum(len(message.content.encode()) for message in request.messages)
    if not _SMALLEST_CONTEXT <= tokens.input < size / _LEAST_BYTES_A_TOKEN:
        return False
    counts = (tokens.input, tokens.input + request.max_tokens)
    if any(-count % context <= _KEPT_FREE for count in counts for context in _ROUND_CONTEXTS):
        return True
    return tokens.input + tokens.cache_read < _words(request)


def padded(request: Request) -> Request:
    """A longer prompt for a short reply. A server that read all of the first counts more tokens in this one."""
    *earlier, last = request.messages
    longer = msgspec.structs.replace(last, content=last.content + " and" * _PADDING_WORDS)
    return msgspec.structs.replace(request, messages=(*earlier, longer), max_tokens=_SHORTEST_REPLY)


def cut_by_padding(tokens: Tokens, when_padded: Tokens) -> str:
    """The fault, if the server counted no more for the longer prompt. It follows the model's name."""
    # A much lower count leaves out what the server had cached.
    if abs(when_padded.input - tokens.input) >= _PADDING_WORDS // 2:
        return ""
    return (
        f"read {tokens.input:,} tokens of the prompt, and no more of a longer one, so the server cuts prompts there. "
        "Shorten it, or raise the server's context length"
    )


def may_be_ollama(server: Server, response: HttpResponse, tokens: Tokens) -> bool:
    """Ollama signs its chat completions. In Anthropic's format, the only sign is a count that fills a context."""
    if server.context_probe == "ollama" or _OLLAMA_MARK.search(response.body):
        return True
    return server.api == "anthropic" and tokens.input > 0 and tokens.input % _SMALLEST_CONTEXT == 0


def may_be_cut(call: ModelCall) -> bool:
    """For a stored call that was never checked, and whose server cannot be asked about it now."""
    tokens = Tokens(call.input_tokens or 0, call.output_tokens or 0)
    return bool(_OLLAMA_MARK.search(call.raw) or cut_by_count(Request(call.messages), tokens))


class Ollama:
    """Ollama's own API, which tells what its compatible ones do not."""

    def __init__(self, server: Server, key: str) -> None:
        import httpx2

        self._root = server.base_url.rstrip("/").removesuffix("/v1")
        own = credentials(server, key, {"authorization": f"Bearer {key}"}, built_in=False)
        options = http_options(own) | proxy_options(server.url)
        self._contexts: dict[str, int] = {}
        self._http = httpx2.AsyncClient(timeout=None, **options)

    @property
    def answers(self) -> bool:
        """Whether it has told the size of a context, which it does not through every gateway."""
        return bool(self._contexts)

    async def cut(self, name: str, request: Request, tokens: Tokens) -> str:
        """The fault, if the prompt that gave these tokens did not fit. It follows the model's name."""
        loaded = await self._loaded()
        if loaded is None:
            return ""
        # Another model may have taken this one's place since it answered.
        self._contexts |= loaded
        context = self._contexts.get(_tagged(name))
        # Ollama also drops the prompt's front to make room while it replies.
        if context and tokens.input + max(tokens.output, 1) > context:
            return _lost(context)
        if not _in_doubt(request, tokens, context or _SMALLEST_CONTEXT):
            return ""
        response = await self._send_uncut(name, request)
        if response.status_code >= 400 and "context" in response.text and "exceed" in response.text:
            return _lost(context)
        if response.status_code >= 500:
            return f"could not say whether it read the whole prompt: HTTP {response.status_code}"
        return ""

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _loaded(self) -> dict[str, int] | None:
        """The context of each model in memory. None if the server does not say."""
        import httpx2

        try:
            response = await self._http.get(f"{self._root}/api/ps")
            running = msgspec.json.decode(response.content, type=_Running)
        except (httpx2.HTTPError, msgspec.DecodeError):
            # A gateway may pass on nothing but the compatible API.
            return None
        return {_tagged(model.name): model.context_length for model in running.models}

    async def _send_uncut(self, name: str, request: Request) -> "httpx2.Response":
        """Send the prompt again for one token, this time forbidding a cut."""
        tools = [
            {"name": tool.name, "description": tool.description, "parameters": parse_json(tool.parameters)}
            for tool in request.tools
        ]
        body = {
            "model": name,
            "messages": list(map(_turn, request.messages)),
            "tools": [{"type": "function", "function": tool} for tool in tools],
            "truncate": False,
            "stream": False,
            "options": {"num_predict": 1},
        }
        return await self._http.post(f"{self._root}/api/chat", json=body)


def _tagged(name: str) -> str:
    return name.lower() if ":" in name else f"{name.lower()}:latest"


def _lost(context: int | None) -> str:
    size = f" of {context:,} tokens" if context else ""
    return f"lost part of the prompt for lack of room in its context{size}. To raise it, {_RAISE_IN_OLLAMA}"


def _in_doubt(request: Request, tokens: Tokens, context: int) -> bool:
    """A count below the context can hide a cut: early turns are dropped whole, and some versions keep only half."""
    most = tokens.input + len(msgspec.json.encode(request.messages))
    turns = sum(message.role != "system" for message in request.messages)
    return most > context and (turns > 1 or tokens.input >= context // 2 - 1)


def _turn(message: Message) -> Json:
    calls = [{"function": {"name": call.name, "arguments": parse_json(call.arguments)}} for call in message.tool_calls]
    return {"role": message.role, "content": message.content, "tool_calls": calls}
