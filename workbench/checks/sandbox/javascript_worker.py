"""The process that runs JavaScript: one line of JSON in, one out, until its input closes."""

import faulthandler
import json
import sys
from time import monotonic

import quickjs  # type: ignore[import-untyped]


def _evaluate(source: str, given: str, seconds: float, memory: int) -> str:
    due = monotonic() + seconds
    context = quickjs.Context()
    context.set_memory_limit(memory)
    context.set_max_stack_size(512 << 10)
    context.set_time_limit(seconds)
    context.set("__given", given)
    answer = context.eval(source)
    while context.execute_pending_job():
        if monotonic() > due:
            raise TimeoutError
    return str(answer())


def _serve(seconds: float, grace: float, memory: int) -> None:
    print(flush=True)
    for line in sys.stdin.buffer:
        # This timer needs no interpreter lock, so it also ends a script that is stuck in native code.
        faulthandler.dump_traceback_later(seconds + grace, exit=True)
        try:
            source, given = json.loads(line)
            answer = [True, _evaluate(source, given, seconds, memory)]
        except (quickjs.JSException, TimeoutError, MemoryError, UnicodeError) as error:
            answer = [False, str(error)]
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve(float(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
