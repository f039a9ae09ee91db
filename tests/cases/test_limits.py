import pytest
from xlsxwriter import Workbook

from workbench.cases import workbook
from workbench.cases.files import read_cases
from workbench.document.errors import FileError


def book_with_far_cell(path, value):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["output", "text"])
        sheet.write(1_000_000, 90, value, book.add_format({"bold": True}))
    return path


def test_a_stray_cell_is_refused_before_memory_is_set_aside_for_it(tmp_path, monkeypatch):
    monkeypatch.delattr(workbook, "CalamineWorkbook")
    with pytest.raises(FileError, match="stray cell"):
        list(read_cases(book_with_far_cell(tmp_path / "a.xlsx", "x")))


def test_a_far_cell_that_is_only_formatted_does_not_count(tmp_path):
    assert len(list(read_cases(book_with_far_cell(tmp_path / "a.xlsx", None)))) == 1


def test_a_damaged_sheet_is_a_clear_error(tmp_path):
    path = book_with_far_cell(tmp_path / "a.xlsx", None)
    head, name, rest = path.read_bytes().partition(b"xl/worksheets/sheet1.xml")
    path.write_bytes(head + name + b"\xff" * 20 + rest[20:])
    with pytest.raises(FileError, match="cannot be read as an Excel workbook"):
        list(read_cases(path))


def test_deep_json_is_told_the_limit(tmp_path):
    path = tmp_path / "a.json"
    path.write_text("[" * 1000 + "]" * 1000, encoding="utf-8")
    with pytest.raises(FileError, match="more than 100 levels"):
        list(read_cases(path))
