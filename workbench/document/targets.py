"""What makes a case's output. Each kind's first field is also the key that names the kind in the file."""

import re
import shlex
import sys
from typing import Annotated, Literal, TypeAlias

import msgspec

from workbench.document.encoding import encoding_fault
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.values import Json, describe, to_text

Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]

VARIABLE = re.compile(r"\$\{(\w+)\}")

SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|password|signature", re.IGNORECASE)
"""Found in the name of a header that may hold a secret."""

WHOLE_INPUT = "$"
"""The name under which a target's graph is given the case's input as one object."""

PROMPT_GRAPH = "Prompt\u00a0target"
"""How the name of a prompt's graph starts. No graph of a project can have a no-break space in its name."""


class _Target(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Recorded(_Target, frozen=True):
    """Takes each case's own `output`."""


class GraphTarget(_Target, frozen=True):
    graph: str


class PromptTarget(_Target, frozen=True):
    prompt: Json
    """A text, a list of messages, `{"file": PATH}` or `file://PATH`."""
    temperature: float | None = None
    max_tokens: Annotated[int, msgspec.Meta(ge=1)] | None = None
    reasoning_effort: str | None = None
    top_p: float | None = None
    seed: int | None = None
    response_format: str | None = None

    @property
    def file(self) -> str | None:
        """The file that holds the prompt, if one does."""
        if isinstance(self.prompt, dict) and self.prompt.keys() == {"file"}:
            return to_text(self.prompt["file"] or "")
        if isinstance(self.prompt, str) and self.prompt.startswith("file://"):
            return self.prompt.removeprefix("file://").strip()
        return None

    @property
    def settings(self) -> dict[str, Json]:
        """Those that are set, as a Chat node takes them."""
        return {key: value for key, value in target_to_data(self).items() if key != "prompt"}

    @property
    def graph(self) -> str:
        """The name of the graph that asks the model."""
        return ", ".join([PROMPT_GRAPH, *(f"{key} {value}" for key, value in self.settings.items())])


class PythonTarget(_Target, frozen=True):
    python: str
    """`module:function` or `file.py:function`."""
    interpreter: str = ""
    timeout: Seconds = 60.0
    arguments: tuple[str, ...] = ()
    """The fields that are its arguments, in place of the whole input."""
    before: str = ""
    """A graph that makes what it is given. `after` is one that makes the output from what it gives."""
    after: str = ""


class CommandTarget(_Target, frozen=True):
    command: tuple[str, ...]
    timeout: Seconds = 60.0
    encoding: str = ""
    """Of its standard streams, where that is not UTF-8."""
    folder: str = ""
    """Where it runs, if not in the project's folder."""
    arguments: tuple[str, ...] = ()
    before: str = ""
    after: str = ""


class HttpTarget(_Target, frozen=True):
    http: str
    headers: dict[str, str] = {}
    """`${NAME}` in a value stands for that environment variable."""
    timeout: Seconds = 60.0
    body: Json = None
    """A JSON template, as data or as text. Without one, the case's input is sent."""
    reply: str = ""
    """The path to the output in what comes back. `context` and `tool_calls` are paths there too."""
    context: str = ""
    tool_calls: str = ""
    method: Literal["POST", "GET", "PUT", "PATCH"] = "POST"
    query: Json = None
    """A template like the body, of an object that is added to the address's query."""
    before: str = ""
    after: str = ""

    @property
    def paths(self) -> dict[str, str]:
        """Those that are set, by their keys."""
        paths = {"reply": self.reply, "context": self.context, "tool_calls": self.tool_calls}
        return {key: path for key, path in paths.items() if path.strip()}

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(VARIABLE.findall(" ".join(self.headers.values()))))


OutsideTarget: TypeAlias = PythonTarget | CommandTarget | HttpTarget
Target: TypeAlias = Recorded | GraphTarget | PromptTarget | OutsideTarget

KINDS: dict[str, type[Target]] = {
    kind.__struct_fields__[0]: kind for kind in (GraphTarget, PromptTarget, PythonTarget, CommandTarget, HttpTarget)
}


def target_graph(target: Target) -> str | None:
    """The graph that makes the outputs, if one does."""
    return target.graph if isinstance(target, GraphTarget | PromptTarget) else None


