"""Calls one function for each line of JSON on standard input.

It runs as a script in the user's own interpreter, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import json
import os
import sys
import traceback
from functools import reduce
from pathlib import Path
from typing import Any


def load(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    if module.endswith(".py"):
        sys.path.insert(0, str(Path(module).resolve().parent))
        module = Path(module).stem
    return reduce(getattr, attribute.split("."), importlib.import_module(module))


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
    try:
        function = load(sys.argv[1])
    except BaseException as error:  # noqa: BLE001 - sys.exit() included
        print(failure(error), file=answers, flush=True)
        return
    print("{}", file=answers, flush=True)
    loop = None
    for line in questions:
        try:
            output = function(json.loads(line))
            if inspect.isawaitable(output):
                import asyncio

                # One loop for all calls, since a client made at import binds to the first.
                loop = loop or asyncio.new_event_loop()
                output = loop.run_until_complete(output)
            answer = json.dumps({"output": output}, default=plain, allow_nan=False)
        except BaseException as error:  # noqa: BLE001
            answer = failure(error)
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
