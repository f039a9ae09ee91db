import csv
import json
import random
from datetime import date, datetime, time

import pytest
from xlsxwriter import Workbook

from tests.projects import SAME, command, run, statuses, write_project, write_records
from workbench import load
from workbench.cases import json_list, workbook
from workbench.cases.export import export
from workbench.cases.files import edited_content, read_cases, read_records
from workbench.cases.spreadsheet import read_block, write_block
from workbench.document.atomic import write_atomically
from workbench.document.case import part_value
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.field_edits import with_field
from workbench.document.fields import PLAIN
from workbench.document.packed import packed

AWKWARD = [
    "=1+1",
    " a ",
    '"q"',
    "a,b",
    "a;b",
    "a\tb",
    "x\ny",
    "x\r\ny",
    "007",
    "NO",
    "# c",
    "é😀",
    "output",
    "- x",
    "{}",
]


@pytest.fixture
def file(tmp_path):
    def make(content, name="cases.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return make


def parts(path, columns=None, encoding=""):
    found = ((case.input, case.output, case.expected) for case in read_cases(path, columns, encoding=encoding))
    return [tuple(part and part_value(part) for part in case) for case in found]


def book(path, **sheets):
    with Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as made:
        for name, rows in sheets.items():
            sheet = made.add_worksheet(name)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 1, cells)
    return path


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ("\ufeffinput,expected\na,b", ("a", None, "b")),
        ("input;expected\nprice?;1,50", ("price?", None, "1,50")),
        ('input,expected\n"roses\nviolets",poem', ("roses\nviolets", None, "poem")),
        ('Input, Expected Output\ra, "b, c"\r', ("a", None, "b, c")),
        ("sep=|\nOUTPUT |notes\n\n a|b\n|\n", (None, " a", None)),
        ('"Q3" report\nLabel,weekly\n,\ninput,output\na,b', ("a", "b", None)),
        ("Input,\ninput,output,\na,b,\n", ("a", "b", None)),
        ("input\toutput.name\toutput.home.city\na\tAl\t", ("a", {"name": "Al", "home": {"city": ""}}, None)),
        (",output,expected.a,expected.b\n0,,1,", (None, "", {"a": "1"})),
    ],
)
def test_tables_read_as_people_save_them(file, text, case):
    assert parts(file(text)) == [case]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("above", [0, 9000])
def test_one_accent_reads_right_wherever_it_is(file, encoding, above):
    for word in ["café", "£5", "€10", "naïve", "à bientôt", "it’s"][: 1 if above else None]:
        text = "input,output\n" + "Where is it?,It shipped\n" * above + f"q,{word}\n"
        assert parts(file(text.encode(encoding)), encoding=encoding)[-1] == ("q", word, None)


def test_cells_stay_text_and_an_empty_one_never_passes(file, tmp_path):
    file("id,output,expected\na,7,007\nb,,x\nc,,\nd,x,\ne,NO,NO\n")
    assert statuses(run(tmp_path, SAME, "cases.csv")) == ["fail", "fail", "error", "error", "pass"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", 'input,output\n"a\nb",c\n1,2,3', ":4: This row has 3 cells"),
        ("a.csv", "input,output\na", ":2: This row has 1 cell,"),
        ("a.csv", 'input,output\na,"b\nc,d', ":2: A cell that opens with a quote"),
        ("a.csv", "Title\noutput,output\na,b", ':2: 2 columns are named "output"'),
        ("a.csv", "expected,Expected_Output\na,b", ":2: .* both give"),
        ("a.csv", "output,output.a\na,b", ":2: .* both whole and as"),
        ("a.csv", "id,output\n2,a\n,b", ':3: The case on line 2 already has the id "2"'),
        ("a.csv", "Frage,Antwort\nname the input,output\nx,y", 'only "Frage", "Antwort"'),
        ("a.json", '[\n{"id": 1},\n{"id": "1"}]', ":3: The case on line 2"),
        ("a.json", '[\n{"output": 1, "output": 2}]', ":2:.*duplicate key"),
        ("a.json", '{"a": [{}], "b": [{}]}', 'This has 2: "a", "b"'),
        ("a.json", "{}\n{}", "should end in .jsonl"),
        ("a.json", "[" * 150 + "]" * 150, "nested more than"),
        ("a.yaml", "- id: a\n- id: a", ":2: The case on line 1"),
        ("a.yaml", "- id: a\n  id: b", ":2:3: The key"),
        ("a.xlsx", "input,output", "cannot be read as an Excel workbook"),
    ],
)
def test_faults_name_their_line(file, name, text, cause):
    with pytest.raises(FileError, match=cause):
        parts(file(text, name))


def test_files_past_the_limits_are_refused(file, tmp_path, monkeypatch):
    monkeypatch.setattr(json_list, "MAX_BYTES", 5)
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 5)
    for path in file("[{}, {}]", "a.json"), book(tmp_path / "a.xlsx", one=[["output"]]):
        with pytest.raises(FileError, match="can hold"):
            parts(path)


