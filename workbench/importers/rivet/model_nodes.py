"""Rivet's prompts, tools and chats."""

import re
from collections.abc import Callable
from contextlib import suppress

from workbench.document.model import Wire
from workbench.document.names import tidy
from workbench.document.values import Json, parse_json
from workbench.importers.rivet.conversion import Conversion, Converter, Source, Unconvertible
from workbench.importers.rivet.data_nodes import json_template
from workbench.importers.rivet.source import End
from workbench.importers.rivet.text_nodes import template
from workbench.models.abilities import abilities_of
from workbench.models.names import SUGGESTED_MODELS

_SMALL = re.compile(r"mini|nano|3\.5-turbo|haiku|instant|flash")
_TUNING = ("model", "temperature", "top_p", "useTopP", "maxTokens", "stop", "seed", "user", "endpoint", "headers")
_NOT_SENT = ("presencePenalty", "frequencyPenalty", "additionalParameters")
_TOKEN_LIMIT = 4096


def _prompt(c: Conversion) -> None:
    text, wires = template(c, c.node.text("promptText"))
    role = {"function": "tool", "ai": "assistant"}.get(c.node.text("type"), c.node.text("type", "user"))
    if c.data.get("enableFunctionCall") and "function-call" in c.inputs:
        raise Unconvertible("It writes a tool call into a message. Use the Chat's `messages` output instead.")
    if choice := c.switched("type"):

        def way(role: str) -> Callable[[Wire], Wire]:
            return lambda filled: c.add("message", {"text": filled}, role=role, template="{{text}}")

        ways = {role: way(role) for role in ("system", "user", "assistant")}
        c.outputs["output"] = c.by_choice(choice, c.add("text", wires, template=text), ways)
        return
    call, name = {}, c.switched("name")
    if role == "tool":
        wires["tool_call_id"], call = name, {"tool_call_id": c.node.text("name")}
    c.outputs["output"] = c.main("message", wires, role=role, template=text, **call)


def _message(c: Conversion) -> None:
    role = c.node.text("type", "user").replace("function", "tool")
    wires = {"text": c.add("join", c.numbered("part"), separator="\n\n"), "tool_call_id": c.switched("toolCallId")}
    c.outputs["message"] = c.main(
        "message", wires, role=role, template="{{text}}", tool_call_id=c.node.text("toolCallId")
    )


def _messages(c: Conversion) -> None:
    parts = c.numbered("message")
    if len(parts) > 1 and c.may_be_skipped(*c.series("message")):
        # Rivet leaves out the whole prompt where any part is on a branch not taken.
        together = c.add("together", parts)
        parts = {port: Wire(together.node, port.replace("in", "out")) for port in parts}
    for port, end in zip(parts, c.numbered("message", c.node.inputs.get).values(), strict=True):
        # An optional text, such as an earlier reply, must not become an empty message.
        if (
            isinstance(end, End)
            and c.around.graph.nodes[end.node].type == "graphInput"
            and c.around.carried(end) == "string"
        ):
            parts[port] = c.add("if", {"condition": c.add("has_value", {"value": end}), "value": parts[port]})
    c.outputs["prompt"] = c.main("messages", parts) if parts else c.main("constant", value=[])


def _tool(c: Conversion) -> None:
    schema: Json = c.node.text("schema")
    wires = {"name": c.switched("name"), "description": c.switched("description"), "parameters": c.switched("schema")}
    if not wires["parameters"] and any(port.startswith("input-") for port in c.inputs):
        text, values = json_template(c, schema, "input-")
        wires["parameters"] = c.add("json_template", values, template=text)
    with suppress(ValueError):
        schema = parse_json(schema)
    settings = {"name": c.node.text("name"), "description": c.node.text("description"), "parameters": schema}
    c.outputs["function"] = c.main("tool", wires, **{key: value for key, value in settings.items() if not wires[key]})


