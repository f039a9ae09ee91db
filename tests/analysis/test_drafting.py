"""Drafting finds planted faults, finds nothing in noise, and measures itself on labels that it did not see."""

import json
import random
from dataclasses import replace
from threading import Event

import pytest

from workbench.analysis.drafting.bounds import bounds
from workbench.analysis.drafting.candidates import Bench
from workbench.analysis.drafting.choosing import folds_of
from workbench.analysis.drafting.search import draft
from workbench.analysis.measuring import Measurer
from workbench.api import draft_validator, load, run_suite
from workbench.cli.main import run
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project, Suite
from workbench.models.base import ModelSetupError
from workbench.models.local import files
from workbench.results.snapshot import Scope
from workbench.runs.options import Options

THINGS = ["parcel", "order", "refund", "invoice", "voucher", "booking", "ticket", "receipt", "gift", "repair"]
STATES = ["is on its way", "was sent out today", "has been approved", "will arrive this week", "is being prepared"]
ENDINGS = ["Thanks for waiting.", "We will write again soon.", "Have a good day.", "Do ask if you need more help.", ""]
CHAT = Options(Scope(model="openai:small"))


@pytest.fixture(autouse=True)
def no_local_model(monkeypatch):
    def download(progress, stop):
        raise ModelSetupError("There is no network.")

    monkeypatch.setattr(files, "downloaded", lambda: None)
    monkeypatch.setattr(files, "download", download)


def reply(rng):
    return f"Your {rng.choice(THINGS)} {rng.choice(STATES)}, and the {rng.choice(THINGS)} too. {rng.choice(ENDINGS)}"


def order(rng, **changed):
    fields = {
        "code": f"ORD-{rng.randrange(10000, 99999)}",
        "status": rng.choice(["open", "paid", "sent"]),
        "confidence": round(rng.uniform(0.3, 1), 2),
        "items": [{"count": rng.randint(1, 5)} for _ in range(rng.randint(1, 3))],
    }
    return {key: value for key, value in (fields | changed).items() if value is not None}


def order_text(rng, **changed):
    return json.dumps(order(rng, **changed))


def calls(rng, *names):
    looks = [{"name": "look", "arguments": {"page": page}} for page in range(rng.randint(0, 3))]
    made = [{"name": name, "arguments": {"id": 1}} for name in names]
    return {"output": reply(rng), "tool_calls": looks + made, "expected": {"tool_calls": [{"name": "book"}]}}


def answer(rng, *, right):
    gold, other = rng.sample(THINGS, 2)
    return {"output": f"It is the {gold if right else other}.", "expected": gold}


def outputs(good, bad):
    return lambda rng: {"output": good(rng)}, lambda rng: {"output": bad(rng)}


FAULTS = {
    "long": outputs(reply, lambda rng: " ".join(reply(rng) for _ in range(6))),
    "empty": outputs(reply, lambda rng: ""),
    "leak": outputs(reply, lambda rng: f"Your {rng.choice(THINGS)} went to ann{rng.randrange(99)}@gmail.com today."),
    "phrase": outputs(reply, lambda rng: reply(rng).replace("Your", "Frankly your")),
    "broken JSON": outputs(order_text, lambda rng: order_text(rng)[:-1]),
    "missing field": outputs(order_text, lambda rng: order_text(rng, status=None)),
    "wrong type": outputs(order, lambda rng: order(rng, confidence="high")),
    "range": outputs(order_text, lambda rng: order_text(rng, confidence=round(rng.uniform(1.2, 1.9), 2))),
    "in a list": outputs(order_text, lambda rng: order_text(rng, items=[{"count": 2}, {"count": -rng.randint(1, 5)}])),
    "value": outputs(order, lambda rng: order(rng, status=rng.choice(["lost", "gone", "done", "late"]))),
    "format": outputs(order, lambda rng: order(rng, code=f"ORD_{rng.randrange(10000, 99999)}")),
    "expected": (lambda rng: answer(rng, right=True), lambda rng: answer(rng, right=False)),
    "calls": (lambda rng: calls(rng, "book"), lambda rng: calls(rng, *rng.choice([[], ["book", "book"]]))),
    "citation": (
        lambda rng: {"output": f"{reply(rng)} [{rng.randint(1, 2)}]", "context": ["One.", "Two."]},
        lambda rng: {"output": f"{reply(rng)} [{rng.randint(3, 9)}]", "context": ["One.", "Two."]},
    ),
}