def test_a_workbook_reads_as_it_looks_and_is_never_written(tmp_path):
    cells = [7, 0.1 + 0.2, 1e-7, True, date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), time(12, 30), "007"]
    rows = [["Report"], [], ["Output"], *([cell] for cell in cells)]
    path = book(tmp_path / "a.xlsx", notes=[["Read", "me"]], cases=rows)
    texts = ["7", "0.3", "0.0000001", "TRUE", "2024-01-02", "2024-01-02 03:04", "12:30", "007"]
    assert [output for _, output, _ in parts(path)] == texts
    with pytest.raises(FileError, match="never overwritten"):
        write_records(path, [])
    with pytest.raises(FileError, match='"one", "two" all hold cases'):
        parts(book(path, one=rows, two=rows))


def test_unknown_columns_are_named_and_can_be_mapped(file, tmp_path):
    project = write_project(tmp_path, SAME, [])
    path = file("input,Answer,Gold\nq,a,a\n")
    refused = command("run", project, "--cases", path)
    assert refused.returncode == 2
    assert '{"Answer": output, "Gold": expected}' in " ".join((refused.stdout + refused.stderr).split())
    project.write_text(project.read_text() + "    columns: {answer: output, Gold: expected, label: unused}\n")
    assert command("run", project, "--cases", file("Answer,Gold,label\na,a,billing\n")).returncode == 0


def test_a_mapping_to_no_field_is_refused(tmp_path):
    project = write_project(tmp_path, SAME, [])
    project.write_text(project.read_text() + "    columns: {Answer: outcome}\n")
    with pytest.raises(WorkbenchError, match='but not "outcome"'):
        load(project)


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        ("a.csv", "cp1252", 'Report\r\n\r\nOutput;Notes\r\n"café";1,5\r\n\r\nold;x\r\n;\r\n'),
        ("a.tsv", "utf-16", "output\tnotes\ncafé\t1\nold\tx\n"),
        ("a.json", "utf-8-sig", '{"v": 1.50, "cases": [\n  {"output":"a"},\n  {"output": "old"}\n], "z": ["a"]}'),
        (
            "a.yaml",
            "utf-8",
            "# Top\r\ncases:\r\n  - output: NO  # why\r\n  # Next\r\n  - output: old\r\n    at: 12:30\r\n",
        ),
        ("a.yml", "utf-8", "# Top\n- output: 2024-01-02\n- {output: old}  # why\n"),
    ],
)
def test_an_edit_changes_nothing_else_in_the_file(file, name, encoding, text):
    path = file(text.encode(encoding), name)
    first, second = read_records(path, encoding=encoding)
    write_records(path, [first, with_field(PLAIN, second, "output", "new")], encoding=encoding)
    assert path.read_bytes() == text.replace("old", "new").encode(encoding)


def test_text_that_the_encoding_lacks_is_not_saved(file):
    path = file("output\ncafé\n".encode("cp1252"))
    with pytest.raises(FileError, match=r"Not saved.*😀"):
        write_records(path, [{"output": "😀"}], encoding="cp1252")
    assert parts(path, encoding="cp1252") == [(None, "café", None)]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.json", "a.jsonl", "a.yaml"])
def test_any_run_of_edits_reads_back(tmp_path, name):
    chance, records = random.Random(1), []
    for _ in range(60):
        at = chance.randint(0, len(records))
        new = [{"input": chance.choice(AWKWARD), "output": chance.choice(AWKWARD)} for _ in range(chance.randint(0, 2))]
        records[at : at + chance.randint(0, 3)] = new
        records = records if chance.random() > 0.1 else []
        write_records(tmp_path / name, records)
        assert list(read_records(tmp_path / name)) == records


def test_exports_keep_text_from_running(tmp_path):
    records = [{"output": "=1+1", "expected": {"n": -5}, "tags": ["a", "b"]}]
    for name in "a.csv", "a.xlsx", "a.json":
        export(tmp_path / name, records, PLAIN)
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["output", "expected.n", "tags"], ["'=1+1", "-5", "a, b"]]
    assert parts(tmp_path / "a.xlsx") == [(None, "=1+1", {"n": "-5"})]
    assert json.loads((tmp_path / "a.json").read_text()) == records


def test_clipboard_blocks():
    assert read_block('"a\nb"\t"Hi" she said\t"Hi"\r\n\t5" nail\t\r\n') == [
        ["a\nb", '"Hi" she said', '"Hi"'],
        ["", '5" nail', ""],
    ]
    assert read_block(write_block([['"q"', "a\tb", "=1"]])) == [['"q"', "a\tb", "'=1"]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ваш заказ отправлен. Спасибо за покупку!", "cp1251"),
        ("Twoje zamówienie zostało wysłane i dotrze w ciągu trzech dni.", "cp1250"),
        ("Η παραγγελία σας έχει αποσταλεί.", "cp1253"),
        ("naïve Ñandú", "cp1252"),
    ],
)
def test_other_code_pages_read_right(tmp_path, text, encoding):
    (tmp_path / "cases.csv").write_bytes(f"input,output\nq,{text}\n".encode(encoding))
    assert [case.output for case in read_cases(tmp_path / "cases.csv", encoding=encoding)] == [{"value": text}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_packed_records_are_saved_in_the_files_own_encoding_and_spelling(tmp_path, encoding):
    path, long = tmp_path / "a.jsonl", "“word” " * 500
    kept = f'{{ "output":  "{long}" }}\r\n'
    path.write_bytes(f'{kept}{{"output": "old"}}\r\n'.encode(encoding))
    write_atomically(path, edited_content(path, [packed({"output": long}), {"output": "new"}]))
    assert path.read_bytes() == f'{kept}{{"output": "new"}}\r\n'.encode(encoding)
