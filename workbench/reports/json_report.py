"""A run as one JSON object, written a case at a time."""

from typing import BinaryIO

import msgspec

from workbench.document.values import Json
from workbench.results.records import Tally
from workbench.results.summary import Counts, Summary, summarise, summarise_variants
from workbench.runs.sampled import true_rates
from workbench.runs.store import Store, StoredRun


def write(stream: BinaryIO, store: Store, run: StoredRun) -> None:
    encode = msgspec.json.Encoder().encode
    summaries = summarise(run.snapshot, store.results(run.id))
    suites = {name: _counts(tally) | _summary(summaries[name], tally) for name, tally in run.tally.suites.items()}
    for name, suite in suites.items():
        for check, rate in true_rates(store, run, name).items():
            (suite if check is None else suite["checks"][check])["true_pass_rate"] = rate
    for name, summary in summarise_variants(run.snapshot, store.results(run.id)).items():
        suites[name] = _with_variants(run, name, summary, suites)
    suites = {name: suites[name] for name in run.snapshot.project_suites}
    parts = {part.name: part for part in run.snapshot.suites}
    head = encode({"run": run.id, **_counts(run.tally), "suites": suites})
    stream.write(head.removesuffix(b"}") + b',"cases":[')
    for index, result in enumerate(store.results(run.id)):
        stream.write((b",\n" if index else b"\n") + encode(parts[result.suite].published(result)))
    stream.write(b"\n]}\n")
    stream.flush()


def _with_variants(run: StoredRun, name: str, summary: Summary, reported: dict[str, Json]) -> dict[str, Json]:
    """A suite's totals, and each variant's. A rate is met only where every variant meets it."""
    parts = run.snapshot.variants_of(name)
    variants = {part.variant: reported[part.name] | {"models": part.models} for part in parts}
    tally = run.tally.part(part.name for part in parts)
    tally.min_pass_rate = parts[0].min_pass_rate
    totals = _counts(tally) | _summary(summary, tally)
    for check in parts[0].check_rates:
        totals["checks"][check]["ok"] = all(variant["checks"][check]["ok"] for variant in variants.values())
    return totals | {"variants": variants}


def _counts(tally: Tally) -> dict[str, Json]:
    counts = {name: getattr(tally, name) for name in ("ok", "total", "passed", "failed", "errors", "flaky", "usage")}
    counts["not_run"] = tally.total - tally.done
    return counts | ({"min_pass_rate": tally.min_pass_rate} if tally.min_pass_rate < 1 else {})


def _summary(summary: Summary, tally: Tally) -> dict[str, Json]:
    checks = {name: counts.to_data() | _gate(counts, tally) for name, counts in summary.checks.items()}
    by = {key: {name: cases.to_data() for name, cases in slices.items()} for key, slices in summary.by.items()}
    return {"checks": checks, "by": by}


def _gate(check: Counts, tally: Tally) -> dict[str, Json]:
    if check.min_pass_rate is None:
        return {}
    return {"min_pass_rate": check.min_pass_rate, "ok": tally.done == tally.total and not check.misses_rate}
