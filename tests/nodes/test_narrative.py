import asyncio
import json
from typing import get_args

import pytest

import workbench
from tests.model_server import Answer
from tests.projects import EXAMPLES, run, write_project
from workbench.checks.narrative import Claim, Settings, read_data, validate
from workbench.checks.narrative.assisted.review import PROFILE
from workbench.document.errors import WorkbenchError
from workbench.engine.catalog import Catalog
from workbench.engine.plan import Planner
from workbench.engine.problems import CannotRun
from workbench.models.hub import Models
from workbench.models.roles import Roles
from workbench.nodes.families.narrative import Narrative
from workbench.workspace.narrative_panel import data_in, with_model

DATA = {"temporalStats": {"orders": {"trend": "increasing", "mean": 118.6, "min": 84, "max": 151}}, "dataDays": 30}
HEAD = "input: {type: input}\noutput: {type: input}\ngot: {type: field, in: {from: output}}\n"
RIGHT, WRONG = "Orders are rising.", "Orders are falling."
# The offline reader knows only English.
FOREIGN = "Die Bestellungen sinken."
FINE = '{"valid": true, "issues": []}'
OUTPUTS = "issues", "report", "annotated"


def nodes(settings=""):
    node = f"n: {{type: narrative, {settings} in: {{narrative: got, data: input}}}}\n"
    return node + "check: {type: output, in: {value: n}}\n"


def check(folder, text, settings="", data=DATA, **options):
    (result,) = run(folder, nodes(settings), [{"input": data, "output": text}], head=HEAD, **options).cases
    return result.checks[0]


def listing(quote="Bestellungen sinken", **fields):
    return json.dumps({"claims": [{"quote": quote, "kind": "trend", "metric": "orders", "direction": "down"} | fields]})


def answer(server, claims='{"claims": []}', review=FINE):
    server.script = lambda seen: claims if "already-read" in seen.prompt else review


def helped(text, model="openai:test", data=DATA):
    async def ask():
        models = Models(Roles({"helper": model}))
        try:
            return await with_model(text, read_data(data), Settings(), models, "helper")
        finally:
            await models.aclose()

    return asyncio.run(ask())


@pytest.mark.parametrize(("text", "status"), [(RIGHT, "pass"), (WRONG, "fail"), ("Hello.", "error"), ("", "error")])
def test_only_a_checked_narrative_passes(tmp_path, text, status):
    assert check(tmp_path, text).status == status


def test_with_no_model_it_is_a_plain_call_that_gives_the_issues_beside_the_text(tmp_path):
    outputs = "".join(f"{name}: {{type: output, kind: any, in: {{value: n.{name}}}}}\n" for name in OUTPUTS)
    project = workbench.load(write_project(tmp_path, nodes() + outputs, [], head=HEAD))
    catalog = Catalog(project.graphs)
    assert not any(step.takes_context for step in Planner(catalog).plan("main").nodes)
    assert not catalog.roles("main")
    found = workbench.run_graph(project, "main", {"input": DATA, "output": {"value": WRONG}})
    assert found["annotated"] == f"{WRONG}\n\nIssues:\n- {found['issues'][0]}"
    assert found["report"]["findings"][0]["category"] == "data_consistency"


def test_the_settings_are_the_librarys(tmp_path):
    assert Narrative().thresholds == Settings()
    assert set(Settings.__struct_fields__) <= set(Narrative.__struct_fields__)
    assert check(tmp_path, RIGHT, "sparse_days: 31,").status == "fail"
    assert check(tmp_path, "Zorbs are falling.", "aliases: [zorbs = orders],").status == "fail"
    for settings, said in ("weak_below: 0.9,", "bands"), ("aliases: [zorbs],", "alias"):
        with pytest.raises(CannotRun, match=said):
            check(tmp_path, RIGHT, settings)


def test_bad_data_is_an_error(tmp_path):
    found = check(tmp_path, RIGHT, data={"temporalStats": 3})
    assert found.status == "error"
    assert "temporalStats" in found.reason


def test_the_local_judge_gives_the_offline_result(tmp_path):
    assert helped(WRONG, "local") == validate(WRONG, read_data(DATA))
    assert check(tmp_path, WRONG, "model: judge,", model="local").status == "fail"


