"""The parsers that `fuzz` tries: how each is called, what must hold of its result, and the inputs to start from."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from workbench.cases.export import imported_cases
from workbench.cases.files import edited_content, read_cases, read_records
from workbench.checks import jinja, narrative
from workbench.checks.crosscheck.answers import final_answer
from workbench.checks.expressions import Expression
from workbench.checks.javascript_patterns import python_pattern
from workbench.checks.judged.claims import claims_in, passages_in
from workbench.checks.judged.grounding import ClaimBatch
from workbench.checks.judged.pairwise import read_preference
from workbench.checks.judged.rubric import Scale
from workbench.checks.local_judge.decide import decide
from workbench.checks.patterns import TextPattern
from workbench.checks.question import Question
from workbench.checks.rules import check_rules
from workbench.checks.template import Template
from workbench.checks.text import dates, numbers
from workbench.checks.text.verbatim import code_units
from workbench.checks.verdict import read_choice, read_verdict
from workbench.document.case import read_case
from workbench.document.errors import WorkbenchError
from workbench.document.project_file import parse_project, project_text
from workbench.document.values import to_json
from workbench.document.yaml_reader import read_yaml
from workbench.importers import import_file

ROOT = Path(__file__).parents[2]
STATE = {"state": "ON", "n": 3, "x": 0.5, "big": 1e308, "s": "text", "a": [1, "b", None], "o": {"k": [{}]}, "z": None}
CONDITIONS = [
    "n >= 0 && n * x / 2 - 1 <= 1e3 % 7 || !(z == null)",
    "state == ON and not s.startsWith('t') or s.contains(\"e\\n\")",
    "a.size() > 0 && a[0] != o.k[0] && o['k'].isEmpty() && `s`.length() < -big",
    "n in [1, 2.5, 'x', true] && 0 < n < 5",
]
RULES = [f"{head} {body} (a note)" for head in ("ON if", "o.k = 'x' when", "1e3 if") for body in CONDITIONS]
TEMPLATES = ["Hi {{v}} \\{{ {{v.o.k[0]}} {{ w['s'] }}", "{{v.a[-1]}}{{v.a[*]}}{{v..k}}{{v.a[?@>1]}}"]
JINJA = [
    "{% for item in a %}{{ loop.index }} {{ item | default('none') }}{% else %}{{ s | upper }}{% endfor %}",
    "{% set t = s ~ n %}{% if n > 2 and t in a or not z %}{{ o.k[0] | dump }}{% elif x %}{{ big * n }}{% endif %}",
    "{{ a | join(', ') | replace('b', s) | trim | length }} {{ n // 2 + n % 2 - x / n ** 2 }} {{ s if z else [n] }}",
    "{{ x | round(1) | int }} {{ a | first }} {{ range(n) | list | reverse | last }} {{ {'k': n}.k is defined }}",
]
PATTERNS = [
    r"^(?<year>\d{4})-(\d\d?)\k<year>\2$",
    r"(?<!a)[^\s\]a-z\u00e9]+?(?=\b\x41|\cJ)|[^]{2,}.\S\0",
    r"/(?:[\w-.]*\B|\p{L}😀){1,3}[]\//",
]
OUTPUTS = [{"name": "Al", "age": 19, "items": [1, 2.5], "date": "2024-03-01"}, '# Hi\n\n- One, 2 kg.\n- "Two"\nP.S. No']
PASSAGES = passages_in(["The shop opens at nine.", "It is shut on Sundays."])
BATCH = ClaimBatch(claims_in("The shop opens at nine. It is shut on Mondays."), [], PASSAGES)
TABLES = (".csv", ".tsv", ".jsonl", ".json", ".yaml")
TABLE_SEEDS = [
    '.csv\n\ufeffsep=;\r\nid;input.q;output;tags;label;label.a\r\n1;"a;""b""";1,5;x, y;pass;fail\r\n2;;"l\nm";;;\r\n',
    '.csv\nA title\n\nid,context,output,expected.n,tool_calls\n007,"[""a""]",TRUE,1e3,"[{""name"": ""f""}]"\n',
    ".tsv\ninput\toutput\tturns\tnote\nq\t=1+1\t['a', 'b']\t'x\n",
    '.json\n[{"id": 1, "output": {"value": [1]}, "messages": [{"role": "user", "content": "Hi"}]}, {"output": ""}]',
    '.jsonl\n{"output": "a", "label": "pass", "metadata": {"k": 1}}\n\n{"input": "q", "turns": ["a"], "tags": ["t"]}\n',
    ".yaml\n# Cases\n- &a {id: a, output: no}\n- output: |\n    text\n  expected: 0x1\n  context: [a, b]\n",
]


