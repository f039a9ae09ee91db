"""Two runs, case by case, and whether the later one may pass a gate."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import Literal, TypeAlias, get_args

import msgspec

from workbench.runs.comparison.changes import Change, changes
from workbench.runs.comparison.pairing import pair
from workbench.runs.comparison.sides import Entry, Side, read_side
from workbench.runs.comparison.statistics import mcnemar
from workbench.runs.store import Store, StoredRun

Kind: TypeAlias = Literal[
    "broken",
    "pass_to_error",
    "not_reached",
    "added",
    "no_baseline",
    "fixed",
    "error_to_pass",
    "fail_to_error",
    "error_to_fail",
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
}


class Pair(msgspec.Struct, frozen=True, gc=False):
    kind: Kind
    case: Entry
    """The later of the two."""
    before: Entry | None
    after: Entry | None

    @property
    def regressed(self) -> bool:
        """It does not pass, and the earlier run does not show that this was already so."""
        return bool(self.after and self.after.status != "pass" and (not self.before or self.before.status == "pass"))


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    pairs: list[Pair]
    """Those that changed, in the order of KINDS."""
    counts: Counter[Kind]
    changes: list[Change]
    objections: list[str]
    """Why the later run does not pass the gate."""

    @property
    def ok(self) -> bool:
        return not self.objections

    @property
    def p_value(self) -> float:
        return mcnemar(self.counts["fixed"], self.counts["broken"])


def compare(store: Store, earlier: StoredRun, later: StoredRun, stop: Event | None = None) -> Comparison:
    before, after = read_side(store, earlier, stop), read_side(store, later, stop)
    by_kind: dict[Kind, list[Pair]] = {kind: [] for kind in KINDS}
    for suite in after.entries | before.entries:
        for item in _pairs(before, after, suite):
            by_kind[item.kind].append(item)
    counts = Counter({kind: len(items) for kind, items in by_kind.items()})
    pairs = [item for kind, items in by_kind.items() if kind != "unchanged" for item in items]
    made = changes(earlier.snapshot, later.snapshot)
    return Comparison(before, after, pairs, counts, made, _objections(later, pairs, counts))


def _pairs(before: Side, after: Side, suite: str) -> Iterator[Pair]:
    old, new = before.entries.get(suite, []), after.entries.get(suite, [])
    partners = pair(old, new)
    for at, now in enumerate(new):
        if at in partners:
            then = old[partners[at]]
            steady: Kind = "unchanged" if then.output == now.output else "output_changed"
            yield Pair(_FLIPS.get((then.status, now.status), steady), now, then, now)
        else:
            yield Pair("added" if suite in before.whole else "no_baseline", now, None, now)
    taken = set(partners.values())
    for at, then in enumerate(old):
        if at not in taken:
            yield Pair("removed" if suite in after.whole else "not_reached", then, then, None)


def _objections(later: StoredRun, pairs: list[Pair], counts: Counter[Kind]) -> list[str]:
    numbers = {
        "broken": counts["broken"],
        "went from pass to error": counts["pass_to_error"],
        "new and not passing": sum(item.regressed for item in pairs if not item.before),
        "not reached": counts["not_reached"],
    }
    found = [f"{count:,} {words}" for words, count in numbers.items() if count]
    if later.state != "finished":
        found.append(f"run {later.id} did not finish")
    for name, tally in later.tally.suites.items():
        if tally.errors == tally.total:
            found.append(f"no case of {name} reached a verdict")
    return found
