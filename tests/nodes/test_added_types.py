"""Node types from other packages, found through a real entry point."""

import json
import re

import pytest

from tests.projects import ROOT, case, command, write_project

FAULTY = """
from workbench.nodes.base import RESULT, NodeType, Spec
from workbench.nodes.ports import Port

class Forgetful(NodeType, frozen=True):
    spec = Spec("forgetful", "Forgetful", "Checks", "help", (Port("text"),), (RESULT,))
    def run(self, text):
        return {"none": None, "one": 1, "object": object(), "fine": True}[text]

class Needy(NodeType, frozen=True):
    spec = Spec("needy", "Needy", "Checks", "help")
    limit: int
"""


@pytest.fixture
def run_with_package(tmp_path):
    guide = (ROOT / "docs" / "reference" / "python.md").read_text(encoding="utf-8")
    source = next(block for block in re.findall(r"```python\n(.*?)```", guide, re.DOTALL) if "NodeType" in block)
    (tmp_path / "shouting.py").write_text(source, encoding="utf-8")
    (tmp_path / "faulty.py").write_text(FAULTY)
    info = tmp_path / "shouting-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: shouting\nVersion: 1.0\n")
    group, entry = re.search(r'\[project\.entry-points\."(.*)"\]\n(.*)', guide).groups()
    entries = [f"[{group}]", entry.replace('"', ""), "forgetful = faulty:Forgetful", "needy = faulty:Needy"]
    (info / "entry_points.txt").write_text("\n".join(entries))

    def run(node, texts):
        nodes = f"""
        node: {{{node}, in: {{text: got}}}}
        all: {{type: and, in: {{in1: node}}}}
        check: {{type: output, in: {{value: all}}}}
        """
        return command(
            "run", write_project(tmp_path, nodes, list(map(case, texts))), "--json", PYTHONPATH=str(tmp_path)
        )

    return run


def test_the_documented_node_type_works(run_with_package):
    calm, loud = json.loads(run_with_package("type: calm, limit: 1", ["Hi!", "Hi!!"]).stdout)["cases"]
    assert (calm["status"], loud["status"]) == ("pass", "fail")
    assert loud["checks"][0]["reason"] == "It has 2 exclamation marks; the limit is 1."


def test_a_crash_or_a_result_of_the_wrong_kind_is_an_error(run_with_package):
    cases = json.loads(run_with_package("type: forgetful", ["none", "one", "object", "crash", "fine"]).stdout)["cases"]
    assert [item["status"] for item in cases] == ["error"] * 4 + ["pass"]
    assert all(item["checks"][0]["reason"].startswith("node: ") for item in cases[:4])


def test_a_type_that_cannot_load_is_reported(run_with_package):
    done = run_with_package("type: needy", ["a"])
    assert done.returncode == 2
    assert "faulty:Needy failed to load" in done.stderr
