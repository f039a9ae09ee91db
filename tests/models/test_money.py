import pytest

from workbench.models.usage import dollars, exact_dollars


@pytest.mark.parametrize(
    ("cost", "shown"),
    [
        (None, "cost unknown"),
        (0, "$0.00"),
        (1234.567, "$1,234.57"),
        (0.5, "$0.50"),
        (0.0999, "$0.10"),
        (0.05, "$0.05"),
        (0.012345, "$0.012"),
        (0.000432, "$0.00043"),
        (0.00000004, "$0.00000004"),
    ],
)
def test_a_cost_is_rounded_as_people_write_it(cost, shown):
    assert dollars(cost) == shown


def test_a_limit_is_shown_as_it_was_typed():
    assert [exact_dollars(limit) for limit in (5, 0.125, 0.1 + 0.2)] == ["$5.00", "$0.125", "$0.30"]
