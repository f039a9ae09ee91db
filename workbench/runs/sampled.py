"""The true pass rates of a stored run."""

from workbench.results.sample import Sample
from workbench.results.true_rate import TrueRates
from workbench.runs.store import Store, StoredRun


def true_rates(store: Store, run: StoredRun, suite: str) -> TrueRates:
    """Those of a suite or variant, by the labels that its cases had when it ran. With none, nothing is read."""
    snapshot = run.snapshot
    if suite not in snapshot.sampled:
        return {}
    sample = Sample(snapshot.suite(suite).checks, snapshot.sampled[suite], fitted=suite in snapshot.fitted)
    for result, evidence in store.judged(run.id, snapshot.suite_names.index(suite)):
        sample.add(result, evidence.case, evidence.output, not evidence.fault)
    return sample.rates()
