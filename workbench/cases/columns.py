"""What a file's keys hold: which is the list of cases, whether a suite's `columns` fit, and choosing them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from msgspec import UNSET

from workbench.document.case import read_case
from workbench.document.errors import FileError, nearest
from workbench.document.fields import (
    AS_LIST,
    FIELDS,
    PARTS,
    PLAIN,
    UNUSED,
    CaseError,
    Fields,
    folded_key,
    listed,
    place_mapped,
    place_named,
    short_name,
)
from workbench.document.guessing import guess_columns
from workbench.document.model import Record
from workbench.document.paths import plain_steps, value_at
from workbench.document.values import Json, brief

_SURELY_A_TYPO = 0.8
PREVIEW_ROWS = 8


def columns_fault(keys: Collection[str], fields: Fields, *, own: bool = True) -> str:
    """What is wrong with cases that have these keys among them, or nothing.

    A file that is not the suite's `own` may lack a mapped column, unless an unused one seems to be meant.
    """
    if fault := assertions_fault(keys, fields):
        return fault
    mapped = set(map(folded_key, fields.columns))
    others = [key for key in keys if folded_key(key) not in mapped]
    for name in absent_columns(keys, fields):
        if own or _meant_for_another(name, keys, fields):
            close = nearest(name, fields.unknown(keys) or others or keys)
            return (
                f"The suite's `columns` names {brief(name)}, but the cases have no such column. "
                f"The nearest is {brief(close)}. They have {listed(keys)}."
            )
    return ""


def _meant_for_another(name: str, keys: Collection[str], fields: Fields) -> bool:
    unused, place = fields.unknown(keys), fields.place(name)
    given = {found[0] for found in map(fields.place, keys) if found}
    if unused and place and place[0] in PARTS and place[0] not in given:
        return True
    return nearest(name, unused, _SURELY_A_TYPO) is not None


def keys_of(records: Iterable[Record], fields: Fields = PLAIN) -> list[str]:
    """Every key that any of them has, and every mapped path that finds something, in the order of first use."""
    if fields.paths:
        records = (fields.view(record)[1] for record in records)
    layouts = dict.fromkeys(tuple(record) for record in records)
    return list(dict.fromkeys(chain.from_iterable(layouts)))


def absent_columns(keys: Collection[str], fields: Fields) -> list[str]:
    """The names in the mapping that match no key. Of several names for one field, it is enough that one does."""
    if not keys:
        return []
    present = set(map(folded_key, keys))
    given = {place_mapped(field) for name, field in fields.columns.items() if folded_key(name) in present}
    return [
        name
        for name, field in fields.columns.items()
        if folded_key(name) not in present and (field == UNUSED or place_mapped(field) not in given)
    ]


def assertions_fault(keys: Collection[str], fields: Fields) -> str:
    """promptfoo's `__expected` holds assertions, which would be compared as text or go unchecked."""
    named = {name.strip().lower() for name in fields.columns}
    for key in keys:
        if key.strip().lower().startswith("__expected") and key.strip().lower() not in named:
            return (
                f"The column {brief(key)} holds promptfoo assertions, such as `contains: moon`, and not expected text. "
                "Make each assertion a check in the validator. Then rename the column to `expected` if it holds plain "
                f"text, or set `columns: {{{key.strip()}: {UNUSED}}}` on the suite."
            )
    return ""


def list_key(path: Path, document: Json, fields: Fields) -> str | None:
    """The key that holds the list of cases, or None where the document is that list."""
    if isinstance(document, list):
        return None
    entries = document.items() if isinstance(document, dict) else ()
    lists: dict[str, list[Json]] = {
        key: value for key, value in entries if isinstance(value, list) and not fields.place(key)
    }
    keys = [key for key in lists if folded_key(key) == "cases"]
    keys = keys or [key for key, items in lists.items() if any(isinstance(item, dict) for item in items)]
    keys = keys or [key for key, items in lists.items() if not items]
    if len(keys) == 1:
        return keys[0]
    found = f' This has {len(keys)}: {listed(keys)}. Name the right one "cases".' if keys else ""
    raise FileError(path, f"The file must be a list of cases, or an object that holds one such list.{found}")


