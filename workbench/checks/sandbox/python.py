"""Python, on Monty. It keeps its own worker processes, and reaches nothing that it is not handed."""

import atexit
import re
from concurrent.futures import ThreadPoolExecutor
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
# On the main thread, Monty would swallow Ctrl+C and the other signals that end a run.
_THREADS = ThreadPoolExecutor(_WORKERS, "monty")

_BREAK_COMMENT_OR_STRING = re.compile(
    r"""\n|\#[^\n]*|('{3}|"{3})(?>\\.|(?!\1).)*\1?|(['"])(?>\\.|(?!\2)[^\n])*\2?""", re.DOTALL
)

# The outputs become JSON inside the sandbox, since Monty would hand over a function or a cycle as its repr.
_ANSWER = f"""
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
"""
_CALL = "_answer(_script(_inputs))"

# Monty cannot subclass dict, so the context is a class of its own that `isinstance` takes for one.
_CALL_ON_OUTPUT = """
_lacks = []
class _Guarded:
    def __init__(self, parts, path):
        self._parts, self._path = parts, path
    def __getitem__(self, key):
        if key not in self._parts:
            _lacks.append(f"{self._path}.{key}")
        return self._parts[key]
    def get(self, key, default=None): return self[key]
    def __contains__(self, key): return self[key] is not None
    def keys(self): return self._parts.keys()
    def items(self): return self._parts.items()
_isinstance = isinstance
def isinstance(value, kind): return _isinstance({} if _isinstance(value, _Guarded) else value, kind)
def _call(output, context):
    import json
    if "test" in context:
        context["test"] = _Guarded(context["test"], "context.test")
    try:
        returned = _script(output, _Guarded(context, "context"))
    except Exception:
        if not _lacks:
            raise
    return json.dumps({"lacks": _lacks[0]}) if _lacks else _answer({"result": returned})
_call(_inputs["output"], _inputs["context"])
"""


def parse(code: str, on_output: bool) -> None:
    try:
        # The whole source is compiled before its first line stops it.
        _feed(f"raise StopIteration\n{_function(code, on_output)}\n pass", {})
    except (MontySyntaxError, MontyRuntimeError) as error:
        if not isinstance(error.exception(), StopIteration):
            line = next((frame.line - 2 for frame in error.traceback()), 0)
            raise syntax_fault(code, line, error.display("type-msg")) from None


def run(code: str, inputs: dict[str, Json], outputs: list[str], on_output: bool) -> str:
    source = _function(code, on_output) + _ANSWER + (_CALL_ON_OUTPUT if on_output else _CALL)
    try:
        text = _feed(source, {"_inputs": inputs, "_outputs": outputs})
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
def _function(code: str, on_output: bool) -> str:
    """Every line is indented, except within a string."""
    body = _BREAK_COMMENT_OR_STRING.sub(lambda found: "\n " if found[0] == "\n" else found[0], f"\n{code}")
    parameters = "output, context" if on_output else "inputs"
    return f"def _script({parameters}):{body}"


def _feed(source: str, given: dict[str, Json]) -> Json:
    def feed(pool: Monty) -> Json:
        with pool.checkout(limits=_LIMITS) as session:
            return session.feed_run(source, inputs=given, print_callback=lambda stream, text: None)

    try:
        return _THREADS.submit(feed, _pool()).result()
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
