"""JavaScript, on QuickJS. Some of its native code ignores the time limit, so it runs in a worker process."""

import json
import re
from pathlib import Path
from time import monotonic

from workbench.checks.sandbox import limits
from workbench.checks.sandbox.limits import ScriptError, fault_at, syntax_fault
from workbench.checks.workers import WorkerEnded, Workers
from workbench.document.values import Json, to_json

_HARNESS = Path(__file__).with_name("harness.js").read_text(encoding="utf-8")
_FRAME = re.compile(r"^    at .*<input>:(\d+)", re.MULTILINE)
_LONG_DIGITS = re.compile(r"[0-9]{16}")
_PARSED = "parsed"
_WORKERS = Workers("workbench.checks.sandbox.javascript_worker")


class _Thrown(Exception):
    def __init__(self, text: str) -> None:
        self.message = text.partition("\n    at ")[0].strip().removesuffix("\nundefined")
        self.lines = [int(line) for line in _FRAME.findall(text)]


def parse(code: str, on_output: bool) -> None:
    try:
        # The whole source is compiled before its first statement stops it.
        _evaluate(f'throw "{_PARSED}"; {_function(code, on_output)}', "")
    except _Thrown as thrown:
        if thrown.message != _PARSED:
            raise syntax_fault(code, next(iter(thrown.lines), 0), thrown.message) from None


def run(code: str, inputs: dict[str, Json], outputs: list[str], on_output: bool) -> str:
    given = to_json([inputs, outputs, on_output])
    if _LONG_DIGITS.search(given):
        json.loads(given, parse_int=_refuse_inexact)
    # The script comes first, so that its lines keep their numbers, and it cannot see the harness's names.
    source = f"[{_function(code, on_output)}].map(script => ({_HARNESS})(script, {limits.OUTPUT_CHARACTERS}))[0]"
    try:
        text = _evaluate(source, given)
    except _Thrown as thrown:
        # With no memory left to make an error of, QuickJS throws null.
        full = thrown.message in ("null", "InternalError: out of memory")
        raise fault_at(code, thrown.lines, limits.TOO_BIG if full else thrown.message) from None
    if not text:
        raise ScriptError(limits.TOO_MUCH)
    return text


def _function(code: str, on_output: bool) -> str:
    parameters = "output, context" if on_output else "inputs"
    return f"(async function ({parameters}) {{{code}\n}})"


def _refuse_inexact(digits: str) -> None:
    if float(digits) != int(digits):
        raise ScriptError(f"JavaScript would round the input {digits[:40]}. Give it as text, or use Python.")


def _evaluate(source: str, given: str) -> str:
    started = monotonic()
    try:
        finished, text = _WORKERS.ask(source, given)
    except WorkerEnded:
        finished, text = False, limits.CRASHED
    if finished:
        return str(text)
    if monotonic() - started >= limits.SECONDS:
        raise ScriptError(limits.TOO_SLOW)
    raise _Thrown(text)
