import os

import pytest
from hypothesis import settings

from tests.model_server import ModelServer

os.environ["QT_QPA_PLATFORM"] = "offscreen"

settings.register_profile("workbench", derandomize=True, deadline=None, database=None)
settings.load_profile("workbench")


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys, servers or settings."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "CACHE", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))


@pytest.fixture
def model_server(private_environment, monkeypatch):
    """A server that both SDKs are pointed at. It answers YES until its `script` is set."""
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
