"""Importing an SDK without the hundreds of classes that describe the rest of its API."""

import re
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from types import ModuleType

_RELATIVE_IMPORT = re.compile(r"^from (\.+\w+) import (\([^)]*\)|.*)", re.MULTILINE)


def import_deferring(sdk: str, *packages: str) -> None:
    """Import an SDK, and of these packages in it only what is asked for. Give each after its parent.

    Other code that uses the SDK still finds all of it. Nothing is done once the SDK has been imported.
    """
    if sdk in sys.modules or not (root := find_spec(sdk)):
        return
    folders = {sdk: root.submodule_search_locations}
    outermost = {}
    for package in packages:
        name = f"{sdk}.{package}"
        parent, _, child = name.rpartition(".")
        if not (spec := PathFinder.find_spec(name, folders[parent])):
            break
        folders[name] = spec.submodule_search_locations
        module = sys.modules.setdefault(name, _stand_in(spec))
        if parent == sdk:
            outermost[child] = module
        else:
            setattr(sys.modules[parent], child, module)
    imported = import_module(sdk)
    for child, module in outermost.items():
        vars(imported).setdefault(child, module)


def _stand_in(spec: ModuleSpec) -> ModuleType:
    """importlib's LazyLoader would not do, since it loads a package as soon as a module inside it is imported."""
    stand_in = module_from_spec(spec)

    def load_for(name: str) -> object:
        if sys.modules.get(spec.name) is stand_in:
            if home := _home_of(name, spec):
                return vars(stand_in).setdefault(name, getattr(import_module(home, spec.name), name))
            if PathFinder.find_spec(f"{spec.name}.{name}", spec.submodule_search_locations):
                return import_module(f"{spec.name}.{name}")
            sys.modules.pop(spec.name, None)
        package = import_module(spec.name)
        for child, module in list(vars(stand_in).items()):
            if isinstance(module, ModuleType):
                vars(package).setdefault(child, module)
        return getattr(package, name)

    vars(stand_in)["__getattr__"] = load_for
    return stand_in


def _home_of(name: str, package: ModuleSpec) -> str:
    """The module from which the package takes this name as it is, or nothing."""
    source = package.loader.get_source(package.name) if isinstance(package.loader, SourceFileLoader) else None
    for module, names in _RELATIVE_IMPORT.findall(source or ""):
        if f" {name} as {name}," in f" {names},":
            return str(module)
    return ""
