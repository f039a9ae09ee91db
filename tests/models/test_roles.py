import subprocess
import sys

import pytest

from workbench.models.base import ModelSetupError
from workbench.models.names import DEFAULT_ROLES, SUGGESTED_MODELS
from workbench.models.roles import Roles


@pytest.mark.parametrize("model", [*SUGGESTED_MODELS, DEFAULT_ROLES["judge"], "openai:llama3:8b"])
def test_a_role_gives_its_model_without_a_key(model):
    assert Roles({"judge": model}).model_for("judge") == model


def test_case_and_spaces_around_the_provider_do_not_matter():
    assert Roles({"judge": " OpenAI: My-Model "}).model_for("judge") == "openai:My-Model"


def test_the_override_replaces_every_role():
    models = Roles({"judge": "nonsense"}, override="anthropic:m")
    assert models.model_for("judge") == models.model_for("unmapped") == "anthropic:m"


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"judeg": "openai:m"}, 'No model is set for the role "judge".*Did you mean "judeg"'),
        ({"judge": "gpt-6-luna"}, "not an endpoint and a name. Write local, openai:NAME"),
        ({"judge": "openai:"}, "not an endpoint and a name"),
        ({"judge": ""}, "not an endpoint and a name"),
        ({"judge": "antropic:m"}, 'unknown endpoint "antropic". Did you mean "anthropic"'),
        ({"judge": "openai:m"}, "Set the environment variable OPENAI_API_KEY"),
        ({"judge": "anthropic:m"}, "Set the environment variable ANTHROPIC_API_KEY"),
    ],
)
def test_what_is_missing_is_named(roles, message):
    with pytest.raises(ModelSetupError, match=message):
        Roles(roles).require("judge")


def test_a_key_that_cannot_be_sent_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret\nmore")
    with pytest.raises(ModelSetupError, match="OPENAI_API_KEY") as raised:
        Roles({"judge": "openai:m"}).require("judge")
    assert "secret" not in str(raised.value)


def test_checking_a_role_imports_no_sdk(model_server):
    code = (
        "import sys; from workbench.models.roles import Roles; Roles({'j': 'openai:m'}).require('j');"
        "print(sorted({'openai', 'anthropic', 'asyncio'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
