"""A target's answer: its output, and what it reports beside that."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

import msgspec

from workbench.document.case import Part, as_part
from workbench.document.extras import normal_calls
from workbench.document.values import Json
from workbench.engine.trace import Child, Trace
from workbench.models.base import ModelCall
from workbench.results.effort import known_total

_REPORTABLE = frozenset(("context", "metadata", "messages", "tool_calls", "usage"))
_USAGE_KEYS = {
    "input_tokens": "input_tokens",
    "prompt_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "completion_tokens": "output_tokens",
    "cost": "cost",
}


class TargetAnswer(msgspec.Struct):
    """What came of asking a target. Its fields are those of Evidence."""

    made: Part = None
    reported: dict[str, Json] = {}
    fault: str = ""
    seconds: float = 0
    graph: str = ""
    trace: Trace | None = None
    """Both only where the target is a graph."""
    earlier: list[Child] = []


class Answerer(Protocol):
    """A target of any kind, as a run asks it."""

    def session(self, name: str) -> AbstractAsyncContextManager[str]:
        """One conversation, and the id that the target knows it by. `name` is the same in every run."""

    async def answer(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> TargetAnswer:
        """A target's failure is the answer's `fault`. `recorded` is the `messages` of a case with no turns."""


def reports_parts(keys: Collection[str]) -> bool:
    """Whether an object with these keys is an output with other parts beside it, and not itself the output."""
    return "output" in keys and len(keys) > 1 and all(key == "output" or key in _REPORTABLE for key in keys)


def split_answer(answer: dict[str, Json]) -> tuple[dict[str, Json], dict[str, Json]]:
    """The output, and the other parts that are not null."""
    reported = {key: value for key, value in answer.items() if key != "output" and value is not None}
    if "tool_calls" in reported:
        reported["tool_calls"] = normal_calls(reported["tool_calls"])
    if not isinstance(reported.get("metadata", {}), dict):
        reported["metadata"] = {"metadata": reported["metadata"]}
    if "usage" in reported:
        reported["usage"] = _figures(reported["usage"])
    return as_part(answer["output"]), reported


def _figures(usage: Json) -> dict[str, Json]:
    entries = usage.items() if isinstance(usage, dict) else ()
    return {_USAGE_KEYS[key]: value for key, value in entries if key in _USAGE_KEYS and type(value) in (int, float)}


def graph_usage(calls: Iterable[ModelCall]) -> dict[str, Json]:
    """What a target graph's calls take when none is answered from the cache. A figure that is unknown is None."""
    calls = list(calls)
    usage = {
        "input_tokens": known_total([call.input_tokens for call in calls]),
        "output_tokens": known_total([call.output_tokens for call in calls]),
        "cost": known_total([call.full_cost for call in calls]),
    }
    # The time that the cache took would pass any limit.
    return usage | {"seconds": None} if any(call.cached for call in calls) else usage


def total_usage(turns: Sequence[dict[str, Json]]) -> dict[str, Json]:
    """The figures of a conversation. One that any turn lacks is unknown."""
    names = dict.fromkeys(name for usage in turns for name in usage)
    return {name: known_total([usage.get(name) for usage in turns]) for name in names}
