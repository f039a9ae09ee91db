"""Numbers in a path that the JSONPath library cannot convert."""

import pytest

from workbench.checks.jsonpath import compile_search, is_singular
from workbench.checks.template import Template
from workbench.document.errors import WorkbenchError


@pytest.mark.parametrize("path", ["a[1e2]", "a[1e1:]", "a[?@ > 1e999]", pytest.param(f"a[{'9' * 5000}]", id="long")])
@pytest.mark.parametrize("read", [compile_search, is_singular, lambda path: Template("{{v." + path + "}}").check()])
def test_a_number_that_cannot_be_used_is_named_as_the_fault(read, path):
    with pytest.raises(WorkbenchError, match="is not a JSONPath: a number in it"):
        read(path)


def test_a_path_with_too_many_steps_is_an_error():
    with pytest.raises(WorkbenchError, match="too many steps"):
        compile_search("..k" * 1200)({"k": 1})
