"""A node that fills in a Jinja template in a sandbox."""

from contextlib import suppress
from typing import Annotated

from workbench.document.values import Json, map_texts, parse_json, texts_in, to_text
from workbench.document.yaml_reader import read_yaml
from workbench.nodes.base import NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports

_VALUES = Port("values", "object", "Each property is a name in the template.")


class Jinja(NodeType, frozen=True):
    """Fills in a Jinja template, which can have conditions, loops and filters. For plain marks, use Text.

    A name with no value is empty. The template cannot read files or the environment. It may be a list or an object,
    and each text in it is then filled in by itself, so quotes in a value are safe.
    """

    spec = Spec("jinja", "Jinja", "Data", "text-long", (_VALUES,), (Port("value", doc="The filled template."),))

    template: Annotated[Json, setting("A Jinja template, or a list or object of them.", "text")] = ""
    inputs: Annotated[tuple[str, ...], setting("More names for the template, each with an input.")] = ()
    messages: Annotated[bool, setting("Give a text that is a JSON or YAML list of messages as that list.")] = False

    def ports(self, site: Site) -> Ports:
        return Ports((_VALUES, *map(Port, self.inputs)), self.spec.outputs)

    def keeps_wrapper(self, port: Port) -> bool:
        return port.name == _VALUES.name

    def check(self) -> None:
        from workbench.checks.jinja import names_in

        if len({"", _VALUES.name, *self.inputs}) < len(self.inputs) + 2:
            raise NodeError('Each input must be named once, and no name may be empty or "values".')
        for text in texts_in(self.template):
            names_in(text)

    def summary(self) -> str:
        return " ".join(to_text(self.template, -1)[:200].split())

    def run(self, values: Json, *others: Json) -> Json:
        from workbench.checks.jinja import render

        names = values | dict(zip(self.inputs, others, strict=True))
        filled = map_texts(self.template, lambda text: render(text, names))
        return _as_messages(filled) if self.messages and isinstance(filled, str) else filled


def _as_messages(text: str) -> Json:
    """The messages that the text spells, or else the text."""
    if text.lstrip().startswith("- role:"):
        return read_yaml(text).value
    with suppress(ValueError):
        value = parse_json(text)
        if value and isinstance(value, list) and all(isinstance(item, dict) and "role" in item for item in value):
            return value
    return text
