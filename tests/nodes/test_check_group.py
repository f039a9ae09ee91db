import json
from threading import Event

import pytest

import workbench
from tests.model_server import OPENAI_KEY
from tests.projects import command, statuses
from workbench.analysis.live.verdicts import judge_live
from workbench.analysis.measuring import Measurer
from workbench.analysis.mutation.measure import mutate
from workbench.engine import plan
from workbench.engine.editing import expand_check
from workbench.engine.problems import CannotRun
from workbench.runs.estimate import estimate
from workbench.runs.job import prepare
from workbench.workspace.problems import project_problems

OWN = {"own": {"type": "check_group"}}
ASKS = {"type": "yes_no", "expectation": "It is polite."}


def has(part, **keys):
    return {"type": "contains", "part": part, **keys}


def scores(score, threshold=0.5, **keys):
    return {"type": "expression", "expression": str(score), "threshold": threshold, **keys}


def group(checks, **keys):
    return {"type": "check_group", "checks": checks, **keys}


def holding(checks, output="Paris is big", **expected):
    return {"output": output, "expected": {"checks": checks, **expected}}


def write(folder, cases, checks=OWN, graphs=None, models=None):
    data = {
        "format": 1,
        "models": {"judge": "openai:test"} if models is None else models,
        "graphs": {"main": {"checks": checks}, **(graphs or {})},
        "suites": {"suite": {"validator": "main", "cases": cases}},
    }
    path = folder / "test.workbench.yaml"
    path.write_text(json.dumps(data), encoding="utf-8")
    return path


def project(folder, cases, checks=OWN, **parts):
    return workbench.load(write(folder, cases, checks, **parts))


def run(folder, cases, checks=OWN, **parts):
    return workbench.run_suite(project(folder, cases, checks, **parts), "suite")


def nested(levels):
    return {"in": has("Paris") if levels == 1 else group(nested(levels - 1))}


YES, NO = has("Paris"), has("Rome")
TENTHS = {"a": YES | {"weight": 0.7}, "b": YES | {"weight": 0.1}, "c": NO | {"weight": 0.2}}
VERDICTS = [
    ({"a": YES, "b": NO | {"not": True}}, None, "pass", 1),
    ({"a": YES, "b": NO}, None, "fail", 0.5),
    ({"a": YES, "b": NO | {"weight": 0}}, None, "pass", 1),
    ({"a": YES | {"weight": 3}, "b": NO}, 0.75, "pass", 0.75),
    ({"a": YES, "b": NO | {"weight": 3}}, "0.5", "fail", 0.25),
    (TENTHS, 0.8, "pass", 0.8),
    ({"set": group(TENTHS, threshold=0.8, unrounded=True)}, None, "fail", 0.8),
    ({"a": scores(0.2), "b": YES}, 0.6, "pass", 0.6),
    ({"a": scores(0.9) | {"not": True}}, 0.5, "fail", 0.1),
    ({"a": scores(5), "b": NO}, 0.6, "fail", 0.5),
    ({"a": scores(5, threshold=9)}, 0.1, "fail", 0),
    ({"set": group({"a": YES, "b": NO}, threshold=0.5), "c": YES}, None, "pass", 0.75),
    ({"set": group({"a": YES, "b": NO | {"weight": 3}}) | {"not": True}}, 0.7, "pass", 0.75),
    (nested(8), None, "pass", 1),
    (json.dumps({"a": YES}), "", "pass", 1),
]


def test_verdicts_and_scores(tmp_path):
    result = run(tmp_path, [holding(checks, threshold=threshold) for checks, threshold, _, _ in VERDICTS])
    found = [(case.status, case.checks[0].score) for case in result.cases]
    assert found == [(status, pytest.approx(score)) for _, _, status, score in VERDICTS]