class Parser(NamedTuple):
    """The seeds of a `document` are JSON or YAML, whose values are changed more often than their bytes."""

    read: Callable[[str], object]
    seeds: Callable[[], Iterable[str]]
    document: bool = False


@contextmanager
def accepted() -> Iterator[None]:
    """What the product wrote itself, it may not refuse."""
    try:
        yield
    except WorkbenchError as error:
        raise AssertionError(f"What was written cannot be read: {error}") from error


def written(name: str, text: str) -> Path:
    Path(name).write_bytes(text.encode())
    return Path(name)


def expression(text: str) -> None:
    compiled = Expression(text, data_only=True)
    compiled.evidence(STATE)
    compiled.holds(STATE)


def rule(text: str) -> None:
    str(check_rules([STATE, {"state": 1}], text.split("\n"), data_only=True))


def template(text: str) -> None:
    compiled = Template(text)
    compiled.check()
    compiled.fill([STATE] * len(compiled.names))


def jinja_template(text: str) -> None:
    jinja.render(text, dict.fromkeys(jinja.names_in(text), "text") | STATE)


def reply(text: str) -> None:
    options = ["A", "B", "no answer"]
    with suppress(WorkbenchError):
        read_verdict(text)
    with suppress(WorkbenchError):
        assert read_choice(text, options) in options
    with suppress(WorkbenchError):
        assert 1 <= Scale(1, 5).read(text).value <= 5
    with suppress(WorkbenchError):
        findings = BATCH.read(text)
        assert len(findings) == len(BATCH.claims)
        assert all(each.passages and set(each.passages) <= PASSAGES.keys() for each in findings if each.supported)
    with suppress(WorkbenchError):
        read_preference(text)
    with suppress(WorkbenchError):
        final_answer(text)
    assert all(0 <= claim.start < claim.end <= len(text) for claim in claims_in(text))


def pattern(text: str) -> None:
    python_pattern(text, multiline=True, to_be_read=True)
    compiled = TextPattern(python_pattern(code_units(text)), verbatim=True)
    compiled.check()
    compiled.search("2024-03 aA\n")


def traces(text: str) -> None:
    for position, record in enumerate(imported_cases(written("traces.json", text)), 1):
        with accepted():
            read_case(json.loads(to_json(record)), position)


def imported(name: str, text: str) -> None:
    made = import_file(written(name, text))
    str([made.summary, *map(str, made.notes)])
    saved = project_text(made.project)
    with accepted():
        parse_project(saved, Path("imported.workbench.yaml"))


def project(text: str) -> None:
    saved = project_text(parse_project(text, Path("fuzzed.workbench.yaml")), text)
    with accepted():
        parse_project(saved, Path("fuzzed.workbench.yaml"))


def table(text: str) -> None:
    """The first line gives the file's suffix."""
    suffix, _, content = text.partition("\n")
    path = written("cases" + (suffix if suffix in TABLES else ".csv"), content)
    list(read_cases(path))
    records = list(read_records(path))
    path.write_bytes(edited_content(path, records[::-1]))
    with accepted():
        assert list(read_records(path)) == records[::-1], "Saving changed the cases."


def figures(text: str) -> None:
    assert all(0 <= number.start < number.end <= len(text) for number in numbers.find_numbers(text))
    numbers.with_digits(text)
    if number := numbers.read_number(text):
        numbers.as_json(number.value)
    for word in re.finditer(r"\w+", text):
        with suppress(WorkbenchError):
            dates.date_at(text, word.start())
    with suppress(WorkbenchError):
        dates.read_date(text)
    dates.read_dates(text.split("\n"))


