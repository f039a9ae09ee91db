import asyncio
from dataclasses import dataclass, field
from typing import Annotated

import pytest

from workbench.checks.invariants import (
    InvariantChecker,
    InvariantError,
    InvariantViolation,
    State,
    ViolationType,
    action,
    check_invariants,
    invariant_check,
)


@dataclass
class Unchecked:
    stock: Annotated[int, State("value >= 0", "value <= 1000", "Stock is counted every night")] = 10

    @action(precondition="stock > 0", postcondition="stock != 5", invariants=["stock != 6"])
    def ship(self, units):
        self.stock -= units
        return self.stock


@invariant_check
@dataclass(slots=True)
class Stock(Unchecked):
    @action
    async def ship_later(self, units):
        await asyncio.sleep(0)
        self.stock -= units

    @action
    def lend(self, units):
        self.ship(units)
        self.stock += units

    @invariant_check(strict=False)
    def write_off(self, units):
        self.stock -= units


def test_an_action_that_breaks_an_invariant_raises_and_is_not_rolled_back():
    role = Stock()
    with pytest.raises(InvariantViolation, match="value = -1") as caught:
        role.ship(11)
    found = caught.value
    assert (found.type, found.action, found.invariant) == (ViolationType.STATE_INVARIANT, "ship", "value >= 0")
    assert role.stock == -1
    assert Unchecked().ship(11) == -1


def test_actions_never_evaluate_their_own_conditions():
    assert (Stock(0).ship(-1), Stock().ship(5), Stock().ship(4)) == (1, 5, 6)


def test_the_methods_check_overrides_the_classs(caplog):
    @invariant_check(strict=False)
    class Lenient(Unchecked):
        @action
        @invariant_check
        def empty(self):
            self.stock = -5

    Stock().write_off(11)
    assert Lenient().ship(12) == -2
    assert ["value = -1" in caplog.messages[0], "value = -2" in caplog.messages[1]] == [True, True]
    with pytest.raises(InvariantViolation):
        Lenient().empty()


def test_async_nested_and_overriding_actions():
    class Child(Stock):
        def ship(self, units):
            self.stock -= 2 * units

    Stock().lend(50)
    with pytest.raises(InvariantViolation):
        asyncio.run(Stock().ship_later(11))
    with pytest.raises(InvariantViolation):
        Child().ship(6)


@pytest.mark.parametrize(
    ("stock", "method", "kind"),
    [
        (0, "check", "PRECONDITION"),
        (5, "check_after", "POSTCONDITION"),
        (6, "check_after", "INVARIANT"),
        (1001, "check_after", "STATE_INVARIANT"),
    ],
)
def test_the_explicit_checker(stock, method, kind, caplog):
    getattr(InvariantChecker(Unchecked()), method)("ship")
    with pytest.raises(InvariantViolation) as caught:
        getattr(InvariantChecker(Unchecked(stock)), method)("ship")
    assert caught.value.type.name == kind
    getattr(InvariantChecker(Unchecked(stock), strict=False), method)(Unchecked.ship)
    assert caplog.messages == InvariantChecker(Unchecked(stock)).collect_violations("ship") == [str(caught.value)]


def test_nothing_passes_unchecked():
    @dataclass
    class Odd:
        _items: "Annotated[list[int], State('!isEmpty()', 'valu > 0')] | None" = field(default_factory=list)

    first, second = InvariantChecker(Odd()).collect_violations()
    assert ("Failed" in first, 'nearest key is "value"' in second) == (True, True)
    for check, cause in [
        (InvariantChecker(Odd([1])).check_state, "valu"),
        (InvariantChecker(object()).check_state, "Nothing was evaluated"),
        (lambda: InvariantChecker(Stock()).check("shp"), "no action"),
    ]:
        with pytest.raises(InvariantError, match=cause):
            check()


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("stock > 0 and stock < 5", "fail"),
        ("stock + 1 > 2 * 3", "pass"),
        ("Stock is not negative", "skipped"),
        ("The customer's stock must be > 0", "skipped"),
        ("DEAD if neighbors < 2 (underpopulation)", "skipped"),
        ("ALIVE if neighbors == 3 (reproduction)", "skipped"),
        ("stock is positive", "error"),
        ("stock must always be >= 0", "error"),
        ("stock > 0 and", "error"),
        ("stock > 0 adn stock < 5", "error"),
        ("stock + 1 = 11", "error"),
        ("stock => 0", "error"),
        ("", "error"),
    ],
)
def test_sentences_are_skipped_and_slips_are_errors(text, status):
    report = check_invariants({"stock": 10}, [text])
    assert (report.results[0].status, report.ok) == (status, status == "pass")
    assert check_invariants({"stock": 10}, [text, "true"]).ok == (status == "pass")
    assert check_invariants({"stock": 10}, [f"# {text}", "true"]).ok


def test_a_sequence_gives_the_first_step_and_its_values():
    (result,) = check_invariants([{"n": 1}, {}, {"n": -2}, {"n": -3}], ["n > 0"]).results
    assert (result.status, result.step, result.marks) == ("fail", 3, ["pass", "error", "fail", "fail"])
    assert "n = -2. Error at step 2" in result.message
    assert not check_invariants([], ["true"]).ok
