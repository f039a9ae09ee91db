"""Every node type by name: the built-in families, then those that other packages add."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from workbench.nodes import families
from workbench.nodes.base import NodeType

ENTRY_POINT = "workbench.nodes"
# Most graphs use no others, and importing them all would slow the start of every run.
_USUAL_FAMILIES = ("boundary", "data", "compare", "text_checks", "logic", "models", "judged")


@cache
def built_in() -> dict[str, type[NodeType]]:
    return {name: item for info in iter_modules(families.__path__) for name, item in _family(info.name).items()}


@cache
def _family(name: str) -> dict[str, type[NodeType]]:
    items = vars(import_module(f"{families.__name__}.{name}")).values()
    types = (item for item in items if isinstance(item, type) and issubclass(item, NodeType))
    return {item.spec.type: item for item in types if "spec" in vars(item)}


@cache
def _added() -> tuple[dict[str, type[NodeType]], list[str]]:
    from importlib.metadata import entry_points

    found, faults = {}, []
    for entry in entry_points(group=ENTRY_POINT):
        try:
            node_type = entry.load()
            # A new node has no settings yet, so each must have a default.
            found[node_type().spec.type] = node_type
        except Exception as error:  # noqa: BLE001 - one broken package must not take the others with it
            faults.append(f"The node type {entry.value} failed to load: {error}")
    return found, faults


def all_types() -> dict[str, type[NodeType]]:
    return built_in() | {name: item for name, item in _added()[0].items() if name not in built_in()}


def find(name: str) -> type[NodeType] | None:
    return find_built_in(name) or _added()[0].get(name)


def find_built_in(name: str) -> type[NodeType] | None:
    for family in map(_family, _USUAL_FAMILIES):
        if name in family:
            return family[name]
    return built_in().get(name)


def load_faults() -> list[str]:
    return _added()[1]
