"""Labels for the whole output and for each check, in every format."""

from dataclasses import replace

import pytest
from msgspec import UNSET

from workbench.analysis.labelling.edits import set_label, set_note
from workbench.analysis.labelling.queues import doubtful_queue, random_queue, thresholds_of
from workbench.analysis.labelling.renaming import rename_node
from workbench.cases.export import export
from workbench.cases.files import edited_content, read_cases, read_records
from workbench.cases.sheet import Sheet
from workbench.document.case import Case, read_case
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.fields import PLAIN
from workbench.document.model import Check, Graph, Node, Project, Suite
from workbench.results.given import given_to_validator
from workbench.results.records import CaseResult, CheckResult, Evidence
from workbench.runs.assembly import weaknesses
from workbench.runs.checking import suite_cases
from workbench.runs.identity import identify
from workbench.runs.job import prepare
from workbench.workspace.problems import case_problems

CHECK = Node("contains", {"part": "a"}, check=Check())
GRAPHS = {"v": Graph({"short": CHECK, "no apology": CHECK})}
EDITABLE = ["csv", "json", "jsonl", "yaml"]
NESTED = {"id": "x", "output": "a", "label": {"Short": "fail", "no_apology": True}, "label_note": {"short": "long"}}
A, B = {"value": "a"}, {"value": "b"}


def inline(*records):
    return Project(GRAPHS, {"s": Suite("v", cases=records)})


def in_file(folder, suffix, *records):
    path = folder / f"cases.{suffix}"
    export(path, records, PLAIN)
    held = {path.name: tuple(read_records(path))}
    return Project(GRAPHS, {"s": Suite("v", cases=path.name)}, case_files=held, path=folder / "p.workbench.yaml")


def first(project):
    return next(suite_cases(project, project.suites["s"]))


def saved(project):
    suite = project.suites["s"]
    path = project.file(suite.cases)
    path.write_bytes(edited_content(path, project.case_files[suite.cases], suite.columns))
    return next(read_cases(path, suite.columns))


def verdicts(case, output=A, checks=(None, "short", "no apology")):
    return [case.label_of(output, check) for check in checks]


@pytest.mark.parametrize("suffix", [*EDITABLE, "xlsx"])
def test_every_format_holds_the_labels_of_checks(tmp_path, suffix):
    case = first(in_file(tmp_path, suffix, NESTED))
    assert verdicts(case) == [None, "fail", "pass"]
    assert (case.stored_label("short").note, case.label_note) == ("long", "")


@pytest.mark.parametrize("key", ["label.no apology", "Label.No_Apology", " LABEL . no-apology ", "label.no.apology"])
def test_a_label_reaches_no_validator_and_is_no_part_of_the_identity(key):
    bare = read_case({"output": "a"}, 1)
    case = read_case({"output": "a", key: "Yes", "label_note.no apology": "fine", "label queue": "random"}, 1)
    assert verdicts(case) == [None, None, "pass"]
    assert given_to_validator(Evidence(case)) == {"output": A}
    assert identify(case) == identify(bare)


@pytest.mark.parametrize(("typed", "verdict"), [("Pass.", "pass"), ("1.0", "pass"), (0.0, "fail"), ("0.5", None)])
def test_verdicts_are_read_as_people_and_pandas_write_them(typed, verdict):
    assert read_case({"output": "a", "label.short": typed}, 1).label_of(A, "short") == verdict


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"label": {"short": "pass"}, "label.Short": "fail"}, "twice"),
        ({"label_queue.short": "rnd"}, "random, doubtful or empty"),
        ({"label": {"": "pass"}}, "no check's name"),
    ],
)
def test_unclear_labels_are_refused(labels, message):
    with pytest.raises(WorkbenchError, match=message):
        read_case({"output": "a"} | labels, 1)


@pytest.mark.parametrize("suffix", EDITABLE)
def test_labels_are_saved_and_each_keeps_its_own_output(tmp_path, suffix):
    project = in_file(tmp_path, suffix, NESTED, {"id": "y", "output": "b"})
    case = first(project)
    project = set_label(project, "s", case, B, "pass", check="short", queue="random")
    project = set_label(project, "s", case, A, "fail", note="rude", queue="doubtful")
    back = saved(project)
    assert (verdicts(back, A), verdicts(back, B)) == (["fail", None, "pass"], [None, "pass", None])
    assert [(label.note, label.queue) for label in (back.label_on(A), back.label_on(B, "short"))] == [
        ("rude", "doubtful"),
        ("", "random"),
    ]
    assert back.metadata == {}


