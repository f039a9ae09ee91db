"""Importing an SDK without the hundreds of classes that describe the rest of its API."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType


def defer(sdk: str, *packages: str) -> None:
    """Have these packages of an SDK load only when a name in them is asked for. Give each after its parent.

    The modules inside them can be imported meanwhile, and other code that uses the SDK still finds all of it. Nothing
    is done once the SDK has been imported.
    """
    if sdk in sys.modules or not (root := find_spec(sdk)):
        return
    folders = {sdk: root.submodule_search_locations}
    for package in packages:
        name = f"{sdk}.{package}"
        parent, _, child = name.rpartition(".")
        if not (spec := PathFinder.find_spec(name, folders[parent])):
            return
        folders[name] = spec.submodule_search_locations
        module = sys.modules.setdefault(name, _stand_in(spec))
        if parent != sdk:
            setattr(sys.modules[parent], child, module)


def _stand_in(spec: ModuleSpec) -> ModuleType:
    """importlib's LazyLoader would not do, since it loads a package as soon as a module inside it is imported."""
    stand_in = module_from_spec(spec)

    def load_for(name: str) -> object:
        if sys.modules.get(spec.name) is stand_in:
            sys.modules.pop(spec.name, None)
        package = import_module(spec.name)
        for child, module in list(vars(stand_in).items()):
            if isinstance(module, ModuleType):
                vars(package).setdefault(child, module)
        return getattr(package, name)

    vars(stand_in)["__getattr__"] = load_for
    return stand_in
