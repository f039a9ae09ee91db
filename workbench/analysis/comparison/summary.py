"""A comparison in words and as JSON, the same in the window and the terminal."""

from workbench.analysis.comparison.compare import KINDS, Kind, RunComparison
from workbench.analysis.comparison.reading import ComparedRun, Entry, LatencySummary
from workbench.models.usage import dollars
from workbench.results.chance import LEVEL, p_words
from workbench.results.intervals import rate_words, wilson
from workbench.results.records import Tally
from workbench.runs.store import StoredRun


def kind_words(kind: Kind) -> str:
    return kind.replace("_", " ")


def counts(comparison: RunComparison) -> str:
    shown = (kind for kind in KINDS if comparison.counts[kind] or kind in ("fixed", "broken"))
    return ", ".join(f"{comparison.counts[kind]:,} {kind_words(kind)}" for kind in shown)


def noise(comparison: RunComparison) -> str:
    fixed, broken, p = comparison.counts["fixed"], comparison.counts["broken"], comparison.p_value
    errors = comparison.counts["pass_to_error"] + comparison.counts["error_to_pass"]
    aside = f", leaving out {errors:,} that moved between pass and error" if errors else ""
    if not fixed + broken:
        return f"No case moved between pass and fail, so there is no difference to test{aside}."
    finding = f"the later run is {'better' if fixed > broken else 'worse'} by more than noise is likely to explain"
    finding = finding if p < LEVEL else "the difference could be noise"
    return f"With {fixed:,} fixed and {broken:,} broken, {finding} ({p_words(p)}){aside}."


def gate(comparison: RunComparison) -> str:
    return "Nothing is newly broken." if comparison.ok else f"Fails the gate: {', '.join(comparison.objections)}."


def pass_rate(tally: Tally) -> str:
    """Of the cases that were reached, errors among them."""
    return rate_words(tally.passed, tally.done) if tally.done else "no case reached"


def models(run: StoredRun) -> str:
    names = dict.fromkeys(run.snapshot.models.values())
    return ", ".join(f"{name} (judged itself)" if name in run.snapshot.own_judges else name for name in names)


def figures(side: ComparedRun) -> dict[str, str]:
    tally = side.run.tally
    cached = f" ({tally.usage.cached:,} of {tally.usage.calls:,} calls cached)" if tally.usage.cached else ""
    return {
        "Pass rate (95% interval)": pass_rate(tally),
        "Cases": str(tally),
        "Cost": dollars(tally.usage.cost) + cached,
        "Target time": latency_words(side.target),
        "Validator time": latency_words(side.validator),
    }


def as_data(comparison: RunComparison) -> dict[str, object]:
    cases = [
        {"suite": item.case.suite, "change": item.kind, "before": _entry(item.before), "after": _entry(item.after)}
        for item in comparison.pairs
    ]
    return {
        "ok": comparison.ok,
        "objections": comparison.objections,
        **{str(kind): comparison.counts[kind] for kind in KINDS},
        "p_value": comparison.p_value,
        "noise": noise(comparison),
        "before": _side(comparison.before),
        "after": _side(comparison.after),
        "changes": comparison.changes,
        "cases": cases,
    }


def _entry(entry: Entry | None) -> dict[str, str] | None:
    return {"id": entry.id, "status": entry.status} if entry else None


def _side(side: ComparedRun) -> dict[str, object]:
    tally = side.run.tally
    return {
        "run": side.run.id,
        **{name: getattr(tally, name) for name in ("total", "passed", "failed", "errors", "usage")},
        "pass_rate": tally.passed / tally.done if tally.done else None,
        "interval": wilson(tally.passed, tally.done),
        "target_seconds": side.target,
        "validator_seconds": side.validator,
    }


def latency_words(latency: LatencySummary | None) -> str:
    return f"median {_time(latency.median)}, p95 {_time(latency.p95)}" if latency else "not run"


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
