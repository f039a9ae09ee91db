"""What a case record means, however its author spelled it."""

from collections.abc import Mapping
from hashlib import sha256
from typing import TypeAlias

import msgspec

from workbench.document.extras import normal_calls
from workbench.document.fields import ALL_FIELDS, LABEL_FIELDS, PLAIN, CaseError, Fields, Layout
from workbench.document.fields import PARTS as PARTS
from workbench.document.labels import Label, Queue, Verdict, plain_text, read_check_labels, read_queue, read_verdict
from workbench.document.model import Record
from workbench.document.values import Json, brief, describe, spelled_number, spelled_truth, to_text

Part: TypeAlias = dict[str, Json] | None


class Case(msgspec.Struct, frozen=True, omit_defaults=True):
    """A part that the record lacks is None and not `{}`, so that two missing parts never compare equal."""

    id: str
    input: Part = None
    output: Part = None
    expected: Part = None
    tags: tuple[str, ...] = ()
    label: Verdict | None = None
    """On the whole output. Ask `label_on` whether it was given for the output at hand."""
    numbered: bool = False
    """Its author gave it no id, so it has its number."""
    label_for: str = ""
    """The fingerprint of the output that was labelled. Without one, the label is for the case's own output."""
    label_note: str = ""
    must_fail: bool = False
    context: Json = None
    """Retrieved passages, usually a text or a list."""
    metadata: dict[str, Json] = {}
    messages: Json = None
    tool_calls: Json = None
    turns: Json = None
    """User messages to send to the target one after another."""
    label_queue: Queue = ""
    check_labels: tuple[Label, ...] = ()

    @property
    def question(self) -> Json:
        """All that a target is asked."""
        return [self.input, self.messages, self.turns] if self.turns else self.input

    @property
    def shown_input(self) -> Part:
        """What a person is shown as its input, which includes any turns."""
        if not self.turns:
            return self.input
        return self.input | {"turns": self.turns} if self.input else as_part(self.turns)

    @property
    def labels(self) -> tuple[Label, ...]:
        """Each `stored_label`, that of the whole output first."""
        return self.stored_label(), *self.check_labels

    def stored_label(self, check: str | None = None) -> Label:
        """That of a check, or of the whole output, even if it is stale. Where there is none, it has no verdict."""
        if not check:
            return Label(self.label, self.label_note, self.label_queue, given_for=self.label_for)
        return next((label for label in self.check_labels if label.is_on(check)), None) or Label(check=check)

    def label_on(self, output: Part, check: str | None = None) -> Label | None:
        """That of a check, or of the whole output, if it has a verdict that was given for this output."""
        label = self.stored_label(check)
        if label.verdict and (label.given_for or fingerprint(self.output)) == fingerprint(output):
            return label
        return None

    def label_of(self, output: Part, check: str | None = None) -> Verdict | None:
        """The verdict of `label_on`."""
        label = self.label_on(output, check)
        return label.verdict if label else None


def with_labels_of(case: Case, other: Case) -> Case:
    """The case with the other's labels and notes in place of its own."""
    return msgspec.structs.replace(case, **{name: getattr(other, name) for name in (*LABEL_FIELDS, "check_labels")})


def unlabelled(case: Case) -> Case:
    """All of the case that a verdict can depend on. One with no label or note is given back itself."""
    return with_labels_of(case, Case("")) if has_label(case) else case


def has_label(case: Case) -> bool:
    """Or any trace of one, such as a note."""
    return bool(case.label or case.check_labels or case.label_note or case.label_for or case.label_queue)


def fingerprint(value: Json) -> str:
    # The prefix stops a spreadsheet from taking it for a number.
    return "sha-" + sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]


def read_case(record: Json, number: int, fields: Fields = PLAIN) -> Case:
    if not isinstance(record, dict):
        if not isinstance(record, Mapping):
            raise CaseError(f"A case must be an object with input, output or expected, but this is {describe(record)}.")
        record = dict(record)
    layout = fields.layout(tuple(record))
    if layout.indirect:
        fields, record = fields.view(record)
        layout = fields.layout(tuple(record))
    if layout.fault:
        raise CaseError(layout.fault)
    keys, extras = layout.keys, fields.extras(record) if layout.extras else None
    check_labels = read_check_labels(record, layout.labels) if layout.labels and _labels_checks(record, layout) else ()
    if layout.nested or fields.lists or fields.absent or (fields.table and not all(record.values())):
        record = fields.values(record)
        keys = tuple(field if field in record else None for field in ALL_FIELDS)
    name, given, output, expected, tags, label, label_for, note, queue, must_fail = keys
    own_id = "" if name is None else _id(record[name])
    # In the order of Case's fields, since keywords are slower and this runs for every case.
    case = Case(
        own_id or str(number),
        None if given is None else as_part(record[given]),
        None if output is None else as_part(record[output]),
        None if expected is None else as_part(record[expected]),
        () if tags is None else _tags(record[tags]),
        None if label is None else read_verdict(record[label]),
        not own_id,
        "" if label_for is None else _of_whole(record[label_for]),
        "" if note is None else _of_whole(record[note]),
        must_fail is not None and _must_fail(record[must_fail]),
    )
    if check_labels or queue is not None:
        came_from = "" if queue is None else read_queue(_of_whole(record[queue]))
        case = msgspec.structs.replace(case, label_queue=came_from, check_labels=check_labels)
    return _with_extras(case, extras) if extras else case


def _with_extras(case: Case, extras: dict[str, Json]) -> Case:
    if "tool_calls" in extras:
        extras["tool_calls"] = normal_calls(extras["tool_calls"])
    if "turns" in extras and spelled_number(to_text(extras["turns"])) is not None:
        # Logs often count their turns under this name.
        extras["metadata"] = extras.get("metadata", {}) | {"turns": extras.pop("turns")}
    return msgspec.structs.replace(case, **extras)


def as_part(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {"value": value}


def is_wrapper(value: Json) -> bool:
    """Whether this is what `as_part` makes of a plain value."""
    return type(value) is dict and len(value) == 1 and not isinstance(value.get("value", value), dict)


def part_value(part: Json) -> Json:
    """A part as people think of it: without the `value` wrapper that `as_part` adds."""
    return part["value"] if is_wrapper(part) else part


def _id(value: Json) -> str:
    if isinstance(value, dict | list):
        raise CaseError(f"A case's id must be text or a number, but this is {describe(value)}.")
    return plain_text(value)


def _labels_checks(record: Record, layout: Layout) -> bool:
    for key in layout.labels.values():
        if type(record[key]) is dict:
            return True
    return layout.labels_checks


def _of_whole(value: Json) -> str:
    """An object under a label's field speaks of checks, and not of the whole output."""
    return "" if isinstance(value, dict) else plain_text(value)


def _must_fail(value: Json) -> bool:
    text = plain_text(value)
    truth = {"": False, "0": False, "1": True}.get(text, spelled_truth(text))
    if truth is None:
        raise CaseError(f"A case's must_fail must be true or false, but this is {brief(value)}.")
    return truth


def _tags(value: Json) -> tuple[str, ...]:
    if value is None:
        return ()
    tags = value.replace(";", ",").split(",") if isinstance(value, str) else value
    if not isinstance(tags, list) or any(isinstance(tag, dict | list) for tag in tags):
        raise CaseError(f"A case's tags must be a list of words, but this is {describe(value)}.")
    return tuple(filter(None, (to_text(tag).strip() for tag in tags)))
