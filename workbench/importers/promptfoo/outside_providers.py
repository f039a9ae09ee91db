"""Providers that are a Python function, a command or an address.

Each converter adds to two graphs: `before` makes what the target is given, and `after` reads what it gives.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit, urlunsplit

from workbench.checks.credentials import secrets
from workbench.document.errors import WorkbenchError
from workbench.document.model import Wire
from workbench.document.targets import SECRET_NAME, OutsideTarget, target_fault, target_from_data
from workbench.document.values import Json, parse_json, texts_in, to_text
from workbench.importers.promptfoo.context import (
    DIFFERS,
    FILE,
    NOT_CARRIED,
    TO_SET_UP,
    ImportContext,
    NotCarriedError,
    is_file,
)
from workbench.importers.promptfoo.prompts import check_template
from workbench.importers.promptfoo.provider import ADDRESS_KEYS, Provider, is_secret, without_secrets
from workbench.importers.promptfoo.scripts import response_node
from workbench.importers.promptfoo.wiring import GraphSketch

_PYTHON = re.compile(r"(?:file://|python:)(.+\.py)(?::([\w.]+))?")
_ARGUMENTS = ["prompt", "options", "context"]
_COMMAND_WORD = re.compile(r""""([^"]*)"|'([^']*)'|([^\s"']+)""")
_HTTP_KEYS = ("url", "method", "headers", "body", "queryParams", "transformResponse", "responseParser")
_CHANGES_THE_REQUEST = ("request", "transformRequest", "multipart", "signatureAuth", "tls", "session")

_PYTHON_REPLY = """const {output, error, cost, metadata, tokenUsage: tokens} = inputs.value ?? {};
if (error) throw new Error(typeof error === "string" ? error : JSON.stringify(error));
if (output === undefined || output === null) throw new Error("The provider returned no output.");
const usage = {input_tokens: tokens?.prompt ?? null, output_tokens: tokens?.completion ?? null, cost: cost ?? null};
return {output, usage, metadata: metadata ?? {}};"""
_PARSED = """try { return {result: JSON.parse(inputs.value) || inputs.value}; }
catch { return {result: inputs.value}; }"""
_PARSED_WITHIN = """const read = (key, item) => {
  try { return typeof item === "string" && /^\\s*[[{]/.test(item) ? JSON.parse(item) : item; }
  catch { return item; }
};
return {result: JSON.parse(JSON.stringify(inputs.value), read)};"""


class TargetGraphs(NamedTuple):
    """The two graphs of one target, as they are built."""

    before: GraphSketch
    after: GraphSketch
    prompt: Callable[[], Wire]
    """Adds the filled-in prompt to `before`. Raises NotCarriedError."""


class Called(NamedTuple):
    """A target, and where `after` has its output and the parts beside that."""

    target: OutsideTarget
    output: Wire
    parts: dict[str, Wire]


Converter = Callable[[Provider, TargetGraphs, ImportContext], Called]


def converter_for(provider: Provider) -> Converter | None:
    """The function that converts it, if it is one of these kinds. That raises NotCarriedError."""
    if _PYTHON.fullmatch(provider.id):
        return _python
    if provider.id.startswith("exec:"):
        return _command
    return _http if provider.is_http else None


def _target(data: dict[str, Json]) -> OutsideTarget:
    try:
        target = target_from_data(data)
    except WorkbenchError as error:
        raise NotCarriedError(str(error)) from None
    if fault := target_fault(target):
        raise NotCarriedError(fault)
    assert isinstance(target, OutsideTarget)
    return target


def _give_arguments(provider: Provider, steps: TargetGraphs, context: ImportContext) -> dict[str, Json]:
    """The three arguments that promptfoo gives a script, and the target's keys for that."""
    before, config = steps.before, without_secrets(provider.config, "its config", context, ADDRESS_KEYS)
    options = {"id": provider.id, "config": config}
    before.give("prompt", steps.prompt(), "string")
    before.give("options", before.add("settings", "constant", value=options))
    before.give("context", before.add("test", "object", {"vars": before.variables()}, keys=["vars"]))
    context.note(DIFFERS, "A provider's own code gets only vars in its context, and runs outside any sandbox.")
    milliseconds = config.get("timeout")
    timeout = {"timeout": milliseconds / 1000} if type(milliseconds) is int and milliseconds > 60_000 else {}
    return {"arguments": _ARGUMENTS, **timeout}


def _python(provider: Provider, steps: TargetGraphs, context: ImportContext) -> Called:
    ((path, function),) = _PYTHON.findall(provider.id)
    data = {"python": f"{context.file(path.removeprefix(FILE))}:{function or 'call_api'}"}
    if provider.config.get("pythonExecutable"):
        context.note(TO_SET_UP, "Its pythonExecutable is not used. Set the target's interpreter.")
    target = _target(data | _give_arguments(provider, steps, context))
    outputs = ("output", "usage", "metadata")
    read = steps.after.javascript("read", _PYTHON_REPLY, steps.after.given("reply"), outputs).node
    return Called(target, Wire(read, "output"), {name: Wire(read, name) for name in outputs[1:]})


