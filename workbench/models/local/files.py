"""Which files make the local judge, and where they are."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workbench.models.base import ModelSetupError


class File(NamedTuple):
    name: str
    size: int
    sha256: str


NAME = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
REVISION = "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2"
FILES = (
    File("config.json", 1019, "3b0a2a3fb311037ba72670d87cbd16f920581985178547a76936dfdb292e5271"),
    File("tokenizer.json", 8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
    File("model.safetensors", 870_176_356, "2031ec34340911b2cecf4f95f5e24db91b2a5d7ea0fa1e704e9cd6d61585e477"),
)
DOWNLOAD_BYTES = sum(file.size for file in FILES)


def downloaded() -> Path | None:
    """The folder of the complete copy, if there is one."""
    folder = _cached_folder()
    return folder if all(_present(folder, file) for file in FILES) else None


def download(progress: Callable[[int], None], stop: threading.Event) -> Path:
    """Fetches the files that are missing. `progress` is told how many of DOWNLOAD_BYTES are there so far."""
    from workbench.models.local.download import fetch

    folder, done = _cached_folder(), 0
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")

    def report(received: int) -> None:
        progress(done + received)

    for file in FILES:
        if not _present(folder, file):
            if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
                raise ModelSetupError("The local judge is not downloaded, and HF_HUB_OFFLINE forbids downloading it.")
            url = f"{endpoint}/{NAME}/resolve/{REVISION}/{file.name}"
            fetch(url, folder / file.name, file.size, file.sha256, report, stop)
        done += file.size
        progress(done)
    return folder


def check_folder(folder: Path) -> None:
    """Only the pinned model will do, because the judge's thresholds were chosen for it."""
    import hashlib

    try:
        if not folder.is_dir():
            raise ModelSetupError(f"{folder} is not a folder.")
        if missing := [file.name for file in FILES if not (folder / file.name).is_file()]:
            raise ModelSetupError(f"{folder} lacks {', '.join(missing)}. It must hold the files of {NAME}.")
        for file in FILES:
            with (folder / file.name).open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != file.sha256:
                    raise ModelSetupError(
                        f"{folder / file.name} is damaged, or is not that of {NAME} at revision {REVISION[:7]}. "
                        "Delete it and download it again."
                    )
    except OSError as error:
        raise ModelSetupError(f"{error.filename or folder} cannot be read: {error.strerror}.") from None


def _present(folder: Path, file: File) -> bool:
    try:
        return (folder / file.name).stat().st_size == file.size
    except OSError:
        return False


def _cached_folder() -> Path:
    """Where Hugging Face's own clients keep this revision, so that one copy serves all."""
    setting = os.environ.get
    home = setting("HF_HOME") or Path(setting("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = Path(setting("HF_HUB_CACHE") or Path(home, "hub")).expanduser()
    return cache / f"models--{NAME.replace('/', '--')}" / "snapshots" / REVISION
