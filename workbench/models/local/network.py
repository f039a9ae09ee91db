"""Runs the model on onnxruntime, from a graph that is built once and kept in the user's cache folder."""

import json
import os
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import AcquireReturnProxy, FileLock, Timeout

from workbench.document.folders import user_folder
from workbench.models.base import ModelSetupError
from workbench.models.local.files import BUILD

Progress = Callable[[str], None]
"""Told what is going on. It may raise, to stop the work."""

_GRAPH, _WEIGHTS, _CHECKSUM = "graph.onnx", "weights.bin", "checksum"
_MAX_THREADS = 8


class Network:
    """Holds no state between calls, so threads can share one."""

    def __init__(self, source: Path, progress: Progress, threads: int | None = None) -> None:
        folder = user_folder("cache") / "local-judge" / BUILD
        progress("Loading the local judge")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with _locked(folder, progress):
                if not _is_intact(folder):
                    _build(source, folder, progress)
                    progress("Loading the local judge")
                self._open(folder / _GRAPH, threads or _usable_cores())
        except OSError as error:
            raise ModelSetupError(
                f"The local judge cannot be prepared in {folder}: {error.strerror or error}. It needs 700 MB there."
            ) from None

    def logits(self, tokens: Sequence[int]) -> list[float]:
        """The classifier's output for one sequence."""
        (logits,) = self._session.run(None, {"tokens": np.array(tokens, np.int64)})
        return [float(logit) for logit in logits[0]]

    def _open(self, graph: Path, threads: int) -> None:
        # onnxruntime starts reporting to its maker as it is imported, unless this is set.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # A plan of memory would be kept for each length of text.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)


def _locked(folder: Path, progress: Progress) -> AcquireReturnProxy:
    lock = FileLock(folder / "lock")
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=0.2)
        progress("Waiting for another program to prepare the local judge")


def _build(source: Path, folder: Path, progress: Progress) -> None:
    """The checksum is written last, so a build that is cut off counts as damaged."""
    from workbench.models.local.graph import write_graph

    def step(percent: int) -> None:
        progress(f"Preparing the local judge, once: {percent}%")

    # Writing over the old files would harm a program that has them mapped into memory.
    for name in _CHECKSUM, _GRAPH, _WEIGHTS:
        (folder / name).unlink(missing_ok=True)
    config = json.loads((source / "config.json").read_bytes())
    write_graph(source / "model.safetensors", config, folder / _GRAPH, folder / _WEIGHTS, step)
    (folder / _CHECKSUM).write_bytes(_checksum(folder))


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except FileNotFoundError:
        return False


def _checksum(folder: Path) -> bytes:
    total = 0
    for name in _GRAPH, _WEIGHTS:
        with (folder / name).open("rb") as stream:
            while chunk := stream.read(2**20):
                total = zlib.crc32(chunk, total)
    return b"%08x" % total