def test_an_object_of_labels_stays_one_until_the_whole_output_is_labelled():
    case = first(project := inline(NESTED))
    project = set_label(project, "s", case, A, None, check="no apology")
    project = set_note(project, "s", case, "too long", check="short")
    assert project.suites["s"].cases == (NESTED | {"label": {"Short": "fail"}, "label_note": {"short": "too long"}},)
    assert verdicts(first(set_label(project, "s", case, A, "pass"))) == ["pass", "fail", None]


@pytest.mark.parametrize("check", [None, "short"])
def test_a_random_label_stays_random_only_for_its_output(check):
    case = first(project := inline({"output": "a"}))
    steps = [(A, "doubtful", "doubtful"), (A, "", "doubtful"), (A, "random", "random"), (A, "doubtful", "random")]
    for output, queue, kept in [*steps, (A, "", "random"), (B, "", "")]:
        project = set_label(project, "s", case, output, "pass", check=check, queue=queue)
        assert first(project).label_on(output, check).queue == kept
    assert set_label(project, "s", case, B, None, check=check).suites["s"].cases == ({"output": "a"},)


def test_a_case_that_changed_takes_no_label():
    with pytest.raises(EditError, match="has changed"):
        set_label(inline({"output": "b"}), "s", first(inline({"output": "a"})), A, "pass")


def test_the_case_table_keeps_labels():
    sheet = Sheet((NESTED | {"label_queue.short": "random"},), PLAIN)

    def after(field, value):
        return read_case(sheet.with_values([(0, field, value)])[0], 1)

    assert verdicts(after("label", "pass")) == ["pass", "fail", "pass"]
    assert verdicts(after("label", UNSET)) == [None, "fail", "pass"]
    assert verdicts(after("output", "b"), B) == [None, None, None]
    assert verdicts(after("output", "b"), A) == [None, "fail", "pass"]
    assert [read_case(record, 1).label_on(A, "short").queue for record in sheet.duplicated([0])] == ["random", ""]


@pytest.mark.parametrize(
    ("labels", "message"),
    [({"label.shrot": "pass"}, 'The nearest is "short"'), ({"label": {"short": "maybe"}}, "must be pass or fail")],
)
def test_a_label_that_nothing_would_use_is_reported_and_stops_no_run(tmp_path, labels, message):
    records = {"output": "a", "label.short": "pass"}, {"id": "odd", "output": "a"} | labels
    held = in_file(tmp_path, "csv", *records)
    for project in inline(*records), held, replace(held, case_files={}):
        (problem,) = case_problems(project, "s")
        assert message in problem.message
        assert '"odd"' in problem.message
        assert problem in weaknesses(prepare(project))


@pytest.mark.parametrize("suffix", [*EDITABLE, "xlsx"])
def test_labels_follow_a_renamed_check(tmp_path, suffix):
    project = in_file(tmp_path, suffix, NESTED, {"id": "y", "output": "b"})
    for old, new in ("short", "brief"), ("brief", "terse"):
        project = rename_node(project, "v", old, new)
    case = first(project) if suffix == "xlsx" else saved(project)
    assert verdicts(case, checks=["short", "brief", "terse", "no apology"]) == [None, None, "fail", "pass"]
    assert case.stored_label("terse").note == "long"
    assert case_problems(project, "s") == []


def test_a_rename_loses_no_label(tmp_path):
    with pytest.raises(EditError, match="labels for both"):
        rename_node(inline(NESTED | {"label.brief": "pass"}), "v", "short", "brief")
    project = in_file(tmp_path, "csv", NESTED)
    suites = {**project.suites, "other": replace(project.suites["s"], validator="w")}
    project = rename_node(replace(project, graphs=GRAPHS | {"w": GRAPHS["v"]}, suites=suites), "v", "short", "brief")
    assert verdicts(first(project), checks=["short", "brief"]) == ["fail", "fail"]
    assert case_problems(project, "s") == []


