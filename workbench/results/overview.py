"""Many cases at once: how each node and wire fared, and which failures are alike."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from operator import add, is_
from typing import NamedTuple, TypeAlias

from workbench.engine.trace import Trace, calls_in
from workbench.models.usage import Usage, usage_of
from workbench.nodes.verdicts import verdict_of
from workbench.results.looks import node_status
from workbench.results.records import CaseResult, Evidence, status_rank
from workbench.results.snapshot import Snapshot

_VARYING = re.compile(
    r""""(?>[^"\\\n]|\\.){0,500}"|“[^”\n]{0,500}”|(?<!\w)'[^'\n]{0,500}'(?!\w)|(?P<number>-?\d(?>[.,]?\d)*)"""
    r"|\([^()…\n]{0,80}…[^()\n]{0,80}\)"
)
_LONGEST_REASON = 1000

_Way: TypeAlias = tuple[str, bytes, tuple[tuple[int, str], ...]]
"""A graph, which of its slots held false, and for each halted slot the node whose error it was, if any."""


def row_key(suite: int, position: int) -> int:
    """Names one result of a run, and sorts as the run does."""
    return (suite << 40) + position


def place_of(key: int) -> tuple[int, int]:
    """The suite and position that a `row_key` names."""
    return divmod(key, row_key(1, 0))


@lru_cache(maxsize=1024)
def gist(reason: str) -> str:
    """A reason without its numbers, its quoted values and the abridged ones in brackets."""
    return " ".join(_VARYING.sub(lambda found: "#" if found["number"] else '"…"', reason).split())


class ResultGroup(NamedTuple):
    status: str
    check: str
    reason: str


def groups_of(result: CaseResult) -> list[ResultGroup]:
    """The cause of each of a case's faults. Reasons that differ only in quoted values and numbers are one cause."""
    return [ResultGroup(fault.status, fault.name, gist(fault.reason[:_LONGEST_REASON])) for fault in result.faults()]


def largest_first(groups: Mapping[ResultGroup, list[int]]) -> dict[ResultGroup, list[int]]:
    """Groups of one size stay in the order in which they were met."""
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


@dataclass
class NodeTotals:
    cases: dict[str, list[int]] = field(default_factory=lambda: {"pass": [], "fail": [], "error": []})
    taken: dict[str, list[int]] = field(default_factory=dict)
    """By input: the cases in which a value came down its wire."""
    seconds: float = 0
    usage: Usage = field(default_factory=Usage)
    scored: int = 0
    """How many cases a check gave a score."""
    score_sum: float = 0


class Overview(NamedTuple):
    """Cases are given by `row_key`. One that runs a node several times counts once, by its worst."""

    snapshot: Snapshot
    nodes: Mapping[str, Mapping[str, NodeTotals]]
    """By graph and name."""
    groups: Mapping[ResultGroup, list[int]]
    """The largest first."""


def _output_slots(snapshot: Snapshot, graph: str) -> list[int]:
    nodes = snapshot.graphs[graph].nodes
    return [next(iter(node.outputs.values())) for node in snapshot.shapes[graph] if nodes[node.name].is_output]


