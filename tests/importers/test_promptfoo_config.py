"""Recognising and reading a promptfoo config, and the project that is made of it."""

import json
import sys

import openpyxl
import pytest

import workbench
from workbench.document.errors import FileError
from workbench.document.model import same_project
from workbench.document.project_file import load_project, project_text
from workbench.importers import import_file, importer_for
from workbench.importers.promptfoo.context import UNCHECKED
from workbench.workspace.editing import Workspace

HEAD = "prompts: ['{{text}}']\nproviders: [echo]\n"
SOUND = "{description: sound, vars: {text: hi}, assert: [{type: contains, value: hi}]}"


@pytest.fixture
def write(tmp_path):
    def write(text, name="evals.yaml"):
        path = tmp_path / "repo" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


def statuses(path):
    project = workbench.load(path)
    return {case.id: case.status for name in project.suites for case in workbench.run_suite(project, name).cases}


def report(path):
    return "\n".join(map(str, import_file(path).notes))


@pytest.mark.parametrize(
    ("name", "text", "is_config"),
    [
        ("any.yml", HEAD, True),
        ("any.yaml", "\ufeff# ours\r\n---\r\n  targets: [echo]\r\n  'tests': []\r\n", True),
        ("any.json", '{"providers": ["echo"], "tests": []}', True),
        ("broken.json", '{\n  "providers": ["echo"],\n  "tests": [],\n}', True),
        ("promptfooconfig.yaml", "]", True),
        ("promptfooconfig.yaml", "format: 1\n", False),
        ("a.workbench.yaml", HEAD, False),
        ("cases.yaml", "- input: x\n  prompts: a\n  providers: b\n", False),
        ("cases.yaml", "cases:\n  - input: |\n      prompts: a\n      providers: b\n", False),
        ("cases.json", '[\n{"prompts": 1,\n"providers": 2}]', False),
        ("cases.jsonl", '{"prompts": 1, "providers": 2}', False),
        ("trace.json", '{"resourceSpans": [{"prompts": 1, "tests": 2}]}', False),
    ],
)
def test_a_config_is_known_by_its_keys(write, name, text, is_config):
    assert bool(importer_for(write(text, name))) == is_config


def test_shared_assertions_stand_once_and_the_rest_go_with_their_cases(write):
    path = write(f"""{HEAD}
assertions: &polite {{type: not-contains, value: idiot}}
assertionTemplates: {{short: {{type: regex, value: '^.{{1,9}}$', metric: v1.0 short}}}}
defaultTest:
  assert: [{{<<: *polite}}, {{type: contains, value: '{{{{want}}}}'}}]
tests:
- {{description: plain, vars: {{text: [Yes, idiot Y], want: Y}}}}
- {{description: own, vars: {{text: far too long, want: far}}, assert: [$ref: '#/assertionTemplates/short']}}
- {{description: own, vars: {{text: idiot, want: id}}, threshold: 0.5, metadata: {{tier: gold}}}}
- {{description: kept, vars: {{want: old}}, providerOutput: old reply}}
""")
    project = import_file(path).project
    assert project.graphs["tests"].checks == ["not-contains idiot", "contains want", "own checks"]
    assert list(project.suites) == ["tests", "tests recorded", "tests on their own"]
    assert [list(case.get("expected", {}).get("checks", ())) for case in project.suites["tests"].cases] == [
        [],
        [],
        ["v1 0 short"],
    ]
    assert statuses(path) == {
        "plain (Yes)": "pass",
        "plain (idiot Y)": "fail",
        "own": "fail",
        "own 2": "pass",
        "kept": "pass",
    }


