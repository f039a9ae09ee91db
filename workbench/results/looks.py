"""How a node is shown after a run, whichever view draws it."""

from typing import Literal, NamedTuple

from workbench.document.values import Json
from workbench.engine.trace import NodeTrace, State
from workbench.nodes.base import Halt

_WORDS = {"pass": "Pass", "fail": "Fail", "error": "Error", "skipped": "Not taken", "blocked": "Blocked"}


class NodeLook(NamedTuple):
    kind: Literal["check", "not given", "other branch"] | State
    tone: str
    """A status, `skipped`, or nothing for a value that is not to blame."""
    word: str
    """Empty for a node that shows its values."""
    values: dict[str, Json]
    """The outputs that came."""


def node_look(trace: NodeTrace, verdict: str, on_path: str) -> NodeLook:
    """A node in one case. `verdict` and `on_path` are its entries, if any, in a Review's `verdicts` and `path`."""
    if verdict:
        return NodeLook("check", verdict, _WORDS[verdict], {})
    if trace.state == "error" and not trace.inputs and not on_path:
        # Such as an Input that the case does not give and no check reads.
        return NodeLook("not given", "skipped", "Not given", {})
    if trace.state != "ok":
        return NodeLook(trace.state, node_status(trace.state), _WORDS[trace.state], {})
    values = {port: value for port, value in trace.outputs.items() if not isinstance(value, Halt)}
    if trace.outputs and not values:
        # A subgraph in which no branch to an Output was taken, as when its Match read NO.
        return NodeLook("other branch", on_path, _WORDS.get(on_path, "Ran"), {})
    # A value that merely flows towards a failure is not itself wrong.
    decides = any(isinstance(value, bool) for value in values.values())
    return NodeLook("ok", on_path if decides else "", "", values)


def node_status(state: State, *, gave_false: bool = False) -> str:
    """How a node itself fared: it fails where its first output is false, and is `skipped` where it did not run."""
    if state == "ok":
        return "fail" if gave_false else "pass"
    return "error" if state == "error" else "skipped"
