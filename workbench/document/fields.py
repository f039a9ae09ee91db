"""Which key or column of a record holds which field of its case."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

import msgspec
from msgspec import UNSET

from workbench.document.datasets import DATA_SETS
from workbench.document.errors import WorkbenchError
from workbench.document.extras import add_metadata, cell_value
from workbench.document.list_cells import read_list
from workbench.document.model import Record
from workbench.document.paths import Steps, plain_steps, value_at
from workbench.document.values import Json, brief, to_text

PARTS = ("input", "output", "expectedOutput")
EXTRAS = ("context", "metadata", "messages", "tool_calls", "turns")
"""The parts that are given as they are, with no `value` wrapper. No shape of them makes a record unreadable."""
GIVEN = (*PARTS, *EXTRAS, "target")
"""All that a validator can be given."""
FIELDS = ("id", *PARTS, "tags", "label")
MARKS = ("label_for", "label_note", "label_queue", "must_fail")
"""Fields that labelling and Mutate write. The case table has no columns for them."""
LABEL_FIELDS = ("label", "label_for", "label_note", "label_queue")
"""Each speaks of the whole output, or of the check whose name follows it after a dot."""
ALL_FIELDS = (*FIELDS, *MARKS)
TABLE_COLUMNS = (*FIELDS, *EXTRAS)
"""Those of the case table."""
UNUSED = "unused"
AS_LIST = " as list"
"""After a field in a mapping: the column's cells spell lists."""

Place = tuple[str, ...]
"""A field, then the path to a value inside it. Empty for a key that is not used."""

_SPELLINGS = {name.lower().replace("_", ""): name for name in (*ALL_FIELDS, *EXTRAS)} | {"expected": "expectedOutput"}
_NESTING = (*PARTS, "metadata")
_DEEPEST = 20


class CaseError(WorkbenchError):
    """A record that is not a case. Whoever read it adds the place."""


class Layout(msgspec.Struct, frozen=True):
    keys: tuple[str | None, ...]
    """The key of each of ALL_FIELDS."""
    nested: dict[str, dict[Place, str]]
    """By part, the key of each path inside it."""
    fault: str
    extras: dict[str, Place] = {}
    """The place among EXTRAS of every other key that is used, the one with the best claim first."""
    indirect: bool = False
    """A known data set's names or a path bear on these keys, so the record is read through `Fields.view`."""
    labels: dict[Place, str] = {}
    """The key of each of LABEL_FIELDS, alone or with a check's name."""
    labels_checks: bool = False
    """One of those has a check's name."""


def folded_key(key: str) -> str:
    """A name without its letter case and word separators. In a path, `[-1]` stays apart from `[1]`."""
    return "".join(key.lower().replace("[-", "[~").replace("_", " ").replace("-", " ").split())


def short_name(field: str) -> str:
    return "expected" if field == "expectedOutput" else field


def place_named(key: str) -> Place:
    """What a key stands for, whatever its letter case and word separators."""
    head, *path = (step.strip() for step in key.split("."))
    field = _SPELLINGS.get(folded_key(head))
    if field in LABEL_FIELDS and any(path):
        return field, key.partition(".")[2].strip()
    if not field or (path and (field not in _NESTING or not all(path) or len(path) > _DEEPEST)):
        return ()
    return field, *path


def place_mapped(choice: str) -> Place:
    """Where a suite's `columns` sends a column, such as to `output.name` or `context as list`."""
    place = place_named(choice.removesuffix(AS_LIST))
    takes_list = place and place[0] in (*PARTS, *EXTRAS, "tags")
    return place if takes_list or not choice.endswith(AS_LIST) else ()


def listed(names: Iterable[str]) -> str:
    shown = [brief(name, 40) for name in names]
    return ", ".join(shown[:30]) + (f" and {len(shown) - 30} more" if len(shown) > 30 else "")


def how_to_map(columns: Mapping[str, str]) -> str:
    example = ", ".join(f"{brief(name, 40)}: {field}" for name, field in columns.items())
    return f"Say which is which with `columns: {{{example}}}` on the suite, or with Columns in the window."