def test_tests_come_from_every_kind_of_file_and_from_scenarios(write):
    def test(name):
        return {"description": name, "vars": {"text": name}, "assert": [{"type": "equals", "value": name}]}

    write(json.dumps([test("json")]), "more/a.json")
    write(json.dumps(test("lines")) + "\n", "more/b.jsonl")
    write("- {description: yaml, vars: vars/v.yaml, assert: [{type: equals, value: Hi Ida}]}", "more/c.yaml")
    write("{text: 'Hi {{who}}', who: '{{name}}', name: 'file://name.txt'}", "more/vars/v.yaml")
    folder = write("Ida\n", "name.txt").parent
    write(
        "__description,text,__expected1,__expected2,__threshold,__prefix,__metadata:tags[],__config:__expected1:threshold\n"
        'csv,input,"contains-all: <, in",contains:no,0.5,<,"a,b",\n'
        "near,hallo,levenshtein:hello,,,,,1\n"
        "far,hallo,levenshtein:hello,,,,,\n"
        "bad number,x,x,,high,,,\n",
        "rows.csv",
    )
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Second")
    sheet.append(["text", "__expected"])
    sheet.append([12, "12"])
    book.save(folder / "book.xlsx")
    path = write(f"""{HEAD}tests: [file://more/*.*, rows.csv, 'file://book.xlsx#Second']
scenarios:
- description: both
  config: [{{vars: {{text: a}}}}, {{vars: {{text: b}}}}]
  tests: [{{assert: [{{type: equals, value: a}}]}}]
""")
    passed = dict.fromkeys(("json", "lines", "yaml", "csv", "near", "12", "both"), "pass")
    assert statuses(path) == passed | {"far": "fail", "both 2": "fail", "bad number": "error"}


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("- file://gone.yaml", "gone.yaml is missing"),
        ("- file://none/*.yaml", "No file matches"),
        ("- file://empty.yaml", "holds no tests"),
        ("- file://evals.yaml", 'no key "tests"'),
        ("- file://loop.yaml", "levels deep"),
        ("- file://make.py:generate_tests", "importing runs nothing"),
        ("- https://example.invalid/sheet", "fetches nothing"),
        ("- file://typo.csv", 'mean "__expected"'),
        ("- 5", "must be an object"),
        ("- {vars: {text: 'file://../outside.txt'}, assert: [{type: contains, value: private}]}", "lies outside"),
        ("- {vars: {text: 'file://.env'}, assert: [{type: contains, value: private}]}", "file of secrets"),
        ("- {vars: {text: '{{env.HOME}}'}, assert: [{type: contains, value: /}]}", "environment variable"),
        ("- {vars: {text: '{{text}}'}, assert: [{type: contains, value: t}]}", "refers to itself"),
        ("- {vars: {text: a}, assert: [{type: equals, value: a}], asserts: [{type: is-json}]}", 'mean "assert"'),
        ("test: [{vars: {text: a}}]", 'mean "tests"'),
        ("extensions: [file://hooks.py:hook]", "Extension hooks"),
    ],
)
def test_what_cannot_be_read_is_an_error_in_the_run(write, tmp_path, rest, cause):
    (tmp_path / "outside.txt").write_text("private-words")
    write("A=private-words", ".env")
    write("", "empty.yaml")
    write("text,__expected,__Expected2\na,a,b\n", "typo.csv")
    write("- file://loop.yaml", "loop.yaml")
    path = write(f"{HEAD}tests:\n- {SOUND}\n{rest}\n")
    assert sorted(statuses(path).values()) == ["error", "pass"]
    assert cause in report(path)
    assert "private-words" not in project_text(import_file(path).project)


@pytest.mark.parametrize(
    "test",
    [
        "{vars: {text: a}}",
        "{vars: {text: a}, threshold: 0, assert: [{type: equals, value: b}]}",
        "{vars: {text: a}, assert: [{type: assert-set, assert: []}]}",
        "{vars: {text: a}, assert: [{type: equals, value: b, weight: 0}]}",
    ],
)
def test_what_promptfoo_passes_unchecked_is_an_error(write, test):
    path = write(f"{HEAD}tests: [{test}]")
    assert statuses(path) == {"a": "error"}
    assert UNCHECKED in import_file(path).by_topic()


