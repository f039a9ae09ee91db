"""What a node says on the canvas, worked out from the document and a run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from msgspec import UNSET

from workbench.document.model import Check, Node, Wire
from workbench.document.values import brief
from workbench.engine.catalog import Catalog
from workbench.engine.problems import Problem
from workbench.engine.trace import NodeTrace
from workbench.gui.overlay import Overlay
from workbench.gui.results.page import duration, mean_text, score_text
from workbench.gui.theme import STATUS_ICONS
from workbench.models.usage import dollars
from workbench.nodes.as_check import written_sources
from workbench.nodes.families.boundary import Comment
from workbench.nodes.families.check_group import CheckGroup
from workbench.nodes.ports import Port, Ports
from workbench.nodes.settings import setting_for
from workbench.results.intervals import percent
from workbench.results.looks import NodeLook, node_look
from workbench.results.overview import NodeTotals
from workbench.results.records import CheckTally

_LONGEST_VALUE = 400


class Origin(NamedTuple):
    """Where an input of a check gets its value."""

    kind: Literal["wire", "path", "setting"]
    text: str

    @property
    def hint(self) -> str:
        return "its setting" if self.kind == "setting" else self.text

    def __str__(self) -> str:
        return f"{'=' if self.kind == 'setting' else '←'} {self.text}"


class Face(NamedTuple):
    title: str
    icon: str
    tone: str
    summary: str
    ports: Ports
    ghosts: Ports
    """Ports that wires name but the node does not have."""
    loose: tuple[tuple[str, Wire], ...]
    """Inputs that are wired to a node that does not exist."""
    note: Comment | None
    hidden: frozenset[str]
    """The outputs that are not drawn."""
    check: Check | None
    origins: Mapping[str, Origin]
    inputs: tuple[Port, ...]
    """Those that have a row, ghosts last."""

    @property
    def outputs(self) -> list[Port]:
        """Those that have a row, ghosts last."""
        drawn = [port for port in self.ports.outputs if port.name not in self.hidden and port != self.verdict]
        return [*drawn, *self.ghosts.outputs]

    @property
    def verdict(self) -> Port | None:
        """A check's first output, which is drawn beside its name."""
        return self.ports.output("") if self.check else None

    @property
    def rules(self) -> list[str]:
        """What a check needs in order to pass."""
        check, rules = self.check or Check(), []
        if check.threshold is not None:
            rules.append(f"score {'<' if check.negated else '≥'} {score_text(check.threshold)}")
        if check.min_pass_rate is not None:
            rules.append(f"{check.min_pass_rate * 100:g}% must pass")
        if check.every_reply:
            rules.append("every reply")
        return [*rules, "optional"] if check.optional else rules


class Footer(NamedTuple):
    icon: str = ""
    text: str = "Not run"
    tone: str = "disabled"
    filled: bool = False
    dimmed: bool = False
    counts: tuple[tuple[str, int], ...] = ()
    """By status, for a whole run. `text` then goes under the node."""
    detail: str = ""
    """The lines that a check has below: its reason, or its rate."""


def faces_of(catalog: Catalog, graph_name: str) -> dict[str, Face]:
    """The face of each of a graph's nodes."""
    graph, bound = catalog.graphs[graph_name], catalog.nodes(graph_name)
    wired: dict[str, dict[str, None]] = {name: {} for name in graph.nodes}
    for node in graph.nodes.values():
        for wire in node.wires.values():
            if wire.node in graph.nodes:
                port = bound[wire.node].ports.output(wire.port)
                wired[wire.node][port.name if port else wire.port] = None
    return {name: _face(catalog, graph_name, name, list(wired[name])) for name in graph.nodes}


def _face(catalog: Catalog, graph_name: str, node_name: str, wired_outputs: Sequence[str]) -> Face:
    graph, bound = catalog.graphs[graph_name], catalog.nodes(graph_name)[node_name]
    node, ports = graph.nodes[node_name], bound.ports
    ghosts = Ports(
        tuple(Port(name) for name in node.wires if not ports.input(name)),
        tuple(Port(name) for name in wired_outputs if not ports.output(name)),
    )
    loose = tuple((port, wire) for port, wire in node.wires.items() if wire.node not in graph.nodes)
    unwired = {port.name for port in ports.outputs}.difference(wired_outputs)
    hidden = unwired & {"spans"}
    check = node.check
    if check:
        hidden = unwired.difference(port.name for port in ports.outputs[:1])
        check = replace(check, threshold=getattr(bound.node, "threshold", check.threshold))
    if bound.node is None:
        heading = "Unknown type", "help", "fail", node.type
    else:
        spec = bound.node.spec
        heading = spec.title, spec.icon, spec.family, bound.node.summary()
    note = bound.node if isinstance(bound.node, Comment) and ghosts == Ports() and not node.check else None
    inputs = ports.inputs
    if check and isinstance(bound.node, CheckGroup):
        # A group hands every part of the case to its members, so only what differs from that is worth a row.
        chosen = {*node.wires, *written_sources(check, ports)}
        inputs = tuple(port for port in inputs if port is inputs[0] or port.name in chosen)
    origins = origins_of(catalog, node)
    return Face(*heading, ports, ghosts, loose, note, frozenset(hidden), check, origins, (*inputs, *ghosts.inputs))


