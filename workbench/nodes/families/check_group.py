"""Checks that are judged together, written in a setting or held by each case."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import isinf
from typing import Annotated, Literal, NamedTuple, Protocol

import msgspec
from msgspec import UNSET

from workbench.document.case import part_value
from workbench.document.conversation import parsed
from workbench.document.model import Graph
from workbench.document.project_data import DataError, graph_from_data
from workbench.document.values import Json, describe, spelled_number, to_json
from workbench.nodes.as_check import PART_NAMES
from workbench.nodes.base import REASON, RESULT, SPANS, CaseSpan, Context, Halt, NodeType, Spec, setting
from workbench.nodes.families.subgraphs import given_inputs, listed
from workbench.nodes.misplaced_checks import refuse_misplaced_checks
from workbench.nodes.ports import NodeError, Port
from workbench.nodes.scores import as_score, judge_score

MAX_GROUP_DEPTH = 8

_GRAPH_KEYS = ("nodes", "checks")
_PARTS = tuple(
    Port(name, doc=f"What the members read as `{name}`.", required=False, part=name)
    for name in dict.fromkeys(("output", *PART_NAMES))
)


class Member(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one check of a group made of one case."""

    name: str
    status: Literal["pass", "fail", "error", "skipped"]
    reason: str = ""
    score: float | None = None
    weight: float = 1
    worth: float = 0
    """What it counts for in the group's mean, which is at most 1."""


class GroupContext(Context, Protocol):
    """The engine's Context, for a Check Group."""

    async def run_group(
        self, written: str, given: Mapping[str, Json], *, held: bool
    ) -> tuple[list[Member], list[CaseSpan]]:
        """Run the members, which are `written` as JSON, on these parts of a case. `held` ones came with the case."""


class Held(NamedTuple):
    """What a case's `expected` has for a group."""

    written: str
    """Its checks, and any nodes beside them, as JSON."""
    threshold: Json
    rest: dict[str, Json]


class CheckGroup(NodeType, frozen=True):
    """Runs the checks that each case holds under `expected.checks`, or those of its setting.

    Members are written as a graph's checks are, and each may have a `weight`. All must pass, or with a threshold
    the weighted mean of their scores decides. An error in any member is an error of the group.
    A case that holds no checks is left to the other checks.
    """

    spec = Spec(
        "check_group",
        "Check Group",
        "Graph",
        "format-list-checks",
        _PARTS,
        (RESULT, Port("score", "number", "The weighted mean of the members' scores, at most 1."), REASON, SPANS),
        delegates=True,
        words=("per case", "own checks", "assertions", "weights", "weighted", "set"),
    )

    checks: Annotated[Json, setting("The members by name. If empty, those under the case's expected.checks.")] = UNSET
    threshold: Annotated[
        float | None, setting("The lowest weighted mean that passes, up to 1. If empty, every member must pass.")
    ] = None
    nodes: Annotated[Json, setting("Nodes that the members are wired to, as in a graph.")] = UNSET
    unrounded: Annotated[bool, setting("Compare the mean as floating point leaves it: 0.7 + 0.1 is below 0.8.")] = False

    @property
    def reads_case(self) -> bool:
        return self.checks in (None, UNSET)

    @cached_property
    def written(self) -> str:
        """The members of its settings, as JSON."""
        return _written({"nodes": self.nodes, "checks": self.checks})

    def check(self) -> None:
        group_threshold(self.threshold)
        if self.reads_case and self.nodes:
            raise NodeError('The setting "nodes" needs "checks" beside it. A case has its own under expected.nodes.')

    def summary(self) -> str:
        members = ", ".join(self.checks) if isinstance(self.checks, dict) else "the case's own checks"
        return members if self.threshold is None else f"{self.threshold:g}+ of {members}"

    async def run(self, context: GroupContext, *values: Json) -> tuple[Json, ...]:
        given, threshold = given_inputs(_PARTS, values), self.threshold
        if not self.reads_case:
            written = self.written
        elif held := held_by(given.get("expected")):
            del given["expected"]
            written = held.written
            if held.threshold is not None:
                threshold = group_threshold(held.threshold)
            if held.rest:
                given["expected"] = held.rest
        else:
            refuse_misplaced_checks(given.get("expected"), given.get("metadata"))
            return (Halt("skipped", "the case has no checks of its own."),) * len(self.spec.outputs)
        if "expected" in given:
            given["expectedOutput"] = given.pop("expected")
        members, spans = await context.run_group(written, given, held=self.reads_case)
        return *_judge(members, threshold, self.unrounded), msgspec.to_builtins(spans)


