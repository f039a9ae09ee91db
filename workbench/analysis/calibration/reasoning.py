"""Why a check gave its verdict. A result keeps no reason for a pass, so that is read from the trace."""

from collections.abc import Iterator

from workbench.document.model import Graph
from workbench.engine.trace import NodeTrace, calls_in
from workbench.models.names import LOCAL
from workbench.results.records import CheckResult
from workbench.results.review import Review


def reasoning(review: Review, check: CheckResult) -> str:
    """The check's own reason, and what the judges behind it replied. Empty where nothing was said."""
    validator = review.suite.validator
    traces = review.traces.get(validator, {})
    behind = [traces[name] for name in _feeding(review.snapshot.graphs[validator], check.name) if name in traces]
    replies = list(dict.fromkeys(_replies(behind)))
    reason = check.reason
    if not reason and not replies:
        reason = next(_reasons(behind), "")
    if not reason and check.score is not None:
        reason = f"The score is {check.score:.4g}."
    if any(reason in reply for reply in replies):
        reason = ""
    said = [reason, *(reply for reply in replies if reply not in reason)]
    return "\n".join(filter(None, said))


def _feeding(graph: Graph, check: str) -> list[str]:
    """The check and all that is wired into it, nearest first."""
    names = [check]
    for name in names:
        sources = dict.fromkeys(wire.node for wire in graph.nodes[name].wires.values())
        names.extend([source for source in sources if source not in names])
    return names


def _replies(traces: list[NodeTrace]) -> Iterator[str]:
    for call in calls_in(traces):
        reply = call.raw if call.model == LOCAL else call.text
        if reply.strip() and not (call.handed_on or call.error):
            yield reply.strip()


def _reasons(traces: list[NodeTrace]) -> Iterator[str]:
    for trace in traces:
        reason = trace.outputs.get("reason")
        if isinstance(reason, str) and reason:
            yield reason