class Mapper:
    def __init__(self, records: Sequence[Record], fields: Fields, needed: Collection[str]) -> None:
        self.records, self._fields = records, fields
        self._keys = keys_of(records)
        self._added: set[str] = set()
        implied = fields.implied(self._keys)
        fields = Fields({**fields.columns, **implied}, table=fields.table)
        places = {key: fields.named(key) for key in keys_of(records, fields)}
        missing = {*FIELDS, "context"} - {place[0] for place in places.values() if place}
        if ("turns",) in places.values():
            missing.discard("input")
        unknown = fields.unknown(places)
        guesses = guess_columns(unknown, missing)
        defaults = dict.fromkeys(unknown, "metadata") | guesses
        named = {
            key: ".".join((short_name(place[0]), *place[1:])) if place else defaults.get(key, UNUSED)
            for key, place in places.items()
        }
        self.choices = {key: name + AS_LIST * (folded_key(key) in fields.lists) for key, name in named.items()}
        """What each column holds, to begin with as it is read now or as its name suggests."""
        self.worth_asking = bool(guess_columns(unknown, missing & set(PARTS)) or (unknown and missing & set(needed)))

    def columns(self) -> dict[str, str]:
        """Only what the names do not say. Entries for other files' columns stay."""
        here = set(map(folded_key, self.choices))
        others = {name: field for name, field in self._fields.columns.items() if folded_key(name) not in here}
        known = self._implied(others)
        said = others | {
            key: choice
            for key, choice in self.choices.items()
            if (choice != known[key] if key in known else self._needs_saying(key, choice))
        }
        # What is said may change what a known data set's names imply.
        implied = self._implied(said)
        changed = (key for key in self.choices if implied.get(key) != known.get(key))
        return said | {key: self.choices[key] for key in changed}

    def _implied(self, columns: Mapping[str, str]) -> dict[str, str]:
        """What a known data set's names say in every record that has them."""
        fields = Fields(columns)
        unrecognised = {key for record in self.records for key in record.keys() - fields.implied(record).keys()}
        return {key: choice for key, choice in fields.implied(self._keys).items() if key not in unrecognised}

    def cells(self, key: str) -> list[Json]:
        """What each of the records has in a column, or at a path. UNSET where it has nothing."""
        steps = plain_steps(key) or [key]
        return [record[key] if key in record else value_at(record, steps) for record in self.records]

    def add_path(self, path: str) -> None:
        """Offer what a path finds as one more column. Raises CaseError where it is no new one."""
        if path in self.choices:
            raise CaseError(f"There is a column {brief(path)} already.")
        if all(cell is UNSET for cell in self.cells(path)):
            raise CaseError(f"{brief(path)} finds nothing in these rows. A path starts at one of {listed(self._keys)}.")
        self.choices[path] = "metadata"
        self._added.add(path)

    def _needs_saying(self, key: str, choice: str) -> bool:
        if key in self._added and choice in (UNUSED, "metadata"):
            return False
        if place_named(key) or choice != "metadata":
            return choice == UNUSED or choice.endswith(AS_LIST) or place_named(key) != place_named(choice)
        # A column that looks like a part would be asked about again.
        return bool(guess_columns([key], PARTS)) or self._fields.named(key) == ("metadata",)

    def fault(self) -> str:
        for choice in self.choices.values():
            if choice != UNUSED and not place_mapped(choice):
                return f"A case has no field {brief(choice)}."
        if not any(place[0] in (*PARTS, "turns") for place in map(place_mapped, self.choices.values()) if place):
            return "Choose at least one of input, output and expected."
        fields = Fields(self.columns(), table=self._fields.table)
        for number, record in enumerate(self.records, 1):
            try:
                read_case(record, number, fields)
            except CaseError as error:
                return f"Row {number}: {error}"
        return ""