def _role(c: Conversion) -> str:
    """A role for each model that the file names, so that the user can choose for each."""
    model = tidy(c.node.text("overrideModel") or c.node.text("model", "chat"))
    maker = "anthropic:" if c.node.type == "chatAnthropic" else "openai:"
    small, usual, *_ = (name for name in SUGGESTED_MODELS if name.startswith(maker))
    current = maker + model if maker + model in SUGGESTED_MODELS else small if _SMALL.search(model) else usual
    elsewhere = (
        c.node.text("endpoint") or c.data.get("useEndpointInput") or c.node.type not in ("chat", "chatAnthropic")
    )
    if elsewhere:
        # What was meant for another server must not go to a provider that the user never chose.
        role = f"{model} (own server)"
        c.note(f'Its server is not used. Add an endpoint, and choose a model for the role "{role}".', "Models")
        return role
    if model not in c.around.models:
        c.around.models[model] = current
        c.note(f'Nodes that named {model} now ask the role "{model}", which is {current}.', "Models")
    return model


def _sampling(c: Conversion, role: str) -> dict[str, Json]:
    """Rivet gives every Chat a temperature or a top p, which current models refuse."""
    setting = "top_p" if c.data.get("useTopP") else "temperature"
    value, model = c.data.get(setting), c.around.models.get(role, "")
    if value is not None and "" not in abilities_of(model.partition(":")[2]).sampling:
        c.note(f"Its {setting} was left out, because {model} refuses one.", "Models")
        return {}
    return {setting: value}


def _chat(c: Conversion) -> None:
    data = c.data
    if data.get("numberOfChoices") not in (None, 0, 1) or data.get("responseFormat") == "json_schema":
        raise Unconvertible("It asks for several replies, or takes its response schema by wire.")
    if unused := [port for port in _TUNING if c.take(port)] + [key for key in ("headers", *_NOT_SENT) if data.get(key)]:
        c.note(f"Not used: {', '.join(unused)}.", "Models")
    system = "systemPrompt" if "systemPrompt" in c.inputs else "system"
    tools = (
        c.take("functions") or c.take("tools") if data.get("enableFunctionUse") or data.get("enableToolUse") else None
    )
    choice = c.node.text("toolChoiceFunction") if data.get("toolChoice") == "function" else c.node.text("toolChoice")
    wires: dict[str, Source | None] = {"prompt": c.take("prompt") or c.take("messages"), "system": c.text(system)}
    if not wires["prompt"]:
        wires = {"prompt": wires["system"]}
    if type(limit := data.get("maxTokens")) is int and 0 < limit < _TOKEN_LIMIT:
        c.note(f"Its token limit was raised from {limit:,} to {_TOKEN_LIMIT:,}: a cut-off reply is an error.", "Models")
    role = _role(c)
    c.main(
        "chat",
        wires | {"tools": tools},
        model=role,
        **_sampling(c, role),
        seed=data.get("seed"),
        tool_choice=(tools and choice) or "auto",
        response_format="json" if data.get("responseFormat") == "json" else "text",
        **({"stop": [c.node.text("stop")]} if data.get("useStop") and c.node.text("stop") else {}),
        **({"max_tokens": limit} if type(limit) is int and limit > _TOKEN_LIMIT else {}),
    )
    c.give({"response": "reply", "output": "reply", "all-messages": "messages", "function-calls": "tool_calls"})
    if c.wanted("function-call"):
        c.outputs["function-call"] = c.add("query", {"from": Wire(c.name, "tool_calls")}, path="$[0]")
    if c.wanted("in-messages"):
        c.outputs["in-messages"] = Wire(c.add("pop", {"list": Wire(c.name, "messages")}).node, "rest")


CONVERTERS: dict[str, Converter] = {
    "prompt": _prompt,
    "assembleMessage": _message,
    "assemblePrompt": _messages,
    "gptFunction": _tool,
    **dict.fromkeys(("chat", "chatAnthropic", "chatGoogle", "ollamaChat2"), _chat),
}
