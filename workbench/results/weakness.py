"""The slices that pass less often than the other cases by more than chance, in plain sentences."""

from bisect import bisect_right
from collections.abc import Collection
from typing import NamedTuple

from workbench.results.chance import chance_of_so_few
from workbench.results.heat_map import FEWEST, Cell, Column, HeatMap, HeatRow
from workbench.results.intervals import percent
from workbench.results.slicing import MISSING, TAGS

FALSE_ALARMS = 0.05
"""Where all slices are alike, at most this share of suites has any slice called weak."""
FINDINGS = 5


class WeakSpot(NamedTuple):
    """One cell of a heat map, put into words. The sentence holds users' text."""

    key: str
    row: HeatRow
    cell: Cell
    sentence: str

    @property
    def weak(self) -> bool:
        """False for a slice that is only the lowest, as one always is."""
        return self.cell.weak


class _Contrast(NamedTuple):
    """A cell, beside the same column for the whole suite."""

    key: str
    row: HeatRow
    cell: Cell
    whole: Cell

    @property
    def others(self) -> int:
        return self.whole.total - self.cell.total

    @property
    def others_passed(self) -> int:
        return self.whole.passed - self.cell.passed

    @property
    def is_lower(self) -> bool:
        return self.cell.passed * self.others < self.others_passed * self.cell.total

    def chance(self) -> float:
        return chance_of_so_few(self.cell.passed, self.cell.total, self.whole.passed, self.whole.total)

    def least_chance(self) -> float:
        """What `chance` would be if the slice held all the faults that it could."""
        fewest = max(0, self.whole.passed - self.others)
        return chance_of_so_few(fewest, self.cell.total, self.whole.passed, self.whole.total)


def find_weak(maps: Collection[HeatMap], whole: dict[Column, Cell]) -> list[WeakSpot]:
    """Mark the weak cells, and word the surest of them, one to a slice. With none, word the one that came nearest."""
    contrasts = [
        _Contrast(heat.key, row, cell, whole[column])
        for heat in maps
        for row in heat.rows
        for column, cell in row.cells.items()
        if not cell.too_few and whole[column].total - cell.total >= FEWEST
    ]
    limit = _limit([contrast.least_chance() for contrast in contrasts])
    lower = [(contrast.chance(), contrast) for contrast in contrasts if contrast.is_lower]
    lower.sort(key=lambda pair: (pair[0], pair[1].cell.column is None))
    weak = [contrast for chance, contrast in lower if chance <= limit]
    if not weak:
        return [_finding(contrast) for _, contrast in lower[:1]]
    for contrast in weak:
        contrast.cell.weak = True
    # That slow cases fail a limit on latency is true and no news, so it is said only where nothing else is.
    obvious = {(heat.key, column) for heat in maps if heat.limits for column in (None, *heat.limits)}
    news = [contrast for contrast in weak if (contrast.key, contrast.cell.column) not in obvious]
    surest: dict[HeatRow, _Contrast] = {}
    for contrast in news or weak:
        surest.setdefault(contrast.row, contrast)
    return [_finding(contrast) for contrast in list(surest.values())[:FINDINGS]]


def _limit(least_chances: list[float]) -> float:
    """Share the false alarms among the comparisons that could raise one (Tarone's form of Bonferroni's rule)."""
    rising = sorted(least_chances)
    shares = 1
    while bisect_right(rising, FALSE_ALARMS / shares) > shares:
        shares += 1
    return FALSE_ALARMS / shares


def _finding(contrast: _Contrast) -> WeakSpot:
    key, row, cell, _ = contrast
    what = "every check" if cell.column is None else f"“{cell.column}”"
    sentence = (
        f"{_cases(key, row.name)} pass {what} in {_share(cell.passed, cell.total)}, "
        f"against {_share(contrast.others_passed, contrast.others)} for the rest."
    )
    if cell.errors:
        sentence += f" {cell.errors:,} of them ended in an error."
    if not cell.weak:
        sentence += " A gap of this size may be chance."
    return WeakSpot(key, row, cell, sentence)


def _cases(key: str, name: str) -> str:
    if name == MISSING:
        return f"Cases with no {key}"
    return f"Cases tagged “{name}”" if key == TAGS else f"Cases whose {key} is “{name}”"


def _share(passed: int, total: int) -> str:
    return f"{passed:,} of {total:,} ({percent(passed / total)})"
