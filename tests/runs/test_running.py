import asyncio
import threading

import pytest

import workbench
from tests.model_server import OPENAI_KEY, Answer
from tests.projects import JUDGED, SAME, case, check, run, statuses, write_project
from workbench.engine.trace import read_trace
from workbench.runs.job import prepare
from workbench.runs.options import Options
from workbench.runs.runner import Run
from workbench.runs.store import Store


@pytest.mark.parametrize("kind", ["string", "boolean"])
def test_what_a_check_makes_of_text(tmp_path, kind):
    values = ["true", " YES\n", "false", "No", "", "yes!", "1", 1, None, []]
    result = run(tmp_path, f"check: {{type: output, kind: {kind}, in: {{value: got}}}}", list(map(case, values)))
    assert statuses(result) == ["pass"] * 2 + ["fail"] * 2 + ["error"] * 6


def test_a_failure_outranks_an_error_which_outranks_a_pass(tmp_path):
    nodes = "a: {type: output, in: {value: got}}\nb: {type: output, in: {value: want}}"
    result = run(tmp_path, nodes, [case(True, True), case("?", False), case("?", True)])
    assert statuses(result) == ["pass", "fail", "error"]
    assert [item.status for item in result.cases[2].checks] == ["error", "pass"]


def test_missing_parts_never_compare_equal(tmp_path):
    nodes = (
        "same: {type: compare, in: {actual: output, expected: expectedOutput}}\nc: {type: output, in: {value: same}}"
    )
    assert statuses(run(tmp_path, nodes, [{"input": "a"}, {"output": "a"}, {}])) == ["error"] * 3


def test_a_target_graph_replaces_the_recorded_output(tmp_path):
    target = """
    text: {type: input, kind: string}
    digits: {type: regex, pattern: '[0-9]+', in: {text: text}}
    value: {type: output, kind: string, in: {value: digits.match}}
    """
    inputs = [{"text": "a1"}, {"text": "a2"}, {"text": "a"}, {"txet": "a1"}]
    cases = [{"input": given, "output": "1", "expected": "1"} for given in inputs]
    result = run(tmp_path, SAME, cases, graphs={"target": target}, target="target")
    assert statuses(result) == ["pass", "fail", "error", "error"]
    assert result.cases[2].reason.startswith("The target failed. It reached no Output.")
    assert 'Did you mean "txet"' in result.cases[3].reason


def test_concurrency_changes_no_result(tmp_path, model_server):
    def answer(seen):
        number = int(seen.prompt.split("#")[1])
        return Answer(["YES", "NO", "Hm"][number % 3], delay=number % 4 / 200)

    model_server.script = answer
    cases = [case(f"#{number}#") for number in range(36)]
    alone = run(tmp_path, JUDGED, cases, concurrency=1, cache=False)
    assert model_server.peak_concurrency == 1
    assert statuses(alone) == ["pass", "fail", "error"] * 12
    assert run(tmp_path, JUDGED, cases, concurrency=32).cases == alone.cases


def test_independent_waits_overlap(tmp_path, model_server):
    """No call is answered until all four have arrived: one node's, and three items' of a For Each."""
    barrier = threading.Barrier(4, timeout=20)
    model_server.script = lambda seen: barrier.wait() * "" + "YES"
    nodes = """
    judge: {type: yes_no, expectation: It is right., in: {output: got}}
    each: {type: for_each, graph: inner, in: {list: got}}
    both: {type: and, in: {in1: judge, in2: each}}
    check: {type: output, in: {value: both}}
    """
    inner = "item: {type: input}" + JUDGED.replace("got", "item")
    assert check(tmp_path, nodes, [1, 2, 3], graphs={"inner": inner}).status == "pass"


def test_stopping_cancels_calls_in_flight_and_keeps_what_finished(tmp_path, model_server):
    stop = threading.Event()
    model_server.script = ["YES", lambda seen: stop.set() or Answer(hang=True)]
    project = workbench.load(write_project(tmp_path, JUDGED, list(map(case, "abcde"))))
    with Store(tmp_path / "store") as store:
        running = Run(prepare(project, None, Options(concurrency=1)), store, stop=stop)
        running.execute()
        assert str(running.tally) == "1 passed, 4 not run of 5"
        assert not running.tally.ok
        assert store.run(running.id).state == "stopped"
        assert [item.status for item in store.results(running.id)] == ["pass"]
    assert len(model_server.requests) == 2


