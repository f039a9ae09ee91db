"""A node type used as a check: what it reads from the case, and which of its outputs decide."""

import re
from collections.abc import Collection, Mapping

from msgspec import UNSET

from workbench.document.edits import free_name
from workbench.document.fields import GIVEN
from workbench.document.model import FIRST_INPUT, Check, Node
from workbench.document.values import Json
from workbench.nodes.base import STEP_PARTS, NodeType
from workbench.nodes.families.code import Code
from workbench.nodes.families.flow import Placeholder
from workbench.nodes.families.subgraphs import Subgraph
from workbench.nodes.ports import Port, Ports, may_fit
from workbench.nodes.settings import setting_for, settings_of

EXPECTED = "expected"
EXPECTED_OUTPUT = "expectedOutput"
PART_NAMES = tuple(EXPECTED if name == EXPECTED_OUTPUT else name for name in GIVEN)
"""Where a path in `from` can start."""
SHARED_KEYS = ("threshold", "message", "optional")
"""Keys of a check that belong to its node type instead, if that has a setting of the name."""

_PATH = re.compile(r"([^.\[]*)(.*)", re.DOTALL)
_VERDICT = Port("passed", "boolean", "Whether the check passed.")


def part_name(name: str) -> str:
    """The one spelling of a part's name."""
    return EXPECTED if name == EXPECTED_OUTPUT else name


def split_path(path: str) -> tuple[str, str]:
    """The part that a path starts at, and the rest of it as a Field node takes it."""
    start, rest = _PATH.findall(path.strip())[0]
    if rest == "." or rest.startswith("..") or any(mark in rest for mark in "*?") or re.search(r"\[[^]'\"]*[:,]", rest):
        return part_name(start), f"${rest}"
    return part_name(start), rest.removeprefix(".")


def handed_settings(node_type: type[NodeType], check: Check) -> dict[str, Json]:
    """The keys of a check that are settings of its type, and those that follow from what it reads."""
    own = {item.name for item in settings_of(node_type)}
    handed = {
        key: getattr(check, key) for key in SHARED_KEYS if key in own and getattr(check, key) != getattr(Check, key)
    }
    searched = check.sources.get("text") or check.sources.get(FIRST_INPUT, "")
    if "inside" in own and split_path(searched)[0] == "context":
        handed["inside"] = True
    if "refuse_blank" in own:
        handed["refuse_blank"] = True
    walked = check.sources.get("state") or check.sources.get(FIRST_INPUT, "")
    if "steps" in own and (part := walked.strip().rpartition(".")[2]) in STEP_PARTS:
        handed["steps"] = part
    return handed


def own_threshold(configured: NodeType, check: Check) -> float | None:
    """The check's threshold, unless its type applies that itself."""
    return None if "threshold" in handed_settings(type(configured), check) else check.threshold


def written_sources(check: Check, ports: Ports) -> dict[str, str]:
    """The check's `from`, with a bare path under the name of the first input."""
    first = ports.inputs[0].name if ports.inputs else FIRST_INPUT
    return {port or first: path for port, path in check.sources.items()}


def default_sources(configured: NodeType, ports: Ports, supplied: Collection[str] = ()) -> dict[str, str]:
    """What the inputs read that neither a setting nor anything in `supplied` stands for.

    That is the part which the port declares, or else for a required one the part that it is named after.
    The first input is the thing judged, unless another is named `output`.
    """
    sources = {}
    for port in ports.inputs:
        if port.name in supplied or setting_for(configured, port) is not UNSET:
            continue
        if port.part:
            sources[port.name] = port.part
        elif port.required and part_name(port.name) in PART_NAMES:
            sources[port.name] = part_name(port.name)
        elif port.required and port is ports.inputs[0] and not ports.input("output"):
            sources[port.name] = "output"
    return sources


def sources_of(node: Node, configured: NodeType, ports: Ports) -> Mapping[str, str]:
    """The path that each input of a check reads. A wire overrides it."""
    if not node.check:
        return {}
    written = written_sources(node.check, ports)
    paths = default_sources(configured, ports, {*node.wires, *written}) | written
    return {port.name: paths[port.name] for port in ports.inputs if port.name in paths and port.name not in node.wires}


def deciding_outputs(configured: NodeType, ports: Ports, threshold: float | None = None) -> list[Port]:
    """The outputs that must all hold, or with a threshold the one that is the score. Empty if there is no verdict."""
    if isinstance(configured, Placeholder):
        return list(ports.outputs[:1])
    if threshold is not None:
        scores = [port for port in ports.outputs if port.kind == "number" or port.name == "score"]
        return sorted(scores, key=lambda port: port.name != "score")[:1]
    candidates = [port for port in ports.outputs if may_fit(port.kind, _VERDICT)]
    candidates = [port for port in candidates if port.name not in ("score", "reason", "spans")]
    if isinstance(configured, Subgraph):
        return [port for port in candidates if port.kind != "any"] or candidates
    if named := [port for port in candidates if port.name in ("result", "verdict")]:
        return named[:1]
    if isinstance(configured, Code):
        return candidates
    return [port for port in candidates if port.kind == "boolean"][:1]


def check_ports(configured: NodeType, ports: Ports, check: Check) -> Ports:
    """The ports that a check shows. Its verdict comes first, in place of the output that decides, if one does."""
    threshold = own_threshold(configured, check)
    deciding = deciding_outputs(configured, ports, threshold)
    if len(deciding) == 1 and threshold is None:
        name = deciding[0].name
    else:
        name = free_name(_VERDICT.name, [port.name for port in ports.outputs])
    others = (port for port in ports.outputs if port.name != name)
    return Ports(ports.inputs, (Port(name, _VERDICT.kind, _VERDICT.doc), *others))
