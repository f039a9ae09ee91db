"""Providers that are chat models: which of our models each is, and its settings as those of a Chat."""

import re

import msgspec

from workbench.document.errors import WorkbenchError
from workbench.document.model import Wire
from workbench.document.values import Json, as_list, to_text
from workbench.importers.promptfoo.context import (
    DIFFERS,
    NOT_CARRIED,
    TO_SET_UP,
    ImportContext,
    NotCarriedError,
    is_file,
)
from workbench.importers.promptfoo.provider import ADDRESS_KEYS, Provider
from workbench.importers.promptfoo.wiring import GraphSketch
from workbench.models.abilities import abilities_of
from workbench.nodes.conversation import tools_in
from workbench.nodes.families.models import Chat

_ENDPOINTS = {name: name for name in ("openai", "anthropic", "ollama", "openrouter", "mistral", "xai", "azure")}
_ENDPOINTS |= {"google": "gemini", "palm": "gemini", "azureopenai": "azure", "llama": "llama"}
_OTHER_SERVERS = (
    *("github", "groq", "deepseek", "togetherai", "perplexity", "cerebras", "fireworks", "litellm", "localai"),
    *("vertex", "bedrock", "cohere", "portkey", "alibaba", "hyperbolic", "databricks", "docker"),
)
_CHAT_KINDS = re.compile(r"(chat|messages|responses|completion)(:|$)")
_NOT_CHAT = re.compile(r"(assistant|embeddings?|image|video|moderation|realtime|live|agents?|chatkit|transcription):")
_AGENTS = re.compile(r"claude-(agent-sdk|code)|codex(-sdk|-app-server)?($|:)")

_SETTINGS = {
    "temperature": "temperature",
    "seed": "seed",
    **dict.fromkeys(("top_p", "topP"), "top_p"),
    **dict.fromkeys(("stop", "stop_sequences", "stopSequences"), "stop"),
    **dict.fromkeys(("reasoning_effort", "effort"), "reasoning_effort"),
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens"), "max_tokens"),
    "num_predict": "max_tokens",
}
_READ_ELSEWHERE = ("model", "tools", "tool_choice", "response_format", "generationConfig", *ADDRESS_KEYS)

_OPENAI_REPLY = """const {content, tool_calls: calls = []} = inputs.value.at(-1);
const tool_calls = calls.map(({id, name, arguments: given}) =>
  ({id, type: "function", function: {name, arguments: JSON.stringify(given)}}));
if (!calls.length) return {result: content};
return {result: content ? {role: "assistant", content, tool_calls} : tool_calls};"""
_ANTHROPIC_REPLY = """const {content, tool_calls: calls = []} = inputs.value.at(-1);
const blocks = calls.map(({id, name, arguments: input}) => JSON.stringify({type: "tool_use", id, name, input}));
return [content, ...blocks].filter(Boolean).join("\\n\\n");"""


def model_of(provider: Provider) -> str:
    """Our name for its model, or an empty one if it is on a server that only the user may name.

    Raises NotCarriedError for a provider that is no chat model.
    """
    maker, _, name = provider.id.partition(":")
    if (maker not in _ENDPOINTS and maker not in _OTHER_SERVERS) or _NOT_CHAT.match(name) or _AGENTS.match(name):
        raise NotCarriedError(f"{_why_no_chat(provider)} Reach it as a command or an HTTP target.")
    if kind_of_api := _CHAT_KINDS.match(name):
        name = name[kind_of_api.end() :]
    name = name or to_text(provider.config.get("model") or "")
    has_address = any(provider.config.get(key) for key in ADDRESS_KEYS)
    has_address |= any(re.search("URL|HOST|ENDPOINT", variable) for variable in provider.env)
    # A comma would make two models of it, and the second could be on any endpoint.
    if has_address or maker not in _ENDPOINTS or not re.fullmatch(r"[\w.:/@+-]+", name):
        return ""
    return f"{_ENDPOINTS[maker]}:{name}"


def _why_no_chat(provider: Provider) -> str:
    if is_file(provider.id):
        return "Of providers in a file, only those in Python are run."
    return f'The provider "{provider.title if "://" in provider.id else provider.id}" has no counterpart.'


def note_no_model(role: str, context: ImportContext) -> None:
    """What was meant for another server must not go to a provider that the user never chose."""
    advice = f'Add an endpoint if it needs one, and choose a model for the role "{role}".'
    context.note(TO_SET_UP, f"Its server is not taken from the config, or it names no model. {advice}")


