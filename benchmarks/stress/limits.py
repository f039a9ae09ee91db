"""Input past each limit in docs/ must be refused, for that reason. Usage: python -m benchmarks.stress.limits [WORD ...]

Each is tried in a process of its own, with 1 GB of memory and 10 seconds of CPU. These caps need Linux.
"""

import io
import json
import os
import re
import resource
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.model_server import ModelServer
from tests.private import isolate
from tests.projects import SAME, case, run
from workbench import load, run_suite
from workbench.cases.export import imported_cases
from workbench.cases.files import read_cases
from workbench.checks.expressions import Expression
from workbench.document.errors import WorkbenchError
from workbench.importers import import_file

MEMORY, SECONDS, HANG_SECONDS = 2**30, 10, 120
OUT = "\ncheck: {type: output, in: {value: node}}\n"
SLOW, BAIT = "^(a|aa)+$", "a" * 80 + "!"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
DEEP = "[" * 100_000 + "]" * 100_000


def written(name: str, *pieces: str) -> Path:
    with Path(name).open("w", encoding="utf-8") as file:
        file.writelines(pieces)
    return Path(name)


def megabytes(count: int) -> list[str]:
    return ["x" * 10**6] * count


def project(*pieces: str) -> None:
    load(written("p.workbench.yaml", "format: 1\n", *pieces))


def cases(name: str, *pieces: str) -> None:
    list(read_cases(written(name, *pieces), needed=["output"]))


