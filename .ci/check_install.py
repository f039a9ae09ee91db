"""Installs the package outside the checkout, first without Qt and then whole, and runs the examples in each.

python .ci/check_install.py [--python VERSION] [SOURCE]    SOURCE is a wheel or git+file:// URL; by default a new wheel
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
RUNS_WITH_NO_MODEL = {
    "support": "support",
    "orders": "exact",
    "triage": "routing",
    "life": "cells",
    "trust": "good",
    "agent": "agent",
}


def use_the_window():
    from PySide6.QtWidgets import QApplication

    import workbench
    from workbench.gui.app import make_window
    from workbench.workspace.examples import example_names

    assert not Path(workbench.__file__).is_relative_to(ROOT)
    faults = []
    sys.excepthook = lambda *fault: faults.append(fault) or sys.__excepthook__(*fault)
    app, window = QApplication(), make_window()
    window.show()
    assert RUNS_WITH_NO_MODEL.keys() <= set(example_names())
    for example in example_names():
        window.files.open_example(example)
        for place in list(window.tree.items):
            window.session.go(place)
            app.processEvents()
        if suite := RUNS_WITH_NO_MODEL.get(example):
            window.commands.run([suite])
            while window.runner.busy:
                app.processEvents()
            print(f"{example}: {window.runner.tally}")
            assert 0 < window.runner.tally.passed + window.runner.tally.failed == window.runner.tally.total
    assert window.close()
    sys.exit(bool(faults))


def use_without_qt(venv, workbench, environment):
    assert not [path for path in venv.glob("**/*.dist-info") if re.search("qt|pyside|shiboken", path.name.lower())]
    [project] = venv.glob("**/workbench/graphs/orders.workbench.yaml")
    options = {"cwd": venv.parent, "env": environment, "capture_output": True, "text": True, "timeout": 120}
    run = subprocess.run(
        [workbench, "run", project, "--suite", "exact", "--store", "runs", "--html", "a.html"], **options
    )
    # Some of that suite's cases fail on purpose.
    assert run.returncode == 1 and "passed" in run.stdout and "Traceback" not in run.stderr, run
    assert (venv.parent / "a.html").is_file()
    window = subprocess.run([workbench], **options)
    assert window.returncode == 2 and "PySide6-Essentials" in window.stderr and "--excludes" in window.stderr, window


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?")
    parser.add_argument("--python", default=sys.executable)
    arguments, uv = parser.parse_args(), os.environ.get("UV", "uv")
    with TemporaryDirectory() as folder:
        source = arguments.source
        if not source:
            subprocess.check_call([uv, "build", "-q", "--wheel", "-o", folder, ROOT])
            [source] = Path(folder).glob("*.whl")
        venv = Path(folder, "venv")
        programs = venv / ("Scripts" if os.name == "nt" else "bin")
        subprocess.check_call([uv, "venv", "-q", "--no-project", "-p", arguments.python, venv], cwd=folder)
        install = [uv, "pip", "install", "-q", "-p", venv, source]
        subprocess.check_call([*install, "--excludes", ROOT / "resources" / "qt-packages.txt"], cwd=folder)
        assert not [*venv.glob("**/workbench/graphs/.workbench"), *venv.glob("**/workbench/graphs/__pycache__")]
        private = {
            "WORKBENCH_HOME": folder,
            "HF_HOME": folder,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        environment = os.environ | private | {"QT_QPA_PLATFORM": "offscreen"}
        use_without_qt(venv, programs / "workbench", environment)
        subprocess.check_call(install, cwd=folder)
        for line in [programs / "workbench", "--version"], [programs / "python", Path(__file__).resolve(), "inside"]:
            subprocess.run(line, cwd=folder, env=environment, check=True, timeout=120)


if __name__ == "__main__":
    use_the_window() if sys.argv[1:] == ["inside"] else main()
