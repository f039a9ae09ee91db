"""Checks on the tools that an agent called."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import product
from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET

from workbench.checks.equality import SHOWN, StrictEquality
from workbench.checks.tool_calls import (
    Call,
    CallFinding,
    calls_in,
    expected_calls_in,
    named,
    schemas_in,
    tool_names,
    violations_of,
    written_name,
)
from workbench.document.conversation import parsed
from workbench.document.errors import did_you_mean
from workbench.document.fields import folded_key
from workbench.document.values import Json, brief, describe
from workbench.nodes.base import REASON, RESULT, NodeType, Spec, setting
from workbench.nodes.ports import NodeError, Port
from workbench.nodes.settings import names_in

Names: TypeAlias = tuple[str, ...] | str
Only = Annotated[Names, setting("Look only at the calls of these tools. If empty, at all.", "tools")]
Verdict: TypeAlias = tuple[bool, Json, str]

_CALLS = Port("calls", doc="The calls that were made.", part="tool_calls")
_TARGET = Port("target", doc="It tells whether the target reported its calls.", required=False, part="target")
_OUTPUTS = (RESULT, Port("spans", "list", "The calls that the verdict rests on."), REASON)
_WORDS = ("agent", "tool", "function", "call")
_MOST_SLIPS = 2
_HARMLESS = ("ok", "allowed", "failed")


class ToolCalls(NodeType, frozen=True):
    """Checks that the expected tools were called, and no forbidden one.

    The expected calls are the setting or else the case's `expected.tool_calls`, and a bare name takes any arguments.
    A call that failed did nothing, so it is neither an expected call nor an extra one, but it can be a forbidden one.
    A case that does not say which calls were made is an error.
    """

    spec = Spec(
        "tool_calls",
        "Tool Calls",
        "Checks",
        "tools",
        (
            _CALLS,
            Port("expected", doc="The calls to make.", required=False, from_setting=True, part="expected"),
            Port("metadata", doc="Its `expected_tools` stand in for expected calls.", required=False, part="metadata"),
            _TARGET,
        ),
        _OUTPUTS,
        words=(*_WORDS, "trajectory"),
    )

    expected: Annotated[
        Json, setting("The calls to make, as names or `{name, arguments}`. If empty, those of each case.", "tools")
    ] = UNSET
    forbidden: Annotated[Names, setting("Tools that must never be called. These need no expected calls.", "tools")] = ()
    order: Annotated[
        Literal["any", "in_order", "exact"],
        setting("The expected calls come in any order, in their order, or in their order with no call between them."),
    ] = "any"
    extra: Annotated[Literal["refuse", "allow"], setting("Whether other calls may be made too.")] = "refuse"
    arguments: Annotated[
        Literal["exact", "subset", "ignore"],
        setting("Arguments equal the expected ones, include them, or are not compared."),
    ] = "exact"
    only: Only = ()
    count_failed: Annotated[bool, setting("A call that failed counts like any other.")] = False

    def check(self) -> None:
        if self.expected is UNSET:
            return
        expected, only = expected_calls_in(self.expected), self.only
        for call in expected:
            if call.name in tool_names(self.forbidden):
                raise NodeError(f'"{call.name}" is both expected and forbidden.')
        if expected and not named(expected, only):
            raise NodeError('No expected call is of a tool in "only", so none would be looked for.')
        if not expected and self.extra == "allow" and not tool_names(self.forbidden):
            raise NodeError("This check cannot fail. Name a tool to expect or to forbid, or refuse extra calls.")

    def summary(self) -> str:
        parts = {"": self.expected or (), "never ": self.forbidden, "only ": self.only}
        listed = {lead: [written_name(item) for item in names_in(items)] for lead, items in parts.items() if items}
        return "; ".join(lead + ", ".join(names) for lead, names in listed.items())

    def run(self, calls: Json, expected: Json, metadata: Json, target: Json = UNSET) -> Verdict:
        if self.expected is UNSET and not _states_calls(expected) and isinstance(metadata, dict):
            expected = {"tool_calls": metadata.get("expected_tools")}
        made, forbidden = _made(calls, target), tool_names(self.forbidden)
        rows = [CallFinding("forbidden", call) for call in made if call.name in forbidden]
        if not rows:
            _refuse_slips([*forbidden, *tool_names(self.only)], made)
            _refuse_unlisted([*forbidden, *tool_names(self.only)], made, metadata)
        if self.expected is not UNSET or _states_calls(expected):
            rows += self._compared([call for call in made if call.name not in forbidden], expected_calls_in(expected))
        elif not forbidden or self.only or (self.order, self.arguments) != ("any", "exact"):
            raise NodeError('The case has no "expected.tool_calls". Add them, or name the calls in "expected".')
        elif not rows:
            return _verdict([], f"There is no call of {' or '.join(forbidden)}.")
        return _verdict(rows, "The calls are as expected.", "The calls are not as expected.")

    def _compared(self, made: list[Call], expected: list[Call]) -> list[CallFinding]:
        from workbench.checks.call_matching import align

        made, expected = named(made, self.only), named(expected, self.only)
        rows = []
        if not self.count_failed:
            rows = [CallFinding("failed", call, brief(call.error)) for call in made if call.error]
            made, expected = ([call for call in calls if not call.error] for calls in (made, expected))
        if made and not expected and self.extra == "allow" and not tool_names(self.forbidden):
            raise NodeError("No call is expected and extra calls are allowed, so nothing is compared.")
        for row in align(made, expected, self.order, self.arguments):
            rows.append(row._replace(kind="allowed") if row.kind == "extra" and self.extra == "allow" else row)
        return rows


class ToolCallLimit(NodeType, frozen=True):
    """Checks that no more tool calls were made than a limit. Calls that failed count too."""

    spec = Spec(
        "tool_call_limit",
        "Tool Call Limit",
        "Checks",
        "counter",
        (_CALLS, _TARGET),
        _OUTPUTS,
        words=(*_WORDS, "budget"),
    )

    max: Annotated[int, setting("The most calls allowed.", ge=0)] = 10
    only: Only = ()

    def summary(self) -> str:
        return f"at most {self.max}"

    def run(self, calls: Json, target: Json = UNSET) -> Verdict:
        made = _looked_at(_made(calls, target), self.only)
        tally = f"{len(made)} {'call was' if len(made) == 1 else 'calls were'} made; the limit is {self.max}."
        return _verdict([CallFinding("too many", call) for call in made[self.max :]], tally, tally)


class NoRepeatedCalls(NodeType, frozen=True):
    """Checks that no tool was called again with the same arguments, as an agent in a loop does."""

    spec = Spec(
        "no_repeated_calls",
        "No Repeated Calls",
        "Checks",
        "repeat-off",
        (_CALLS, _TARGET),
        _OUTPUTS,
        words=(*_WORDS, "loop"),
    )

    max: Annotated[int, setting("How often the same call may be made. 2 allows one retry.", ge=1)] = 1
    only: Only = ()

    def run(self, calls: Json, target: Json = UNSET) -> Verdict:
        places: dict[tuple[str, object], list[int]] = {}
        rows = []
        for call in _looked_at(_made(calls, target), self.only):
            earlier = places.setdefault((call.name, StrictEquality().key(call.arguments)), [])
            if len(earlier) >= self.max:
                rows.append(CallFinding("repeated", call, f"the same as call {earlier[0] + 1}"))
            earlier.append(call.place)
        return _verdict(rows, "No call is repeated too often.", "The same call was made again.")


class ToolArguments(NodeType, frozen=True):
    """Checks each call's arguments against its tool's JSON Schema. A call of a tool that is not defined fails.

    The tools are the setting, or else those that the transcript carries, in `metadata.tools`.
    """

    spec = Spec(
        "tool_arguments",
        "Tool Arguments",
        "Checks",
        "code-json",
        (
            _CALLS,
            Port("tools", doc="The tools that were on offer.", required=False, from_setting=True),
            Port("metadata", doc="Its `tools` stand in for that input.", required=False, part="metadata"),
            _TARGET,
        ),
        _OUTPUTS,
        words=(*_WORDS, "parameters"),
    )

    tools: Annotated[
        Json, setting("The tools as OpenAI, Anthropic or MCP list them, or each schema under its tool's name.", "text")
    ] = UNSET
    only: Only = ()

    def check(self) -> None:
        if self.tools is not UNSET:
            for name, schema in schemas_in(self.tools).items():
                if schema:
                    violations_of(name, schema)

    def summary(self) -> str:
        return ", ".join(tool_names(self.only))

    def run(self, calls: Json, tools: Json, metadata: Json, target: Json = UNSET) -> Verdict:
        if tools is UNSET and isinstance(metadata, dict):
            tools = metadata.get("tools", UNSET)
        if tools is UNSET:
            raise NodeError('The case has no tool definitions in "metadata.tools". Give them in the setting "tools".')
        schemas, rows = schemas_in(tools), []
        for call in _looked_at(_made(calls, target), self.only):
            if call.name not in schemas:
                rows.append(CallFinding("unknown", call, f"No such tool is defined.{did_you_mean(call.name, schemas)}"))
            elif not isinstance(call.arguments, dict):
                rows.append(
                    CallFinding("invalid", call, f"Arguments are a JSON object, not {describe(call.arguments)}.")
                )
            elif call.arguments or schemas[call.name]:
                violations = violations_of(call.name, schemas[call.name])(call.arguments)
                rows.append(CallFinding("invalid" if violations else "ok", call, violations))
        return _verdict(rows, "Every call fits its tool's schema.", "Not every call fits its tool's schema.")


def _made(calls: Json, target: Json) -> list[Call]:
    """The calls made. Messages that were put together around a target's bare reply do not show them."""
    are_messages = isinstance(calls, list) and any(isinstance(item, dict) and "role" in item for item in calls)
    if are_messages and isinstance(target, dict) and target.get("reports_calls") is False:
        raise NodeError(
            'The target did not say which tools it called. Have it give "tool_calls" or "messages" beside its '
            '"output", with an empty list where it called none.'
        )
    return calls_in(calls)