class Fields:
    """One suite's way to read and edit records. `columns` is its mapping; in a `table`, every cell is text."""

    def __init__(
        self, columns: Mapping[str, str] | None = None, *, table: bool = False, shown_dates: bool = False
    ) -> None:
        self.columns, self.table = columns or {}, table
        self.shown_dates = shown_dates
        """A workbook's dates read as they are shown, to be judged as text. Otherwise they read as 2024-01-31."""
        self._mapped = {folded_key(name): place_mapped(target) for name, target in self.columns.items()}
        self.lists = {folded_key(name) for name, target in self.columns.items() if target.endswith(AS_LIST)}
        self.paths = {name: steps for name in self.columns if len(steps := plain_steps(name) or ()) > 1}
        """The names in the mapping that may be paths into a record."""
        self.absent: Collection[str] = ()
        """Keys that are empty, and stand for no value."""
        self.layout = lru_cache(maxsize=256)(self._layout)
        self._fitted = lru_cache(maxsize=256)(self._fit)

    def view(self, record: Record) -> tuple["Fields", Record]:
        """The record with a key for each path that finds something, and fields that read it by its keys alone."""
        keys = tuple(record)
        if not self.layout(keys).indirect:
            return self, record
        record = dict(record)
        found = {name: value_at(record, steps) for name, steps in self.paths_into(keys).items()}
        cells = {name: to_text(value) if self.table else value for name, value in found.items() if value is not UNSET}
        seen = {**record, **cells}
        implied = self.implied(keys)
        # Such files write every key, with null or an empty cell for a value that they lack.
        blank = tuple(key for key in keys if record[key] in (None, "") and (key in implied or self.place(key)))
        return self._fitted(keys, blank), seen

    def implied(self, keys: Collection[str]) -> dict[str, str]:
        """What a known data set's names add to the mapping. They give only fields that nothing else gives."""
        present = {folded_key(key): key for key in keys}
        taken = self._fields_given(keys)
        implied: dict[str, str] = {}
        for data_set in DATA_SETS:
            sign = folded_key(data_set.sign)
            given = {
                present[folded_key(name)]: choice
                for name, choice in data_set.columns.items()
                if folded_key(name) in present
            }
            if sign not in present or all(folded_key(key) == sign for key in given):
                continue
            if sign in self._mapped:
                # Runs of a suite that maps the file itself know its cases by their numbers.
                taken.add("id")
            for key in self.unknown(given):
                field, *inside = place_mapped(given[key])
                if key not in implied and (inside or field not in taken):
                    implied[key] = given[key]
                    taken.add(field)
        return implied

    def _fields_given(self, keys: Collection[str]) -> set[str]:
        """A column that is only named `context` does not count: in DeepEval it holds the ideal passages."""
        given = set()
        for name in *keys, *self.paths_into(keys):
            place = self.named(name)
            is_beside = len(place) > 1 and place[0] in ("input", "metadata")
            if place and not is_beside and (place != ("context",) or folded_key(name) in self._mapped):
                given.add(place[0])
        return given

    def paths_into(self, keys: Collection[str]) -> dict[str, Steps]:
        """A key that is spelled like the path outranks it."""
        literal = set(map(folded_key, keys)) if self.paths else ()
        return {
            name: steps for name, steps in self.paths.items() if steps[0] in keys and folded_key(name) not in literal
        }

    def _fit(self, keys: tuple[str, ...], blank: tuple[str, ...]) -> "Fields":
        implied = self.implied(keys)
        absent = {key for key in blank if key in implied}
        for key, choice in list(implied.items()):
            field, *inside = place_mapped(choice)
            rivals = [other for other in keys if self.place(other)[:1] == (field,)] if inside else []
            if rivals and (key in blank or not set(rivals) <= set(blank)):
                implied[key] = UNUSED if key in blank else f"metadata.{key}"
            else:
                absent.update(rivals)
        for name, (start, *_) in self.paths_into(keys).items():
            place = self.named(str(start))
            # The label of a check stands beside that of the whole output, and does not take its place.
            is_beside = len(self.named(name)) > 1 and self.named(name)[0] in LABEL_FIELDS
            if place and place[0] != "metadata" and place[:1] == self.named(name)[:1] and not is_beside:
                implied[str(start)] = f"metadata.{start}"
        return _ByKeys({**self.columns, **implied}, absent, table=self.table)

    def place(self, key: str) -> Place:
        """Among ALL_FIELDS, which are what tells a header or a case from other rows."""
        place = self.named(key)
        return () if place and place[0] in EXTRAS else place

    def named(self, key: str) -> Place:
        """What the mapping, or else the key's own name, says that it holds."""
        return self._mapped[folded_key(key)] if folded_key(key) in self._mapped else place_named(key)

    def unknown(self, keys: Iterable[str]) -> list[str]:
        """Those that neither name a field nor are in the mapping."""
        return [key for key in keys if not place_named(key) and folded_key(key) not in self._mapped]

    def with_lists(self, record: Record) -> Record:
        """With a list for each text in a column that is mapped as one."""
        if not self.lists:
            return record
        read = dict(record)
        for key, cell in record.items():
            if cell and isinstance(cell, str) and folded_key(key) in self.lists:
                try:
                    read[key] = read_list(cell)
                except ValueError as error:
                    raise CaseError(f"{brief(key)} is mapped as a list, but {brief(cell)} is none: {error}.") from None
        return read

    def extras(self, record: Record) -> dict[str, Json]:
        """Those of EXTRAS that the record has. Every key that is nothing else is in `metadata`."""
        fields, record = self.view(record)
        return fields.placed_extras(record)[0]

    def placed_extras(self, record: Record) -> tuple[dict[str, Json], dict[str, Place]]:
        """Those of a viewed record, and where the value of each key went."""
        parts: dict[str, Json] = {}
        metadata: dict[str, Json] = {}
        went = {}
        record = self.with_lists(record)
        for key, place in self.layout(tuple(record)).extras.items():
            value, (part, *path) = record[key], place
            if (self.table and value == "") or (value is None and not path):
                continue
            if self.table and not path and isinstance(value, str):
                value = cell_value(part, value)
            if part != "metadata" and part not in parts:
                parts[part], went[key] = value, place
            elif place == ("metadata",) and isinstance(value, dict) and not metadata:
                metadata, went[key] = dict(value), place
            else:
                went[key] = ("metadata", *add_metadata(metadata, path or [key], key, value))
        if metadata:
            parts["metadata"] = metadata
        return parts, went

    def counted(self, record: Record) -> Record:
        """Without a table's empty cells, except those of the input and output, which are empty text."""
        if not self.table or all(record.values()):
            return record
        layout = self.layout(tuple(record))
        if layout.indirect:
            fields, seen = self.view(record)
            return {key: cell for key, cell in fields.counted(seen).items() if key in record}
        judged: set[str | None] = set()
        for part in "input", "output":
            whole, inner = layout.keys[FIELDS.index(part)], layout.nested.get(part, {}).values()
            if any(map(record.get, inner)) or whole is None:
                judged.update(inner)
            else:
                judged.add(whole)
        return {key: cell for key, cell in record.items() if cell or key in judged}

    def values(self, record: Record) -> dict[str, Json]:
        """By field."""
        fields, record = self.view(record)
        return fields._values(record)

    def _values(self, record: Record) -> dict[str, Json]:
        record = self.with_lists(self.counted(record))
        layout = self.layout(tuple(record))
        values = {field: record[key] for field, key in zip(ALL_FIELDS, layout.keys, strict=True) if key is not None}
        for part, paths in layout.nested.items():
            if part == "input" and part in values:
                values[part] = _beside_fields(values[part], paths)
            elif part in values:
                raise CaseError(f"The case's {short_name(part)} is given both whole and as {listed(paths.values())}.")
            for (*parents, name), key in paths.items():
                holder = values.setdefault(part, {})
                for parent in parents:
                    holder = holder.setdefault(parent, {})
                holder[name] = record[key]
        return values

    def _layout(self, keys: tuple[str, ...]) -> Layout:
        if self.paths_into(keys) or self.implied(keys):
            return Layout((None,) * len(ALL_FIELDS), {}, "", indirect=True)
        return self._direct_layout(keys)

    def _direct_layout(self, keys: tuple[str, ...]) -> Layout:
        found: dict[Place, str] = {}
        fault = ""
        for key in keys:
            if (place := self.place(key)) and found.setdefault(place, key) != key:
                fault = f'"{found[place]}" and "{key}" both give the case\'s {".".join(place)}. Keep one.'
        nested: dict[str, dict[Place, str]] = {}
        for place, key in found.items():
            if len(place) > 1 and place[0] not in LABEL_FIELDS:
                nested.setdefault(place[0], {})[place[1:]] = key
            for outer in (found[place[:end]] for end in range(2, len(place)) if place[:end] in found):
                return Layout((None,) * len(ALL_FIELDS), {}, f'"{key}" is inside "{outer}". Keep one.')
        is_case = any(place[0] in PARTS for place in found) or ("turns",) in map(self.named, keys)
        if (unknown := self.unknown(keys)) and not is_case:
            from workbench.document.guessing import guess_columns

            hint = how_to_map(guess_columns(unknown, FIELDS) or {unknown[-1]: "output"})
            fault = f"A case needs input, output or expected, but this one has only {listed(keys)}. {hint}"
        whole = tuple(found.get((field,)) for field in ALL_FIELDS)
        labels = {place: key for place, key in found.items() if place[0] in LABEL_FIELDS}
        labels_checks = any(len(place) > 1 for place in labels)
        return Layout(whole, nested, fault, self._extra_places(keys), labels=labels, labels_checks=labels_checks)

    def _extra_places(self, keys: tuple[str, ...]) -> dict[str, Place]:
        named = {key: place for key in keys if (place := self.named(key)) and place[0] in EXTRAS}
        ranked = sorted(named, key=lambda key: (len(named[key]), folded_key(key) not in self._mapped))
        return {key: named[key] for key in ranked} | {key: ("metadata", key) for key in self.unknown(keys)}


class _ByKeys(Fields):
    """Reads the records of `Fields.view`. It looks for no paths or known names."""

    def __init__(self, columns: Mapping[str, str], absent: Collection[str], *, table: bool) -> None:
        super().__init__(columns, table=table)
        self.paths, self.absent = {}, absent

    def counted(self, record: Record) -> Record:
        return {key: cell for key, cell in super().counted(record).items() if key not in self.absent}

    def _layout(self, keys: tuple[str, ...]) -> Layout:
        return self._direct_layout(keys)


def cell_text(field: str, value: Json) -> str:
    if field == "tags" and isinstance(value, list):
        return ", ".join(map(to_text, value))
    return "" if value is UNSET else to_text(value)


def _beside_fields(whole: Json, paths: Mapping[Place, str]) -> dict[str, Json]:
    """An input that further fields are about to join. A plain one becomes their neighbour `value`."""
    given = dict(whole) if isinstance(whole, dict) else {"value": whole}
    if twice := [key for path, key in paths.items() if path[0] in given]:
        raise CaseError(f"The case's input is given both whole and as {listed(twice)}.")
    return given


PLAIN = Fields()