FAULTS = [
    ({"a": YES}, 0, "nothing in the group can fail"),
    ({"a": YES}, 80, "at most 1"),
    ({"a": YES | {"weight": 0}}, None, "Every weight is 0"),
    ({"a": YES | {"weight": -1}}, None, 'a: "weight" must be'),
    ({"a": {"type": "contans"}}, None, 'a: There is no node type "contans"'),
    ({"a": "contains"}, None, "a: A check must be an object"),
    ([YES], None, '"checks" must be an object'),
    ({"a": YES | {"min_pass_rate": 0.5}}, None, "would gate nothing"),
    ({"a": YES | {"replies": "every"}}, None, "one reply"),
    ({"a": group({})}, None, "has no checks"),
    ({"a": {"type": "check_group"}}, None, "would run itself"),
    ({"a": {"type": "subgraph", "graph": "main"}}, None, "would run itself"),
    ({"a": {"type": "placeholder", "why": "Not built."}}, None, "Not built."),
    (nested(9), None, "more than 8 deep"),
]


def test_a_fault_is_named_before_the_run_and_is_an_error_of_its_case_alone(tmp_path):
    cases = [holding(checks, threshold=threshold) for checks, threshold, _ in FAULTS]
    loaded = project(tmp_path, [*cases, holding({"a": YES})])
    warnings = prepare(loaded).case_warnings
    assert set(warnings) <= set(project_problems(loaded))
    *faulty, sound = workbench.run_suite(loaded, "suite").cases
    assert sound.status == "pass"
    for (_, _, cause), warning, case in zip(FAULTS, warnings, faulty, strict=True):
        assert cause in warning.message and f'case "{case.id}"' in warning.message
        assert case.status == "error" and cause in case.checks[0].reason


@pytest.mark.parametrize(("checks", "threshold", "cause"), FAULTS[:10])
def test_a_fault_in_the_setting_stops_the_run(tmp_path, checks, threshold, cause):
    with pytest.raises(CannotRun, match=cause):
        run(tmp_path, [{"output": "Paris"}], {"set": group(checks, threshold=threshold)})


def test_no_weight_threshold_or_not_hides_an_error(tmp_path):
    held = {"type": "placeholder", "why": "It needs embeddings."}
    members = [held, held | {"weight": 0}, held | {"not": True, "threshold": 0.5}, group({"b": held})]
    for case in run(tmp_path, [holding({"a": YES, "b": member}, threshold=0.1) for member in members]).cases:
        assert case.status == "error" and "It needs embeddings." in case.checks[0].reason


def test_a_case_with_no_checks_is_left_to_the_others(tmp_path):
    cases = [{"output": "Paris"}, {"output": "Rome", "expected": "x"}, holding({}, "Paris")]
    for own in OWN["own"], OWN["own"] | {"not": True}:
        assert statuses(run(tmp_path, cases, {"own": own})) == ["error"] * 3
        result = run(tmp_path, cases, {"own": own, "city": YES})
        assert statuses(result) == ["pass", "fail", "pass"]
        assert {check.name for case in result.cases for check in case.checks} == {"city"}


def test_members_read_the_case_but_not_their_own_text(tmp_path):
    nodes = {"output": {"type": "input"}, "loud": {"type": "text", "template": "{{x}}!", "in": {"x": "output"}}}
    cases = [
        holding({"same": {"type": "compare"}}, "Paris", value="Paris"),
        holding({"differs": {"type": "compare", "not": True}}),
        holding({"asked": has("why", **{"from": "input.q"})}) | {"input": {"q": "why"}},
        holding({"shouts": has("big!", **{"in": {"text": "loud"}})}, nodes=nodes),
    ]
    assert statuses(run(tmp_path, cases)) == ["pass", "error", "pass", "pass"]


def test_the_reason_names_each_failure_and_spans_carry_over(tmp_path):
    checks = {"rome": NO, "fine": YES, "set": group({"small": has("big", **{"not": True})})}
    loaded = project(tmp_path, [holding(checks), {"output": "x"}])
    result = workbench.run_suite(loaded, "suite")
    (own,) = result.cases[0].checks
    assert [line.split(":")[0] for line in own.reason.splitlines()] == ["rome", "set"]
    assert [(span.part, span.start, span.end, span.kind) for span in own.spans] == [("output", 9, 12, "fault")]
    assert list(workbench.run_suite(expand_check(loaded, "main", "own"), "suite").cases) == list(result.cases)


