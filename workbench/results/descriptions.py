"""What every report says in the same way."""

import re

from workbench.document.case import Case, Part, part_value
from workbench.document.values import to_text
from workbench.models.base import ModelCall
from workbench.results.intervals import percent
from workbench.results.own_checks import expected_text
from workbench.results.records import CaseResult, CheckResult, Evidence, Tally
from workbench.results.snapshot import Snapshot

VALUE_LENGTH = 2000
_PADDING = re.compile(r"[^\s.!?]  +\S")
NARRATIVE_OUTCOMES = {"valid": "pass", "invalid": "fail", "unchecked": "error", "error": "error"}
"""What each status of a narrative is as a check."""


def is_aligned(text: str) -> bool:
    """Whether spaces line the text up in columns, which takes a fixed-width font."""
    return "\n" in text and _PADDING.search(text) is not None


def shortened(text: str, limit: int = VALUE_LENGTH) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit:,} more characters]"


def part_text(part: Part, indent: int = 0) -> str:
    return "" if part is None else to_text(part_value(part), indent)


def outcome(result: CaseResult) -> str:
    return "flaky" if result.flaky else result.status


def reasons(result: CaseResult, *, with_status: bool = True) -> list[str]:
    """Why a case did not pass: a line for each fault, led by its check's name where it has one."""
    lines = []
    for fault in result.faults():
        status = f" ({fault.status})" if with_status else ""
        lines.append(f"{fault.name}{status}: {fault.reason}" if fault.name else fault.reason)
    return lines


def why(result: CaseResult) -> str:
    """The reasons as one text, for a table whose other columns give the statuses."""
    return "" if result.status == "pass" else "\n".join(reasons(result, with_status=False))


def parts(evidence: Evidence) -> dict[str, str]:
    """Those that the case has, shortened."""
    return {name: shortened(text) for name, text in part_texts(evidence.case, evidence.output).items()}


def part_texts(case: Case, output: Part) -> dict[str, str]:
    """The input, the output and what is expected, under their titles. Those that the case lacks are left out."""
    named = {"Input": case.shown_input, "Output": output}
    texts = {name: part_text(part, 2) for name, part in named.items() if part is not None}
    return texts if case.expected is None else {**texts, "Expected": expected_text(case.expected)}


def explanation(result: CaseResult, evidence: Evidence) -> str:
    return "\n".join([*map(shortened, reasons(result)), "", *(f"{k}: {v}" for k, v in parts(evidence).items())])


def verdict(tally: Tally) -> str:
    if tally.done < tally.total:
        return "Not finished"
    if tally.ok:
        return "Passed" if tally.passed == tally.total else "Passed at the minimum rate"
    return "Errors" if tally.errors and not tally.failed else "Failed"


def counts(tally: Tally) -> dict[str, int]:
    """They add up to the total, so the flaky cases are not among the failed here."""
    return {
        "Passed": tally.passed,
        "Failed": tally.failed - tally.flaky,
        "Flaky": tally.flaky,
        "Errors": tally.errors,
        "Not run": tally.total - tally.done,
    }


def pass_rate(tally: Tally) -> str:
    """Of all the cases, whether or not they were run."""
    return percent(tally.passed / tally.total)


def needed(tally: Tally) -> str:
    """A suite's minimum pass rate, which does not go by the checks that have their own."""
    rate = f"{tally.min_pass_rate * 100:g}%"
    return f"{rate}, gated checks aside" if tally.gated else rate


def circumstances(snapshot: Snapshot) -> dict[str, str]:
    """What a reader must know to tell what was tested."""
    scope = snapshot.scope
    facts = {
        "Name": snapshot.name,
        "Note": snapshot.note,
        "Only variants": ", ".join(scope.variants),
        "Models": ", ".join(f"{role} = {model}" for role, model in snapshot.models.items()),
        "Judged its own outputs": ", ".join(snapshot.own_judges),
        "Cases from": scope.cases,
        "Only cases tagged": ", ".join(scope.tags),
        "Selection": "" if scope.only is None else "chosen cases only",
        "Repeats": str(scope.repeat) if scope.repeat > 1 else "",
        "Outputs of run": scope.outputs_of,
    }
    return {name: fact for name, fact in facts.items() if fact}


def deciders(check: CheckResult) -> str:
    """Who decided a check. Empty unless its role lists several models."""
    return f"decided by {' and '.join(check.decided_by)}" if check.decided_by else ""


def turn_outcome(call: ModelCall) -> str:
    """How a model's turn ended. Empty unless its role lists several models."""
    if call.handed_on:
        return f"Handed on to the next model. {call.handed_on}"
    if call.spared:
        return f"It decided, which saved a call to {call.spared}."
    return "It decided." if call.decided else ""
