"""The project file's JSON Schema, made from the node declarations, for editors to complete and check against."""

from collections.abc import Mapping
from inspect import getdoc

import msgspec

from workbench.document.model import FORMAT
from workbench.document.project_data import MAX_COORDINATE
from workbench.document.targets import KINDS
from workbench.document.values import Json
from workbench.nodes.as_check import PART_NAMES
from workbench.nodes.base import NodeType
from workbench.nodes.settings import settings_of

# Keys are always text, so a name may be written as a whole number.
_TEXT = {"type": ["string", "integer", "null"]}
_MODELS = {"anyOf": [_TEXT, {"type": "array", "items": {"type": "string", "pattern": r"\S"}, "minItems": 1}]}
_CHECK_KEYS = {
    "from": {
        "description": f"For each input, or for the first, a path that starts with one of: {', '.join(PART_NAMES)}.",
        "type": ["object", "string", "null"],
        "additionalProperties": {"type": "string"},
    },
    "replies": {"description": "Which replies of a conversation it judges.", "enum": ["last", "every", None]},
    "not": {"description": "Inverts the verdict, but never an error.", "type": ["boolean", "null"]},
    "min_pass_rate": {"description": "The share of cases that must pass it.", "type": ["number", "string", "null"]},
    "threshold": {"description": "The lowest score that passes.", "type": ["number", "null"]},
    "message": {"description": "Shown before the reason when the check fails.", **_TEXT},
    "optional": {"description": "On a branch that was not taken, leave it out.", "type": ["boolean", "null"]},
}


def project_schema(types: Mapping[str, type[NodeType]]) -> dict[str, Json]:
    coordinate = {"type": "number", "minimum": -MAX_COORDINATE, "maximum": MAX_COORDINATE}
    position = {"type": "array", "items": coordinate, "minItems": 2, "maxItems": 2}
    graph = _record(
        description=_TEXT,
        nodes=_by_name({"$ref": "#/$defs/node"}, "Each node by its name."),
        checks=_by_name({"$ref": "#/$defs/check"}, "Each check by its name: a node and its Output in one."),
    )
    definitions = {"node": _node(types, "node"), "check": _node(types, "check")}
    for name in sorted(types):
        definitions |= {f"{name}_node": _settings(types[name]), f"{name}_check": _check(name, types[name])}
    panel = {"type": "object", "required": ["type"], "properties": {"sample": {"type": ["object", "null"]}}}
    project = _record(
        format={"const": FORMAT},
        description=_TEXT,
        models=_by_name(_MODELS, "A model for each role, as local or ENDPOINT:NAME, or a list to ask in turn."),
        graphs=_by_name(graph, "Each graph by its name."),
        suites=_by_name(_suite(), "Each suite by its name."),
        panels=_by_name(panel, "Each panel by its name: the settings of a node, and a sample to try them on."),
        layout=_by_name(_by_name(position, "[x, y] by node."), "Positions on the canvas, by graph."),
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Validation Workbench project",
        **project,
        "type": "object",
        "required": ["format"],
        "$defs": definitions,
    }


def _record(**properties: Json) -> dict[str, Json]:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def _by_name(item: Json, description: str) -> dict[str, Json]:
    return {"description": description, "type": ["object", "null"], "additionalProperties": item}


def _suite() -> dict[str, Json]:
    case = {
        "type": "object",
        "properties": {
            "id": {"description": "Unique in the suite.", "not": {"type": ["object", "array"]}},
            "input": {"description": "What the target is given."},
            "output": {"description": "The recorded output."},
            "expectedOutput": {"description": "What the output should be. Also spelled expected."},
            "context": {"description": "Retrieved passages: a text or a list."},
            "metadata": {"description": "Anything else about the case. Other keys join it."},
            "messages": {"description": "The conversation."},
            "tool_calls": {"description": "The calls that were made, each with its name and arguments."},
            "tags": {"type": ["array", "string", "null"]},
            "label": {"description": "A person's own verdict: pass or fail, or an object of them by check."},
            "label_for": {"description": "The fingerprint of the output that was labelled."},
            "label_note": {"description": "Why it has that label."},
            "label_queue": {"description": "The queue that the label came from: random or doubtful."},
            "must_fail": {"description": "The case passes only if the validator fails its recorded output."},
        },
    }
    target = {
        "description": "What makes each case's output.",
        "anyOf": [{"enum": ["recorded", None]}, *map(_target, KINDS)],
    }
    variant = _record(target=target, models=_by_name(_MODELS, "Models by role, for this variant's target alone."))
    variant["type"] = ["object", "null"]
    return _record(
        description=_TEXT,
        validator={"description": "The graph that checks each case.", **_TEXT},
        target=target,
        variants=_by_name(variant, "Targets and models to compare on the same cases, under the same validator."),
        min_pass_rate={"description": "The share of cases that must pass.", "type": ["number", "string"]},
        encoding={"description": "The case file's encoding, such as cp1252, where it is not UTF-8.", "type": "string"},
        min_kappa={"description": "The agreement with the labels that calibrate needs.", "type": ["number", "string"]},
        random_sample={"description": "Whether the labelled cases were chosen at random.", "type": "boolean"},
        fitted_to_labels={"description": "Whether the validator learned from the random labels.", "type": "boolean"},
        harmless=_by_name(_TEXT, "Mutants that may survive: what each changed, by its key."),
        cases={"description": "The cases, or their file's path.", "type": ["array", "string", "null"], "items": case},
        columns=_by_name(
            {"type": "string"},
            "The field that each column, or path into a record, holds, such as Question: input, "
            "Passages: context as list, or unused.",
        ),
    )


def _target(kind: str) -> dict[str, Json]:
    loose = {
        **dict.fromkeys(("graph", "reply", "context", "tool_calls"), _TEXT),
        "prompt": {
            "description": "A text, a list of messages, or {file: PATH}.",
            "type": ["string", "array", "object"],
        },
        "command": {"type": ["array", "string"]},
        "headers": {"type": "object"},
        "query": {"description": "A template like the body, of an object that is added to the address's query."},
        "body": {"description": "A JSON template, as data or as text, with marks such as {{messages}}."},
    }
    fields = msgspec.structs.fields(KINDS[kind])
    return _record(**{item.name: loose.get(item.name) or msgspec.json.schema(item.type) for item in fields}) | {
        "required": [kind]
    }


def _node(types: Mapping[str, type[NodeType]], role: str) -> dict[str, Json]:
    names = sorted(types)
    return {
        "type": "object",
        "required": ["type"],
        "properties": {
            # Other packages add types, so the built-in ones are offered and not required.
            "type": {"anyOf": [{"enum": names}, {"type": "string"}]},
            "in": _by_name(_TEXT, "For each input, node.port, or node for its first output."),
            **(_CHECK_KEYS if role == "check" else {}),
        },
        "allOf": [
            {"if": {"properties": {"type": {"const": name}}}, "then": {"$ref": f"#/$defs/{name}_{role}"}}
            for name in names
        ],
    }


def _check(name: str, node_type: type[NodeType]) -> dict[str, Json]:
    settings = {item.name: {"$ref": f"#/$defs/{name}_node/properties/{item.name}"} for item in settings_of(node_type)}
    return _record(**dict.fromkeys(("type", "in", *_CHECK_KEYS), True) | settings)


def _settings(node_type: type[NodeType]) -> dict[str, Json]:
    settings = {
        item.name: msgspec.json.schema(item.type) | ({} if item.default is msgspec.UNSET else {"default": item.default})
        for item in settings_of(node_type)
    }
    return {"description": getdoc(node_type), **_record(**{"type": True, "in": True}, **settings)}
