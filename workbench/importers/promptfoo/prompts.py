"""A config's prompts, and the nodes that fill one in."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from workbench.checks.jinja import TemplateError, is_template, names_in
from workbench.document.errors import WorkbenchError
from workbench.document.model import Wire
from workbench.document.targets import prompt_fault
from workbench.document.values import Json, as_list, describe, parse_json, texts_in, to_json, to_text
from workbench.document.yaml_reader import read_yaml
from workbench.importers.promptfoo.context import (
    DIFFERS,
    FILE,
    ImportContext,
    NotCarriedError,
    OneLineCheck,
    Vars,
    is_file,
)
from workbench.importers.promptfoo.scripts import prompt_node
from workbench.importers.promptfoo.wiring import GraphSketch

_DEFAULT = "{{prompt}}"
_CODE = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".sh")
_TEXTS = (".txt", ".md", ".j2", ".json", ".jsonl", ".yaml", ".yml", ".csv")
_FUNCTION_NAME = re.compile(r"(?<=\w):[A-Za-z_$][\w$.]*$")
_DIVIDER = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
_PLAIN_MARK = re.compile(r"(?<![\\{])\{\{ *([A-Za-z_]\w*) *\}\}", re.ASCII)
_AS_TEXT = 'return typeof inputs.value === "string" ? inputs.value : JSON.stringify(inputs.value, null, 2);'


@dataclass(frozen=True)
class ConfigPrompt:
    """One prompt: a template, a function, or else the reason why it is neither."""

    name: str = ""
    known_as: tuple[str, ...] = ()
    """What a filter may call it."""
    source: str = ""
    function: OneLineCheck | None = None
    why_not: str = ""
    settings: dict[str, Json] = field(default_factory=dict)
    """Laid over the provider's `config`."""

    @property
    def template(self) -> Json:
        """The source, or the list or object that it spells, whose texts are then filled in one by one."""
        with suppress(ValueError):
            if isinstance(data := parse_json(self.source), list | dict):
                return data
        return self.source

    def between(self, prefix: str, suffix: str) -> "ConfigPrompt":
        """With a test's prefix and suffix. The templates are checked here, since these are part of them."""
        if self.why_not:
            return self
        if self.function and (prefix or suffix):
            return replace(self, why_not="A prefix or suffix cannot be put around a prompt function.")
        whole = replace(self, source=prefix + self.source + suffix)
        try:
            check_template(whole.template)
        except NotCarriedError as error:
            return replace(whole, why_not=str(error))
        return whole

    def is_plain(self, tests: Sequence[Vars]) -> bool:
        """Whether it is a template that our own marks fill in just the same, for each of these tests."""
        texts = list(texts_in(self.template))
        if self.function or not tests or any(is_template(_PLAIN_MARK.sub("", text)) for text in texts):
            return False
        return all(type(test.get(name)) in (str, int) for name in self.marks for test in tests)

    @property
    def marks(self) -> list[str]:
        """The names in its plain marks."""
        return list(dict.fromkeys(name for text in texts_in(self.template) for name in _PLAIN_MARK.findall(text)))

    def fits_prompt_target(self, tests: Sequence[Vars]) -> bool:
        """Whether our prompt target would send the same. It adds the input to a prompt that does not ask with it."""
        template = self.template
        if not self.is_plain(tests) or not self.marks or prompt_fault(template) or is_file(template):
            return False
        if isinstance(template, list):
            return any(message["role"] == "user" for message in template)
        return not any(_may_be_messages(self.source, test) for test in tests)


def _may_be_messages(source: str, test: Vars) -> bool:
    return _PLAIN_MARK.sub(lambda mark: to_text(test[mark[1]]), source).lstrip().startswith(("[", "- role:"))


def check_template(template: Json) -> None:
    """Raises NotCarriedError unless the sandbox can fill in each of its texts."""
    try:
        for text in texts_in(template):
            names_in(text)
    except TemplateError as error:
        raise NotCarriedError(str(error)) from None


def wire_text(wiring: GraphSketch, prompt: ConfigPrompt, tests: Sequence[Vars], provider: Json) -> Wire:
    """Add the nodes that give the filled-in prompt as a text. Raises NotCarriedError."""
    if prompt.why_not:
        raise NotCarriedError(prompt.why_not)
    template = prompt.template
    if prompt.function:
        wires = {"vars": wiring.variables(), "provider": wiring.add("provider", "constant", value=provider)}
        given = wiring.add("given", "object", wires, keys=list(wires))
        return wiring.javascript("as text", _AS_TEXT, wiring.script("prompt function", prompt.function, given))
    if isinstance(template, str) and prompt.is_plain(tests):
        return wiring.add("fill in", "text", {name: wiring.given(name) for name in prompt.marks}, template=template)
    filled = wiring.add("fill in", "jinja", {"values": wiring.variables()}, template=template)
    return filled if isinstance(template, str) else wiring.javascript("as text", _AS_TEXT, filled)