def planted(kinds, count, seed=0, failures=None):
    rng, failures = random.Random(seed), failures or count * 3 // 10
    makers = [FAULTS[kinds[at % len(kinds)]][at < failures] for at in range(count)]
    return [
        {"id": f"c{at}", "input": f"Question {at}", **make(rng), "label": "fail" if at < failures else "pass"}
        for at, make in enumerate(makers)
    ]


def drafted(records, options=None, measurer=None):
    return draft(Project(suites={"s": Suite(cases=tuple(records))}), "s", measurer, options)


def saved(records, path):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


@pytest.mark.parametrize("kind", FAULTS)
def test_a_planted_fault_is_found_from_twenty_labels_and_caught_in_new_cases(kind, tmp_path):
    project = tmp_path / "new.workbench.yaml"
    assert run(["draft", saved(planted([kind], 20), tmp_path / "cases.jsonl"), "-o", str(project)]) == 0
    fresh = planted([kind], 40, seed=1)
    results = run_suite(load(project), "drafted", cases=saved(fresh, tmp_path / "fresh.jsonl")).cases
    assert sum(result.status == record["label"] for result, record in zip(results, fresh, strict=True)) >= 38


def test_several_faults_are_found_in_spite_of_wrong_labels():
    records = planted(["long", "leak", "phrase"], 40, failures=15)
    records[0]["label"], records[-1]["label"] = "pass", "fail"
    found = drafted(records)
    assert [case.id for case in found.uncaught] == ["c39"]
    assert len(found.checks) == 3
    assert found.figures.catches >= 11
    assert found.figures.false_alarms <= 2


def test_a_mix_of_small_plain_faults_is_found():
    records = planted(["leak"], 40, failures=2)
    faulty = ["I can't help with that.", "I cannot say.", "Your {{thing}} is here.", "Dear {{name}}, it was sent."]
    for record, text in zip(records[2:], [*faulty, "Your parcel is on", "Your refund has"], strict=False):
        record.update(output=text, label="fail")
    found = drafted(records)
    assert (found.figures.catches, found.figures.false_alarms, found.uncaught) == (8, 0, [])


def test_another_language_is_caught():
    german = ["Ihre Bestellung ist unterwegs.", "Wir haben das Paket heute verschickt.", "Das Geld kommt bald zurück."]
    french = [
        "Votre commande est déjà en route.",
        "Nous avons envoyé le colis hier.",
        "Le remboursement arrive demain.",
    ]
    records = planted(["long"], 20)
    for record, text in zip(records, german + french, strict=False):
        record["output"] = f"{text} {text}"
    assert [check.name for check in drafted(records).checks] == ["in English"]


def test_shuffled_labels_give_no_validator(monkeypatch):
    kept, verdicts = 0, {}
    # No label changes a verdict, so the shuffles of one set of outputs need run each check only once.
    monkeypatch.setattr(Bench, "statuses", lambda bench, candidate: verdicts.setdefault(candidate.key, {}))
    for seed, count in enumerate([20, 20, 30, 30, 40, 40]):
        kinds = [["long", "leak", "phrase", "empty"], ["range", "broken JSON", "missing field"]][seed % 2]
        records, rng = planted(kinds, count, seed, failures=10), random.Random(seed)
        verdicts.clear()
        for _ in range(10):
            labels = rng.sample([record["label"] for record in records], count)
            kept += bool(drafted([record | {"label": label} for record, label in zip(records, labels, strict=True)]))
        assert drafted(records)
    assert kept <= 3


def test_copies_of_one_failure_are_no_evidence():
    records = planted(["leak"], 20, failures=1)
    assert not drafted(records + [records[0] | {"id": f"copy {number}"} for number in range(8)])