def chat_settings(config: dict[str, Json], model: str, context: ImportContext) -> dict[str, Json]:
    """A provider's `config` as a Chat's settings. Raises NotCarriedError for a value that a Chat cannot have."""
    if isinstance(config.get("generationConfig"), dict):
        config = config | config["generationConfig"]
    settings = {_SETTINGS[key]: value for key, value in config.items() if key in _SETTINGS and value is not None}
    if unused := [key for key in config if key not in _SETTINGS and key not in _READ_ELSEWHERE]:
        context.note(NOT_CARRIED, f"These settings are not used: {', '.join(unused)}. Keys come from your own setup.")
    if isinstance(settings.get("stop"), str):
        settings["stop"] = [settings["stop"]]
    settings |= _format(_loaded(config.get("response_format"), context)) | _tool_choice(config.get("tool_choice"))
    for key in _refused(settings, model):
        del settings[key]
        context.note(DIFFERS, f"The setting {key} was left out, because {model} refuses it.")
    if "max_tokens" in settings:
        context.note(DIFFERS, "A reply that max_tokens cuts off is an error here, and is not checked.")
    try:
        msgspec.convert(settings, Chat).check()
    except (msgspec.ValidationError, WorkbenchError) as error:
        raise NotCarriedError(f"Its config cannot be used: {str(error).rstrip('.')}.") from None
    return settings


def _refused(settings: dict[str, Json], model: str) -> list[str]:
    can, effort = abilities_of(model.partition(":")[2]), settings.get("reasoning_effort", "")
    refused = [] if can.stop else ["stop"]
    if effort not in can.efforts:
        refused, effort = [*refused, "reasoning_effort"], ""
    if effort not in can.sampling:
        refused += ["temperature", "top_p"]
    return [key for key in refused if key in settings]


def _loaded(value: Json, context: ImportContext) -> Json:
    return context.data(value) if is_file(value) else value


def _format(given: Json) -> dict[str, Json]:
    match given:
        case None | {"type": "text"}:
            return {}
        case {"type": "json_object"}:
            return {"response_format": "json"}
        case {"json_schema": {"schema": dict(schema)}} | {"schema": dict(schema)}:
            return {"response_schema": schema}
    raise NotCarriedError("Its response_format is neither json_object nor a json_schema with its schema written out.")


def _tool_choice(given: Json) -> dict[str, Json]:
    match given:
        case {"function": {"name": choice}} | {"name": choice} | {"type": choice} | (str() as choice):
            return {"tool_choice": "required" if choice == "any" else choice}
    return {}


def chat_tools(config: dict[str, Json], context: ImportContext) -> list[Json]:
    """The tools on offer, as a Chat takes them. Raises NotCarriedError for one that is not a function."""
    if config.get("functions") or config.get("mcp") or config.get("functionToolCallbacks"):
        raise NotCarriedError("Its functions, callbacks or MCP servers have no counterpart. List them as tools.")
    given = _loaded(config.get("tools") or [], context)
    tools: list[Json] = []
    for entry in as_list(given):
        held = _loaded(entry, context)
        tools += map(_tool, as_list(held))
    try:
        tools_in(tools)
    except WorkbenchError as error:
        raise NotCarriedError(str(error)) from None
    return tools


def _tool(given: Json) -> Json:
    tool = given.get("function", given) if isinstance(given, dict) else None
    if not isinstance(tool, dict) or "name" not in tool or given.get("type") not in (None, "function", "custom"):
        raise NotCarriedError("One of its tools is not a function with a name.")
    parameters = tool.get("parameters", tool.get("input_schema"))
    return {"name": tool["name"], "description": tool.get("description") or "", "parameters": parameters}


def wire_chat(
    wiring: GraphSketch, prompt: Wire, provider: Provider, settings: dict[str, Json], tools: list[Json]
) -> tuple[Wire, dict[str, Wire]]:
    """Add the Chat. Gives its reply in the shape that the config's assertions expect, and the parts beside it."""
    if not tools:
        reply = wiring.add("ask", "chat", {"prompt": prompt}, **settings)
        if "response_schema" in settings:
            reply = wiring.add("parse", "parse_json", {"text": reply})
        return reply, {}
    wires = {"prompt": prompt, "tools": wiring.add("tools", "constant", value=tools)}
    chat = wiring.add("ask", "chat", wires, **settings).node
    code = _ANTHROPIC_REPLY if provider.id.startswith("anthropic:") else _OPENAI_REPLY
    return wiring.javascript("reply or calls", code, Wire(chat, "messages")), {"tool_calls": Wire(chat, "tool_calls")}
