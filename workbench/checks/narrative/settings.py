"""The thresholds, and what a user can tell the validator about their metrics."""

import msgspec

from workbench.document.errors import WorkbenchError


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    strong_above: float = 0.7
    """A correlation is strong if |r| is above this."""
    weak_below: float = 0.4
    """A correlation is weak if |r| is below this, and moderate between the two."""
    sparse_days: int = 7
    """Data that covers fewer days than this is sparse."""
    tolerance: float = 0
    """The share by which a figure may be off, beyond its rounding. One hedged with "about" may be off by 8% more."""
    higher_is_better: tuple[str, ...] = ()
    """Metrics whose rise is an improvement. Common ones are known by name."""
    lower_is_better: tuple[str, ...] = ()
    """Metrics whose fall is an improvement."""
    aliases: dict[str, str] = {}
    """Other words for metrics or patterns, as {"takings": "revenue"}."""
    allow_unchecked: bool = False
    """A narrative can pass with claims that were not checked, if another is confirmed and none is wrong."""

    def __post_init__(self) -> None:
        if not 0 <= self.weak_below <= self.strong_above <= 1:
            raise WorkbenchError("The correlation bands must lie from 0 to 1, with the weak one below the strong one.")
        if not 0 <= self.tolerance < 1:
            raise WorkbenchError("The tolerance is a share from 0 to 1, such as 0.02.")
        if self.sparse_days < 0:
            raise WorkbenchError("The days that count as sparse cannot be negative.")
        if both := set(self.higher_is_better) & set(self.lower_is_better):
            raise WorkbenchError(f'Higher and lower cannot both be better for "{min(both)}".')


DEFAULTS = Settings()
