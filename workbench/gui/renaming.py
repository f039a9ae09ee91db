"""Renaming a node, from the canvas or from its form."""

from functools import partial

from workbench.analysis.labelling.renaming import rename_node
from workbench.document.model import Project
from workbench.gui.waiting import awaited


def renamed(project: Project, graph: str, old: str, new: str) -> Project:
    """A check's labels follow it, which means looking through every case."""
    return awaited(f"Renaming {old}", partial(rename_node, project, graph, old, new), can_cancel=True)