def test_a_run_without_models_stops_too(tmp_path):
    (tmp_path / "cases.jsonl").write_text('{"output": 1, "expected": 1}\n' * 5000)
    project, stop = workbench.load(write_project(tmp_path, SAME, "cases.jsonl")), threading.Event()
    with Store(tmp_path / "store") as store:
        running = Run(prepare(project), store, lambda results: stop.set(), stop)
        running.execute()
    assert 0 < running.tally.done < 5000


def test_traces_open_after_the_project_has_changed(tmp_path, model_server):
    model_server.script = "Too short.\nNO"
    nodes = """
    split: {type: if, in: {condition: want, value: got}}
    unused: {type: length, min: 1, in: {value: split.else}}
    skipped: {type: output, optional: true, in: {value: unused}}
    typo: {type: field, path: valeu, in: {from: output}}
    blocked: {type: output, in: {value: typo}}
    call: {type: subgraph, graph: inner, in: {got: split.then}}
    check: {type: output, in: {value: call}}
    """
    old = run(tmp_path, nodes, [case("Hi", True)], graphs={"inner": "got: {type: input}" + JUDGED})
    assert run(tmp_path, SAME, [case(1, 1)]).run != old.run
    with Store(tmp_path / ".workbench") as store:
        snapshot, evidence = store.run(old.run).snapshot, store.evidence(old.run, 0, 0)
    traced = read_trace(snapshot.shapes["main"], evidence.validator)
    assert traced.keys() == snapshot.graphs["main"].nodes.keys()
    states = {name: node.state for name, node in traced.items() if node.state != "ok"}
    assert states == {"unused": "skipped", "skipped": "skipped", "typo": "error", "blocked": "blocked"}
    assert traced["split"].inputs == {"condition": True, "value": "Hi"}
    (child,) = traced["call"].children
    judge = read_trace(snapshot.shapes[child.graph], child.trace)["judge"]
    assert judge.outputs == {"verdict": False, "reply": "Too short.\nNO", "reason": "Too short."}
    assert judge.inputs == {"output": "Hi", "expectation": "It is right."}
    (call,) = judge.calls
    assert "Hi" in call.messages[-1].content
    assert "Too short." in call.raw
    assert call.output_tokens == 3
    assert judge.seconds > 0


def test_the_store_ignores_itself_and_holds_no_key(tmp_path, model_server):
    model_server.script = Answer(f"Bad key {OPENAI_KEY}", status=400)
    assert "[API key]" in check(tmp_path, JUDGED).reason
    folder = tmp_path / ".workbench"
    assert (folder / ".gitignore").read_text() == "*\n"
    assert not any(OPENAI_KEY.encode() in path.read_bytes() for path in folder.iterdir())


def test_run_graph_gives_the_outputs_reached_or_raises(tmp_path):
    nodes = """
    flag: {type: input}
    word: {type: input, default: hello}
    split: {type: if, in: {condition: flag, value: word}}
    a: {type: output, kind: any, in: {value: split.then}}
    b: {type: output, kind: any, in: {value: split.else}}
    """
    project = workbench.load(write_project(tmp_path, nodes, [], head=""))
    assert workbench.run_graph(project, "main", {"flag": False}) == {"b": "hello"}
    for name, inputs, message in [
        ("main", {}, "flag: "),
        ("mian", {}, 'Did you mean "main"'),
        ("main", {"flag": object()}, "must be JSON"),
    ]:
        with pytest.raises(workbench.WorkbenchError, match=message):
            workbench.run_graph(project, name, inputs)


def test_a_suite_runs_inside_an_event_loop(tmp_path, model_server):
    async def notebook():
        return run(tmp_path, JUDGED, [case("a")])

    assert asyncio.run(notebook())