def test_the_model_reads_and_the_code_decides(model_server):
    text = f"😀 {RIGHT} Die  BESTELLUNGEN\nsinken."
    answer(model_server, f"<think>Hm.</think>```json\n{listing()}\n```")
    report = helped(text)
    assert [text[found.start : found.end] for found in report.findings] == ["BESTELLUNGEN\nsinken"]
    assert report.confirmed == validate(text, read_data(DATA)).confirmed
    (prompt,) = (seen.prompt for seen in model_server.requests if "already-read" in seen.prompt)
    assert "118.6" not in prompt
    assert all(f'kind "{kind.__struct_config__.tag}"' in prompt for kind in get_args(Claim))


def test_a_model_overturns_nothing(model_server):
    answer(model_server, listing(WRONG, direction="up"))
    assert helped(WRONG) == validate(WRONG, read_data(DATA))
    answer(model_server, '{"claims": [{"quote": "Orders", "kind": "caveat"}]}')
    assert [found.category for found in helped(RIGHT, data=DATA | {"dataDays": 3}).findings] == ["missing_caveats"]


def test_a_claim_that_was_read_is_not_counted_twice(model_server):
    answer(model_server, listing(WRONG))
    assert helped(WRONG) == validate(WRONG, read_data(DATA))


def test_a_review_adds_issues_but_is_no_pass_by_itself(tmp_path, model_server):
    answer(model_server)
    assert check(tmp_path, "Hello.", "model: judge,").status == "error"
    answer(model_server, review='{"valid": false, "issues": ["It overreaches."]}')
    model_server.requests.clear()
    found = check(tmp_path, RIGHT, "model: judge, task: review, profile: Be harsh.,")
    assert (found.status, found.reason) == ("fail", "It overreaches.")
    (seen,) = model_server.requests
    assert all(part in seen.prompt for part in ("Be harsh.", "118.6", '"issues"'))
    assert PROFILE not in seen.prompt


@pytest.mark.parametrize(
    ("task", "reply"),
    [
        ("claims", "None."),
        ("claims", listing("not in the text")),
        ("claims", listing(" ")),
        ("claims", listing(kind="hunch")),
        ("claims", listing(negate=True)),
        ("claims", listing(period={"from": "2024"})),
        ("review", "YES"),
        ("review", '{"valid": "false", "issues": ["Wrong."]}'),
        ("review", '{"valid": true}'),
        ("review", '{"valid": true, "issues": ["Wrong."]}'),
        ("review", '{"valid": false, "issues": []}'),
        ("review", '{"valid": false, "issues": ["Wrong."], "valid": true, "issues": []}'),
        ("review", f"<think>{FINE}"),
        ("review", Answer(FINE, cut_off=True)),
    ],
)
def test_an_unusable_reply_is_an_error_and_is_not_cached(tmp_path, model_server, task, reply):
    model_server.script = [reply, FINE if task == "review" else listing(negated=True)]
    text = RIGHT if task == "review" else f"{RIGHT} {FOREIGN}"
    found = [check(tmp_path, text, f"model: judge, task: {task},").status for _ in range(3)]
    assert (found, len(model_server.requests)) == (["error", "pass", "pass"], 2)


def test_a_file_of_cases_is_not_taken_for_a_series(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text(f"{json.dumps(DATA | {'narrative': RIGHT})}\n")
    assert data_in(path) == read_data(DATA)
    path.write_text(path.read_text() * 2)
    with pytest.raises(WorkbenchError, match="several narratives"):
        data_in(path)


def test_the_example(tmp_path, model_server):
    project = workbench.load(EXAMPLES / "narrative.workbench.yaml")
    result = workbench.run_suite(project, "reports", store=tmp_path)
    assert [item.status for item in result.cases] == ["pass", "fail", "fail", "pass", "fail"]
    assert not model_server.requests

    def write(seen):
        if "waste" in seen.prompt:
            return "Waste is rising."
        return RIGHT if WRONG in seen.prompt else WRONG

    model_server.script = write
    result = workbench.run_suite(project, "rewritten", store=tmp_path)
    assert ([item.status for item in result.cases], len(model_server.requests)) == (["pass", "fail"], 2 + 3)
