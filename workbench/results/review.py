"""One stored case, read for a person: each graph's trace, and the way to what went wrong."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from workbench.document.case import part_value
from workbench.document.model import Graph
from workbench.document.values import Json, parse_json, same
from workbench.engine.catalog import Catalog, upstream
from workbench.engine.reuse import unaffected
from workbench.engine.trace import Child, NodeTrace, read_trace
from workbench.nodes.base import Halt
from workbench.nodes.families.check_group import Member, read_members
from workbench.nodes.verdicts import verdict_of
from workbench.results.records import CaseResult, CheckResult, Evidence, worst_status
from workbench.results.snapshot import Snapshot


class MemberRow(NamedTuple):
    """One member of a Check Group, in a list where those of an inner group follow it."""

    member: Member
    depth: int
    run: Child
    """That of the group which it is in."""

    @property
    def facts(self) -> str:
        """Its status, with any score and any weight but 1."""
        member = self.member
        facts: list[str] = ["left out" if member.status == "skipped" else member.status]
        if member.score is not None:
            facts.append(f"score {member.score:.4g}")
        if member.weight != 1:
            facts.append(f"weight {member.weight:g}")
        return ", ".join(facts)


class Review:
    def __init__(self, snapshot: Snapshot, result: CaseResult, evidence: Evidence, note: str = "") -> None:
        """`note` follows the verdict, where that is not the stored one."""
        self.snapshot, self.result, self.note = snapshot, result, note
        self.suite = snapshot.suite(result.suite)
        self._repeats = evidence.repeats()
        self.graphs = dict(snapshot.graphs)
        """Those of the run, and that of each of this case's groups which has been read."""
        self.show(evidence)

    def repeats(self) -> list[tuple[str, Evidence]]:
        """Each with its status, where there were several."""
        return [(repeat.result.status, repeat) for repeat in self._repeats if repeat.result]

    def show(self, evidence: Evidence) -> None:
        """Turn to one of the repeats."""
        self.evidence = evidence
        self.traces: dict[str, dict[str, NodeTrace]] = {}
        """By graph. A subgraph that ran several times shows its first bad run until `choose` picks another."""
        self.labels: dict[str, str] = {}
        self._members: dict[str, list[Member]] = {}
        for graph, trace in (self.suite.target_graph, evidence.target), (self.suite.validator, evidence.validator):
            if graph and trace:
                self.choose(Child("", graph, trace))

    @property
    def first_graph(self) -> str:
        """Where to start looking: the target if it failed and is on the canvas, else the validator."""
        if self.evidence.validator or "prompt" in self.suite.target:
            return self.suite.validator
        return self.suite.target_graph or self.suite.validator

    def choose(self, child: Child) -> None:
        nodes = self._read(child)
        self.traces[child.graph] = {
            name: replace(node, inputs=self._as_written(node.inputs), outputs=self._as_written(node.outputs))
            for name, node in nodes.items()
        }
        self.labels[child.graph] = child.label
        if child.group:
            self._members[child.graph] = child.group.members
        by_graph: dict[str, list[Child]] = {}
        for inner in (inner for node in nodes.values() for inner in node.children):
            by_graph.setdefault(inner.graph, []).append(inner)
        for runs in by_graph.values():
            self.choose(next((run for run in runs if self.status_of(run) != "pass"), runs[0]))

    def _read(self, child: Child) -> dict[str, NodeTrace]:
        if child.group is None:
            return read_trace(self.snapshot.shapes[child.graph], child.trace)
        if child.graph not in self.graphs:
            self.graphs[child.graph], _ = read_members(parse_json(child.group.written))
        return read_trace(child.group.shape, child.trace)

    def status_of(self, child: Child) -> str:
        nodes = self._read(child)
        faults = self._faults(child.graph, nodes).values()
        # Unlike a case, a subgraph's run with any error is an error, as it is for For Each and Retry.
        return "error" if "error" in faults else worst_status(faults, if_none="pass")

    def checks(self, graph: str) -> dict[str, CheckResult]:
        """The shown repeat's results by name, if the graph is the validator or a group's."""
        if members := self._members.get(graph):
            return {m.name: CheckResult(m.name, m.status, m.reason, m.score) for m in members if m.status != "skipped"}
        checks = (self.evidence.result or self.result).checks if graph == self.suite.validator else ()
        return {check.name: check for check in checks}

    def members(self, check: str) -> list[MemberRow]:
        """The members of the groups that one of the validator's checks rests on."""
        validator = self.suite.validator
        return list(self._rows(self.graphs[validator], self.traces.get(validator, {}), check, 0))

    def _rows(self, graph: Graph, nodes: Mapping[str, NodeTrace], check: str, depth: int) -> Iterator[MemberRow]:
        feeding = sorted(upstream(graph, check).intersection(nodes))
        for run in (run for name in feeding for run in nodes[name].children):
            if run.group:
                inner = self._read(run)
                for member in run.group.members:
                    yield MemberRow(member, depth, run)
                    yield from self._rows(self.graphs[run.graph], inner, member.name, depth + 1)

    def verdicts(self, graph: str) -> dict[str, str]:
        if members := self._members.get(graph):
            return {member.name: member.status for member in members}
        if graph != self.suite.validator:
            return {}
        reached = {name: check.status for name, check in self.checks(graph).items()}
        return dict.fromkeys(self.suite.checks, "skipped") | reached

    def path(self, graph: str) -> dict[str, str]:
        """`fail` or `error` for each node on the way to an output that did not pass."""
        nodes, document = self.traces.get(graph, {}), self.graphs[graph]
        faults = self.verdicts(graph) or self._faults(graph, nodes)
        found: dict[str, str] = {}
        for status in "fail", "error":
            waiting = [name for name, verdict in faults.items() if verdict == status]
            while waiting:
                if (name := waiting.pop()) in nodes and name not in found:
                    found[name] = status
                    waiting += (
                        document.nodes[name].wires[port].node for port in _to_blame(document, name, nodes[name])
                    )
        return found

    def current(self, graph: str, graphs: Mapping[str, Graph]) -> dict[str, NodeTrace]:
        """The traces of the nodes that are, with all that feeds them, still as they ran."""
        names = unaffected(self.graphs, Catalog(graphs), graph)
        return {name: trace for name, trace in self.traces[graph].items() if name in names}

    def _as_written(self, values: Mapping[str, Json]) -> dict[str, Json]:
        """A plain part of the case is shown without the wrapper that it travels in."""
        case = self.evidence.case
        parts = [part for part in (case.input, self.evidence.output, case.expected) if part is not None]
        return {
            port: part_value(value) if any(same(value, part) for part in parts) else value
            for port, value in values.items()
        }

    def _faults(self, graph: str, nodes: Mapping[str, NodeTrace]) -> dict[str, str]:
        faults, is_judging = {}, graph != self.suite.target_graph
        for name, trace in nodes.items():
            node = self.graphs[graph].nodes[name]
            if node.is_output:
                optional = node.check.optional if node.check else node.settings.get("optional")
                is_left_out = trace.state == "skipped" and optional
                if trace.state in ("error", "blocked"):
                    faults[name] = "error"
                elif is_judging and not is_left_out and verdict_of(next(iter(trace.outputs.values()))) is False:
                    faults[name] = "fail"
        return faults


def _to_blame(graph: Graph, name: str, trace: NodeTrace) -> list[str]:
    """The wired inputs that explain a node's result: those that never came, the deciding Booleans, or else all."""
    inputs = {port: value for port, value in trace.inputs.items() if port in graph.nodes[name].wires}
    if trace.state in ("blocked", "skipped") and (halted := [p for p, v in inputs.items() if isinstance(v, Halt)]):
        return halted
    result = next(iter(trace.outputs.values()))
    logic = len(trace.outputs) == 1 and all(isinstance(value, bool | Halt) for value in inputs.values())
    return [port for port, value in inputs.items() if logic and value is result] or list(inputs)
