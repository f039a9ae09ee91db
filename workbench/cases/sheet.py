"""A suite's cases as rows to edit. Each edit returns new records, and leaves those it does not touch as they are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import compress, count
from operator import not_

from msgspec import UNSET
from msgspec.structs import replace

from workbench.document.case import Case, as_part, fingerprint, part_value, read_case
from workbench.document.errors import EditError
from workbench.document.extras import cell_value
from workbench.document.field_edits import with_field
from workbench.document.fields import EXTRAS, FIELDS, PARTS, TABLE_COLUMNS, CaseError, Fields, cell_text
from workbench.document.labels import Label, plain_text, with_label, with_label_field
from workbench.document.model import Record
from workbench.document.values import Json, brief, parse_json

Records = tuple[Record, ...]

_LONGEST_WORDS_KEPT = 1000


class Sheet:
    """Remembers each record's id and words, so that an edit or a search does not read every record again."""

    def __init__(self, records: Records, fields: Fields) -> None:
        self.records, self.fields = records, fields
        # By the identity of a record, which `_kept` stops from being reused.
        self._ids: dict[int, str] = {}
        self._words: dict[int, str] = {}
        """Only of short records that were searched, since those of long ones would double the memory."""
        self._kept: list[Record] = []

    def holding(self, records: Records) -> "Sheet":
        sheet = copy(self)
        sheet.records = records
        return sheet

    def values(self, at: int) -> dict[str, Json]:
        """A row's values by field, as people think of them: a part that is `{"value": 7}` is 7."""
        try:
            values = self.fields.values(self.records[at]) | self.fields.extras(self.records[at])
        except CaseError:
            return {}
        if isinstance(values.get("label"), dict):
            # These are the labels of checks, and the field stands for that of the whole output.
            del values["label"]
        return {field: part_value(as_part(value)) if field in PARTS else value for field, value in values.items()}

    def index(self, start: int, stop: int) -> None:
        """Read some rows ahead of need."""
        self._own_ids(self.records[start:stop])

    def ids(self, rows: Iterable[int]) -> list[str]:
        own = self._own_ids(self.records)
        return [own[at] or str(at + 1) for at in rows]

    def row_of(self, case_id: str) -> int | None:
        """The row of the case with this id. It reads no more than the ids, and stops at the first that matches."""
        for at, record in enumerate(self.records):
            fields, seen = self.fields.view(record)
            key = fields.layout(tuple(seen)).keys[FIELDS.index("id")]
            own = None if key is None else seen[key]
            if (plain_text(own) or str(at + 1)) == case_id:
                return at
        return None

    def with_label(self, at: int, label: Label) -> Records:
        """With this label in place of the row's own for the same check. Only what differs is written."""
        try:
            old = read_case(self.records[at], 0, self.fields).stored_label(label.check)
            record = with_label(self.fields, self.records[at], old, label)
        except CaseError as error:
            raise EditError(f"Row {at + 1}: {error}") from None
        return *self.records[:at], record, *self.records[at + 1 :]

    def search(self, text: str) -> Sequence[int]:
        rows: Sequence[int] = range(len(self.records))
        if text := text.strip().casefold():
            rows = [at for at, words in enumerate(map(self._words_of, self.records)) if text in words]
        return rows

    def checked(self, records: Records) -> Records:
        """The records, if they are all cases with different ids."""
        own = self._own_ids(records, strict=True)
        named = list(filter(None, own))
        taken = set(named)
        numbers = map(str, compress(count(1), map(not_, own))) if 0 < len(named) < len(own) else ()
        if len(taken) < len(named) or not taken.isdisjoint(numbers):
            rows: dict[str, int] = {}
            for number, name in enumerate(own, 1):
                if (first := rows.setdefault(name := name or str(number), number)) != number:
                    raise EditError(f"Rows {first} and {number} would both have the id {brief(name)}.")
        return records

    def with_values(self, changes: Iterable[tuple[int, str, Json]]) -> Records:
        """Each change is a row, a field and its value or UNSET. A row past the end is added."""
        records = list(self.records)
        for at, field, value in changes:
            if at >= len(records):
                records += [self._blank()] * (at + 1 - len(records))
            try:
                records[at] = self._with_value(records[at], field, value)
            except CaseError as error:
                raise EditError(f"Row {at + 1}: {error}") from None
        return self._named(records, range(len(self.records), len(records)))

    def typed(self, at: int, field: str, text: str) -> Json:
        """A cell keeps its type: text stays text, and JSON stays JSON. In an empty cell, an object or list is JSON."""
        if not text:
            return UNSET
        if field == "turns" and isinstance(cell_value(field, text), str):
            return [line for line in text.splitlines() if line.strip()]
        if field in EXTRAS:
            return cell_value(field, text)
        if field not in PARTS:
            return list(read_case({"tags": text}, 0).tags) if field == "tags" else text
        old = self.values(at).get(field, UNSET) if at < len(self.records) else UNSET
        if not isinstance(old, str):
            with suppress(ValueError):
                value = parse_json(text)
                if self.fields.table:
                    return value if isinstance(old, dict) and isinstance(value, dict) else text
                return value if old is not UNSET or isinstance(value, dict | list) else text
        return text

    def added(self) -> Records:
        return self._named([*self.records, self._blank()], [len(self.records)])

    def duplicated(self, rows: Sequence[int]) -> Records:
        """The copies follow the last of the rows."""
        end = rows[-1] + 1
        records = [*self.records[:end], *(self._as_copy(self.records[at]) for at in rows), *self.records[end:]]
        return self._named(records, range(end, end + len(rows)), copies=True)

    def without(self, rows: Collection[int]) -> Records:
        gone = set(rows)
        return tuple(record for at, record in enumerate(self.records) if at not in gone)

    def tagged(self, rows: Iterable[int], text: str, *, remove: bool = False) -> Records:
        chosen = {tag.casefold(): tag for tag in read_case({"tags": text}, 0).tags}
        changes = []
        for at in rows:
            old = read_case({"tags": self.values(at).get("tags")}, 0).tags
            others = [tag for tag in old if tag.casefold() not in chosen]
            if len(new := others if remove else [*others, *chosen.values()]) != len(old):
                changes.append((at, "tags", new or UNSET))
        return self.with_values(changes)

    def accepting(self, outputs: Mapping[int, Json]) -> Records:
        """With these outputs as the rows' expected ones."""
        for at, output in outputs.items():
            if output is UNSET:
                raise EditError(f"Row {at + 1} has no output of its own. Run it, and accept the output from Results.")
        records = self.with_values((at, "expectedOutput", output) for at, output in outputs.items())
        for at in outputs if self.fields.table else ():
            if "expectedOutput" not in self.fields.values(records[at]):
                raise EditError(f"Row {at + 1}: a table cannot expect empty text. Continue in a JSON Lines copy.")
        return records

    def pasted(self, block: Sequence[Sequence[Json]], rows: Iterable[int], column: int, *, typed: bool) -> Records:
        """Into `rows` in turn. Under a header row, columns go by name and the cases are added at the end."""
        if typed and self.is_header(block[0]):
            return self._appended(block[0], block[1:])
        if (over := column + max(map(len, block)) - len(TABLE_COLUMNS)) > 0:
            raise EditError(f"The block is {over} too wide for the columns here. Copy it with its header row.")
        return self.with_values(
            (at, field, self.typed(at, field, cell) if typed else cell)
            for at, cells in zip(rows, block, strict=False)
            for field, cell in zip(TABLE_COLUMNS[column:], cells, strict=False)
        )

    def is_header(self, cells: Sequence[str]) -> bool:
        places = [place for place in map(self.fields.place, cells) if place]
        return len(set(places)) > 1 and any(place[0] in PARTS for place in places)

    def _appended(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Records:
        names, cells_as = [name.strip() for name in header], Fields(self.fields.columns, table=True)
        if len(set(filter(None, names))) < len(list(filter(None, names))):
            raise EditError("Two of the pasted columns have the same name.")
        records = list(self.records)
        for number, cells in enumerate(rows, 2):
            if "".join(cells[len(names) :]):
                raise EditError(f"Row {number} of the block has more cells than its header.")
            if "".join(cells).strip():
                record = {name: cell for name, cell in zip(names, cells, strict=False) if name}
                records.append(record if self.fields.table else _as_json(record, cells_as))
        return self._named(records, range(len(self.records), len(records)))

    def _with_value(self, record: Record, field: str, value: Json) -> Record:
        if field == "label":
            return self._with_verdict(record, value)
        # Text in a column named `output.value` stays in that column.
        fields, seen = self.fields.view(record)
        if isinstance(value, str) and fields.layout(tuple(seen)).nested.get(field, {}).keys() == {("value",)}:
            value = as_part(value)
        edited = with_field(self.fields, record, field, value)
        if field != "output" or not (case := self._read(record)) or case.output is None:
            return edited
        # A label stays with the output that it was given for.
        labelled = fingerprint(case.output)
        if value is UNSET or labelled != fingerprint(as_part(value)):
            for label in case.labels:
                if label.verdict and not label.given_for:
                    edited = with_label(self.fields, edited, label, replace(label, given_for=labelled))
        return edited

    def _with_verdict(self, record: Record, value: Json) -> Record:
        """A new label is for the output as it is now. Only a correction keeps the queue of the label before it."""
        old = self.fields.values(record).get("label", UNSET)
        if value == old or (value is UNSET and isinstance(old, dict)):
            return record
        case = self._read(record)
        edited = with_label_field(self.fields, record, "label", "", value)
        if case is None:
            return edited
        label = case.stored_label()
        queue = label.queue if value is not UNSET and case.label_on(case.output) else ""
        return with_label(self.fields, edited, label, replace(label, given_for="", queue=queue))

    def _as_copy(self, record: Record) -> Record:
        """No queue drew a copy, so its labels must not count as a part of the random sample."""
        case = self._read(record)
        for label in case.labels if case else ():
            record = with_label(self.fields, record, label, replace(label, queue=""))
        return record

    def _read(self, record: Record) -> Case | None:
        try:
            return read_case(record, 0, self.fields)
        except CaseError:
            return None

    def _blank(self) -> Record:
        return dict.fromkeys(self.records[0], "") if self.fields.table and self.records else {}

    def _named(self, records: list[Record], new: Sequence[int], *, copies: bool = False) -> Records:
        """Gives a new row an id if it would share one: its original's, or a number that another case has as its id."""
        if new:
            own = self._own_ids(records)
            taken = set(own)
            numbers = (name for name in map(str, count(len(records))) if name not in taken)
            for at in new:
                if own[at] and copies:
                    name = next(name for n in count(2) if (name := f"{own[at]}-{n}") not in taken)
                elif not own[at] and str(at + 1) in taken:
                    name = next(numbers)
                else:
                    continue
                taken.add(name)
                records[at] = with_field(self.fields, records[at], "id", name)
        return tuple(records)

    def _words_of(self, record: Record) -> str:
        if (words := self._words.get(id(record))) is None:
            words = "\n".join([cell_text("", item) for item in record.values()]).casefold()
            if len(words) <= _LONGEST_WORDS_KEPT:
                self._kept.append(record)
                self._words[id(record)] = words
        return words

    def _own_ids(self, records: Sequence[Record], *, strict: bool = False) -> list[str]:
        """Empty for a record that has none. `strict` refuses a record that is not a case."""
        found: list[Json] = [self._ids.get(id(record)) for record in records]
        for at in [at for at, item in enumerate(found) if item is None] if None in found else ():
            record = records[at]
            try:
                case = read_case(record, 0, self.fields)
            except CaseError as error:
                if strict:
                    raise EditError(f"Row {at + 1}: {error}") from None
            else:
                self._kept.append(record)
                self._ids[id(record)] = "" if case.numbered else case.id
            found[at] = self._ids.get(id(record), "")
        return found


def _as_json(row: Record, fields: Fields) -> Record:
    """A table's row as the JSON record that means the same."""
    record = dict(fields.counted(row))
    for key, (part, *path) in fields.view(row)[0].layout(tuple(record)).extras.items():
        if not path:
            record[key] = cell_value(part, record[key])
    return record