def _looked_at(made: list[Call], only: Names) -> list[Call]:
    _refuse_slips(tool_names(only), made)
    return named(made, only)


def _refuse_unlisted(names: Sequence[str], made: Sequence[Call], metadata: Json) -> None:
    """A name that is nearly that of a tool on offer can never match. One that is like none is just not on offer."""
    from rapidfuzz.distance import OSA

    if not names or not isinstance(metadata, dict) or not metadata.get("tools"):
        return
    tools = parsed(metadata["tools"])
    are_names = isinstance(tools, str) or (isinstance(tools, list) and all(isinstance(tool, str) for tool in tools))
    offered = set(tool_names(tools) if are_names else schemas_in(tools))
    unknown = set(names) - offered - {call.name for call in made}
    for name, tool in product(sorted(unknown), sorted(offered - set(names))):
        if OSA.distance(folded_key(name), folded_key(tool)) <= _MOST_SLIPS:
            raise NodeError(
                f'The check names "{name}", which is not among the case\'s tools, but "{tool}" is. Correct the name.'
            )


def _states_calls(expected: Json) -> bool:
    """Whether what a case expects speaks of calls."""
    expected = parsed(expected)
    if isinstance(expected, dict):
        return expected.get("tool_calls") is not None or {"name", "arguments"} <= expected.keys()
    return isinstance(expected, list)


