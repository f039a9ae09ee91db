import json
import socket
import sys

import pytest

from workbench.gui import preflight
from workbench.gui.preflight import qt_fault

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux does Qt rely on system packages.")


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def dead_display(monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DISPLAY", f"127.0.0.1:{reserved.getsockname()[1] - 6000}")
        yield


@pytest.fixture
def absent_library(monkeypatch, tmp_path):
    table = {"core": {"libc.so.6": "libc6"}, "xcb": {"libabsent.so.0": "libabsent0"}}
    (tmp_path / "qt-libraries.json").write_text(json.dumps(table))
    monkeypatch.setattr(preflight, "RESOURCES", tmp_path)


@pytest.mark.parametrize("platform", ["offscreen", "xcb;offscreen", "minimal:enable_fonts"])
def test_a_platform_that_works_is_no_fault(monkeypatch, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    assert qt_fault() is None


def test_no_display_points_to_the_command_line():
    assert "DISPLAY is not set" in qt_fault()
    assert "workbench run" in qt_fault()


def test_an_unreachable_display_is_named(dead_display):
    assert 'The display "127.0.0.1:' in qt_fault()


def test_wayland_needs_a_listening_socket(monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "w"))
    assert "Wayland display" in qt_fault()
    with socket.create_server(str(tmp_path / "w"), family=socket.AF_UNIX):
        assert qt_fault() is None


def test_an_unknown_platform_is_named(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "cocoa")
    assert '"cocoa"' in qt_fault()


def test_a_library_that_xcb_lacks_names_its_package(dead_display, absent_library):
    assert "apt-get install libabsent0\n" in qt_fault()


def test_a_failed_import_names_only_the_missing_packages(monkeypatch, absent_library):
    monkeypatch.setitem(sys.modules, "PySide6.QtWidgets", None)
    assert qt_fault().endswith("apt-get install libabsent0")
