"""Two runs, case by case, and whether the later one may pass a gate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from threading import Event
from typing import Literal, TypeAlias, get_args

import msgspec

from workbench.analysis.comparison.reading import ComparedRun, Entry, read_compared
from workbench.document.values import Json, brief, same
from workbench.results.chance import mcnemar
from workbench.results.snapshot import Snapshot
from workbench.runs.identity import guesses, pair
from workbench.runs.store import Store, StoredRun

Kind: TypeAlias = Literal[
    "broken",
    "worse",
    "pass_to_error",
    "not_reached",
    "added",
    "no_baseline",
    "fixed",
    "error_to_pass",
    "fail_to_error",
    "error_to_fail",
    "still_error",
    "removed",
    "output_changed",
    "unchanged",
]
KINDS: tuple[Kind, ...] = get_args(Kind)

_FLIPS: dict[tuple[str, str], Kind] = {
    ("pass", "fail"): "broken",
    ("fail", "pass"): "fixed",
    ("pass", "error"): "pass_to_error",
    ("error", "pass"): "error_to_pass",
    ("fail", "error"): "fail_to_error",
    ("error", "fail"): "error_to_fail",
    ("error", "error"): "still_error",
}


class SetupChange(msgspec.Struct, frozen=True):
    where: str
    before: Json | msgspec.UnsetType
    after: Json | msgspec.UnsetType

    def __str__(self) -> str:
        if self.before is msgspec.UNSET:
            return f"{self.where}: added {brief(self.after)}"
        if self.after is msgspec.UNSET:
            return f"{self.where}: removed {brief(self.before)}"
        return f"{self.where}: {brief(self.before)} → {brief(self.after)}"


def changes(before: Snapshot, after: Snapshot) -> list[SetupChange]:
    found = list(_differing("Model of role", before.models, after.models))
    found += _differing("Option", {"repeat": before.scope.repeat}, {"repeat": after.scope.repeat})
    for name in before.suite_names:
        if name in after.suite_names:
            then, now = before.suite(name), after.suite(name)
            parts = ({"validator": suite.validator, "target": suite.target or "recorded"} for suite in (then, now))
            found += _differing(f"Suite {name},", *parts)
            found += _differing(f"Suite {name}, model of role", then.models, now.models)
    for name in dict.fromkeys([*before.graph_data, *after.graph_data]):
        old, new = _node_data(before, name), _node_data(after, name)
        if old is None or new is None:
            found.append(
                SetupChange(f"Graph {name}", *(msgspec.UNSET if run is None else list(run) for run in (old, new)))
            )
        else:
            found += _nodes(f"Graph {name}, node", old, new)
    return found


def _node_data(run: Snapshot, graph: str) -> dict[str, Json] | None:
    """A graph's nodes and checks, or None if the run had no such graph."""
    data = run.graph_data.get(graph)
    return None if data is None else {**data.get("nodes", {}), **data.get("checks", {})}


def _nodes(where: str, before: dict[str, Json], after: dict[str, Json]) -> Iterator[SetupChange]:
    for name in dict.fromkeys([*before, *after]):
        if name in before and name in after:
            old, new = dict(before[name]), dict(after[name])
            yield from _differing(f"{where} {name}, wire to", old.pop("in", {}), new.pop("in", {}))
            yield from _differing(f"{where} {name}, setting", old, new)
        else:
            yield SetupChange(f"{where} {name}", before.get(name, msgspec.UNSET), after.get(name, msgspec.UNSET))


def _differing(where: str, before: Mapping[str, Json], after: Mapping[str, Json]) -> Iterator[SetupChange]:
    for key in dict.fromkeys([*before, *after]):
        old, new = before.get(key, msgspec.UNSET), after.get(key, msgspec.UNSET)
        if not same(old, new):
            yield SetupChange(f"{where} {key}", old, new)


class CasePair(msgspec.Struct, frozen=True, gc=False):
    kind: Kind
    case: Entry
    """The later of the two."""
    before: Entry | None
    after: Entry | None
    regressed: bool = False
    """A check with no rate of its own does not pass, and the earlier run does not show that it already failed."""


