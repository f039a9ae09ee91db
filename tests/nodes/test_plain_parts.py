"""A case's plain text, number or list reaches checks and prompts as itself."""

import pytest

from tests.projects import run

HEAD = "output: {type: input}\nexpectedOutput: {type: input, kind: object}\n"
CHECK = "\ncheck: {type: output, in: {value: node}}"
SAME = "node: {type: compare, in: {actual: got, expected: expectedOutput}}"


@pytest.mark.parametrize(
    ("nodes", "output", "expected", "status"),
    [
        ("got: {type: field, in: {from: output}}\n" + SAME, [1, 2], [1, 2], "pass"),
        ("got: {type: field, path: a, in: {from: output}}\n" + SAME, {"a": {"value": 3}}, {"value": 3}, "pass"),
        ("got: {type: field, path: '$[*].a', in: {from: output}}\n" + SAME, [{"a": 1}], [1], "pass"),
        ("got: {type: text, template: '{{a}}!', in: {a: output}}\n" + SAME, "hi", "hi!", "pass"),
        ("got: {type: text, template: '{{a.value}} {{a}}', in: {a: output}}\n" + SAME, "hi", "hi hi", "pass"),
        ("got: {type: coalesce, in: {in1: output}}\n" + SAME, 7, 8, "fail"),
        ("by: {type: coalesce, in: {in1: output}}\ngot: {type: field, in: {from: by}}\n" + SAME, 7, 7, "pass"),
        ("node: {type: compare, test: differs, expected: hi, in: {actual: output}}", "hi", "", "fail"),
        ("node: {type: compare, expected: {value: hi}, in: {actual: output}}", "hi", "", "pass"),
        ("node: {type: contains, in: {text: output, part: expectedOutput}}", 1234, 1234, "pass"),
        ("node: {type: json_schema, schema: {type: object}, in: {value: output}}", "hi", "", "fail"),
        ("node: {type: json_schema, schema: {required: [value], type: object}, in: {value: output}}", 1, "", "pass"),
        ("got: {type: parse_json, in: {text: output}}\nnode: {type: not, in: {value: got.valid}}", "hi", "", "pass"),
        ("node: {type: has_value, in: {value: output}}", "", "", "fail"),
        ("node: {type: not, in: {value: output}}", "yes", "", "fail"),
        ('node: {type: code, code: \'return inputs["value"]["value"] == 1\', in: {value: output}}', 1, "", "pass"),
    ],
)
def test_no_node_trips_on_the_wrapper(tmp_path, nodes, output, expected, status):
    (result,) = run(tmp_path, nodes + CHECK, [{"output": output, "expected": expected}], head=HEAD).cases
    assert result.status == status, result.checks