def workbook(row: int, column: int, padding: Iterable[str] = ()) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook("c.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "output")
        sheet.write(row, column, "x")
    with (
        zipfile.ZipFile("c.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        io.TextIOWrapper(archive.open("padding", "w"), "utf-8") as file,
    ):
        file.writelines(padding)
    list(read_cases(Path("c.xlsx")))


def judged(nodes: str, output: object = "x", **parts: object) -> None:
    (result,) = run(Path.cwd(), nodes, [case(output)], **parts).cases
    if result.status == "error":
        raise WorkbenchError(result.faults()[0].reason)


def node(settings: str, output: object = "x", **parts: object) -> None:
    judged(f"node: {{{settings}}}{OUT}", output, **parts)


def code(language: str, text: str) -> None:
    node(f"type: code, language: {language}, code: '{text}', in: {{value: got}}")


def doubling_schema(levels: int) -> None:
    """Each level tries the next twice. SLOW would not do: a schema matches it without backtracking."""
    parts = {f"d{level}": {"anyOf": [{"$ref": f"#/$defs/d{level + 1}"}] * 2} for level in range(levels)}
    schema = {"$ref": "#/$defs/d0", "$defs": parts | {f"d{levels}": {"type": "number"}}}
    node(f"type: json_schema, schema: {json.dumps(schema)}, in: {{value: got}}")


def subgraphs(levels: int, width: int) -> None:
    calls = "".join(f"node{n or ''}: {{type: subgraph, graph: NEXT}}\n" for n in range(width))
    graphs = {f"g{level}": calls.replace("NEXT", f"g{level + 1}") + OUT for level in range(levels)}
    node("type: subgraph, graph: g0", graphs=graphs | {f"g{levels}": "node: {type: constant, value: true}" + OUT})


def target(program: str, timeout: float) -> None:
    judged(SAME, target={"command": [sys.executable, "-c", program], "timeout": timeout})


def participants(count: int) -> None:
    from workbench.checks.crosscheck.asking import CrossCheck

    CrossCheck(["openai:test"] * count)


def checked(check: dict[str, object], **parts: object) -> None:
    """One check on one case. Its judge's reply is too large."""
    suites = {"suite": {"validator": "main", "cases": [{"output": "x", **parts}]}}
    data = {"models": {"judge": "openai:test"}, "graphs": {"main": {"checks": {"check": check}}}, "suites": suites}
    with ModelServer("x" * 5_000_000) as server:
        os.environ |= server.environment | {"no_proxy": "127.0.0.1"}
        (result,) = run_suite(load(written("p.workbench.yaml", json.dumps({"format": 1, **data}))), "suite").cases
    if result.status == "error":
        raise WorkbenchError(result.faults()[0].reason)


def group(levels: int) -> dict[str, object]:
    return (
        {"type": "check_group", "checks": {"inner": group(levels - 1)}} if levels else {"type": "contains", "part": "x"}
    )


def calls(count: int) -> None:
    made = [{"name": "f", "arguments": {"n": n}} for n in range(count)]
    checked({"type": "tool_calls"}, tool_calls=made, expected={"tool_calls": made})


def jinja(template: str) -> None:
    node(f"type: jinja, template: {json.dumps(template)}, in: {{values: output}}")


def narrative(text: str, metrics: int) -> None:
    from workbench.checks.narrative import read_data, validate

    validate(text, read_data({"temporalStats": {f"m{n}": {"mean": 1} for n in range(metrics)}}))


def promptfoo(**parts: object) -> None:
    """A part that is not carried over is refused in the import's report."""
    test = {"vars": {"q": "x"}, "assert": [{"type": "contains", "value": "x"}]}
    config = {"prompts": ["{{q}}"], "providers": ["echo"], "defaultTest": test, "tests": [{}]} | parts
    raise WorkbenchError(
        " ".join(note.message for note in import_file(written("config.json", json.dumps(config))).notes)
    )


def doubling_references(levels: int) -> None:
    parts = {f"d{level}": [{"$ref": f"#/definitions/d{level + 1}"}] * 2 for level in range(levels)}
    promptfoo(definitions=parts | {f"d{levels}": "x"})


def tests_in_files(count: int, padding: int) -> None:
    test = json.dumps([{"vars": {"q": "x" * padding}}])
    promptfoo(tests=[f"file://{written(f'tests{n}.json', test)}" for n in range(count)])


LOOPS = "{% for a in range(NUMBER) %}{% for b in range(NUMBER) %}{% endfor %}{% endfor %}"
LIMITS: dict[str, tuple[str, Callable[[], object]]] = {
    "project size": ("10 MB", lambda: project("description: ", *megabytes(200))),
    "project aliases": ("alias", lambda: project(ALIASES)),
    "project nesting": ("100", lambda: project("description: ", DEEP)),
    "project coordinate": (
        "position|coordinate",
        lambda: project("graphs: {g: {nodes: {n: {type: input}}}}\nlayout: {g: {n: [1000000001, 0]}}"),
    ),
    "CSV line": ("50,000,000", lambda: cases("c.csv", "id,output\n1,", *megabytes(200))),
    "CSV cell": ("50,?000,?000", lambda: cases("c.csv", 'id,output\n1,"', *["x" * 10**6 + "\n"] * 200, '"')),
    "JSON Lines line": ("50,000,000", lambda: cases("c.jsonl", '{"output": "', *megabytes(200), '"}')),
    "JSON size": ("100 MB", lambda: cases("c.json", '[{"output": "', *megabytes(101), '"}]')),
    "YAML size": ("10 MB", lambda: cases("c.yaml", "- output: ", *megabytes(11))),
    "YAML aliases": ("alias", lambda: cases("c.yaml", ALIASES)),
    "workbook size": ("500 MB", lambda: workbook(1, 0, megabytes(501))),
    "workbook cells": ("20,000,000", lambda: workbook(1_000_000, 90)),
    "workbook corner": ("20,000,000", lambda: workbook(1_000_000, 16_000)),
    "columns": ("16,384", lambda: cases("c.csv", "output", *(f",c{n}" for n in range(100_000)), "\nx", "," * 100_000)),
    "header": ("header|column", lambda: cases("c.csv", "A title\n" * 51, "id,output\n1,x\n")),
    "JSON Lines nesting": ("100", lambda: cases("c.jsonl", '{"output": ', DEEP, "}")),
    "JSON nesting": ("100", lambda: cases("c.json", '[{"output": ', DEEP, "}]")),
    "column dots": ("only .id., .output.a.a", lambda: cases("c.csv", "id,output", ".a" * 10_000, "\n1,x\n")),
    "expression length": ("5,000", lambda: Expression("1 + " * 10**6 + "1 > 0")),
    "expression nesting": ("100", lambda: Expression("!(" * 1000 + "true" + ")" * 1000)),
    "expression arithmetic": ("too many digits", lambda: Expression("n * n > 0").holds({"n": 10**300})),
    "Regex time": ("1 second", lambda: node(f"type: regex, pattern: '{SLOW}', in: {{text: got}}", BAIT)),
    "JSON Schema time": ("1 second", lambda: doubling_schema(40)),
    "JSONPath time": (
        "1 second",
        lambda: node("type: query, path: '$[?search(@, \"(a|aa)+[b]\")]', in: {from: got}", [BAIT + "b"]),
    ),
    "Match time": (
        "1 second",
        lambda: judged(
            f"m: {{type: match, mode: regex, cases: ['{SLOW}'], in: {{text: got}}}}\n"
            "node: {type: has_value, in: {value: m.unmatched}}" + OUT,
            BAIT,
        ),
    ),
    "pattern repeats": ("1,000,000", lambda: node("type: regex, pattern: '((a{999}){999}){999}', in: {text: got}")),
    "Similarity": ("100,000", lambda: node("type: similarity, in: {actual: got, expected: got}", "x" * 100_001)),
    "subgraph nesting": ("32", lambda: subgraphs(1000, 1)),
    "subgraph nodes": ("100,000", lambda: subgraphs(20, 5)),
    "Python time": ("second", lambda: code("python", "while True: pass")),
    "Python memory": ("128 MB", lambda: code("python", 'return len("x" * 2**29)')),
    "Python recursion": ("recursion", lambda: code("python", "f = lambda g: g(g); return f(f)")),
    "Python outputs": ("10,000,000", lambda: code("python", 'return "x" * 10_000_001')),
    "Python code": ("200,000", lambda: code("python", "x = 1;" * 40_000)),
    "JavaScript time": ("second", lambda: code("javascript", "for (;;);")),
    "JavaScript memory": ("128 MB", lambda: code("javascript", "return new Uint8Array(2**29).length")),
    "JavaScript recursion": ("stack", lambda: code("javascript", "const f = () => f() + 1; return f()")),
    "JavaScript outputs": ("10,000,000", lambda: code("javascript", 'return "x".repeat(10000001)')),
    "JavaScript depth": ("100", lambda: code("javascript", "let a = []; for (let n = 200; n--;) a = [a]; return a")),
    "target time": ("second", lambda: target("import time; time.sleep(8)", 0.5)),
    "target output": ("50 MB", lambda: target("while True: print('x' * 10**6)", 8)),
    "repeats": ("1 to 100", lambda: judged(SAME, repeat=101)),
    "participants": ("100", lambda: participants(101)),
    "lists in any order": (
        "500",
        lambda: checked(
            {"type": "compare", "any_order": True},
            output=[[n] for n in range(2000)],
            expected=[[-n] for n in range(2000)],
        ),
    ),
    "Grounded claims": (
        "1,000 claims",
        lambda: checked({"type": "grounded"}, output="It is red. " * 5000, context="x"),
    ),
    "Grounded answer": ("200,000", lambda: checked({"type": "grounded"}, output="word " * 10**6, context="x")),
    "model reply": ("4 MB", lambda: checked({"type": "rubric", "criteria": "It is clear."})),
    "tool calls": ("250,000", lambda: calls(2000)),
    "group nesting": ("8 deep", lambda: checked(group(20))),
    "loop rounds": ("1,?000", lambda: node("type: loop_until, graph: main, max_rounds: 1001")),
    "Jinja steps": ("500,000", lambda: jinja(LOOPS.replace("NUMBER", "10000"))),
    "Jinja text": ("50,000,000", lambda: jinja("{% set s = 'x' %}" + "{% set s = s ~ s %}" * 40)),
    "Jinja nesting": ("nest|deep", lambda: jinja("{{" + "(" * 10_000 + "1" + ")" * 10_000 + "}}")),
    "narrative length": ("200,000", lambda: narrative("It rose. " * 10**6, 1)),
    "narrative metrics": ("200 metrics", lambda: narrative("It rose.", 100_000)),
    "trace size": (
        "100 MB",
        lambda: list(imported_cases(written("t.json", '{"resourceSpans": ["', *megabytes(101), '"]}'))),
    ),
    "trace nesting": ("100", lambda: list(imported_cases(written("t.json", '{"resourceSpans": ', DEEP, "}")))),
    "promptfoo tests": (
        "20,000",
        lambda: promptfoo(tests=[{"vars": {name: list("0123456789") for name in "abcdefghi"}}]),
    ),
    "promptfoo variants": ("500", lambda: promptfoo(prompts=[f"{n} {{{{q}}}}" for n in range(501)])),
    "promptfoo suites": ("200", lambda: promptfoo(tests=[{"options": {"prefix": f"{n}"}} for n in range(201)])),
    "promptfoo references": ("10 MB", lambda: doubling_references(40)),
    "promptfoo files": ("50 MB", lambda: tests_in_files(12, 5_000_000)),
    "promptfoo templates": (
        "3,000,000",
        lambda: promptfoo(tests=[{"vars": {"q": LOOPS.replace("NUMBER", "500") + str(n)}} for n in range(100)]),
    ),
}


def child(name: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            LIMITS[name][1]()
        except WorkbenchError as error:
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, str(error).replace(folder, ""))


def refused(name: str) -> bool:
    line, started = [sys.executable, "-m", __spec__.name, "--child", name], sum(os.times()[2:4])
    try:
        done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=HANG_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        print(f"FAILED  {name}: took over {HANG_SECONDS} seconds")
        return False
    seconds = sum(os.times()[2:4]) - started
    peak, _, message = done.stdout.partition(" ")
    ok = not done.returncode and bool(re.search(LIMITS[name][0], message, re.IGNORECASE))
    said = " ".join((message[:130] or done.stderr[-400:] or f"No message, and status {done.returncode}.").split())
    print(f"{'refused' if ok else 'FAILED '} {name:22} {seconds:4.1f} s {peak:>4} MB  {said}", flush=True)
    return ok


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        child(sys.argv[2])
    else:
        isolate()
        sys.exit(sum(not refused(name) for name in LIMITS if any(word in name for word in sys.argv[1:] or [""])))