def origins_of(catalog: Catalog, node: Node) -> dict[str, Origin]:
    """By input, for a check. One that nothing supplies is left out."""
    if node.check is None:
        return {}
    origins, sources, bound = {}, catalog.sources(node), catalog.bind(node)
    for port in bound.ports.inputs:
        if port.name in node.wires:
            origins[port.name] = Origin("wire", str(node.wires[port.name]))
        elif port.name in sources:
            origins[port.name] = Origin("path", sources[port.name])
        elif bound.node and (value := setting_for(bound.node, port)) is not UNSET:
            origins[port.name] = Origin("setting", brief(value, _LONGEST_VALUE))
    return origins


def problem_mark(problems: Sequence[Problem]) -> tuple[str, str]:
    """An icon and its tone."""
    grave = any(problem.severity == "error" for problem in problems)
    return ("alert-circle", "fail") if grave else ("alert-outline", "error")


def footer_of(name: str, overlay: Overlay | None, problems: Sequence[Problem]) -> Footer:
    trace = overlay.nodes.get(name) if overlay else None
    if overlay is None or trace is None:
        return Footer("", problems[0].message, "muted") if problems else Footer()
    look = node_look(trace, overlay.verdicts.get(name, ""), overlay.path.get(name, ""))
    if look.kind == "ok":
        return _value_footer(look, trace)
    if look.kind == "other branch":
        cause = trace.message.rpartition("was not taken: ")[2]
        icon = STATUS_ICONS.get(look.tone, "call-split")
        return Footer(icon, _joined(look.word, cause), look.tone or "text", filled=bool(look.tone))
    icon = "cancel" if look.kind == "blocked" else STATUS_ICONS[look.tone]
    if look.kind in ("error", "not given"):
        return Footer(icon, trace.message, look.tone, filled=look.kind == "error")
    not_taken = look.tone == "skipped" and look.kind != "blocked"
    text = look.word if not_taken else _joined(look.word, trace.message)
    return Footer(icon, text, look.tone, filled=look.kind == "check", dimmed=look.tone == "skipped")


def check_footer(name: str, overlay: Overlay | None, problems: Sequence[Problem]) -> Footer:
    """A check's verdict and score in one case, with the reason below."""
    result = overlay.checks.get(name) if overlay else None
    if overlay and result:
        said = overlay.nodes[name].outputs.get("reason")
        reason = result.reason or (said if isinstance(said, str) else "")
        text = _joined(result.status.capitalize(), "" if result.score is None else f"score {score_text(result.score)}")
        return Footer(STATUS_ICONS[result.status], text, result.status, filled=True, detail=reason)
    if overlay and name in overlay.nodes:
        return footer_of(name, overlay, problems)
    return Footer(detail=problems[0].message) if problems else Footer()


def check_totals_footer(totals: NodeTotals, check: Check) -> Footer:
    """A check's counts over a run, with its rate and mean score below. It is filled where it has a gate."""
    passed, failed, errors = (len(totals.cases[status]) for status in ("pass", "fail", "error"))
    tally = CheckTally(passed, failed, errors, check.min_pass_rate)
    lines = [f"{percent(passed / tally.total)} of {tally.total:,} passed" if tally.total else "No case reached it"]
    footer = totals_footer(totals)
    if check.min_pass_rate is not None:
        lines[0] += " · gate missed" if tally.misses_rate else " · gate met"
        footer = footer._replace(tone="fail" if tally.misses_rate else "pass", filled=True)
    if totals.scored:
        lines.append(mean_text(totals))
    return footer._replace(detail="\n".join(lines))


def _value_footer(look: NodeLook, trace: NodeTrace) -> Footer:
    icon, text = "arrow-right-thin", "Done"
    if look.values:
        port, value = next(iter(look.values.items()))
        text = brief(value, _LONGEST_VALUE)
        if len(look.values) < len(trace.outputs):
            text = f"{port}: {text}"
        if isinstance(value, bool):
            icon = "check" if value else "close"
            text = _joined(text, str(look.values.get("reason") or ""))
    return Footer(icon, text, look.tone or "text", filled=bool(look.tone))


def totals_footer(totals: NodeTotals) -> Footer:
    spent = [duration(totals.seconds)] * bool(totals.seconds) + [dollars(totals.usage.cost)] * bool(totals.usage.calls)
    return Footer(text=" · ".join(spent), counts=tuple((status, len(keys)) for status, keys in totals.cases.items()))


def _joined(word: str, reason: str) -> str:
    return f"{word} · {reason}" if reason else word
