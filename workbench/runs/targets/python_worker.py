"""Calls one function for each line on standard input, which is a JSON list of its arguments.

It runs as a script in the user's own interpreter, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import dataclasses
import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
from functools import reduce
from pathlib import Path
from typing import Any


def load(name: str) -> Any:
    source, _, attribute = name.rpartition(":")
    module = load_file(source) if source.endswith(".py") else importlib.import_module(source)
    return reduce(getattr, attribute.split("."), module)


def load_file(name: str) -> Any:
    """This very file. Importing its name could find another, or a module such as `json` that is already loaded."""
    path = Path(name).resolve()
    module_name = f"_target_{path.stem}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(module_name, path)
    if not (spec and spec.loader):
        raise ImportError(f"{name} is not a Python file.")
    sys.path.insert(0, str(path.parent))
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def end_if_forked(worker: int) -> None:
    """A child that the user's code forked comes back here too. Its answers would be taken for later cases'."""
    if os.getpid() == worker:
        return
    error = sys.exc_info()[1]
    status = error.code if isinstance(error, SystemExit) else error
    os._exit(status if isinstance(status, int) else int(status is not None))


def plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    raise TypeError(f"It returned a {type(value).__name__}, which is not JSON.")


def failure(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(str(Path.cwd())) and frame.filename != __file__]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    text = f"{type(error).__name__}: {error}{place}"
    return json.dumps({"error": text.encode(errors="replace").decode()})


def main() -> None:
    # The function's own prints and reads must not get into the conversation.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[0] = str(Path.cwd())
    worker = os.getpid()
    try:
        function = load(sys.argv[1])
    except BaseException as error:  # noqa: BLE001 - sys.exit() included
        end_if_forked(worker)
        print(failure(error), file=answers, flush=True)
        return
    end_if_forked(worker)
    print("{}", file=answers, flush=True)
    loop = None
    for line in questions:
        try:
            output = function(*json.loads(line))
            if inspect.isawaitable(output):
                import asyncio

                # One loop for all calls, since a client made at import binds to the first.
                loop = loop or asyncio.new_event_loop()
                output = loop.run_until_complete(output)
            answer = json.dumps({"output": output}, default=plain, allow_nan=False)
        except BaseException as error:  # noqa: BLE001
            end_if_forked(worker)
            answer = failure(error)
        end_if_forked(worker)
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
