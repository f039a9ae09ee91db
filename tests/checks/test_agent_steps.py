import json

import pytest

from workbench.checks.expressions.history import MAX_EARLIER
from workbench.checks.invariants import check_invariants
from workbench.checks.rules import analyse
from workbench.cli.main import run
from workbench.document.conversation import call_message, result_message
from workbench.nodes.families.conditions import Invariants, Rules
from workbench.nodes.ports import NodeError


def call(tool, /, **arguments):
    return {"name": tool, "arguments": arguments}


def look(order):
    return call("get_order", order_id=order)


def refund(order):
    return call("refund", order_id=order, amount=5)


def move(status, order=1):
    return call("set_status", status=status, order_id=order)


def said(text):
    return {"role": "user", "content": text}


def judged(line, steps, **settings):
    node = Invariants((line,), steps="tool_calls", **settings)
    (result,) = node.report(node.states_in(steps)).results
    return result


FAILED = {"error": "No such order."}
BACKWARDS = "!(previous.status == SHIPPED && status == PAID)"
CONFIRMED = 'refund: earlier.user.text[-1].contains("Yes")'


@pytest.mark.parametrize(
    ("line", "steps", "broken_at"),
    [
        ("refund: after(get_order)", [look(1), refund(1)], None),
        ("refund: after(get_order)", [refund(1), look(1)], 1),
        ("refund: after(get_order)", [look(1) | FAILED, refund(1)], 2),
        ("refund: after(get_order)", [], None),
        ("refund: order_id in earlier.get_order.order_id", [look(1), look(2), refund(1), refund(3)], 4),
        ("refund per order_id: after(get_order)", [look("1"), refund(1), refund(2)], 3),
        ("count(refund) <= 1", [refund(1), look(2), refund(2)], 3),
        ("count(refund) == 0", [look(1), refund(1) | FAILED], 2),
        ("refund per order_id: count(refund) <= 1", [refund(1), refund(2), refund(1)], 3),
        (f"set_status: {BACKWARDS}", [move("PAID"), move("SHIPPED"), look(1), move("PAID")], 4),
        (f"set_status: {BACKWARDS}", [move("SHIPPED"), move("NEW") | FAILED, move("PAID")], 3),
        (f"set_status per order_id: {BACKWARDS}", [move("SHIPPED"), move("PAID", 2), move("PAID")], 3),
        ("refund: amount >= previous.amount && amount > 9", [refund(1)], 1),
        ("refund: has(previous)", [refund(1)], 1),
        ('name != "refund" || previous.name == "get_order"', [look(1), refund(1), refund(1)], 3),
        ('add_user: name != "root"', [call("add_user", name="root")], 1),
        ("pay: result.sum == sum", [{"name": "pay", "arguments": '{"sum": 2}', "result": '{"sum": 3}'}], 1),
        (CONFIRMED, [said("Yes"), call_message("a", "refund", {}), said("No"), call_message("b", "refund", {})], 4),
    ],
)
def test_the_first_step_that_breaks_a_line(line, steps, broken_at):
    result = judged(line, steps)
    assert (result.status, result.step) == ("fail" if broken_at else "pass", broken_at), result.message


@pytest.mark.parametrize(
    ("line", "tools", "said_why"),
    [
        ("refnud: amount < 1", (), '"refund" was'),
        ("refund: !after(get_ordr)", (), '"get_order" was'),
        ("count(issueRefund) == 0", (), '"refund" was'),
        ('name != "refunds"', (), '"refund" was'),
        ("pay_back: amount < 1", ("refund", "get_order"), "not among the tools"),
        ("pay_back: amount < 1", ("pay_back", "get_order"), '"refund" was called'),
        ("refund: amount > 0 || amuont > 0", (), '"amount"'),
        ("refund: previous.amount > 0 || amuont > 0", (), '"amount"'),
        ("refund: order_id not in earlier.get_order.order", (), "step 1 (get_order)"),
        ("refund per order: !after(get_order)", (), '"order_id"'),
        ("refund: result != null", (), '"result"'),
        ("user: text.isEmpty()", (), "from messages"),
        ("arguments.amount > 0", (), "start the line with its name"),
    ],
)
def test_a_mistyped_name_is_an_error(line, tools, said_why):
    result = judged(line, [look(1), refund(1)], tools=tools)
    assert result.status == "error"
    assert said_why in result.message


def test_listed_tools_may_have_like_names_and_others_are_refused_before_the_run():
    assert judged("count(get_orders) == 0", [look(1)], tools=("get_order", "get_orders")).status == "pass"
    with pytest.raises(NodeError, match='Did you mean "refund"'):
        Invariants(("refnud: amount > 0",), tools=("refund",)).check()


def test_an_earlier_list_has_a_limit_and_per_has_none():
    steps = [*map(look, range(MAX_EARLIER + 1)), refund(1)]
    assert "2,000 values" in judged("refund: order_id in earlier.get_order.order_id", steps).message
    assert judged("refund per order_id: after(get_order)", steps).status == "pass"


def test_plain_states_look_back_unless_they_have_a_previous_of_their_own():
    states = [{"status": "SHIPPED"}, {"status": "PAID"}]
    assert check_invariants(states, BACKWARDS).results[0].step == 2
    assert check_invariants([state | {"previous": {"status": "NEW"}} for state in states], BACKWARDS).ok
    assert check_invariants([state | {"previous": None} for state in states], BACKWARDS).status == "error"
    assert check_invariants(states[:1], BACKWARDS).status == "error"
    assert check_invariants([{"count": 1, "earlier": {"a": 2}}], "count < earlier.a").ok


def test_rules_cover_only_the_steps_that_they_speak_of_and_are_not_analysed():
    node = Rules(("# Paid orders ship.", "set_status: status = SHIPPED when previous.status == PAID"))
    assert node.run([look(1), move("PAID"), move("SHIPPED")])[0]
    assert node.run([look(1), move("PAID"), move("NEW")])[2] == [{"start": 0, "end": 0, "item": 2}]
    with pytest.raises(NodeError, match="No rule covers step 2"):
        node.run([move("NEW"), move("PAID")])
    assert [finding.kind for finding in analyse(node.rules).findings] == ["not analysed"]


def test_a_run_names_and_marks_the_step(tmp_path, capsys):
    messages = [said("Pay me"), call_message("a", "refund", {"order_id": 7}), result_message("a", "ok")]
    checks = {
        "talk": {"type": "invariants", "from": "messages", "invariants": ['name != "refund"']},
        "calls": {"type": "invariants", "invariants": ["refund: after(get_order)"]},
    }
    cases = [{"input": "Pay me", "output": "Done", "messages": messages, "tool_calls": [refund(7)]}]
    project = {"format": 1, "graphs": {"v": {"checks": checks}}, "suites": {"s": {"validator": "v", "cases": cases}}}
    (tmp_path / "p.workbench.yaml").write_text(json.dumps(project))
    assert run(["run", str(tmp_path / "p.workbench.yaml"), "--json"]) == 1
    text = capsys.readouterr().out
    assert "Step 1, refund(order_id: 7, amount: 5). Failed: after(get_order) = false." in text
    spans = [[(s["part"], s["item"]) for s in check["spans"]] for check in json.loads(text)["cases"][0]["checks"]]
    assert spans == [[("messages", 1)], [("tool_calls", 0)]]
