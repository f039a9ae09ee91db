"""Files that could be read as something other than what their authors saw."""

from datetime import date, time

import pytest
from xlsxwriter import Workbook

from tests.projects import SAME, command, run, statuses, write_project, write_records
from workbench import load
from workbench.cases.files import read_cases, read_records, read_rows
from workbench.cases.source import EncodingError, Source
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.fields import Fields
from workbench.runs.checking import suite_cases
from workbench.workspace.problems import case_problems

CZECH = {
    "a.csv": "output,expected\nplain,plain\nDvořák,Dvořák\n",
    "a.jsonl": '{"output": "plain"}\n\n{"output": "Dvořák"}\n',
    "a.json": '[\n{"output": "plain"},\n{"output": "Dvořák"}]\n',
    "a.yaml": "- output: plain\n\n- output: Dvořák\n",
}


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def with_keys(folder, cases, keys):
    project = write_project(folder, SAME, cases)
    project.write_text(f"{project.read_text()}    {keys}\n")
    return project


def outputs(path, **options):
    return [record["output"] for record in read_records(path, **options)]


@pytest.mark.parametrize("name", CZECH)
def test_a_code_page_is_never_guessed_and_is_kept_once_named(tmp_path, name):
    path = saved(tmp_path, name, CZECH[name].encode("cp1250"))
    with pytest.raises(EncodingError, match=r":3: .*Dvo\ufffd+k.*`encoding: NAME`.*--encoding"):
        outputs(path)
    first, second = read_records(path, encoding="cp1250")
    assert second["output"] == "Dvořák"
    write_records(path, [first | {"output": "Žižkov"}, second], encoding="cp1250")
    assert "Žižkov".encode("cp1250") in path.read_bytes()
    assert outputs(path, encoding="cp1250") == ["Žižkov", "Dvořák"]


@pytest.mark.parametrize("name", CZECH)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_mark_outranks_the_setting_and_survives_a_save(tmp_path, name, encoding):
    content = f"\ufeff{CZECH[name]}".encode(encoding)
    path = saved(tmp_path, name, content)
    assert outputs(path) == outputs(path, encoding="cp1252") == ["plain", "Dvořák"]
    write_records(path, read_records(path), encoding="cp1252")
    assert path.read_bytes() == content


@pytest.mark.parametrize("setting", ["", "utf-16"])
def test_utf_16_without_its_mark_is_refused(tmp_path, setting):
    with pytest.raises(EncodingError):
        outputs(saved(tmp_path, "a.csv", "output\nplain\n".encode("utf-16-le")), encoding=setting)


def test_a_replacement_character_is_not_taken_for_the_bad_line(tmp_path):
    with pytest.raises(EncodingError, match=":3: "):
        outputs(saved(tmp_path, "a.csv", "output\n\ufffd\n".encode() + b"caf\xe9\n"))


def test_a_suites_encoding_is_for_its_own_file(tmp_path):
    saved(tmp_path, "a.csv", CZECH["a.csv"].encode("cp1250"))
    refused = command("run", write_project(tmp_path, SAME, "a.csv"))
    assert refused.returncode == 2
    assert "encoding" in refused.stdout + refused.stderr
    project = load(with_keys(tmp_path, "a.csv", "encoding: windows-1250"))
    for instead in None, saved(tmp_path, "b.csv", CZECH["a.csv"]):
        assert list(suite_cases(project, project.suites["suite"], instead))[1].output == {"value": "Dvořák"}


@pytest.mark.parametrize("name", ["ansi2", "base64", "undefined"])
def test_an_unknown_encoding_is_refused(tmp_path, name):
    with pytest.raises(FileError, match=f'no encoding "{name}"'):
        load(with_keys(tmp_path, "a.csv", f"encoding: {name}"))
    with pytest.raises(FileError, match=f'no encoding "{name}"'):
        Source(saved(tmp_path, "a.txt", "text"), encoding=name).read_text()


def formatted(path, *cells):
    with Workbook(path) as book:
        sheet = book.add_worksheet("Cases")
        sheet.write(1, 1, "output")
        for row, (value, code) in enumerate(cells, 2):
            sheet.write(row, 1, value, book.add_format({"num_format": code}))
    return path


