"""A person's verdicts on an output, and how a record spells them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, TypeAlias
from unicodedata import normalize

import msgspec
from msgspec import UNSET

from workbench.document.field_edits import with_field, with_place
from workbench.document.fields import LABEL_FIELDS, CaseError, Fields, Place, folded_key
from workbench.document.model import Record
from workbench.document.values import Json, brief, spelled_truth, to_text

Verdict: TypeAlias = Literal["pass", "fail"]
Queue: TypeAlias = Literal["random", "doubtful", ""]

_VERDICTS: dict[str, Verdict] = {"pass": "pass", "passed": "pass", "1": "pass"}
_VERDICTS |= {"fail": "fail", "failed": "fail", "0": "fail"}
_QUEUES: dict[str, Queue] = {"random": "random", "doubtful": "doubtful", "": "", "none": ""}


class Label(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    verdict: Verdict | None = None
    """None where there is only a note."""
    note: str = ""
    queue: Queue = ""
    """The one that it came from, if any."""
    check: str = ""
    """As the record spells it. Empty for the whole output."""
    given_for: str = ""
    """The fingerprint of the output that was labelled. Without one, the label is for the case's own output."""
    unread: str = ""
    """What the record has in place of a check's verdict. It is reported, and does not stop the case from running."""

    def is_on(self, check: str | None) -> bool:
        """Whether it speaks of this check, or with none of the whole output."""
        return check_key(self.check) == check_key(check or "")


@lru_cache(maxsize=1024)
def check_key(name: str) -> str:
    """What all spellings of a check's name have in common."""
    return folded_key(name.replace(".", " ")) or name


def plain_text(value: Json) -> str:
    return "" if value is None else to_text(value).strip()


def spelled_verdict(text: str) -> Verdict | None:
    """What a label says, as people type it or as pandas writes a column of 1 and 0 that has gaps."""
    text = normalize("NFKC", text).lower().removesuffix(".0").removesuffix(".")
    if verdict := _VERDICTS.get(text):
        return verdict
    if (truth := spelled_truth(text)) is None:
        return None
    return "pass" if truth else "fail"


def read_verdict(value: Json) -> Verdict | None:
    """That on the whole output. An object holds the labels of checks instead."""
    if type(value) is str and (verdict := _VERDICTS.get(value)):
        # The usual spellings are looked up first, since this runs for every case.
        return verdict
    if isinstance(value, dict) or not (text := plain_text(value)):
        return None
    if verdict := spelled_verdict(text):
        return verdict
    raise CaseError(
        f"A case's label must be pass or fail, but this is {brief(value)}. "
        "If it is not a verdict, set `columns: {label: unused}` on the suite."
    )


def read_queue(value: Json) -> Queue:
    queue = _QUEUES.get(plain_text(value).lower())
    if queue is None:
        raise CaseError(f"A case's label_queue must be random, doubtful or empty, but this is {brief(value)}.")
    return queue


def check_cells(record: Record, keys: Mapping[Place, str]) -> Iterator[tuple[str, str, Json]]:
    """The field, check and value of all that a record says of checks, as `label.short` or `label: {short: pass}`."""
    for (field, *check), key in keys.items():
        if check:
            yield field, check[0], record[key]
        elif isinstance(record[key], dict):
            yield from ((field, name.strip(), value) for name, value in record[key].items())


def read_check_labels(record: Record, keys: Mapping[Place, str]) -> tuple[Label, ...]:
    """`keys` are the record's `Layout.labels`."""
    found: dict[str, tuple[str, dict[str, str]]] = {}
    for field, check, value in check_cells(record, keys):
        if text := plain_text(value):
            if not check:
                raise CaseError(f"The case's {field} has a value with no check's name before it.")
            _, texts = found.setdefault(check_key(check), (check, {}))
            if texts.setdefault(field, text) != text:
                raise CaseError(f"The case gives {brief(f'{field}.{check}')} twice. Keep one.")
    return tuple(_check_label(check, texts) for check, texts in found.values())


def _check_label(check: str, texts: Mapping[str, str]) -> Label:
    said = texts.get("label", "")
    verdict, queue = spelled_verdict(said), read_queue(texts.get("label_queue"))
    note, given_for = texts.get("label_note", ""), texts.get("label_for", "")
    return Label(verdict, note, queue, check, given_for, "" if verdict else said)


def with_label(fields: Fields, record: Record, old: Label, new: Label) -> Record:
    """With `new` in place of the record's label `old`. Only what differs is written."""
    for field, before, text in zip(LABEL_FIELDS, _cells(old), _cells(new), strict=True):
        if text != before:
            record = with_label_field(fields, record, field, new.check, text or UNSET)
    return record


def with_label_field(fields: Fields, record: Record, field: str, check: str, value: Json) -> Record:
    """With one of LABEL_FIELDS set for a check or the whole output, or removed if the value is UNSET."""
    by_check = fields.values(record).get(field)
    if not isinstance(by_check, dict):
        by_check = {}
    if not check:
        record = with_field(fields, record, field, value)
        # The key now speaks of the whole output, so each check that was inside it needs a key of its own.
        for name, held in by_check.items():
            record = with_place(fields, record, (field, name), held)
        return record

    places = _own_places(fields, record, field, check)
    names = [name for name in by_check if check_key(name) == check_key(check)]
    if names or (by_check and not places):
        edited = by_check | dict.fromkeys(names or [check], value)
        kept = {name: held for name, held in edited.items() if held is not UNSET}
        record = with_field(fields, record, field, kept or UNSET)
    elif not places:
        places = [(field, check)]
    for place in places:
        record = with_place(fields, record, place, value)
    return record


def _cells(label: Label) -> tuple[str, ...]:
    """In the order of LABEL_FIELDS."""
    return label.verdict or label.unread, label.given_for, label.note, label.queue


def _own_places(fields: Fields, record: Record, field: str, check: str) -> list[Place]:
    fitted, seen = fields.view(record)
    return [place for place in fitted.layout(tuple(seen)).labels if place[0] == field and names_check(place, check)]


def names_check(place: Place, check: str) -> bool:
    """Whether a key with this place holds some field of the check's label."""
    return len(place) == 2 and place[0] in LABEL_FIELDS and check_key(place[1]) == check_key(check)