def test_a_mean_is_not_rounded_up_to_its_threshold(write):
    scores = "threshold: 0.4, assert: [{type: javascript, value: '0.7'}, {type: javascript, value: '0.1'}]"
    path = write(f"""{HEAD}tests:
- {{vars: {{text: test}}, {scores}}}
- {{vars: {{text: set}}, assert: [{{type: assert-set, {scores}}}]}}
""")
    assert statuses(path) == {"test": "fail", "set": "fail"}


def test_a_yaml_file_as_a_var_is_compact_json(write):
    write("size: 2\nname: cup", "item.yaml")
    path = write(f"{HEAD}tests: [{{vars: {{text: 'file://item.yaml'}}}}]")
    assert import_file(path).project.suites["tests"].cases[0]["input"] == {"text": '{"size":2,"name":"cup"}'}


def test_a_transform_that_all_tests_have_stands_once(write):
    path = write(f"""{HEAD}
defaultTest: {{options: {{transform: output.toUpperCase()}}, assert: [{{type: contains, value: A}}]}}
tests:
- {{vars: {{text: ab}}, assert: [{{type: equals, value: B, transform: 'output[1]'}}]}}
- {{vars: {{text: ac}}, assert: [{{type: equals, value: ac}}]}}
""")
    assert project_text(import_file(path).project).count("toUpperCase") == 1
    assert statuses(path) == {"ab": "pass", "ac": "fail"}


def test_a_key_reaches_neither_the_project_nor_the_report(write):
    key = "k3y-of-" + "this-config-0123"
    path = write(f"""description: Uses {key}
prompts: ['{{{{text}}}}']
env: {{MY_API_KEY: &key {key}}}
providers: [{{id: 'openai:gpt-4o', config: {{apiKey: *key}}}}]
tests: [{{vars: {{text: *key}}}}, {{vars: {{text: a}}, assert: [{{type: *key}}]}}]
""")
    assert key not in project_text(import_file(path).project) + report(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tests: [{vars: {" + ", ".join(f"v{n}: [a, b]" for n in range(60)) + "}}]", "20,000 tests"),
        ("tests: [{$ref: '#/tests'}]", "leads back to itself"),
        ("tests: [{$ref: '#/gone'}]", "leads nowhere"),
        (
            f"a0: {'x' * 9999}\n" + "".join(f"a{n + 1}: [$ref: '#/a{n}', $ref: '#/a{n}']\n" for n in range(30)),
            "expand to more than",
        ),
        (f"tests: [{{vars: {{big: {'x' * 99_999}, a: {list('abcdefghijk')}, b: {list('abcdefghijk')}}}}}]", "10 MB"),
        ("tests: " + "[" * 500 + "]" * 500, "nested"),
        ("tests:\n\t- a", r"evals.yaml:4"),
    ],
    ids=lambda value: value[:20],
)
def test_a_config_past_a_limit_or_broken_is_refused(write, text, cause):
    with pytest.raises(FileError, match=cause):
        import_file(write(HEAD + text))


def test_a_project_saved_in_another_folder_reloads_equal_and_runs(write, tmp_path):
    write("def call_api(prompt, options, context):\n    return {'output': prompt}\n", "app.py")
    write("import sys\nprint(sys.argv[1])\n", "say.py")
    providers = json.dumps(["file://app.py", f'exec:"{sys.executable}" say.py'])
    path = write(f"prompts: ['{{{{text}}}}']\nproviders: {providers}\ntests: [{SOUND}]")
    new = tmp_path / "elsewhere" / "a.workbench.yaml"
    new.parent.mkdir()
    saved = Workspace(path).save(import_file(path).project, new)
    assert str(tmp_path) not in new.read_text()
    assert same_project(saved, load_project(new))
    assert [case.status for case in workbench.run_suite(load_project(new), "tests").cases] == ["pass", "pass"]
