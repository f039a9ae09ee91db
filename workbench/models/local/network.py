"""Runs the model on onnxruntime, from a graph that is built once and kept in the user's cache folder."""

import json
import os
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from workbench.document.folders import HOME_VARIABLE, user_folder
from workbench.models.base import ModelSetupError
from workbench.models.local.files import BUILD
from workbench.models.local.progress import LOADING

_GRAPH, _WEIGHTS, _CHECKSUM = "graph.onnx", "weights.bin", "checksum"
_MAX_THREADS = 8


class Network:
    """Holds no state between calls. While it is being made, `end_if_stopped` is called often, and may raise."""

    def __init__(self, source: Path, end_if_stopped: Callable[[], None], threads: int | None = None) -> None:
        folder = user_folder("cache") / "local-judge" / BUILD
        LOADING.info("Loading the local judge.")
        try:
            if not _is_intact(folder):
                with _locked(folder, end_if_stopped):
                    # Another program may have built it meanwhile.
                    if not _is_intact(folder):
                        _build(source, folder, end_if_stopped)
        except OSError as error:
            raise ModelSetupError(
                f"The local judge cannot be prepared in {folder}: {error.strerror or error}. "
                f"It needs 700 MB there, or in a folder that {HOME_VARIABLE} names."
            ) from None
        self._open(folder / _GRAPH, threads or _usable_cores())
        LOADING.info("The local judge is ready.")

    def logits(self, tokens: Sequence[int]) -> list[float]:
        """The classifier's output for one sequence."""
        (logits,) = self._session.run(None, {"tokens": np.array(tokens, np.int64)})
        return [float(logit) for logit in logits[0]]

    def _open(self, graph: Path, threads: int) -> None:
        # onnxruntime starts reporting to its maker as it is imported, unless this is set.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]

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


def _locked(folder: Path, end_if_stopped: Callable[[], None]) -> AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=0.2)
        end_if_stopped()


def _build(source: Path, folder: Path, end_if_stopped: Callable[[], None]) -> None:
    """The checksum is written last, so a build that is cut off counts as damaged."""
    from workbench.models.local.graph import write_graph

    told = -1

    def step(percent: int) -> None:
        nonlocal told
        end_if_stopped()
        if (quarters := percent // 25) > told:
            told = quarters
            LOADING.info("Preparing the local judge for its first use: %d%%", quarters * 25)

    config = json.loads((source / "config.json").read_bytes())
    # Writing over the old files would harm a program that has them mapped into memory.
    _discard(folder)
    try:
        write_graph(source / "model.safetensors", config, folder / _GRAPH, folder / _WEIGHTS, step)
    except BaseException:
        _discard(folder)
        raise
    (folder / _CHECKSUM).write_bytes(_checksum(folder))


def _discard(folder: Path) -> None:
    for name in _CHECKSUM, _GRAPH, _WEIGHTS:
        (folder / name).unlink(missing_ok=True)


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