def test_a_phrase_of_one_input_is_not_credited_with_catching_it():
    records = planted(["leak"], 40, failures=12)
    for record in records[:4]:
        record.update(input="The same", output=reply(random.Random(record["id"])).replace("Your", "Frankly your"))
    assert drafted(records).figures.catches == 8


def test_cases_that_share_an_input_share_a_fold():
    cases = [Case(str(at), {"value": at % 13}, {"value": at}, label="pass") for at in range(50)]
    folds = folds_of(cases)
    assert sorted(place for fold in folds for place in fold) == list(range(50))
    assert sum(len({place % 13 for place in fold}) for fold in folds) == 13


def test_bounds_are_round_and_between_the_good_and_the_bad():
    found = {(side, limit) for side, limit, _ in bounds([[0.31], [0.6], [0.98], [0.98], [0.31]], [[1.4], [-3]])}
    assert found == {("max", 1), ("min", 0)}


def test_no_model_is_asked_once_code_catches_every_failure(model_server):
    assert drafted(planted(["leak"], 20), CHAT).models == {}
    assert not model_server.requests


def rude(count=24):
    """Failures that no code check can tell, and the mock judge knows by their input."""
    rng = random.Random(0)
    good = [{"input": f"calm {at}", "output": reply(rng), "label": "pass"} for at in range(count - 8)]
    bad = {"label": "fail", "label_note": "Too curt for an upset customer"}
    return good + [{"input": f"upset {at}", "output": reply(rng), **bad} for at in range(8)]


def judge_of_tone(seen):
    if "A reviewer failed" in seen.prompt:
        return "1. The output suits the customer's mood."
    return "NO" if "is a refusal" in seen.prompt or "upset " in seen.prompt else "YES"


def test_a_criterion_is_drawn_from_the_notes_and_a_useless_check_sees_only_a_sample(model_server):
    model_server.script = judge_of_tone
    found = drafted(rude(40), CHAT)
    assert [check.node.settings for check in found.checks] == [{"expectation": "The output suits the customer's mood."}]
    assert (found.figures.catches, found.models) == (8, {"judge": "openai:small"})
    assert sum("is a refusal" in seen.prompt for seen in model_server.requests) <= 16


def test_a_criterion_gets_no_credit_for_the_case_whose_note_gave_it(model_server):
    model_server.script = judge_of_tone
    records = rude()
    for record in records[-7:]:
        del record["label_note"]
    assert drafted(records, CHAT).figures.catches == 7


def test_an_abstention_is_neither_a_catch_nor_a_pass(model_server):
    model_server.script = lambda seen: "Hard to say." if "upset 7" in seen.prompt else judge_of_tone(seen)
    found = drafted(rude(), CHAT)
    assert (found.figures.catches, found.figures.abstentions, len(found.uncaught)) == (7, 1, 1)


def test_without_the_local_model_it_drafts_and_says_what_was_not_tried():
    records = planted(["leak"], 30)
    records[-1]["label"] = records[-2]["label"] = "fail"
    found = drafted([record | {"context": "Parcels take a week."} for record in records])
    assert [check.name for check in found.checks] == ["no personal data"]
    assert '"grounded"' in found.not_tried[-1]
    assert "There is no network." in found.not_tried[-1]


def test_a_stop_drafts_nothing():
    stop = Event()
    stop.set()
    with pytest.raises(WorkbenchError, match="Stopped"):
        drafted(planted(["leak"], 20), measurer=Measurer(stop=stop))


def test_too_few_labels_write_nothing(tmp_path, capsys):
    cases = saved(planted(["leak"], 20, failures=2), tmp_path / "cases.jsonl")
    assert run(["draft", cases, "-o", str(tmp_path / "new.yaml"), "--json"]) == 1
    assert "at least 3" in json.loads(capsys.readouterr().out)["message"]
    assert [path.name for path in tmp_path.iterdir()] == ["cases.jsonl"]


def test_a_file_is_replaced_only_when_forced_and_never_the_cases(tmp_path):
    cases, project = saved(planted(["leak"], 20), tmp_path / "cases.jsonl"), tmp_path / "new.yaml"
    project.write_text("mine")
    assert run(["draft", cases, "-o", str(project)]) == 2
    assert project.read_text() == "mine"
    assert run(["draft", cases, "-o", cases, "--force"]) == 2
    assert run(["draft", cases, "-o", str(project), "--force"]) == 0
    assert "no personal data: {type: no_pii}" in project.read_text()