def test_a_mapped_label_follows_its_check_and_leaves_the_whole_label_alone():
    suite = Suite("v", cases=({"output": "a", "label": "pass"}, {"output": "a", "label.x": "fail"}))
    project = Project(GRAPHS, {"s": replace(suite, columns={"label.x": "label.short"})})
    project = rename_node(project, "v", "short", "brief")
    cases = suite_cases(project, project.suites["s"])
    assert [verdicts(case, checks=[None, "brief"]) for case in cases] == [["pass", None], [None, "fail"]]


def test_the_random_order_depends_on_the_seed_and_ids_alone():
    cases = [Case(str(number)) for number in range(1000)]
    order = [case.id for case in random_queue(cases, 1)]
    others = [Case(case.id, output=A, label="fail") for case in reversed(cases[::2])]
    assert [case.id for case in random_queue(others, 1)] == [name for name in order if int(name) % 2 == 0]
    assert [case.id for case in random_queue(cases, 2)] != order
    assert 400 < sum(map(int, order[:100])) / 100 < 600


def result(name, status, score=None, **more):
    checks = CheckResult("judge", status, score=score), CheckResult("short", "pass")
    return CaseResult("s", 0, name, status, checks, **more)


def test_the_most_doubtful_come_first():
    judged = [[result(str(score), "pass" if score >= 4 else "fail", score)] for score in range(1, 6)]
    judged += [
        [result("abstained", "error")],
        [result("no output", "error", reason="The target failed.")],
        [result("flaky", "fail", 1, flaky=True)],
        [result("split", "pass", 5), result("split", "fail", 1)],
    ]
    for check in None, "judge":
        order = [doubt.result.id for doubt in doubtful_queue(judged, {"judge": 4}, check)]
        assert order == ["split", "flaky", "abstained", "3", "4"]
    assert doubtful_queue(judged, {"judge": 4}, "short") == []


@pytest.mark.parametrize(("threshold", "near"), [(0.8, ["0.82"]), (0.75, ["0.7"]), (1, ["0.82"])])
def test_shares_are_ranked_by_their_distance(threshold, near):
    judged = [[result(str(score), "pass" if score >= threshold else "fail", score)] for score in (0.1, 0.7, 0.82, 1)]
    assert [doubt.result.id for doubt in doubtful_queue(judged, {"judge": threshold})] == near


@pytest.mark.parametrize(
    ("scores", "threshold", "near"),
    [(range(1, 11), 7, [6, 7]), (range(4), 1, [0, 1]), (range(101), 70, range(65, 75)), ([0, 1], 3, [])],
)
def test_whole_scores_are_near_on_either_side_of_the_threshold(scores, threshold, near):
    judged = [[result(str(score), "pass" if score >= threshold else "fail", score)] for score in scores]
    assert sorted(int(doubt.result.id) for doubt in doubtful_queue(judged, {"judge": threshold})) == list(near)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'Log\nlabel.Short;output;label_note.short\nfail;"a";long\n;b;\n',
            'Log\nlabel.brief;output;label_note.brief\nfail;"a";long\n;b;\n',
        ),
        ("output,label.short,label.brief\na,fail,\nb,,pass\n", "output,label.brief\na,fail\nb,pass\n"),
    ],
)
def test_a_rename_leaves_no_emptied_column(tmp_path, before, after):
    path = tmp_path / "cases.csv"
    path.write_text(before)
    records = tuple(read_records(path))
    project = Project(GRAPHS, {"s": Suite("v", cases=path.name)}, case_files={path.name: records}, path=tmp_path / "p")
    saved(rename_node(project, "v", "short", "brief"))
    assert path.read_text() == after
    assert saved(project).label_of(A, "short") == "fail"
    assert path.read_text().count("label.brief") == before.count("label.brief")


def test_thresholds_are_those_that_the_checks_apply():
    nodes = {
        "usual": Node("rubric", {"criteria": "Kind"}, check=Check()),
        "strict": Node("rubric", {"criteria": "Kind"}, check=Check(threshold=5)),
        "grounded": Node("grounded", check=Check()),
        "short": CHECK,
    }
    assert thresholds_of({"v": Graph(nodes)}, "v") == {"usual": 4, "strict": 5, "grounded": 1}
