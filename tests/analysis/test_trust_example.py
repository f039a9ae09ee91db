"""The figures that the trust guide quotes."""

from dataclasses import replace

import pytest

import workbench
from workbench.analysis.drafting.search import draft
from workbench.document import edits
from workbench.gui.runs.options import refuse_download
from workbench.runs.options import Options
from workbench.workspace.drafts import accept_draft
from workbench.workspace.examples import example_copy


def calibrated(project):
    return workbench.calibrate(project, "support")


def with_threshold(project, threshold):
    graph = project.graphs["support"]
    node = graph.nodes["right answer"]
    fitted = replace(node, check=replace(node.check, threshold=threshold))
    return edits.put_graph(project, "support", edits.put_node(graph, "right answer", fitted))


def test_the_loop_needs_no_model_and_corrects_an_overstated_rate():
    project = workbench.load(example_copy("trust"))
    first = calibrated(project)
    assert (round(first["kappa"], 2), first["false_failures"], first["false_passes"]) == (0.39, 12, 6)

    found = draft(project, "support", options=Options(fetch=refuse_download))
    assert [check.name for check in found.checks] == ["matches expected", "no placeholder"]
    last = calibrated(accept_draft(with_threshold(project, 0.5), "support", "support", found, ["no placeholder"]))
    assert last["false_failures"] == 0
    rate = [last["true_pass_rate"][key] for key in ("raw", "estimate", "low", "high")]
    assert rate == pytest.approx([0.79, 0.63, 0.50, 0.75], abs=0.005)
    assert last["true_pass_rate"]["fitted"]
    assert not first["true_pass_rate"]["fitted"]