def held_by(expected: Json) -> Held | None:
    """None for a case with no checks of its own. Either `expected` or its `checks` may be JSON held as text."""
    fields = parsed(part_value(expected))
    if not isinstance(fields, dict):
        return None
    graph = {key: parsed(fields.get(key)) for key in _GRAPH_KEYS}
    if graph["checks"] in (None, "", {}, []):
        return None
    threshold = fields.get("threshold")
    rest = {key: value for key, value in fields.items() if key not in (*_GRAPH_KEYS, "threshold")}
    return Held(_written(graph), None if threshold == "" else threshold, rest)


def _written(graph: Mapping[str, Json]) -> str:
    return to_json({key: value for key, value in graph.items() if value not in (None, "", UNSET)})


def group_threshold(written: Json) -> float | None:
    """The threshold as a number. Raises NodeError for one that every mean would meet, or none."""
    if written is None:
        return None
    threshold = as_score(spelled_number(written) if isinstance(written, str) else written)
    if threshold is None or threshold > 1:
        raise NodeError(f"A group's threshold must be a number above 0 and at most 1, but this is {describe(written)}.")
    if threshold <= 0:
        raise NodeError(f"With a threshold of {threshold:g} nothing in the group can fail. Make it above 0.")
    return threshold


def read_members(data: Mapping[str, Json]) -> tuple[Graph, dict[str, float]]:
    """The graph that a group stands for, and each member's weight. Raises NodeError where it is wrongly written."""
    if _is_deeper(data, MAX_GROUP_DEPTH):
        raise NodeError(f"Groups are nested more than {MAX_GROUP_DEPTH} deep.")
    checks, written_weights = data.get("checks"), {}
    if isinstance(checks, dict):
        checks = {name: dict(check) if isinstance(check, dict) else check for name, check in checks.items()}
        written_weights = {name: check.pop("weight", 1) for name, check in checks.items() if isinstance(check, dict)}
    try:
        graph = graph_from_data({**data, "checks": checks})
    except DataError as error:
        place = f"{error.keys[1]}: " if len(error.keys) > 1 else ""
        raise NodeError(place + error.cause) from None
    weights = {name: _weight(name, written_weights.get(name, 1)) for name in graph.outputs}
    if not weights:
        raise NodeError("The group has no checks, so nothing in it can fail.")
    if not any(weights.values()):
        raise NodeError("Every weight is 0, so nothing in the group can fail.")
    return graph, weights


def _is_deeper(group: Mapping[str, Json], levels: int) -> bool:
    """Whether the group, with those inside it, has more levels than this."""
    if not levels:
        return True
    nodes = (node for key in _GRAPH_KEYS if isinstance(group.get(key), dict) for node in group[key].values())
    inner = (node for node in nodes if isinstance(node, dict) and node.get("type") == CheckGroup.spec.type)
    return any(_is_deeper(node, levels - 1) for node in inner)


def _weight(name: str, written: Json) -> float:
    weight = as_score(written)
    if weight is None or weight < 0:
        raise NodeError(f'{name}: "weight" must be a number that is 0 or more, but this is {describe(written)}.')
    return weight


def _judge(members: Sequence[Member], threshold: float | None, unrounded: bool) -> tuple[bool, float, str]:
    """The verdict, the score and the reason."""
    if errors := [_line(member) for member in members if member.status == "error"]:
        raise NodeError(listed(errors))
    deciding = [member for member in members if member.weight and member.status != "skipped"]
    if not deciding:
        raise NodeError("Nothing was checked: no member that has a weight was reached.")
    # Plain additions in order, since `sum` corrects its rounding in some versions of Python.
    total = earned = 0.0
    for member in deciding:
        total += member.weight
        earned += member.weight * member.worth
    if isinf(total):
        raise NodeError("The weights are too large to add up.")
    mean = earned / total
    failures = [_line(member) for member in members if member.status == "fail"]
    if threshold is not None:
        holds, _, compared = judge_score(mean, threshold)
        if unrounded and mean < threshold:
            holds, compared = False, f"The score, {mean!r}, is below {threshold!r}."
        return holds, mean, "\n".join([compared, *failures])
    holds = all(member.status == "pass" for member in deciding)
    return holds, mean, "\n".join(failures) or "Every check in the group passed."


def _line(member: Member) -> str:
    name = member.name if member.weight else f"{member.name} (weight 0)"
    return f"{name}: {member.reason}"
