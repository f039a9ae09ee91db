"""Finds out whether Qt can start, since where it cannot, it aborts the process."""

import ctypes
import gc
import importlib
import json
import os
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

from workbench.shipped import RESOURCES

_WITHOUT_WINDOW = "`workbench run PROJECT` runs suites without a window."
_NOT_INSTALLED = (
    "The window needs PySide6-Essentials, NodeGraphQt and qtawesome, and they are not all installed. "
    "To add them, install Validation Workbench again without `--excludes`."
)


def hasten_start() -> None:
    """For once Qt is known to load, and before the window's modules are imported."""
    # Starting makes little garbage. `app.tune_process` brings the collector back.
    gc.disable()
    # PySide reads the source of every module that is imported, to see if it may ask for a `__feature__`. None does.
    if features := sys.modules.get("shibokensupport.feature"):
        vars(features)["_mod_uses_pyside"] = lambda module: False


def qt_fault() -> str | None:
    """What keeps a window from opening and how to put it right, or None. Call it before making the QApplication."""
    if not all(find_spec(name) for name in ("PySide6", "NodeGraphQt", "qtawesome")):
        return f"{_NOT_INSTALLED}\n{_WITHOUT_WINDOW}"
    try:
        importlib.import_module("PySide6.QtWidgets")
    except ImportError as error:
        packages = _missing_packages("core", "xcb") if sys.platform == "linux" else None
        return packages or f"Qt could not be loaded: {error}. Install what that names, or reinstall PySide6-Essentials."
    if sys.platform != "linux":
        return None
    faults = []
    # Qt takes the first platform that works.
    for platform in _platforms():
        fault = _platform_fault(platform)
        if fault is None:
            return None
        faults.append(fault)
    return "\n".join([*faults, _WITHOUT_WINDOW])


def _platforms() -> list[str]:
    chosen = [entry.partition(":")[0].lower() for entry in os.environ.get("QT_QPA_PLATFORM", "").split(";") if entry]
    on_wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    return chosen or (["wayland", "xcb"] if on_wayland else ["xcb"])


def _platform_fault(platform: str) -> str | None:
    if platform == "xcb":
        if not os.environ.get("DISPLAY"):
            return "There is no display: DISPLAY is not set. Start from a desktop, or connect with `ssh -X`."
        return _missing_packages("xcb") or _x_fault()
    if platform.startswith("wayland"):
        return _missing_packages("wayland") or _wayland_fault()
    from PySide6.QtCore import QCoreApplication

    folders = [Path(folder, "platforms") for folder in QCoreApplication.libraryPaths()]
    if own_folder := os.environ.get("QT_QPA_PLATFORM_PLUGIN_PATH"):
        folders.append(Path(own_folder))
    if any((folder / f"libq{platform}.so").is_file() for folder in folders):
        return None
    return f'QT_QPA_PLATFORM asks for "{platform}", which this Qt does not have. Unset it.'


def _missing_packages(*groups: str) -> str | None:
    table = json.loads((RESOURCES / "qt-libraries.json").read_bytes())
    missing = {library: package for group in groups for library, package in table[group].items() if not _loads(library)}
    if not missing:
        return None
    return (
        f"Qt needs system libraries that are missing: {', '.join(missing)}.\n"
        f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(missing.values())}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_fault() -> str | None:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client leaves, and would turn Qt away meanwhile.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if not xcb.xcb_connection_has_error(connection):
        return None
    return (
        f'The display "{os.environ["DISPLAY"]}" cannot be reached. '
        "Check DISPLAY, that its X server is running, and that this user may connect to it."
    )


def _wayland_fault() -> str | None:
    if sys.platform == "win32" or "WAYLAND_SOCKET" in os.environ:
        return None
    path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY") or "wayland-0")
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(path))
    except OSError:
        return f'The Wayland display "{path}" cannot be reached. Check WAYLAND_DISPLAY and XDG_RUNTIME_DIR.'
    return None