SHOWN = [
    (0.5, "0%", "50%"),
    (0.5, 9, "50%"),
    (0.285, "0%", "29%"),
    (123, "00000", "00123"),
    (123, '"ORD-"000000', "ORD-000123"),
    (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    (1234.5, '"$"#,##0.00', "$1,234.50"),
    (-1234, "#,##0_);(#,##0)", "(1,234)"),
    (19.99, "#,##0.00\\ [$€-407]", "19.99 €"),
    (7, "@", "7"),
    ("text", "0%", "text"),
    (date(2024, 1, 2), "d mmmm yyyy", "2 January 2024"),
    (date(2024, 1, 2), "dd.mm.yyyy", "02.01.2024"),
    (date(2024, 1, 2), 14, "2024-01-02"),
    (date(2024, 1, 2), "[$-407]d. mmmm yyyy", "2024-01-02"),
    (time(14, 24), "h:mm AM/PM", "2:24 PM"),
]


def test_cells_read_as_they_are_shown(tmp_path):
    path = formatted(tmp_path / "a.xlsx", *((value, code) for value, code, _ in SHOWN))
    assert outputs(path) == [text for *_, text in SHOWN]


def test_a_table_of_data_keeps_its_dates_unambiguous(tmp_path):
    path = formatted(tmp_path / "a.xlsx", (date(2024, 1, 2), "dd/mm/yy"), (0.5, "0%"))
    assert [row["output"] for _, row in read_rows(Source(path), Fields(table=True))] == ["2024-01-02", "50%"]


@pytest.mark.parametrize("code", [";;;", "[DBNum1]0"])
def test_a_cell_whose_look_is_not_known_is_named(tmp_path, code):
    with pytest.raises(FileError, match='Cell B4 of "Cases"'):
        outputs(formatted(tmp_path / "a.xlsx", (1, "0"), (5, code)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "output,__expected\nthe sun,contains: moon\n"),
        ("a.csv", "question,__expected1,__expected2\nq,contains: moon,is-json\n"),
        ("a.jsonl", '{"output": "a"}\n{"output": "a", "__expected": "contains: moon"}\n'),
    ],
)
def test_promptfoo_assertions_are_not_expected_text(tmp_path, name, text):
    with pytest.raises(FileError, match=r"__expected1?\" holds promptfoo assertions"):
        list(read_cases(saved(tmp_path, name, text)))


def test_a_promptfoo_column_can_be_mapped_on_purpose(tmp_path):
    path = saved(tmp_path, "a.csv", "output,__expected\na,b\n")
    assert next(read_cases(path, {"__expected": "unused"})).expected is None
    assert next(read_cases(path, {"__expected": "expected"})).expected == {"value": "b"}


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_the_list_named_cases_is_taken(tmp_path, name):
    text = '{"evaluators": [{"Contains": "a"}], "cases": [{"output": "a", "expected_output": "b"}]}\n'
    path = saved(tmp_path, name, text)
    assert statuses(run(tmp_path, SAME, name)) == ["fail"]
    write_records(path, [{"output": "a", "expected_output": "a"}])
    assert '"evaluators": [{"Contains": "a"}]' in path.read_text()


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "output,Topic,Notes\na,b,c\n"), ("a.jsonl", '{"output": "a"}\n{"output": "a", "Topic": "b"}\n')],
)
def test_a_mapped_column_that_is_not_there_is_refused(tmp_path, name, text, own):
    path = saved(tmp_path, name, text)
    with pytest.raises(FileError, match=r'names "Topik".*The nearest is "Topic"'):
        list(read_cases(path, {"Topik": "tags"}, own=own))
    assert list(read_cases(path, {"topic": "tags", "Theme": "tags"}))[-1].tags == ("b",)


def test_another_file_need_not_have_the_mapped_columns(tmp_path):
    path = saved(tmp_path, "a.csv", "output,Notes\na,b\n")
    assert len(list(read_cases(path, {"Answer": "output", "Topic": "tags"}, own=False))) == 1


def test_inline_cases_with_a_wrong_mapping_open_and_do_not_run(tmp_path):
    project = load(with_keys(tmp_path, [{"output": "a", "right": "b"}], "columns: {gold: expected}"))
    [problem] = case_problems(project, "suite")
    assert 'The nearest is "right"' in problem.message
    with pytest.raises(WorkbenchError, match="no such column"):
        suite_cases(project, project.suites["suite"])


@pytest.mark.parametrize(("name", "around"), [("a.jsonl", "{}"), ("a.json", "[{}]")])
@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ('{"output": NaN}', "has no NaN"),
        ('{"output": ["NaN", -Infinity]}', "has no -Infinity"),
        ('{"output": None}', "Python's True, False and None"),
        ("{'output': 1}", "straight double quotes"),
        ("{“output”: 1}", "straight double quotes"),
        ('{"output":\u00a01}', "no-break space"),
    ],
)
def test_what_is_nearly_json_is_named(tmp_path, name, around, case, cause):
    with pytest.raises(FileError, match=f":1:.*{cause}"):
        outputs(saved(tmp_path, name, around.format(case)))


@pytest.mark.parametrize("text", ["- output:\u00a0a\n", "-\u00a0output: a\n", "- id: 1\n  output:\u00a0a\n"])
def test_a_no_break_space_in_yaml_cases_is_named(tmp_path, text):
    with pytest.raises(FileError, match="no-break space"):
        outputs(saved(tmp_path, "a.yaml", text))


def test_a_number_that_is_negative_only_by_its_colour_keeps_its_sign(tmp_path):
    path = formatted(tmp_path / "a.xlsx", (-5, "0.00;[Red]0.00"), (5, "0.00;[Red]0.00"), (-5, "0;[Red]-0"))
    assert outputs(path) == ["-5.00", "5.00", "-5"]
