"""Under the tests' environment, nothing of the user's is used, whichever system's folders platformdirs gives."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# It is a process of its own, as the commands that tests start are.
USE_EVERYTHING = """
import importlib, sys
from pathlib import Path
import platformdirs, platformdirs.windows

system = sys.argv[1]
platformdirs.PlatformDirs = getattr(importlib.import_module(f"platformdirs.{system.lower()}"), system)
platformdirs.windows.get_win_folder = lambda name: str(Path.home() / name)

from PySide6.QtWidgets import QApplication
from workbench.document.model import Project
from workbench.document.targets import CommandTarget
from workbench.gui.app import make_window
from workbench.models.settings import ModelSettings, save_settings
from workbench.workspace.outside_files import allow
from workbench.workspace.allowed_targets import trust
from workbench.workspace.examples import example_copy, example_names

save_settings(ModelSettings())
project = Project(path=example_copy(example_names()[0]))
trust(project, CommandTarget(("bot",)))
allow(project, [Path(sys.executable)])
app = QApplication([])
make_window().close()
"""
KEPT = {"models.json", "window.ini", "trusted", "recovery", "examples"}
USUAL = {"Unix": ".config", "MacOS": "Library/Application Support", "Windows": "CSIDL_LOCAL_APPDATA"}


def use_everything(system, user, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": str(user), "USERPROFILE": str(user)} | variables
    subprocess.run([sys.executable, "-c", USE_EVERYTHING, system], env=environment, check=True)


def names_in(folder):
    return {path.name for path in folder.rglob("*")}


@pytest.mark.parametrize("system", USUAL)
def test_all_is_kept_in_the_private_home(tmp_path, system):
    use_everything(system, tmp_path)
    assert not names_in(tmp_path) & {*KEPT, "validation-workbench"}
    assert names_in(Path(os.environ["WORKBENCH_HOME"])) >= KEPT


@pytest.mark.parametrize("system", USUAL)
def test_without_it_all_is_kept_in_the_system_s_usual_folders(tmp_path, system):
    use_everything(system, tmp_path, WORKBENCH_HOME="")
    assert names_in(tmp_path) >= KEPT
    assert (tmp_path / USUAL[system] / "validation-workbench" / "models.json").is_file()


def test_a_child_has_no_keyring_nor_model_cache_nor_key_of_the_user_s(tmp_path):
    script = """
from tests.private import isolate
isolate()
import json, keyring, os
from huggingface_hub import constants
print(json.dumps([type(keyring.get_keyring()).__module__, constants.HF_HUB_CACHE, dict(os.environ)]))
"""
    users = {"HF_HUB_CACHE": str(tmp_path), "OPENAI_API_KEY": "mine", "GEMINI_API_KEY": "mine"}
    users["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
    root = Path(__file__).parents[1]
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=root, env=os.environ | users)
    backend, cache, environment = json.loads(printed)
    assert backend == "keyring.backends.fail"
    assert Path(cache).is_relative_to(environment["WORKBENCH_HOME"])
    assert "mine" not in environment.values()
    assert not Path(environment["WORKBENCH_HOME"]).exists()
