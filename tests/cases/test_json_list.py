"""Where a JSON file's records begin and end, and numbers that no float holds."""

import pytest

from workbench.cases import json_list
from workbench.cases.source import Source
from workbench.document.errors import FileError
from workbench.document.fields import PLAIN


def test_brackets_and_numbers_in_text_are_text(tmp_path):
    first, second = r'{"output": "]\"} 1e999 \\"}', '{"output":  [{"a": "["}, 1.50]}'
    source = Source(tmp_path / "a.json", f'{{"n": 1, "s": "[", "cases": [{first},\n{second}]}}'.encode())
    lines, records = zip(*json_list.read(source, PLAIN), strict=True)
    assert lines == (1, 2)
    assert json_list.render(source, records[::-1], PLAIN).decode().endswith(f"[{second},\n{first}]}}")


def test_a_number_out_of_range_is_refused_with_its_line(tmp_path):
    source = Source(tmp_path / "a.json", b'[\n{"output": 1.5},\n{"output": -1e999}]')
    with pytest.raises(FileError, match=r"a\.json:3: .*out of range"):
        list(json_list.read(source, PLAIN))


@pytest.mark.parametrize(
    "faulty",
    ['{"a": 1, "a": 2}', r'"\udc00"', "NaN", "1" * 5000, "[" * 150 + "]" * 150, "[" * 5000 + "]" * 5000],
    ids=["repeated key", "half a character", "not a number", "long number", "deep", "very deep"],
)
def test_what_a_lenient_parser_would_take_is_refused(tmp_path, faulty):
    source = Source(tmp_path / "a.json", f'[{{"output": 1}}, {{"output": {faulty}}}]'.encode())
    with pytest.raises(FileError, match="not valid JSON"):
        next(json_list.read(source, PLAIN))
