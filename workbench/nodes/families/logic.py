"""Boolean logic. An error on any input is an error of the result: logic never turns one into a verdict."""

from collections.abc import Sequence

from msgspec import UNSET

from workbench.document.values import Json
from workbench.nodes.base import Halt, NodeType, Site, Spec
from workbench.nodes.ports import Port, Ports, numbered

_RESULT = (Port("result", "boolean", "The result."),)


class And(NodeType, frozen=True):
    """True when every input is. It gains an input as each is wired."""

    spec = Spec("and", "And", "Logic", "gate-and", outputs=_RESULT)

    def ports(self, site: Site) -> Ports:
        return Ports(numbered(Port("in", "boolean"), site.wired), _RESULT)

    def run(self, *values: Json) -> bool:
        return False not in values


class Or(NodeType, frozen=True):
    """True when any input is. Inputs on branches that were not taken are left out."""

    spec = Spec("or", "Or", "Logic", "gate-or", outputs=_RESULT)

    def ports(self, site: Site) -> Ports:
        return Ports(numbered(Port("in", "boolean", takes_skipped=True), site.wired), _RESULT)

    def run(self, *values: Json) -> bool | tuple[Halt]:
        if all(value is UNSET for value in values):
            return (Halt("skipped", "none of its inputs was reached."),)
        return True in values


class Not(NodeType, frozen=True):
    """Turns true to false and false to true. An error stays an error."""

    spec = Spec("not", "Not", "Logic", "gate-not", (Port("value", "boolean", "What to negate."),), _RESULT)

    def blame(self, inputs: Sequence[Json], result: Json) -> list[int]:
        return [0]

    def run(self, value: bool) -> bool:
        return not value