def adapter_graphs(target: Target) -> list[str]:
    """The graphs that run before and after an outside target."""
    return list(filter(None, (target.before, target.after))) if isinstance(target, OutsideTarget) else []


def with_graph_renamed(target: Target, old: str, new: str) -> Target:
    """The target, naming the graph `new` wherever it named `old`."""
    keys = [key for key in ("graph", "before", "after") if key in target.__struct_fields__]
    return msgspec.structs.replace(target, **{key: new for key in keys if getattr(target, key) == old})


def target_to_data(target: Target) -> dict[str, Json]:
    data: dict[str, Json] = msgspec.json.decode(msgspec.json.encode(target))
    return data


def target_from_data(data: Json) -> Target:
    if data is None or data == "recorded":
        return Recorded()
    kind = next((KINDS[key] for key in data if key in KINDS), None) if isinstance(data, dict) else None
    if kind is None:
        hint = did_you_mean(next(iter(data), ""), KINDS) if isinstance(data, dict) else ""
        raise WorkbenchError(
            f'A target must be "recorded" or have a key of {", ".join(KINDS)}, but this is {describe(data)}.{hint}'
        )
    for key in data.keys() - set(kind.__struct_fields__):
        raise WorkbenchError(f'This target has no key "{key}".{did_you_mean(key, kind.__struct_fields__)}')
    try:
        return msgspec.convert({key: _as_typed(key, value) for key, value in data.items()}, kind)
    except ValueError as error:
        raise WorkbenchError(f"This target cannot be read: {error}.") from None


def target_fault(target: Target) -> str | None:
    """What is left to fill in. A target is saved as it is typed, so this does not stop a file from opening."""
    match target:
        case PromptTarget(file=""):
            return "Name the prompt's file."
        case PromptTarget(prompt, file=None):
            return prompt_fault(prompt)
        case PythonTarget(python) if not re.fullmatch(r".+:[\w.]+", python):
            return "Name the target's function as file.py:function or module:function."
        case CommandTarget(command) if not command or not command[0]:
            return "The target needs a command."
        case CommandTarget(encoding=encoding) if encoding:
            return encoding_fault(encoding)
        case HttpTarget(url) if not re.fullmatch(r"(?i)https?://[^\s/]\S*", url):
            return "The target needs an address that starts with http:// or https://."
        case HttpTarget(_, headers):
            for name, text in headers.items():
                if not (re.fullmatch(r"(?a)[\w-]+", name) and text.isascii() and text.isprintable()):
                    return f'The header "{name}" cannot be sent: a header is one line of ASCII.'
    return None


def prompt_fault(prompt: Json) -> str | None:
    """Why the value is neither a text nor a list of messages."""
    if not isinstance(prompt, str | list):
        return (
            f"A prompt is a text, a list of messages or {{file: PATH}}, but this is {describe(prompt)}. "
            "Put a text that starts with a mark, or has a colon, in quotes."
        )
    if not prompt or (isinstance(prompt, str) and not prompt.strip()):
        return "The prompt is empty. Write one, such as: Answer briefly. {{input}}"
    for number, message in enumerate(prompt if isinstance(prompt, list) else (), 1):
        match message:
            case {"role": "system" | "user" | "assistant", "content": str()} if len(message) == 2:
                continue
        return (
            f"Message {number} of the prompt must have a role (system, user or assistant) and a text as its content, "
            f"but it is {describe(message)}. Put a text that starts with a mark in quotes."
        )
    return None


def _as_typed(key: str, value: Json) -> Json:
    """YAML reads a bare 5 as a number, where a name or an argument is meant."""
    match key, value:
        case "command", str():
            return _words(value)
        case "command", list():
            return list(map(to_text, value))
        case "body", str() if not value.strip():
            return None
        case "headers", dict():
            return {name: to_text(text) for name, text in value.items()}
        case "graph" | "before" | "after" | "prompt" | "encoding" | "reply" | "context" | "tool_calls", int() | None:
            return "" if value is None else to_text(value)
    return value


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        # There a backslash separates folders.
        lexer.escape = ""
    return list(lexer)