def _refuse_slips(listed: Sequence[str], made: Sequence[Call]) -> None:
    """A name that is one slip away from a tool that was called would let that call through unchecked."""
    called = {call.name for call in made}
    for name, other in product(set(listed) - called, called - set(listed)):
        # Some agents put the server's name first, as in `functions.delete_account` or `mcp__crm__delete_account`.
        has_prefix = other.endswith((f".{name}", f"__{name}", f"/{name}"))
        is_meant = fnmatchcase(other, name.removesuffix("()"))
        if has_prefix or is_meant or _is_slip(folded_key(name), folded_key(other)):
            raise NodeError(f'The check names "{name}", but the agent called "{other}". Correct the name.')


def _is_slip(a: str, b: str) -> bool:
    """Two letters swapped, or one dropped from inside. get_order, set_order and get_orders are different tools."""
    from rapidfuzz.distance import OSA

    dropped_inside = len(a) != len(b) and a[:1] == b[:1] and a[-1:] == b[-1:]
    return OSA.distance(a, b) <= 1 and (sorted(a) == sorted(b) or dropped_inside)


def _verdict(rows: Sequence[CallFinding], if_passed: str, if_failed: str = "") -> Verdict:
    """The result, spans and reason. The reason lists the calls under their numbers, and then those missing."""
    faults = [row for row in rows if row.kind not in _HARMLESS]
    marked = faults or [row for row in rows if row.kind == "ok"]
    kind = "fault" if faults else "support"
    # They name no part, since the calls may have been read from any.
    spans = [{"start": 0, "end": 0, "item": row.call.place, "kind": kind} for row in marked if row.kind != "missing"]
    if not faults:
        return True, spans, if_passed

    shown = sorted(rows if len(rows) <= SHOWN else faults, key=lambda row: (row.kind == "missing", row.call.place))
    width = max(len(row.kind) for row in shown)
    first = next(row for row in shown if row.kind not in _HARMLESS)
    others = f", and {len(faults) - 1} more" if len(faults) > 1 else ""
    lines = [f"{if_failed.removesuffix('.')} ({first.kind}: {first.call.name}{others})."]
    for row in shown[:SHOWN]:
        number = "-" if row.kind == "missing" else row.call.place + 1
        lines.append(f"{number:>2}  {row.kind:<{width}}  {row.call}")
        lines += [" " * (width + 8) + line for line in row.note.splitlines()]
    if len(shown) > SHOWN:
        lines.append(f"… and {len(shown) - SHOWN} more.")
    return False, spans, "\n".join(lines)
