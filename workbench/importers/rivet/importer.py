"""A Rivet file as a project of ours, with the report of what changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args

from workbench.document.errors import FileError, WorkbenchError
from workbench.document.model import Project, Record, Suite
from workbench.document.names import Names, tidy
from workbench.document.project_data import from_data, to_data
from workbench.document.targets import GraphTarget
from workbench.document.values import Json
from workbench.engine.catalog import Catalog
from workbench.importers import Imported, Note
from workbench.importers.rivet.conversion import Surroundings, Topic, before_a_branch
from workbench.importers.rivet.graphs import CONVERTERS, convert_graph, merge_boundaries
from workbench.importers.rivet.placing import placed
from workbench.importers.rivet.restructure import restructure
from workbench.importers.rivet.source import RivetFile, RivetNode, read_rivet, shaped, text_of


def import_rivet(path: Path) -> Imported:
    """The project has no path, so that saving it cannot write to the original."""
    try:
        return _convert(read_rivet(path))
    except FileError:
        raise
    except WorkbenchError as error:
        raise FileError(path, str(error)) from None


def _convert(file: RivetFile) -> Imported:
    total, notes, names = sum(len(graph.nodes) for graph in file.graphs.values()), [], Names()
    for graph in file.graphs.values():
        merge_boundaries(graph)
    own = set(file.graphs)
    restructure(file.graphs, CONVERTERS)
    for key, graph in file.graphs.items():
        if (name := names.take(tidy(graph.name))) != graph.name and key in own:
            notes.append(Note("Names", f'The graph "{graph.name}" is named "{name}" here.', name))
        graph.name = name
    validators = {text_of(suite.get("validationGraph")) for suite in file.suites}
    models: dict[str, str] = {}
    calls = _calls(file)
    setters, checking, cases = _setters(file, calls), _run_by(validators, calls), _case_inputs(file)
    unasked = _run_by(validators, _calls(file, unasked=True))
    converted = {
        graph.name: convert_graph(
            Surroundings(
                graph, file.graphs, key in validators, models, setters[key], cases[key], key in checking, key in unasked
            )
        )
        for key, graph in sorted(file.graphs.items(), key=lambda item: item[1].name)
    }
    catalog = Catalog({name: each.graph for name, each in converted.items()})
    graphs = {
        name: replace(each.graph, positions=placed(each.graph, each.spots, catalog.nodes(name)))
        for name, each in converted.items()
    }
    notes += (note for each in converted.values() for note in each.notes)
    suites = _suites(file, catalog, names, notes)
    topics = get_args(Topic)
    notes.sort(key=lambda note: topics.index(note.topic))
    # Reading it back holds it to the rules of a project file.
    project = from_data(to_data(Project(graphs, suites, models, file.description)))
    return Imported(project, notes, total, sum(each.placeholders for each in converted.values()))


def _calls(file: RivetFile, unasked: bool = False) -> dict[str, Iterable[str]]:
    """By graph, the graphs that it runs, or with `unasked` those whose results no branch of it looks at."""
    calls: dict[str, Iterable[str]] = {}
    for key, graph in file.graphs.items():
        asked = before_a_branch(graph) if unasked else ()
        nodes = (node for node in graph.nodes.values() if node.id not in asked)
        called = (node.text("graphId") or node.text("targetGraph") for node in nodes)
        calls[key] = [other for other in called if other in file.graphs]
    return calls


def _run_by(graphs: set[str], calls: dict[str, Iterable[str]]) -> set[str]:
    import networkx as nx

    return {key for layer in nx.bfs_layers(nx.DiGraph(calls), list(graphs & calls.keys())) for key in layer}


def _case_inputs(file: RivetFile) -> dict[str, list[dict[str, Json]]]:
    found: dict[str, list[dict[str, Json]]] = defaultdict(list)
    for suite in file.suites:
        found[text_of(suite.get("testGraph"))] += map(_input_of, shaped(suite.get("testCases"), list, "testCases"))
    return found


def _input_of(case: Json) -> Json:
    case = shaped(case, dict, "A test case")
    return shaped(case.get("input", case.get("inputs")), dict, "A case's input")


def _setters(file: RivetFile, calls: dict[str, Iterable[str]]) -> dict[str, dict[str, list[RivetNode]]]:
    """By graph, the Set Global nodes that can be in one run with it."""
    import networkx as nx

    found: dict[str, dict[str, list[RivetNode]]] = {}
    for keys in nx.connected_components(nx.Graph(calls)):
        shared: dict[str, list[RivetNode]] = {}
        for node in (node for key in keys for node in file.graphs[key].nodes.values() if node.type == "setGlobal"):
            shared.setdefault("" if node.data.get("useIdInput") else node.text("id"), []).append(node)
        found |= dict.fromkeys(keys, shared)
    return found


def _suites(file: RivetFile, catalog: Catalog, graph_names: Names, notes: list[Note]) -> dict[str, Suite]:
    suites, names = {}, Names()
    for data in file.suites:
        wanted = text_of(data.get("name")) or text_of(data.get("id"))
        if (name := names.take(tidy(wanted))) != wanted:
            notes.append(Note("Names", f'The suite "{wanted}" is named "{name}" here.', suite=name))
        keys = [text_of(data.get(key)) for key in ("testGraph", "validationGraph")]
        target, validator = (file.graphs[k].name if k in file.graphs else graph_names.take(tidy(k)) for k in keys)
        ids = Names()
        cases = tuple(_case(case, n, ids) for n, case in enumerate(shaped(data.get("testCases"), list, "testCases"), 1))
        suites[name] = Suite(validator, GraphTarget(target), cases, text_of(data.get("description")))
        if not cases or not all(key in file.graphs for key in keys):
            said = "It lacks a graph or cases. Rivet leaves it out of the results; here it is an error (Q10)."
        elif not catalog.graph_ports(validator).outputs:
            said = "Its validator has no output. Rivet passes every case; here it is an error (Q1)."
        else:
            said = 'A text check also passes on "yes" and "True", and one that is no verdict is an error (Q7).'
        notes.append(Note("Differs from Rivet", said, suite=name))
    return suites


def _case(data: Json, number: int, ids: Names) -> Record:
    data = shaped(data, dict, "A test case")
    return {
        "id": ids.take(text_of(data.get("id")).strip() or str(number)),
        "input": _input_of(data),
        "expectedOutput": shaped(data.get("expectedOutput", data.get("baselineOutputs")), dict, "An expected output"),
    }
