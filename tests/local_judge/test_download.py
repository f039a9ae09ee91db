import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workbench.models.base import ModelSetupError
from workbench.models.local import files
from workbench.models.local.model import LocalModel

CONTENT = {"config.json": b"{}", "model.safetensors": bytes(range(256)) * 2000}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        name = self.path.rpartition("/")[2]
        if name not in hub.content:
            self.send_error(404)
            return
        moved = self.path.startswith("/store/")
        body = hub.content[name] if moved else b""
        self.send_response(200 if moved else 302)
        self.send_header("Location", f"/store/{name}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1000])
        if len(body) > 1000 and hub.fault == "stall":
            hub.over.wait()
        elif hub.fault != "hang up":
            self.wfile.write(body[1000:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.content, server.requests, server.fault, server.over = dict(CONTENT), [], "", threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    pinned = [files.File(name, len(body), hashlib.sha256(body).hexdigest()) for name, body in CONTENT.items()]
    monkeypatch.setattr(files, "FILES", pinned)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


def download():
    return files.download(lambda done: None, threading.Event())


def stored(folder):
    return [path.name for path in folder.rglob("*") if path.is_file()]


def test_the_pinned_revision_is_downloaded_once_with_progress_and_no_token(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    assert files.downloaded() is None
    seen = []
    folder = files.download(seen.append, threading.Event())
    assert folder == files.downloaded()
    assert folder.is_relative_to(tmp_path)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == CONTENT
    assert seen == sorted(seen)
    assert len(set(seen)) > 2
    assert seen[-1] == sum(map(len, CONTENT.values()))
    assert hub.requests[0][0] == f"/{files.NAME}/resolve/{files.REVISION}/config.json"
    assert not any("secret" in str(headers) for _, headers in hub.requests)
    hub.requests.clear()
    assert download() == folder
    assert not hub.requests


def test_a_stalled_download_can_be_cancelled_and_tried_again(hub, tmp_path):
    hub.fault, stop = "stall", threading.Event()
    with pytest.raises(ModelSetupError, match="cancelled"):
        files.download(lambda done: done > 100 and stop.set(), stop)
    assert stored(tmp_path) == ["config.json"]
    hub.fault = ""
    files.check_folder(download())


@pytest.mark.parametrize(
    ("body", "fault", "message"),
    [
        (CONTENT["model.safetensors"][::-1], "", "damaged"),
        (b"<html>Sign in</html>", "", "damaged"),
        (CONTENT["model.safetensors"], "hang up", "could not be downloaded"),
        (None, "", "HTTP 404"),
    ],
    ids=["corrupt", "portal", "cut off", "missing"],
)
def test_a_bad_download_leaves_nothing(hub, tmp_path, body, fault, message):
    hub.fault = fault
    hub.content = {"config.json": b"{}"} | ({"model.safetensors": body} if body else {})
    with pytest.raises(ModelSetupError, match=message):
        download()
    assert files.downloaded() is None
    assert stored(tmp_path) == ["config.json"]


def test_offline_mode_sends_nothing(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelSetupError, match="HF_HUB_OFFLINE"):
        download()
    assert not hub.requests


def test_a_picked_folder_is_checked(hub, tmp_path):
    with pytest.raises(ModelSetupError, match="not a folder"):
        files.check_folder(tmp_path / "nowhere")
    (tmp_path / "config.json").write_bytes(b"{}")
    with pytest.raises(ModelSetupError, match=r"lacks model\.safetensors"):
        files.check_folder(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"another model")
    with pytest.raises(ModelSetupError, match=r"model\.safetensors is damaged"):
        LocalModel(tmp_path)
