"""How sure a rate is, and how it is written."""

from math import sqrt

Z = 1.959963984540054


def wilson(passed: float, total: int, z: float = Z) -> tuple[float, float]:
    """The 95% interval, or one of `z` standard errors."""
    if not total:
        return 0, 1
    middle = (passed + z**2 / 2) / (total + z**2)
    half = z * sqrt(passed * (total - passed) / total + z**2 / 4) / (total + z**2)
    return middle - half if passed else 0, middle + half if passed < total else 1


def percent(share: float) -> str:
    """Rounded down, so that a rate which misses its gate never looks as if it met it. Only none is 0.0%."""
    # In floating point, a share times 1,000 can fall just short of the whole number that it is.
    thousandths = int(round(share * 1000, 9))
    if 0 < share < 1:
        thousandths = min(max(thousandths, 1), 999)
    return f"{thousandths / 10:.1f}%"


def percent_range(ends: tuple[float, float]) -> str:
    """An interval, such as "15.0% to 84.9%"."""
    return " to ".join(map(percent, ends))


def rate_words(passed: int, total: int) -> str:
    """A share with its 95% interval, such as "50.0% (15.0% to 84.9%)"."""
    return f"{percent(passed / total)} ({percent_range(wilson(passed, total))})"
