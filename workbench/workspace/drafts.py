"""Taking the checks of a draft into a project."""

from collections.abc import Collection
from dataclasses import replace

from workbench.analysis.drafting.result import Draft
from workbench.document import edits
from workbench.document.errors import EditError
from workbench.document.model import Graph, Project
from workbench.engine.catalog import Catalog
from workbench.engine.editing import unused_starters


def accept_draft(project: Project, suite: str, graph: str, draft: Draft, chosen: Collection[str]) -> Project:
    """Add the chosen checks to a graph, which may be new, and make it the suite's validator.

    A role that the project already maps keeps its model, since other graphs may ask it.
    """
    if suite not in project.suites:
        raise EditError(f'The suite "{suite}" is no longer in the project.')
    checks = edits.extract(draft.graph, chosen)
    kept = Graph()
    if graph in project.graphs:
        kept = edits.remove_nodes(project.graphs[graph], unused_starters(project, graph))
    lacking = [name for name, node in checks.nodes.items() if node not in kept.nodes.values()]
    if not lacking:
        raise EditError("The validator already has these checks.")
    joined, _ = edits.insert(kept, edits.extract(checks, lacking), (0, 0))
    asked = Catalog({graph: checks}).roles(graph)
    new_roles = {role: model for role, model in draft.models.items() if role in asked and role not in project.models}
    project = replace(edits.put_graph(project, graph, joined), models={**project.models, **new_roles})
    fitted = draft.saw_sample or project.suites[suite].fitted_to_labels
    return edits.put_suite(project, suite, replace(project.suites[suite], validator=graph, fitted_to_labels=fitted))