def story(text: str) -> None:
    """The first line is the data, and the rest is the narrative."""
    head, _, told = text.partition("\n")
    str(narrative.validate(told, narrative.read_data(read_yaml(head).value)))


def no_model() -> None:
    raise WorkbenchError("Only the rules are tried.")


def expectation(text: str) -> None:
    for output in OUTPUTS:
        with suppress(WorkbenchError):
            decide(Question(output, text), no_model)


def files(*patterns: str) -> list[str]:
    return [path.read_text(encoding="utf-8") for each in patterns for path in sorted(ROOT.glob(each))]


def tested(*patterns: str, holding: str = r"\S") -> list[str]:
    """The texts in these test files, which between them reach most of a parser."""
    nodes = [
        node for source in files(*(f"tests/{each}.py" for each in patterns)) for node in ast.walk(ast.parse(source))
    ]
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return sorted(text for text in texts if re.search(holding, text))


def rivet_seeds() -> Iterator[str]:
    """As JSON, and in pieces where no suite needs the whole, so that the time goes to the converter."""
    for text in files("tests/importers/rivet/oracle/*.rivet-project"):
        data = read_yaml(text).value["data"]
        if "testSuites" in text or "subGraph" in text:
            yield json.dumps(data)
        for key, graph in data["graphs"].items():
            nodes = list(graph["nodes"].items())
            for start in range(0, len(nodes), 6):
                yield json.dumps({"graphs": {key: graph | {"nodes": dict(nodes[start : start + 6])}}})


def promptfoo_seeds() -> Iterator[str]:
    """One small config for each assertion, and for each other way to write a part."""
    parts = read_yaml(files("benchmarks/stress/promptfoo_seeds.yaml")[0]).value
    test = {"description": "one", "vars": {"q": "Why?"}, "assert": [{"type": "contains", "value": "{{q}}"}]}
    config = {"prompts": ["Say {{q}}"], "providers": ["echo"], "tests": [test]}
    for assertion in parts["assertions"]:
        yield json.dumps(config | {"tests": [test | {"assert": [assertion]}]})
    for part in parts["configs"]:
        yield json.dumps(config | part)


def trace_seeds() -> Iterator[str]:
    for path in sorted(ROOT.glob("tests/cases/traces/*-*")) + sorted(ROOT.glob("tests/cases/traces/[lo]*.otlp.json")):
        text = path.read_text(encoding="utf-8")
        yield json.dumps(list(map(json.loads, text.splitlines())) if path.suffix == ".jsonl" else json.loads(text))


def story_seeds() -> Iterator[str]:
    for case in map(json.loads, files("tests/checks/narrative/rules.jsonl")[0].splitlines()):
        told = case.pop("narrative")
        yield f"{json.dumps(case)}\n{told}"


PARSERS = {
    "traces": Parser(traces, trace_seeds, document=True),
    "promptfoo": Parser(lambda text: imported("promptfooconfig.json", text), promptfoo_seeds, document=True),
    "jinja": Parser(
        jinja_template, lambda: JINJA + tested("checks/test_jinja", "importers/test_p*", holding=r"^{[{%]")
    ),
    "replies": Parser(
        reply, lambda: tested("checks/test_verdict", "checks/test_judged_replies", "checks/*/test_answers")
    ),
    "tables": Parser(table, lambda: TABLE_SEEDS),
    "patterns": Parser(pattern, lambda: PATTERNS),
    "figures": Parser(figures, lambda: tested("checks/text/test_readers")),
    "expectations": Parser(expectation, lambda: tested("checks/local_judge/test_[ri][un]*", holding=r" \w+ ")),
    "narratives": Parser(story, story_seeds),
    "projects": Parser(project, lambda: files("graphs/*.workbench.yaml", "tests/document/*.yaml"), document=True),
    "rivet": Parser(lambda text: imported("fuzzed.rivet-project", text), rivet_seeds, document=True),
    "expressions": Parser(expression, lambda: CONDITIONS + tested("checks/test_expressions")),
    "rules": Parser(rule, lambda: RULES + tested("checks/test_rule_sets", holding=" if | when ")),
    "templates": Parser(template, lambda: TEMPLATES),
}