def _command(provider: Provider, steps: TargetGraphs, context: ImportContext) -> Called:
    line = provider.id.removeprefix("exec:")
    words = ["".join(groups) for groups in _COMMAND_WORD.findall(line)]
    options = re.findall(r"(?<!\S)--?([\w-]+)[= ]+(\S+)", line)
    if is_secret("", line) or any(is_secret(name, value) for name, value in options):
        raise NotCarriedError("Its command holds a secret or reads the environment. Move that into the script.")
    for word in words[:2]:
        if re.fullmatch(r"\./.+|[^-/].*\.(sh|py|rb|[cm]?[jt]s)", word):
            context.file(word)
    data = {"command": words, "folder": str(context.folder)} | _give_arguments(provider, steps, context)
    output = steps.after.javascript("trim", "return inputs.value.trim();", steps.after.given("reply"))
    return Called(_target(data), output, {})


def _http(provider: Provider, steps: TargetGraphs, context: ImportContext) -> Called:
    config = provider.config
    if used := [key for key in _CHANGES_THE_REQUEST if config.get(key)]:
        raise NotCarriedError(f"An HTTP target has no counterpart for {', '.join(used)}.")
    if unused := [key for key in config if key not in _HTTP_KEYS]:
        context.note(NOT_CARRIED, f"These settings are not used: {', '.join(unused)}.")
    address, query = _address(to_text(config.get("url") or provider.id), context)
    if isinstance(config.get("queryParams"), dict):
        query |= config["queryParams"]
    method = to_text(config.get("method") or ("POST" if config.get("body") else "GET")).upper()
    headers = _headers(config.get("headers"), context)
    data = {"http": address, "method": method, "headers": headers}
    if query := without_secrets(query, "the address", context):
        steps.before.give("query", _filled("fill in query", query, steps))
        data["query"] = "{{query}}"
    if method != "GET":
        steps.before.give("body", _body(config.get("body"), headers, steps, context))
        data["body"] = "{{body}}"
    context.note(DIFFERS, "An HTTP status other than 2xx is an error here, and its body is not checked.")
    output = steps.after.javascript("parse", _PARSED, steps.after.given("reply"))
    if source := config.get("transformResponse") or config.get("responseParser"):
        output = steps.after.script("transformResponse", response_node(source, context), output)
    return Called(_target(data), output, {})


def _address(url: str, context: ImportContext) -> tuple[str, dict[str, Json]]:
    """The address without any user and password, and its query apart."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise NotCarriedError("Its address cannot be read.") from None
    user, _, host = parts.netloc.rpartition("@")
    if user:
        context.note(TO_SET_UP, "The user and password were left out of the address. Send them in a header.")
    address = urlunsplit((parts.scheme, host, parts.path, "", ""))
    if "{" in address or any(secrets(address)):
        raise NotCarriedError("Its address is a template or holds a secret. A target's address is fixed and plain.")
    return address, dict(parse_qsl(parts.query, keep_blank_values=True))


def _headers(given: Json, context: ImportContext) -> dict[str, str]:
    headers = {}
    for name, value in given.items() if isinstance(given, dict) else ():
        text = to_text(value)
        if SECRET_NAME.search(name) or is_secret(name, text):
            advice = "Add it to the target with ${NAME}, which stands for an environment variable."
            context.note(TO_SET_UP, f'The header "{name}" was left out, as it may hold a secret. {advice}')
        elif re.search(r"\{[{%]", text):
            raise NotCarriedError(f'The header "{name}" is a template, but a target sends the same for every case.')
        else:
            headers[name] = text
    return headers


def _body(body: Json, headers: dict[str, str], steps: TargetGraphs, context: ImportContext) -> Wire:
    kind = next((text for name, text in headers.items() if name.lower() == "content-type"), "json")
    if not body or "json" not in kind.lower():
        raise NotCarriedError("An HTTP target sends a body of JSON, and this provider has none.")
    if is_file(body):
        body = context.data(body)
    if not isinstance(body, str):
        filled = _filled("fill in body", without_secrets(body, "the body", context), steps)
        # promptfoo sends a filled-in text that spells a list or an object as that value.
        return steps.before.javascript("parse within", _PARSED_WITHIN, filled)
    with suppress(ValueError):
        return _filled("fill in body", without_secrets(parse_json(body), "the body", context), steps)
    fields = re.findall(r'"([\w-]+)"\s*:\s*"([^"]*)"', body)
    if is_secret("", body) or any(is_secret(name, value) for name, value in fields):
        raise NotCarriedError("Its body holds a secret or reads the environment. Send that in a header.")
    return steps.before.add("parse", "parse_json", {"text": _filled("fill in body", body, steps)}, strict=True)


def _filled(title: str, template: Json, steps: TargetGraphs) -> Wire:
    check_template(template)
    wires = {"values": steps.before.variables()}
    if not any(re.search(r"\bprompt\b", text) for text in texts_in(template)):
        return steps.before.add(title, "jinja", wires, template=template)
    return steps.before.add(title, "jinja", wires | {"prompt": steps.prompt()}, template=template, inputs=["prompt"])
