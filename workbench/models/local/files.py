"""Which files make the local judge, and where they are."""

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen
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
BUILD = f"{REVISION[:12]}-1"
"""Names the graph made from these files. Raising its number when graph.py changes retires old graphs and scores."""

_DOWNLOADER = Path(__file__).with_name("download.py")
_DOWNLOADER_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "PYTHONWARNINGS": "ignore",
    "PYTHONIOENCODING": "utf-8",
}


def downloaded() -> Path | None:
    """The folder of the complete copy in the Hugging Face cache, if there is one."""
    from huggingface_hub import try_to_load_from_cache

    for file in FILES:
        found = try_to_load_from_cache(NAME, file.name, revision=REVISION)
        if not isinstance(found, str) or Path(found).stat().st_size != file.size:
            return None
        folder = Path(found).parent
    return folder


def download(progress: Callable[[int], None], stop: threading.Event) -> Path:
    """Fetches what is missing, until `stop` is set. `progress` is told how many of DOWNLOAD_BYTES are there so far."""
    if folder := downloaded():
        return folder
    command = [sys.executable, "-P", str(_DOWNLOADER), NAME, REVISION, json.dumps(FILES)]
    environment = os.environ | _DOWNLOADER_SETTINGS
    fault = []
    with Popen(command, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, encoding="utf-8") as process:
        threading.Thread(target=_end_when_stopped, args=(process, stop), daemon=True).start()
        try:
            for line in process.stdout or ():
                if line.strip().isdecimal():
                    progress(int(line))
                else:
                    fault += line.split()
        finally:
            process.kill()
    if folder := downloaded():
        return folder
    if stop.is_set():
        raise ModelSetupError("The download of the local judge was cancelled.")
    raise ModelSetupError(" ".join(fault) or "The download of the local judge ended early. Try again.")


def _end_when_stopped(process: Popen[str], stop: threading.Event) -> None:
    while process.poll() is None:
        if stop.wait(0.1):
            process.kill()
            return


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