def test_a_table_keeps_its_encoding_and_columns_in_a_project_elsewhere(tmp_path):
    rows = [f'Café {case["id"]}?;"{case["output"]}";{case["label"]}' for case in planted(["leak"], 20)]
    cases, project = tmp_path / "log.csv", tmp_path / "out" / "new.yaml"
    cases.write_text("\n".join(["question;answer;mark", *rows]), encoding="cp1252")
    project.parent.mkdir()
    assert run(["draft", str(cases), "-o", str(project), "--encoding", "cp1252", "--column", "mark=label"]) == 0
    result = run_suite(load(project), "drafted")
    assert (result.passed, result.failed) == (14, 6)


def test_the_python_call_writes_a_project_that_runs(tmp_path):
    found = draft_validator(saved(planted(["range"], 20), tmp_path / "cases.jsonl"), tmp_path / "new.yaml")
    assert found.report()["checks"][0]["check"]["from"] == "output.confidence"
    assert run_suite(load(tmp_path / "new.yaml"), "drafted").failed == found.figures.catches == 6


def test_a_failed_check_fails_the_whole_output_and_gives_its_note(model_server):
    model_server.script = judge_of_tone
    records = rude()
    for record in records[-8:]:
        record.update({"label.tone": record.pop("label"), "label_note.tone": record.pop("label_note")})
    records[0]["label.tone"] = "fail"
    records += [{"output": "Hm.", "label.tone": "pass"}, {"output": "No.", "label.tone": "fail", "label_for.tone": "x"}]
    figures = drafted(records, CHAT).figures
    assert (figures.catches, figures.failures, figures.good) == (8, 8, 16)


@pytest.fixture
def a_dollar_a_call(model_server, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ENDPOINTS", json.dumps({"openai": {"price": [0, 1_000_000]}}))


def test_at_the_spending_limit_it_drafts_from_what_it_has_tried(model_server, a_dollar_a_call, tmp_path, capsys):
    model_server.script = judge_of_tone
    records = planted(["leak"], 30)
    records[-1]["label"] = records[-2]["label"] = "fail"
    command = ["draft", saved(records, tmp_path / "cases.jsonl"), "-o", str(tmp_path / "new.yaml"), "--json"]
    assert run([*command, "--model", "openai:small", "--max-cost", "2.5"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [check["name"] for check in found["checks"]] == ["no personal data"]
    assert len(model_server.requests) == 3
    assert "limit of $2.50 was reached" in found["not_tried"][-1]


def test_one_spending_limit_covers_every_stage(model_server, a_dollar_a_call):
    model_server.script = lambda seen: judge_of_tone(seen).replace("1. ", "")
    found = drafted(rude(), replace(CHAT, max_cost=16.5))
    assert len(model_server.requests) == 17
    assert "limit of $16.50 was reached" in found.not_tried[-1]


def test_what_was_not_tried_is_called_by_its_name(model_server):
    model_server.script = lambda seen: "Hard to say."
    said = drafted(rude(), CHAT).not_tried[0]
    assert said == '"no refusal" ended in an error on a sample. The reply does not clearly say YES or NO.'


@pytest.mark.parametrize("key", ["status", "value"])
def test_a_shape_is_drafted_for_json_that_is_held_as_text(key, tmp_path):
    records = planted(["missing field"], 20)
    for record in records:
        record["output"] = record["output"].replace('"status"', f'"{key}"')
    found = draft_validator(saved(records, tmp_path / "cases.jsonl"), tmp_path / "new.yaml")
    [shape] = found.report()["checks"]
    assert shape["check"].keys() == {"type", "json_text", "schema"}
    fresh = [{"output": f"```json\n{records[-1]['output']}\n```"}, records[0], {"output": "Sorry."}]
    results = run_suite(load(tmp_path / "new.yaml"), "drafted", cases=saved(fresh, tmp_path / "fresh.jsonl")).cases
    assert [result.status for result in results] == ["pass", "fail", "error"]