def wire_messages(wiring: GraphSketch, prompt: ConfigPrompt, tests: Sequence[Vars], text: Callable[[], Wire]) -> Wire:
    """Add the nodes that give a Chat any messages that the prompt spells, and otherwise its `text`."""
    template = prompt.template
    if prompt.why_not or isinstance(template, dict):
        return text()
    if prompt.function:
        wires = {"values": wiring.variables(), "text": text()}
        return wiring.add("as messages", "jinja", wires, template="{{ text }}", inputs=["text"], messages=True)
    if isinstance(template, list):
        return wiring.add("fill in", "jinja", {"values": wiring.variables()}, template=template)
    if prompt.is_plain(tests) and not any(_may_be_messages(template, test) for test in tests):
        return text()
    return wiring.add("fill in", "jinja", {"values": wiring.variables()}, template=template, messages=True)


def read_prompts(given: Json, context: ImportContext) -> list[ConfigPrompt]:
    """Every prompt under a config's `prompts`, each with a name."""
    if isinstance(given, dict) and not given.keys() & {"id", "raw"}:
        given = [{"id": path, "label": label} for path, label in given.items()]
    prompts = [prompt for entry in as_list(given or _DEFAULT) for prompt in _entry(entry, context)]
    return [replace(prompt, name=prompt.name or f"prompt {number}") for number, prompt in enumerate(prompts, 1)]


def _entry(entry: Json, context: ImportContext) -> list[ConfigPrompt]:
    about = entry if isinstance(entry, dict) else {"raw": entry}
    source = about.get("raw") or about.get("id")
    label, identifier = (to_text(about.get(key) or "") for key in ("label", "id"))
    if not isinstance(source, str):
        found = [
            ConfigPrompt(why_not=f"A prompt is a text, a path, or an object with id or raw, not {describe(entry)}.")
        ]
    elif _is_path(source):
        found = list(_files(source.strip().removeprefix(FILE), context))
    else:
        found = [ConfigPrompt(identifier if identifier != source else "", source=source)]
    settings = about["config"] if isinstance(about.get("config"), dict) else {}
    return [
        replace(
            prompt,
            name=label if len(found) == 1 and label else f"{label} {prompt.name}".strip(),
            known_as=(*filter(None, (label, identifier, to_text(source))), *prompt.known_as),
            settings=settings,
        )
        for prompt in found
    ]


def _is_path(source: str) -> bool:
    if is_file(source) or re.match(r"(exec:|(langfuse|portkey|helicone)://)", source):
        return True
    path = _FUNCTION_NAME.sub("", source)
    return not re.search(r"\s|\{\{", path) and (path.lower().endswith((*_CODE, *_TEXTS)) or path.endswith("/*"))


def _files(reference: str, context: ImportContext) -> Iterator[ConfigPrompt]:
    paths = [reference]
    with suppress(NotCarriedError):
        if "*" in reference:
            paths = [match.removeprefix(FILE) for match in context.matches(reference)]
    for path in paths:
        name = PurePath(_FUNCTION_NAME.sub("", path)).stem + "".join(_FUNCTION_NAME.findall(path)).replace(":", " ")
        try:
            prompts = _file(path, context)
        except NotCarriedError as error:
            prompts = [ConfigPrompt(why_not=str(error))]
        for number, prompt in enumerate(prompts, 1):
            yield replace(prompt, name=f"{name} {number}" if len(prompts) > 1 else name, known_as=(path, FILE + path))


def _file(path: str, context: ImportContext) -> list[ConfigPrompt]:
    ending = PurePath(_FUNCTION_NAME.sub("", path)).suffix.lower()
    if path.startswith("exec:") or "://" in path:
        raise NotCarriedError("The prompt comes from another program or service. Put its text in a file.")
    if ending in _CODE:
        function = prompt_node(FILE + path, context)
        context.note(DIFFERS, "What a prompt function returns is sent as it is, and not filled in again.", path)
        return [ConfigPrompt(function=function)]
    text = context.text(path)
    match ending:
        case ".txt":
            sources = [part.strip() for part in _DIVIDER.split(text) if part.strip()]
        case ".jsonl":
            sources = [line for line in text.split("\n") if line.strip()]
        case ".yaml" | ".yml":
            sources = [_yaml_as_json(text)]
        case ".md" | ".j2" | ".json":
            sources = [text]
        case _:
            raise NotCarriedError(f"Prompts are not read from a file such as {path}.")
    if not sources:
        raise NotCarriedError(f"{path} holds no prompt.")
    return [ConfigPrompt(source=source) for source in sources]


def _yaml_as_json(text: str) -> str:
    """A file that is YAML only once it is filled in stays a text."""
    with suppress(WorkbenchError):
        if isinstance(data := read_yaml(text).value, list | dict):
            return to_json(data)
    return text
