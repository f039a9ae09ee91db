import sys

import pytest

from workbench.document.targets import target_from_data


@pytest.mark.parametrize(
    ("platform", "text", "words"),
    [
        (
            "win32",
            r'.venv\Scripts\python "C:\My bots\bot.py" #1',
            (r".venv\Scripts\python", r"C:\My bots\bot.py", "#1"),
        ),
        ("linux", r"python my\ bot.py '' #1", ("python", "my bot.py", "", "#1")),
    ],
)
def test_a_command_is_split_as_its_system_would(monkeypatch, platform, text, words):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        target = target_from_data({"command": text})
    assert target.command == words
