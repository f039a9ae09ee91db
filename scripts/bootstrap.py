"""Sets up what a checkout needs: uv and, on Debian and Ubuntu, Qt's system libraries. uv does the rest.

This runs before anything is installed, so it keeps to the standard library.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
FONT_PACKAGE = "fonts-dejavu-core"
# With these, every locked package has a wheel on each of the PLATFORMS. tests/test_wheels.py keeps that true.
PYTHONS = "cpython>=3.11,<3.15"
PLATFORMS = (
    "Linux on x86-64 (glibc 2.34 or later) or arm64 (glibc 2.39 or later), macOS 14 or later on Apple silicon, "
    "and Windows on x86-64"
)


def run(*command: str, cwd: Path | None = None) -> NoReturn:
    """Sets up, runs the command in the project's environment, and exits with its status."""
    try:
        if has_apt():
            apt_install(missing_qt_packages())
        uv = find_uv() or install_uv()
        project = ["--locked", "--project", str(ROOT), "--python", os.environ.get("UV_PYTHON") or PYTHONS]
        if warning := wheel_warning(uv, project):
            say(warning)
        sys.exit(subprocess.call([uv, "run", *project, *command], cwd=cwd))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Could not install uv: `{' '.join(error.cmd)}` failed. Install uv yourself and run this again.")
    except KeyboardInterrupt:
        sys.exit(130)


def wheel_warning(uv: str, options: list[str]) -> str | None:
    """Names a package that has no wheel for this computer, if there is one. Other faults are left to `uv run`."""
    trial = [uv, "sync", *options, "--dry-run", "--no-build", "--no-install-project"]
    result = subprocess.run(trial, capture_output=True, encoding="utf-8", errors="replace")
    lacking = re.search(r"Distribution `([\w.-]+)", result.stderr)
    if result.returncode == 0 or not lacking:
        return None
    return (
        f"{lacking[1]} has no wheel for this computer and Python. Every package has one on {PLATFORMS}.\n"
        "uv will try to build what is missing, which needs Rust and a C compiler. Qt cannot be built that way; "
        "docs/guides/ci.md shows how to install the command line without it."
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def has_apt() -> bool:
    return sys.platform == "linux" and shutil.which("apt-get") is not None


def missing_qt_packages() -> list[str]:
    missing = []
    for libraries in json.loads((ROOT / "resources" / "qt-libraries.json").read_bytes()).values():
        for library, package in libraries.items():
            try:
                ctypes.CDLL(library)
            except OSError:
                missing.append(package)
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append(FONT_PACKAGE)
    return missing


def apt_install(packages: list[str]) -> None:
    """A failure is reported and not fatal: what is asked for may well run without these."""
    if not packages:
        return
    names = " ".join(packages)
    say(f"Installing system packages with apt: {names}")
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    if shutil.which(apt[0]):
        # One broken source fails the update, though the others still serve.
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        if subprocess.call([*apt, "install", "-y", "--no-install-recommends", *packages], stdout=sys.stderr) == 0:
            return
    say(f"Could not install them. As root, run: apt-get install {names}")


def find_uv() -> str | None:
    return shutil.which("uv") or in_tools("uv")


def in_tools(program: str) -> str | None:
    return shutil.which(program, path=os.pathsep.join(str(TOOLS / folder) for folder in ("bin", "Scripts")))


def install_uv() -> str:
    say(f"Installing uv into {TOOLS}")
    if not find_spec("pip") and find_spec("ensurepip"):
        subprocess.check_call([sys.executable, "-m", "venv", str(TOOLS)])
        pip = [in_tools("python") or sys.executable, "-m", "pip", "install"]
    else:
        # Debian's Python comes with neither.
        if not find_spec("pip") and has_apt():
            apt_install(["python3-pip"])
        # With --target, pip leaves the system's packages alone, so an externally managed Python allows it.
        pip = [sys.executable, "-m", "pip", "install", "--upgrade", "--target", str(TOOLS)]
    subprocess.check_call([*pip, "--quiet", "--disable-pip-version-check", "uv"], stdout=sys.stderr)
    return in_tools("uv") or sys.exit(f"pip left no uv in {TOOLS}. Install uv yourself and run this again.")


if __name__ == "__main__":
    run(*sys.argv[1:])
