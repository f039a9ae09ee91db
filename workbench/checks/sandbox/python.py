"""Python, on Monty. It keeps its own worker processes, and reaches nothing that it is not handed."""

import atexit
import re
from functools import cache, lru_cache

from pydantic_monty import Monty, MontyCrashedError, MontyRuntimeError, MontySyntaxError, ResourceLimits

from workbench.checks.sandbox import limits
from workbench.checks.sandbox.limits import ScriptError, fault_at, syntax_fault
from workbench.document.values import Json

_LIMITS = ResourceLimits(
    max_feed_duration_secs=limits.SECONDS,
    max_memory=limits.MEMORY_BYTES,
    max_recursion_depth=500,
    max_total_sleep_secs=0,
)
# So that checking syntax in the window does not wait for a run's script.
_WORKERS = 16

_BREAK_COMMENT_OR_STRING = re.compile(
    r"""\n|\#[^\n]*|('{3}|"{3})(?>\\.|(?!\1).)*\1?|(['"])(?>\\.|(?!\2)[^\n])*\2?""", re.DOTALL
)

# The outputs become JSON inside the sandbox, since Monty would hand over a function or a cycle as its repr.
_CALL = f"""
 return None
def SKIP(): pass
def _answer(returned):
    import json
    if _outputs == ["result"] and returned is not None and not (isinstance(returned, dict) and "result" in returned):
        returned = {{"result": returned}}
    parts = []
    for name in _outputs:
        if not isinstance(returned, dict) or name not in returned:
            return json.dumps({{"missing": name}})
        if returned[name] is not SKIP:
            try:
                parts.append(json.dumps(name) + ":" + json.dumps(returned[name], allow_nan=False, ensure_ascii=False))
            except (TypeError, ValueError, RecursionError) as error:
                return json.dumps({{"not_json": name, "why": str(error)}})
    text = '{{"values":{{' + ",".join(parts) + "}}}}"
    return text if len(text) <= {limits.OUTPUT_CHARACTERS} else None
_answer(_script(_inputs))
"""


def parse(code: str) -> None:
    try:
        # The whole source is compiled before its first line stops it.
        _feed(f"raise StopIteration\n{_function(code)}\n pass", {})
    except (MontySyntaxError, MontyRuntimeError) as error:
        if not isinstance(error.exception(), StopIteration):
            line = next((frame.line - 2 for frame in error.traceback()), 0)
            raise syntax_fault(code, line, error.display("type-msg")) from None


def run(code: str, inputs: dict[str, Json], outputs: list[str]) -> str:
    try:
        text = _feed(_function(code) + _CALL, {"_inputs": inputs, "_outputs": outputs})
    except (MontySyntaxError, MontyRuntimeError) as error:
        message = error.display("type-msg")
        if message.startswith("TimeoutError: feed time limit"):
            message = limits.TOO_SLOW
        elif message.startswith("MemoryError"):
            message = limits.TOO_BIG
        raise fault_at(code, [frame.line - 1 for frame in reversed(error.traceback())], message) from None
    if not isinstance(text, str):
        raise ScriptError(limits.TOO_MUCH)
    return text


@lru_cache(maxsize=256)
def _function(code: str) -> str:
    """Every line is indented, except within a string."""
    body = _BREAK_COMMENT_OR_STRING.sub(lambda found: "\n " if found[0] == "\n" else found[0], f"\n{code}")
    return f"def _script(inputs):{body}"


def _feed(source: str, given: dict[str, Json]) -> Json:
    try:
        with _pool().checkout(limits=_LIMITS) as session:
            return session.feed_run(source, inputs=given, print_callback=lambda stream, text: None)
    except MontyCrashedError as error:
        raise ScriptError(limits.TOO_SLOW if error.timed_out else limits.CRASHED) from None


@cache
def _pool() -> Monty:
    pool = Monty(
        max_processes=_WORKERS,
        request_timeout=limits.SECONDS + limits.GRACE_SECONDS,
        feed_duration_limit_grace=limits.GRACE_SECONDS,
    )
    atexit.register(pool.__exit__, None, None, None)
    return pool.__enter__()