class OverviewCounter:
    """Cases that went the same way are gathered first, so that each way is read once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._ways: dict[tuple[str, tuple[tuple[str, str], ...], frozenset[_Way]], list[int]] = defaultdict(list)
        self._groups: dict[ResultGroup, list[int]] = defaultdict(list)
        self._time = {graph: [0] * len(shape) for graph, shape in snapshot.shapes.items()}
        self._usage: dict[tuple[str, int], Usage] = defaultdict(Usage)
        self._scores: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._graphs = {suite.name: (suite.target_graph, suite.validator) for suite in snapshot.suites}
        targets = {suite.target_graph for suite in snapshot.suites}
        self._verdict_slots = {
            graph: [] if graph in targets else _output_slots(snapshot, graph) for graph in snapshot.shapes
        }

    def add(self, key: int, result: CaseResult, evidence: Evidence) -> None:
        ways: list[_Way] = []
        target, validator = self._graphs[result.suite]
        for one in evidence, *evidence.others:
            if target and one.target:
                self._walk(target, one.target, ways)
            if one.validator:
                self._walk(validator, one.validator, ways)
        verdicts = tuple([(check.name, check.status) for check in result.checks])
        self._ways[validator, verdicts, frozenset(ways)].append(key)
        for check in result.checks:
            if check.score is not None:
                self._scores[validator, check.name].append(check.score)
        if result.status != "pass":
            for group in groups_of(result):
                self._groups[group].append(key)

    def _walk(self, graph: str, trace: Trace, ways: list[_Way]) -> None:
        halts = tuple([(slot, halt.node if halt.cause == "error" else "") for slot, halt in trace.halts.items()])
        false = bytearray(map(is_, trace.values, repeat(False)))
        for slot in self._verdict_slots[graph]:
            false[slot] = verdict_of(trace.values[slot]) is False
        if halts and self._verdict_slots[graph]:
            for slot in self._other_branches(graph, trace):
                false[slot] = True
        ways.append((graph, bytes(false), halts))
        self._time[graph] = list(map(add, self._time[graph], trace.nanoseconds))
        for index, detail in trace.details.items():
            if (usage := usage_of(calls_in([detail]))).calls:
                self._usage[graph, index] += usage
            for child in detail.children:
                # A group's members differ from case to case, so they have no totals.
                if not child.group:
                    self._walk(child.graph, child.trace, ways)

    def _other_branches(self, graph: str, trace: Trace) -> Iterator[int]:
        """The first slot of each subgraph that ran, and inside took no branch to an Output, as after a NO."""
        for index, detail in trace.details.items():
            if detail.children:
                node = self._snapshot.shapes[graph][index]
                slots = list(node.outputs.values())
                halts = [trace.halts.get(slot) for slot in slots]
                if all(halt and halt.node == node.name and verdict_of(halt) is False for halt in halts):
                    yield slots[0]

    def overview(self) -> Overview:
        nodes = {
            graph: {
                node.name: NodeTotals(
                    taken={port: [] for port in node.inputs},
                    seconds=self._time[graph][index] / 1e9,
                    usage=self._usage[graph, index],
                )
                for index, node in enumerate(shape)
            }
            for graph, shape in self._snapshot.shapes.items()
        }
        for (graph, name), scores in self._scores.items():
            nodes[graph][name].scored, nodes[graph][name].score_sum = len(scores), sum(scores)
        for (validator, verdicts, ways), keys in self._ways.items():
            statuses, wires = self._read(ways)
            statuses |= {(validator, name): status for name, status in verdicts}
            for (graph, name), status in statuses.items():
                nodes[graph][name].cases[status] += keys
            for graph, name, port in wires:
                nodes[graph][name].taken[port] += keys
        return Overview(self._snapshot, nodes, largest_first(self._groups))

    def _read(self, ways: frozenset[_Way]) -> tuple[dict[tuple[str, str], str], set[tuple[str, str, str]]]:
        statuses: dict[tuple[str, str], str] = {}
        wires: set[tuple[str, str, str]] = set()
        for graph, false, halted in ways:
            halts = dict(halted)
            for node in self._snapshot.shapes[graph]:
                wires.update((graph, node.name, port) for port, slot in node.inputs.items() if slot not in halts)
                slots = list(node.outputs.values())
                answered_no = false[slots[0]] and slots[0] not in self._verdict_slots[graph]
                if all(slot in halts for slot in slots) and not answered_no:
                    status = node_status("error" if any(halts[slot] == node.name for slot in slots) else "skipped")
                else:
                    status = node_status("ok", gave_false=bool(false[slots[0]]))
                if status_rank(status) < status_rank(statuses.get((graph, node.name), "skipped")):
                    statuses[graph, node.name] = status
        return statuses, wires