def test_each_mapping_is_planned_once_and_only_so_many_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "GROUPS_KEPT", 3)
    job = prepare(project(tmp_path, [holding({"a": has("ab"[n % 2])}) for n in range(20)]))
    assert len(list(Measurer().judged(job))) == 20
    assert job.planner._groups.cache_info().misses == 2
    job = prepare(project(tmp_path, [holding({"a": has(str(n))}, str(n)) for n in range(20)]))
    assert {result.status for result, _ in Measurer().judged(job)} == {"pass"}
    assert job.planner._groups.cache_info().currsize == 3


@pytest.mark.parametrize("in_case", [True, False])
def test_a_members_role_is_like_any_other(tmp_path, model_server, monkeypatch, in_case):
    members = {"set": group({"polite": ASKS})}
    cases, checks = ([holding(members)], OWN) if in_case else ([{"output": "Hello"}], members)
    job = prepare(project(tmp_path, cases, checks))
    assert (job.snapshot.models, estimate(job).calls) == ({"judge": "openai:test"}, 1)
    first, second = run(tmp_path, cases, checks), run(tmp_path, cases, checks)
    assert statuses(first) == statuses(second) == ["pass"]
    assert first.cases[0].usage.calls == len(model_server.requests) == 1
    with pytest.raises(CannotRun, match="unknown endpoint"):
        run(tmp_path, cases, checks, models={"judge": "nowhere:test"})
    changed = project(tmp_path, cases, checks, models={"judge": "openai:other"})
    verdicts, _ = judge_live(changed, tmp_path / ".workbench", "1", Event())
    assert verdicts.missing == 1


def test_a_rubric_counts_by_its_place_on_its_scale(tmp_path, model_server):
    model_server.script = "2"
    (case,) = run(tmp_path, [holding({"good": {"type": "rubric", "criteria": "Good."}}, threshold=0.5)]).cases
    assert (case.status, case.checks[0].score) == ("fail", 0.25)


def test_live_verdicts_follow_a_cases_checks_and_the_graphs_that_they_run(tmp_path):
    def parts(city, word):
        cases = [holding({"a": {"type": "subgraph", "graph": "city"}}), holding({"a": has(word)})]
        return {"cases": cases, "graphs": {"city": {"checks": {"is": has(city)}}}}

    assert statuses(run(tmp_path, **parts("Paris", "big"))) == ["pass", "pass"]
    for city, word, wanted in ("Rome", "big", ["fail", "pass"]), ("Paris", "small", ["pass", "fail"]):
        verdicts, _ = judge_live(project(tmp_path, **parts(city, word)), tmp_path / ".workbench", "1", Event())
        assert [result.status for result in verdicts.results] == wanted


def test_mutate_and_calibrate_go_through_a_group(tmp_path, model_server):
    model_server.script = lambda seen: "YES" if "Paris is big" in seen.prompt else "NO"
    members = {"polite": ASKS}
    cases = [holding(members) | {"label": "pass"}, holding(members, "Go away") | {"label": "fail"}]
    loaded = project(tmp_path, cases)
    fates = {tried.fate for tried in mutate(prepare(loaded), Measurer()).tried}
    assert "caught" in fates and "errors" not in fates
    assert workbench.calibrate(loaded, "suite")["kappa"] == 1


def test_the_report_shows_every_member_and_no_key(tmp_path, model_server):
    checks = {"<i>fine": YES, "set": group({"inner": has(OPENAI_KEY, weight=2)})}
    page = tmp_path / "report.html"
    assert command("run", write(tmp_path, [holding(checks)]), "--html", page).returncode == 1
    html = page.read_text(encoding="utf-8")
    for shown in "&lt;i&gt;fine", "› inner", "fail, weight 2", "Members of own", "Members of set":
        assert shown in html
    assert OPENAI_KEY not in html