@dataclass(frozen=True)
class RunComparison:
    before: ComparedRun
    after: ComparedRun
    pairs: list[CasePair]
    """Those that changed, in the order of KINDS."""
    counts: Counter[Kind]
    changes: list[SetupChange]
    objections: list[str]
    """Why the later run does not pass the gate."""

    @property
    def ok(self) -> bool:
        return not self.objections

    @property
    def p_value(self) -> float:
        return mcnemar(self.counts["fixed"], self.counts["broken"])


def compare(store: Store, earlier: StoredRun, later: StoredRun, stop: Event | None = None) -> RunComparison:
    before, after = read_compared(store, earlier, stop), read_compared(store, later, stop)
    by_kind: dict[Kind, list[CasePair]] = {kind: [] for kind in KINDS}
    for suite in after.entries | before.entries:
        if _left_out(before, after, suite):
            continue
        for item in _pairs(before, after, suite):
            by_kind[item.kind].append(item)
    counts = Counter({kind: len(items) for kind, items in by_kind.items()})
    pairs = [item for kind, items in by_kind.items() if kind != "unchanged" for item in items]
    made = changes(earlier.snapshot, later.snapshot)
    return RunComparison(before, after, pairs, counts, made, _objections(later, pairs, counts))


def _pairs(before: ComparedRun, after: ComparedRun, suite: str) -> Iterator[CasePair]:
    old, new = before.entries.get(suite, []), after.entries.get(suite, [])
    partners = pair(old, new)
    guessed = guesses(old, new, partners)
    gated = after.run.tally.suites[suite].gated if new else set()
    for at, now in enumerate(new):
        if at in partners:
            yield _paired(old[partners[at]], now, gated, at in guessed)
        else:
            kind: Kind = "added" if suite in before.whole else "no_baseline"
            yield CasePair(kind, now, None, now, _regressed(now, gated))
    taken = set(partners.values())
    for at, then in enumerate(old):
        if at not in taken:
            yield CasePair("removed" if _ran_whole(before, after, suite) else "not_reached", then, then, None)


def _left_out(before: ComparedRun, after: ComparedRun, key: str) -> bool:
    """Whether it is a variant of the earlier run that the later one was told not to run."""
    chosen = after.run.snapshot.scope.variants
    if not chosen or key in after.entries:
        return False
    return before.run.snapshot.suite(key).variant not in ("", *chosen)


def _ran_whole(before: ComparedRun, after: ComparedRun, key: str) -> bool:
    """Whether the later run reached every case of it. Of a variant that is gone, its suite's others tell."""
    if key in after.entries:
        return key in after.whole
    suite = before.run.snapshot.suite(key).suite
    return any(part.suite == suite and part.name in after.whole for part in after.run.snapshot.suites)


def _paired(then: Entry, now: Entry, gated: set[str], guessed: bool) -> CasePair:
    """A failure of the same check of the same case is an excuse, but an error showed nothing.

    The `gated` checks answer to their own rates instead.
    """
    excused = set() if guessed else {check for check, status in then.faults if status == "fail"}
    excused -= {names[0] for names, _ in now.members if (names, "fail") not in then.members}
    kind: Kind = "unchanged" if then.judged == now.judged else "output_changed"
    if (then.status, now.status) in _FLIPS:
        kind = _FLIPS[then.status, now.status]
    elif _regressed(now, excused):
        kind = "worse"
    return CasePair(kind, now, then, now, _regressed(now, excused | gated))


def _regressed(now: Entry, excused: set[str]) -> bool:
    return any(check not in excused for check, _ in now.faults)


def _objections(later: StoredRun, pairs: list[CasePair], counts: Counter[Kind]) -> list[str]:
    regressed = Counter(item.kind for item in pairs if item.regressed)
    numbers = {
        "broken": regressed["broken"],
        "newly not passing another check": regressed["worse"] + regressed["fail_to_error"],
        "went from pass to error": regressed["pass_to_error"],
        "not passing and an error before": regressed["error_to_fail"] + regressed["still_error"],
        "new and not passing": regressed["added"] + regressed["no_baseline"],
        "not reached": counts["not_reached"],
    }
    found = [f"{count:,} {words}" for words, count in numbers.items() if count]
    if later.state != "finished":
        found.append(f"run {later.id} did not finish")
    for name, tally in later.tally.suites.items():
        if tally.errors == tally.total:
            found.append(f"no case of {name} reached a verdict")
        found += (f"in {name}, {missed}" for missed in tally.missed_rates)
    return found
