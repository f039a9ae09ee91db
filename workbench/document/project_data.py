"""Projects and graphs to and from plain JSON, in the shape of the project file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.document.case import read_case
from workbench.document.encoding import encoding_fault
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.fields import UNUSED, CaseError, Fields, place_mapped
from workbench.document.model import (
    FIRST_INPUT,
    FORMAT,
    Check,
    Graph,
    Node,
    Panel,
    Position,
    Project,
    Record,
    Suite,
    Variant,
    Wire,
    name_fault,
)
from workbench.document.roles import join_models, split_models
from workbench.document.targets import Target, target_from_data, target_to_data
from workbench.document.values import Json, as_share, brief, describe
from workbench.document.yaml_reader import Keys

MAX_COORDINATE = 10**9

_SUITE_KEYS = (
    "description",
    "target",
    "variants",
    "validator",
    "min_pass_rate",
    "min_kappa",
    "random_sample",
    "fitted_to_labels",
    "cases",
    "encoding",
    "columns",
    "harmless",
)


class DataError(WorkbenchError):
    """Data that is not a project or graph. `keys` lead to the fault."""

    def __init__(self, keys: Keys, cause: str) -> None:
        super().__init__(cause)
        self.keys, self.cause = keys, cause


def to_data(project: Project) -> dict[str, Json]:
    return _filled(
        format=FORMAT,
        description=project.description,
        models=_models_data(project.models),
        graphs={name: _graph_data(graph) for name, graph in project.graphs.items()},
        suites={name: _suite_data(suite) for name, suite in project.suites.items()},
        panels={name: _panel_data(panel) for name, panel in project.panels.items()},
        layout={name: layout for name, graph in project.graphs.items() if (layout := _layout_data(graph))},
    )


def from_data(data: Json) -> Project:
    if not isinstance(data, dict) or "format" not in data:
        raise DataError((), f'This is not a project file, which starts with "format: {FORMAT}".')
    check_format(data["format"])
    _object(data, (), "A project", ("format", "description", "models", "graphs", "suites", "panels", "layout"))
    layout = _object(data.get("layout"), ("layout",), "The layout")
    return Project(
        description=_text(data.get("description"), ("description",)),
        models=_models(data.get("models"), ("models",)),
        graphs={
            name: _placed(_graph(graph, ("graphs", name)), layout.get(name), ("layout", name))
            for name, graph in _named(data.get("graphs"), ("graphs",)).items()
        },
        suites={
            name: _suite(suite, ("suites", name)) for name, suite in _named(data.get("suites"), ("suites",)).items()
        },
        panels={
            name: _panel(panel, ("panels", name)) for name, panel in _named(data.get("panels"), ("panels",)).items()
        },
    )


def check_format(number: Json) -> None:
    if type(number) in (int, float) and number > FORMAT:
        cause = f"This file has format {number}, and this version reads format {FORMAT}. Update Validation Workbench."
        raise DataError(("format",), cause)
    if isinstance(number, bool) or number != FORMAT:
        raise DataError(("format",), f"The format must be the number {FORMAT}, but this is {describe(number)}.")


def graph_to_data(graph: Graph) -> dict[str, Json]:
    return _graph_data(graph) | _filled(layout=_layout_data(graph))


def graph_from_data(data: Json) -> Graph:
    fields = dict(_object(data, (), "A graph", ("description", "nodes", "checks", "layout")))
    layout = fields.pop("layout", None)
    return _placed(_graph(fields, ()), layout, ("layout",))


def _filled(**fields: Json) -> dict[str, Json]:
    return {key: value for key, value in fields.items() if value}


def _graph_data(graph: Graph) -> dict[str, Json]:
    nodes = {name: _node_data(node) for name, node in graph.nodes.items() if not node.check}
    checks = {name: _node_data(node) | _check_data(node.check) for name, node in graph.nodes.items() if node.check}
    return _filled(description=graph.description, nodes=nodes, checks=checks)


def _check_data(check: Check) -> dict[str, Json]:
    data = _filled(**{"from": check.sources.get(FIRST_INPUT) or dict(check.sources), "not": check.negated})
    if check.threshold is not None:
        data["threshold"] = check.threshold
    if check.every_reply:
        data["replies"] = "every"
    return data | _filled(min_pass_rate=check.min_pass_rate, message=check.message, optional=check.optional)


def _node_data(node: Node) -> dict[str, Json]:
    wires = {port: str(wire) for port, wire in node.wires.items()}
    return {"type": node.type, **node.settings} | ({"in": wires} if wires else {})


def _panel_data(panel: Panel) -> dict[str, Json]:
    return {"type": panel.type, **panel.settings} | _filled(sample=dict(panel.sample))


def _layout_data(graph: Graph) -> dict[str, Json]:
    return {name: list(graph.positions[name]) for name in graph.nodes if name in graph.positions}


def _suite_data(suite: Suite) -> dict[str, Json]:
    return _filled(
        description=suite.description,
        target=target_to_data(suite.target),
        variants={name: _variant_data(variant) for name, variant in suite.variants.items()},
        validator=suite.validator,
        min_pass_rate=suite.min_pass_rate if suite.min_pass_rate != 1 else None,
        min_kappa=suite.min_kappa,
        random_sample=suite.random_sample or None,
        fitted_to_labels=suite.fitted_to_labels or None,
        cases=suite.cases if isinstance(suite.cases, str) else [dict(record) for record in suite.cases],
        encoding=suite.encoding,
        columns=dict(suite.columns),
        harmless=dict(suite.harmless),
    )


def _variant_data(variant: Variant) -> dict[str, Json]:
    target = None if variant.target is None else target_to_data(variant.target) or "recorded"
    return _filled(target=target, models=_models_data(variant.models))


def _models_data(models: Mapping[str, str]) -> dict[str, Json]:
    data: dict[str, Json] = {}
    for role, text in models.items():
        listed = split_models(text)
        data[role] = listed if len(listed) > 1 else text
    return data


def _object(data: Json, keys: Keys, what: str, known: Sequence[str] | None = None) -> Mapping[str, Json]:
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise DataError(keys, f'{what} must be an object of "name: value" entries, but this is {describe(data)}.')
    for key in data:
        if known is not None and key not in known:
            hint = did_you_mean(key, known) or f" It can have: {', '.join(known)}."
            raise DataError((*keys, key), f"{what} has no key {brief(key)}.{hint}")
    return data


def _named(data: Json, keys: Keys, *, node: bool = False) -> Mapping[str, Json]:
    items = _object(data, keys, f'"{keys[-1]}"')
    for name in items:
        if fault := name_fault(name, node=node):
            raise DataError((*keys, name), fault)
    return items


def _text(data: Json, keys: Keys) -> str:
    # Keys are always text, so a graph or node can be named 1.
    if data is None or type(data) in (str, int):
        return "" if data is None else str(data)
    hint = "" if isinstance(data, dict | list) else " Put it in quotes."
    raise DataError(keys, f"{brief(keys[-1])} must be text, but this is {describe(data)}.{hint}")


def _graph(data: Json, keys: Keys) -> Graph:
    fields = _object(data, keys, "A graph", ("description", "nodes", "checks"))
    written = _named(fields.get("nodes"), (*keys, "nodes"), node=True)
    nodes = {name: _node(node, (*keys, "nodes", name)) for name, node in written.items()}
    for name, check in _named(fields.get("checks"), (*keys, "checks"), node=True).items():
        if name in nodes:
            raise DataError((*keys, "checks", name), f"A check and a node are both named {brief(name)}. Rename one.")
        nodes[name] = _check(check, (*keys, "checks", name))
    return Graph(nodes, _text(fields.get("description"), (*keys, "description")))


def _check(data: Json, keys: Keys) -> Node:
    fields = dict(_object(data, keys, "A check"))
    rate, threshold = fields.pop("min_pass_rate", None), fields.pop("threshold", None)
    if threshold is not None and type(threshold) not in (int, float):
        raise DataError((*keys, "threshold"), f'"threshold" must be a number, but this is {describe(threshold)}.')
    replies = fields.pop("replies", None)
    if replies not in (None, "last", "every"):
        raise DataError((*keys, "replies"), f'"replies" must be last or every, but this is {brief(replies)}.')
    check = Check(
        sources=_sources(fields.pop("from", None), (*keys, "from")),
        negated=_switch(fields.pop("not", None), (*keys, "not")),
        min_pass_rate=None if rate is None else _share(rate, (*keys, "min_pass_rate")),
        threshold=threshold,
        message=_text(fields.pop("message", None), (*keys, "message")),
        optional=_switch(fields.pop("optional", None), (*keys, "optional")),
        every_reply=replies == "every",
    )
    return replace(_node(fields, keys), check=check)


def _sources(data: Json, keys: Keys) -> dict[str, str]:
    if data is None:
        return {}
    paths = data if isinstance(data, dict) else {FIRST_INPUT: data}
    if data == {FIRST_INPUT: paths.get(FIRST_INPUT)} or (FIRST_INPUT in paths and len(paths) > 1):
        raise DataError(keys, 'An input in "from" needs a name.')
    for port, path in paths.items():
        if not isinstance(path, str) or not path.strip():
            cause = f'"from" takes a path into the case, such as output.city, but this is {describe(path)}.'
            raise DataError((*keys, port), cause)
    return paths


def _switch(data: Json, keys: Keys) -> bool:
    if data is not None and not isinstance(data, bool):
        raise DataError(keys, f"{brief(keys[-1])} must be true or false, but this is {describe(data)}.")
    return bool(data)


def _node(data: Json, keys: Keys) -> Node:
    settings = dict(_object(data, keys, "A node"))
    type_name = _text(settings.pop("type", None), (*keys, "type"))
    if not type_name:
        raise DataError(keys, f'The node {brief(keys[-1])} needs a "type".')
    wires = _object(settings.pop("in", None), (*keys, "in"), '"in"')
    sources = {port: _text(source, (*keys, "in", port)) for port, source in wires.items()}
    return Node(type_name, settings, {port: Wire.parse(source) for port, source in sources.items() if source})


def _panel(data: Json, keys: Keys) -> Panel:
    settings = dict(_object(data, keys, "A panel"))
    sample = _object(settings.pop("sample", None), (*keys, "sample"), '"sample"')
    node = _node(settings, keys)
    if node.wires:
        raise DataError((*keys, "in"), "A panel has no wires.")
    return Panel(node.type, node.settings, sample)


def _placed(graph: Graph, data: Json, keys: Keys) -> Graph:
    layout = _object(data, keys, "A graph's layout")
    positions = {name: _position(layout[name], (*keys, name)) for name in graph.nodes if name in layout}
    return replace(graph, positions=positions)


def _position(data: Json, keys: Keys) -> Position:
    numbers = isinstance(data, list) and len(data) == 2 and all(type(each) in (int, float) for each in data)
    if not numbers or not all(abs(each) <= MAX_COORDINATE for each in data):
        raise DataError(keys, f"A position must be [x, y], each within ±{MAX_COORDINATE:,}, but this is {brief(data)}.")
    return round(data[0]), round(data[1])


def _suite(data: Json, keys: Keys) -> Suite:
    fields = _object(data, keys, "A suite", _SUITE_KEYS)
    harmless = _object(fields.get("harmless"), (*keys, "harmless"), '"harmless"')
    columns = _columns(fields.get("columns"), (*keys, "columns"))
    variants = _named(fields.get("variants"), (*keys, "variants"))
    return Suite(
        validator=_text(fields.get("validator"), (*keys, "validator")),
        target=_target(fields.get("target"), (*keys, "target")),
        variants={name: _variant(variant, (*keys, "variants", name)) for name, variant in variants.items()},
        cases=_cases(fields.get("cases"), (*keys, "cases"), Fields(columns)),
        encoding=_encoding(fields.get("encoding"), (*keys, "encoding")),
        columns=columns,
        min_pass_rate=_share(fields.get("min_pass_rate", 1), (*keys, "min_pass_rate")),
        min_kappa=_share(fields["min_kappa"], (*keys, "min_kappa")) if "min_kappa" in fields else None,
        random_sample=_switch(fields.get("random_sample"), (*keys, "random_sample")),
        fitted_to_labels=_switch(fields.get("fitted_to_labels"), (*keys, "fitted_to_labels")),
        harmless={key: _text(change, (*keys, "harmless", key)) for key, change in harmless.items()},
        description=_text(fields.get("description"), (*keys, "description")),
    )


def _variant(data: Json, keys: Keys) -> Variant:
    fields = _object(data, keys, "A variant", ("target", "models"))
    target = None if fields.get("target") is None else _target(fields["target"], (*keys, "target"))
    return Variant(target, _models(fields.get("models"), (*keys, "models")))


def _models(data: Json, keys: Keys) -> dict[str, str]:
    return {role: _role(models, (*keys, role)) for role, models in _named(data, keys).items()}


def _role(data: Json, keys: Keys) -> str:
    if not isinstance(data, list):
        return _text(data, keys)
    example = "such as [local, openai:NAME], with no space after a colon"
    if not data:
        raise DataError(keys, f"The role {brief(keys[-1])} lists no model. Give it one or more, {example}.")
    for place, model in enumerate(data):
        if not isinstance(model, str) or not model.strip():
            raise DataError((*keys, place), f"A role lists models, {example}, but this is {describe(model)}.")
    return join_models(data)


def _target(data: Json, keys: Keys) -> Target:
    try:
        return target_from_data(data)
    except WorkbenchError as error:
        raise DataError(keys, str(error)) from None


def _share(data: Json, keys: Keys) -> float:
    share = as_share(data)
    if share is None:
        raise DataError(keys, f"{keys[-1]} must be above 0 and at most 1, such as 0.9, but this is {describe(data)}.")
    return share


def _encoding(data: Json, keys: Keys) -> str:
    name = _text(data, keys)
    if name and (fault := encoding_fault(name)):
        raise DataError(keys, fault)
    return name


def _columns(data: Json, keys: Keys) -> dict[str, str]:
    columns = {name: _text(field, (*keys, name)) for name, field in _object(data, keys, '"columns"').items()}
    for name, field in columns.items():
        if field != UNUSED and not place_mapped(field):
            fields = "id, input, output, expected, context, metadata, messages, tool_calls, turns, tags, label"
            choices = f"{fields}, {UNUSED} or a nested field such as output.name or metadata.tier"
            raise DataError((*keys, name), f"The column {brief(name)} can be {choices}, but not {brief(field)}.")
    return columns


def _cases(data: Json, keys: Keys, fields: Fields) -> tuple[Record, ...] | str:
    if isinstance(data, str) and "\0" in data:
        raise DataError(keys, "A file's name cannot hold the character U+0000. Use / between folders.")
    if data is None or isinstance(data, str):
        return data or ()
    if not isinstance(data, list):
        raise DataError(keys, f'"cases" must be a list or the name of a file, but this is {describe(data)}.')
    numbers: dict[str, int] = {}
    for number, record in enumerate(data, 1):
        try:
            case = read_case(record, number, fields)
        except CaseError as error:
            raise DataError((*keys, number - 1), str(error)) from None
        if (first := numbers.setdefault(case.id, number)) != number:
            raise DataError((*keys, number - 1), f"Cases {first} and {number} both have the id {brief(case.id)}.")
    return tuple(data)
