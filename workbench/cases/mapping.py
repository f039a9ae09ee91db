"""Choosing a suite's `columns` from a look at its first records."""

from collections.abc import Collection, Sequence

from workbench.document.case import read_case
from workbench.document.fields import FIELDS, PARTS, UNUSED, CaseError, Fields, folded, place_named, short_name
from workbench.document.guessing import guess_columns
from workbench.document.model import Record
from workbench.document.values import brief

PREVIEW_ROWS = 8


class Mapper:
    def __init__(self, records: Sequence[Record], fields: Fields, needed: Collection[str]) -> None:
        self.records, self._fields = records, fields
        places = {key: fields.place(key) for record in records for key in record}
        missing = set(FIELDS) - {place[0] for place in places.values() if place}
        unknown = fields.unknown(places)
        guesses = guess_columns(unknown, missing)
        self.choices = {
            key: ".".join((short_name(place[0]), *place[1:])) if place else guesses.get(key, UNUSED)
            for key, place in places.items()
        }
        """What each column holds, to begin with as it is read now or as its name suggests."""
        self.worth_asking = bool(guess_columns(unknown, missing & set(PARTS)) or (unknown and missing & set(needed)))

    def columns(self) -> dict[str, str]:
        """Only what the names do not say. Entries for other files' columns stay."""
        here = set(map(folded, self.choices))
        others = {name: field for name, field in self._fields.columns.items() if folded(name) not in here}
        return others | {
            key: choice
            for key, choice in self.choices.items()
            if place_named(key) != place_named(choice) or (choice == UNUSED and guess_columns([key], PARTS))
        }

    def fault(self) -> str:
        for choice in self.choices.values():
            if choice != UNUSED and not place_named(choice):
                return f"A case has no field {brief(choice)}."
        if not any(place[0] in PARTS for place in map(place_named, self.choices.values()) if place):
            return "Choose at least one of input, output and expected."
        fields = Fields(self.columns(), table=self._fields.table)
        for number, record in enumerate(self.records, 1):
            try:
                read_case(record, number, fields)
            except CaseError as error:
                return f"Row {number}: {error}"
        return ""
