"""A key that a target gives away is seen by checks, and by nothing else."""

import msgspec
import pytest

from tests.model_server import OPENAI_KEY
from tests.projects import JUDGED, case, command, run, statuses, write_project
from workbench.models.keys import store_key
from workbench.models.secrets import MASK, Secrets
from workbench.models.settings import ModelSettings, Server, save_settings
from workbench.runs.store import Store

APP = """
import os

def answer(case):
    key = os.environ["OPENAI_API_KEY"]
    return {"clean": "Hello.", "text": f"Use {key} to log in.", "long": "x" * 45 + key * 30, "name": {key: [key]}}[
        case["value"]
    ]
"""
TARGET = {"python": "app.py:answer"}
NO_KEY = f"""
text: {{type: code, code: "return str(inputs['value'])", in: {{value: output}}}}
found: {{type: contains, part: "{OPENAI_KEY[:6]}", in: {{text: text}}}}
absent: {{type: not, in: {{value: found}}}}
check: {{type: output, in: {{value: absent}}}}
"""
CASES = [{"input": word} for word in ("clean", "text", "long", "name")]
HEAD = "output: {type: input, kind: object}\n"


@pytest.fixture
def folder(tmp_path, model_server):
    (tmp_path / "app.py").write_text(APP)
    return tmp_path


def stored(folder, result):
    with Store(folder / ".workbench") as store:
        return msgspec.json.encode(list(store.judged(result.run, 0))).decode()


def holds_a_piece(text):
    return any(OPENAI_KEY[at : at + 8].lower() in text.lower() for at in range(len(OPENAI_KEY) - 7))


@pytest.mark.parametrize("repeat", [1, 2])
def test_a_check_sees_the_key_and_the_store_does_not(folder, repeat):
    shouted = """loud: {type: code, code: "return inputs['value'].upper()[:-3]", in: {value: text}}\n"""
    result = run(folder, NO_KEY + shouted, CASES, head=HEAD, target=TARGET, repeat=repeat)
    assert statuses(result) == ["pass", "fail", "fail", "fail"]
    assert f"Use {MASK} to log in." in stored(folder, result)
    assert not holds_a_piece(stored(folder, result))


def test_a_model_in_a_subgraph_is_sent_the_mask(folder, model_server):
    nodes = "inner: {type: subgraph, graph: judged, in: {got: output}}\ncheck: {type: output, in: {value: inner}}"
    graphs = {"judged": "got: {type: input}" + JUDGED}
    result = run(folder, nodes, CASES[1:], head=HEAD, graphs=graphs, target=TARGET)
    assert [MASK in request.prompt for request in model_server.requests] == [True] * 3
    assert not any(holds_a_piece(request.prompt) for request in model_server.requests)
    assert not holds_a_piece(stored(folder, result))


def test_judging_a_masked_output_again_is_an_error(folder):
    path = write_project(folder, NO_KEY, CASES[:2], head=HEAD, target=TARGET)
    first, again = command("run", path), command("run", path, "--rejudge", "last")
    assert "1 passed, 1 failed" in first.stdout
    assert (again.returncode, "1 passed, 1 error" in again.stdout) == (1, True)
    assert "cannot be judged again" in again.stdout


def test_masking_leaves_the_text_around_a_key():
    secrets = Secrets(["sk-abcdefghijklmnop", "123456789012345", "short"])
    assert secrets.masked("a sk-abcdefghij… b IJKLMNOP short") == f"a {MASK}… b {MASK} short"
    assert secrets.masked_value({"n": 123456789012345, "m": 12}) == {"n": MASK, "m": 12}


def test_a_key_from_the_keyring_is_not_stored(tmp_path, stored_keys):
    key, server = "gateway-0123456789abcdef", Server("http://127.0.0.1:1/v1", keyring=True)
    save_settings(ModelSettings(endpoints={"gateway": server}))
    store_key("gateway", server, key)
    nodes = "short: {type: length, max: 3, in: {value: got}}\ncheck: {type: output, in: {value: short}}"
    result = run(tmp_path, nodes, [case(f"Use {key}.")])
    assert statuses(result) == ["fail"]
    assert f"Use {MASK}." in stored(tmp_path, result)
    assert key not in stored(tmp_path, result)


@pytest.mark.parametrize("key", [OPENAI_KEY, "sk-ant-" + "a1B2" * 8])
def test_a_key_typed_into_code_is_not_stored(folder, key):
    nodes = f"""
    key: {{type: code, code: "return '{key}'", in: {{value: got}}}}
    long: {{type: length, min: 12, in: {{value: key}}}}
    check: {{type: output, in: {{value: long}}}}
    """
    result = run(folder, nodes, [case("text")])
    assert statuses(result) == ["pass"]
    with Store(folder / ".workbench") as store:
        kept = msgspec.json.encode(store.run(result.run).snapshot).decode() + stored(folder, result)
    assert f"return '{MASK}'" in kept
    assert key not in kept
