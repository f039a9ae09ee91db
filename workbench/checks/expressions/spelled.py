"""The numbers and dates that texts and table cells spell. A spelling with two meanings is a fault, never a guess."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import date, datetime
from functools import lru_cache
from typing import Any

from workbench.checks.expressions.errors import Fault, TwoReadings
from workbench.checks.text.dates import DateError, read_date, read_dates
from workbench.checks.text.numbers import Number, as_json, read_number
from workbench.document.values import brief, spelled_number

TRUTHS = {"true": True, "false": False}
EXACT_IN_FLOAT = 2**53

_LARGEST = 10**300
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")
_SERIAL_DAY = re.compile(r"\d{5}(?:\.\d+)?")
_YEAR_LAST = re.compile(r"\d\d?[./-]\d\d?[./-]\d{4}")
# A year, and no time of day, which reading the day alone would drop.
_DAY_LIKE = re.compile(r"(?i)(?!.*(?::|\d ?[ap]m\b|\dT\d))(?=.*\b\d{4}\b).{8,40}")
_supposed_mark = ContextVar("supposed_mark", default="")


class CellText(str):
    """A table's cell, which has no way to say whether it is text."""

    decimal_mark = "."
    """Settles `1.200` and `1,200`. It is empty where the table does not tell."""
    day: date | None = None
    """Settles `01/02/2024`, where its column tells whether days come first."""

    @property
    def meant(self) -> Any:
        """The number, Boolean or null that it spells. An amount of money keeps its sign, and so stays text."""
        with suppress(Fault):
            if (number := number_in(self)) is not None and not currency(self):
                return number
        return TRUTHS.get(self.lower(), str(self)) if self else None


@contextmanager
def supposing_mark(mark: str) -> Iterator[None]:
    """Read texts from outside a table as if this were their decimal mark."""
    token = _supposed_mark.set(mark)
    try:
        yield
    finally:
        _supposed_mark.reset(token)


def number_in(text: str) -> int | float | None:
    """The number that the whole text spells in digits."""
    mark = text.decimal_mark if type(text) is CellText else _supposed_mark.get()
    as_in_json = spelled_number(text)
    is_settled = mark == "." or text[-4:-3] != "."
    if type(as_in_json) is int or (as_in_json is not None and is_settled and abs(as_in_json) < EXACT_IN_FLOAT):
        return as_in_json
    number = _amount(text)
    if number is None:
        return as_in_json
    if number.unit == "%":
        readings = f"{as_json(number.value)} or {as_json(number.value / 100)}"
        raise Fault(f"{brief(str(text))} may mean {readings}. Write it without the per cent sign.")
    if number.other is None:
        return as_json(number.value)
    if not mark:
        low, high = sorted((number.value, number.other), key=abs)
        readings = f"{as_json(high)} or {float(low):.4f}"
        raise TwoReadings(f"{brief(str(text))} may mean {readings}. Write it as one of those.")
    return as_json(number.value if mark == "." else number.other)


def currency(value: object) -> str:
    """The sign of the money that a text spells, if it does."""
    number = _amount(value) if isinstance(value, str) and spelled_number(value) is None else None
    return number.unit if number else ""


def has_two_readings(text: str) -> bool:
    """Whether it is a number such as `1.200`, whose size depends on the decimal mark."""
    number = _amount(text) if re.search(r"[.,]\d{3}", text) else None
    return number is not None and number.other is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Those that the cells with only one reading use: a comma for `19,99` and for `1.234.567`."""
    marks = set()
    for cell in cells:
        separators = re.findall("[.,](?=[0-9])", cell)
        if not separators:
            continue
        only_groups = len(separators) > 1 and len(set(separators)) == 1
        mark = {".": ",", ",": "."}[separators[0]] if only_groups else separators[-1]
        if mark not in marks and (number := _amount(cell)) and number.other is None:
            marks.add(mark)
    return marks


def settle_days(column: Iterable[CellText]) -> None:
    """Beside `15/01/2024`, `01/02/2024` is in February. A column that has both orders settles nothing."""
    cells = [cell for cell in column if _YEAR_LAST.fullmatch(cell)]
    leading = {cell: int(re.split("[./-]", cell)[0]) for cell in cells}
    with suppress(DateError):
        days = dict(zip(leading, read_dates(list(leading)), strict=True))
        day_first = all(days[cell].day == number for cell, number in leading.items())
        if day_first or all(days[cell].month == number for cell, number in leading.items()):
            for cell in cells:
                cell.day = days[cell]


def moments(a: str, b: str) -> tuple[date, date] | None:
    """The two days, or the two times, that the texts name."""
    if _ISO_TIME.fullmatch(a) and _ISO_TIME.fullmatch(b):
        with suppress(ValueError):
            first, second = datetime.fromisoformat(a), datetime.fromisoformat(b)
            if (first.tzinfo is None) == (second.tzinfo is None):
                return first, second
    elif _DAY_LIKE.fullmatch(a) and _DAY_LIKE.fullmatch(b):
        try:
            first_day, second_day = _day(a), _day(b)
        except DateError as error:
            raise Fault(str(error)) from None
        if first_day and second_day:
            return first_day, second_day
    return None


def same_moment(a: str, b: str) -> bool:
    """Whether one is an ISO date, and the other is another way to write it."""
    if not (_ISO_DAY.match(a) or _ISO_DAY.match(b)):
        return False
    for side in a, b:
        if type(side) is CellText and _SERIAL_DAY.fullmatch(side):
            raise Fault(f"{side} may be a spreadsheet's number for a day. Format the column as dates.")
    pair = moments(a, b)
    return pair is not None and pair[0] == pair[1]


def _day(text: str) -> date | None:
    return text.day if type(text) is CellText and text.day else read_date(text)


def _amount(text: str) -> Number | None:
    return _short_amount(text) if len(text) < 100 and re.search(r"\d", text) else None


@lru_cache(maxsize=4096)
def _short_amount(text: str) -> Number | None:
    """`1/2` may be a date and `12B` a seat, so only money takes a scale."""
    number = read_number(text)
    if number is None or number.form != "digits" or abs(number.value) > _LARGEST:
        return None
    return number if number.scale == 1 or number.unit else None
