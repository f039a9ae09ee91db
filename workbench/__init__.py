"""Validation Workbench. See docs/reference/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.api import calibrate, draft_validator, load, run_graph, run_suite
    from workbench.document.errors import WorkbenchError

__all__ = ["WorkbenchError", "calibrate", "draft_validator", "load", "run_graph", "run_suite"]


def __getattr__(name: str) -> object:
    # Importing any submodule runs this file, so it must not load the engine.
    if name in __all__:
        return getattr(import_module("workbench.api"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")
