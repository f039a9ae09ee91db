"""Every node type by name: the built-in families, then those that other packages add."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from workbench.nodes import families
from workbench.nodes.base import NodeType

ENTRY_POINT = "workbench.nodes"


@cache
def built_in() -> dict[str, type[NodeType]]:
    found = {}
    for info in iter_modules(families.__path__, f"{families.__name__}."):
        for item in vars(import_module(info.name)).values():
            if isinstance(item, type) and issubclass(item, NodeType) and "spec" in vars(item):
                found[item.spec.type] = item
    return found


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
    return built_in().get(name) or _added()[0].get(name)


def load_faults() -> list[str]:
    return _added()[1]
