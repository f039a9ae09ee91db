"""Labelled projects whose judge can be improved, and a scripted judge for them."""

import json
import re

import workbench

POLITE = {"type": "yes_no", "expectation": "The reply is polite."}
RUBRIC = {"type": "rubric", "criteria": "The reply is polite."}
BETTER = "The reply is polite, and free of sarcasm."


def replies(count=40):
    """Every other one is sarcastic, which the judge misses until it is told."""
    kind = {"label": "pass"}
    snide = {"label": "fail", "label_note": "This is sarcasm."}
    return [
        {"output": f"Reply {n}: {'oh, great' if n % 2 else 'thanks'}.", **(snide if n % 2 else kind)}
        for n in range(count)
    ]


def judged_output(seen):
    return re.search(r"<output-\w+>\n(.*)\n</output-", seen.prompt, re.DOTALL)[1]


def judge(seen):
    if "What should the wording be?" in seen.prompt:
        return BETTER
    snide = "oh, great" in judged_output(seen)
    if "score" in seen.prompt:
        return "Fine.\n4" if snide else "Fine.\n5"
    return "NO" if snide and "sarcasm" in seen.prompt else "YES"


def project_with(folder, graph, cases, model="openai:test"):
    """`graph` is a whole graph, or one check, which is named `polite`."""
    graph = {"checks": {"polite": graph}} if "type" in graph else graph
    suites = {"suite": {"validator": "main", "cases": cases}}
    path = folder / "test.workbench.yaml"
    path.write_text(json.dumps({"format": 1, "models": {"judge": model}, "graphs": {"main": graph}, "suites": suites}))
    return workbench.load(path)
