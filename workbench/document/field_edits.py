"""A field of a case written back to its record, under the keys or columns that the record has for it."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from msgspec import UNSET

from workbench.document.extras import take_metadata
from workbench.document.fields import (
    ALL_FIELDS,
    EXTRAS,
    PARTS,
    CaseError,
    Fields,
    Place,
    cell_text,
    folded_key,
    short_name,
)
from workbench.document.model import Record
from workbench.document.paths import with_value_at
from workbench.document.values import Json, brief, describe, same, to_text


def with_field(fields: Fields, record: Record, field: str, value: Json) -> Record:
    """The record with a field set under the keys it already has, or removed if the value is UNSET."""
    fitted, seen = fields.view(record)
    return _written_back(fields, record, seen, dict(_with_field(fitted, seen, field, value)))


def with_place(fields: Fields, record: Record, place: Place, value: Json) -> Record:
    """The same for one field of a check's label, such as `("label_note", "short")`."""
    fitted, seen = fields.view(record)
    edited, key = dict(seen), fitted.layout(tuple(seen)).labels.get(place)
    if value is not UNSET:
        edited[key or _new_key(fitted, place)] = value
    elif key and fields.table:
        edited[key] = ""
    elif key:
        del edited[key]
    return _written_back(fields, record, seen, edited)


def _written_back(fields: Fields, record: Record, seen: Record, edited: dict[str, Json]) -> Record:
    """An edited view of the record as a record, with each changed cell at the path that it came from."""
    for name, steps in fields.paths_into(record).items():
        cell = edited.pop(name, UNSET)
        if cell is seen.get(name, UNSET):
            continue
        try:
            edited = with_value_at(edited, steps, cell)
        except ValueError:
            raise CaseError(f"The path {brief(name)} has no place for this edit. Edit the file itfields.") from None
    return edited


def _with_field(fields: Fields, record: Record, field: str, value: Json) -> Record:
    if field in EXTRAS:
        return _with_extra(fields, record, field, value)
    layout = fields.layout(tuple(record))
    whole = layout.keys[ALL_FIELDS.index(field)]
    own = {(field, *path): key for path, key in layout.nested.get(field, {}).items()}
    own |= {} if whole is None else {(field,): whole}
    if value is UNSET:
        cells = {}
    elif fields.table:
        cells = _table_cells(fields, own, field, value)
    else:
        cells = {(field,): value}
    new = {own.get(place) or _new_key(fields, place): cell for place, cell in cells.items()}
    if fields.table:
        return {**record, **dict.fromkeys(own.values(), ""), **new}
    return {key: item for key, item in record.items() if key in new or key not in own.values()} | new


def _table_cells(fields: Fields, own: Mapping[Place, str], field: str, value: Json) -> dict[Place, str]:
    lists = {place for place, key in own.items() if folded_key(key) in fields.lists}
    if field == "tags" and not lists:
        value = cell_text(field, value)
    cells = _cells_of((field,), value, lists)
    question = ("input", "value")
    if question in cells and len(cells) > 1 and question not in own and ("input",) in own:
        cells["input",] = cells.pop(question)
    return cells


def _with_extra(fields: Fields, record: Record, part: str, value: Json) -> Record:
    own = {key: place[1:] for key, place in fields.placed_extras(record)[1].items() if place[0] == part}
    if value is UNSET or value is None or (part == "metadata" and value == {}):
        value, new = UNSET, {}
    elif part == "metadata":
        new = _metadata_cells(fields, record, own, value)
    else:
        new = {_whole_key(fields, record, part): value}
    if fields.table:
        edited = {**record, **dict.fromkeys(own, ""), **{key: to_text(cell) for key, cell in new.items()}}
    else:
        edited = {key: item for key, item in record.items() if key in new or key not in own} | new
    if value is not UNSET and not same(fields.extras(edited).get(part), value):
        raise CaseError(f"These columns cannot hold {brief(value)} as the {part}. Use a JSON Lines copy.")
    return edited


def _metadata_cells(fields: Fields, record: Record, own: Mapping[str, Place], metadata: Json) -> dict[str, Json]:
    """Each value stays in its column, or gets one. Those that cannot go together under `metadata`."""
    if not isinstance(metadata, dict):
        raise CaseError(f'Metadata must be an object such as {{"tier": "gold"}}, but this is {describe(metadata)}.')
    places = fields.layout(tuple(record)).extras
    paths = {key: place[1:] for key, place in places.items() if place[0] == "metadata"} | dict(own)
    if () not in paths.values():
        taken = {path[0] for path in paths.values()}
        paths |= {key: (key,) for key in fields.unknown(metadata) if key and key == key.strip() and key not in taken}
    rest, cells = dict(metadata), {}
    for key, path in paths.items():
        left = dict(rest)
        with suppress(KeyError):
            value = take_metadata(left, path) if path else UNSET
            if value is not UNSET and (not fields.table or (value and isinstance(value, str))):
                rest, cells[key] = left, value
    if not rest:
        return cells
    whole = _whole_key(fields, record, "metadata")
    if whole in cells:
        rest[whole] = cells[whole]
    return cells | {whole: rest}


def _whole_key(fields: Fields, record: Record, part: str) -> str:
    places = fields.layout(tuple(record)).extras
    return next((key for key, place in places.items() if place == (part,)), None) or _new_key(fields, (part,))


def _new_key(fields: Fields, place: Place) -> str:
    for key in *fields.columns, ".".join((short_name(place[0]), *place[1:])), ".".join(place):
        if fields.named(key) == place:
            return key
    raise CaseError(f"No column can be named {brief('.'.join(place))}. Check the suite's columns.")


def _cells_of(place: Place, value: Json, lists: Collection[Place] = ()) -> dict[Place, str]:
    """A value as a table's cells, if they would read back as its equal. `lists` are the columns that hold lists."""
    if isinstance(value, dict) and value and place[0] in PARTS:
        cells: dict[Place, str] = {}
        for key, item in value.items():
            cells |= _cells_of((*place, key), item, lists)
        return cells
    if isinstance(value, list) and place in lists:
        return {place: to_text(value)}
    if value is None or isinstance(value, dict | list):
        raise CaseError(f"A table's cells are text, and cannot hold {describe(value)}. Use a JSON Lines copy.")
    return {place: to_text(value)}
