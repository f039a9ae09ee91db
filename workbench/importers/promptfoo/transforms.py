"""Wiring transforms between a case's output and the checks that read it."""

from collections.abc import Sequence

from workbench.document.edits import free_name
from workbench.document.values import Json
from workbench.importers.promptfoo.context import ImportContext, OneLineCheck
from workbench.importers.promptfoo.scripts import transform_node
from workbench.nodes.as_check import default_sources
from workbench.nodes.base import Site
from workbench.nodes.registry import built_in
from workbench.nodes.settings import configure


def transformed(
    check: OneLineCheck, transforms: Sequence[Json], nodes: dict[str, Json], context: ImportContext
) -> OneLineCheck:
    """The check, reading the output as the transforms leave it. Raises NotCarriedError.

    `nodes` are those beside the check. The transforms are added to them, unless the same ones are there already.
    """
    if not transforms or check["type"] == "placeholder":
        return check
    steps = [transform_node(source, context) for source in transforms]
    source = _input("output", nodes)
    for step in steps:
        wires = {"output": source}
        if "context" in step["code"]:
            wires |= {"vars": _input("input", nodes), "metadata": _input("metadata", nodes)}
        source = _added({**step, "in": wires}, nodes)
    if ports := _ports_on_output(check):
        return {**check, "in": {**check.get("in", {}), **dict.fromkeys(ports, source)}}
    # Inside a group, every path to the output finds the transformed one, and a transform's error is not lost.
    inner = {key: value for key, value in check.items() if key != "weight"}
    weight = {"weight": check["weight"]} if "weight" in check else {}
    return {"type": "check_group", "checks": {check["type"]: inner}, "in": {"output": source}, **weight}


def _input(part: str, nodes: dict[str, Json]) -> str:
    nodes.setdefault(part, {"type": "input"} if part == "output" else {"type": "input", "default": {}})
    return part


def _added(node: Json, nodes: dict[str, Json]) -> str:
    name = next((name for name, other in nodes.items() if other == node), None) or free_name("transform", nodes)
    nodes[name] = node
    return name


def _ports_on_output(check: OneLineCheck) -> list[str]:
    """The inputs that read the whole output by default. None does if the check has a path to it."""
    paths = check.get("from", {})
    if not isinstance(paths, dict) or any(path.startswith("output") for path in paths.values()):
        return []
    configured, _ = configure(built_in()[check["type"]], check)
    sources = default_sources(configured, configured.ports(Site()), {*paths, *check.get("in", {})})
    return [port for port, path in sources.items() if path == "output"]
