"""Rivet's nodes that make, cut and search text."""

import re

from workbench.checks.javascript_patterns import python_pattern
from workbench.checks.patterns import TextPattern
from workbench.document.model import Wire
from workbench.document.names import Names
from workbench.importers.rivet.conversion import Conversion, Converter, Source, Unconvertible
from workbench.importers.rivet.paths import standard_path
from workbench.importers.rivet.source import End, shaped, text_of

_TOKEN = re.compile(r"\{\{\{([^{}]*)\}\}\}|\{\{([^{}]+)\}\}|\{\{(?!\{)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "b": "\b", "v": "\v"}
_VERDICTS = ("yes", "no", "true", "false")


def template(c: Conversion, text: str) -> tuple[str, dict[str, Source | None]]:
    """Our template for Rivet's, and its wires."""
    wires: dict[str, Source | None] = {}
    ports: dict[str, str] = {}
    names = Names()

    def token(match: re.Match[str]) -> str:
        if not match[2]:
            return "\\{{" + ("" if match[1] is None else match[1] + "}}")
        name, *filters = (part.strip() for part in match[2].split("|"))
        if match[2] not in ports:
            source = _token_source(
                c, match[2] if match[2] in c.inputs else name, text, c.node.type == "text" and not filters
            )
            if source is None:
                return ""
            for each in filters:
                source = _filtered(c, source, each)
            ports[match[2]] = names.take(re.sub(r"[.\[\n]", "_", name) or "value")
            wires[ports[match[2]]] = source
        # A backslash just before the braces would escape them.
        gap = "" if not text.endswith("\\", 0, match.start()) else "\0"
        return gap + "{{" + ports[match[2]] + "}}"

    filled = _TOKEN.sub(token, text)
    if "\\\0{{" in filled:
        wires[mark := names.take("backslash")] = c.constant("\\")
        filled = filled.replace("\\\0{{", "{{" + mark + "}}{{")
    return filled, wires


def _token_source(c: Conversion, port: str, text: str, as_it_is: bool) -> Source | None:
    if port in c.inputs:
        return c.content(port) if as_it_is else c.text(port)
    if port.startswith(("@graphInputs.", "@context.")):
        name, _, path = port.partition(".")[2].partition(".")
        kind = "graphInput" if port.startswith("@graph") else "context"
        for node in c.around.graph.nodes.values():
            if node.type == kind and node.text("id") == name and not node.inputs:
                source = End(node.id, "data")
                return c.add("field", {"from": source}, path=path) if path else source
        raise Unconvertible(f"Its text reads {port}, which this graph does not have.")
    if any(name not in text for name in c.inputs if name not in ("$if", "type", "name", "function-call")):
        c.note(f"{{{{{port}}}}} has lost its wire. Rivet fills in empty text; here it is an error (Q12).")
        return c.add("placeholder", original="a lost wire", why=f'Nothing is wired to "{port}".')
    c.note(f"Nothing is wired to {{{{{port}}}}}, which Rivet leaves empty. It was taken out.", "Dropped wires")
    return None


def _filtered(c: Conversion, source: Source, words: str) -> Source:
    name, _, rest = words.partition(" ")
    count = int(rest) if rest.isdecimal() and len(rest) < 5 else None
    times = 1 if count is None else count
    prefixes = {"indent": " " * (count or 0), "quote": "> " * times, "list": "  " * (times - 1) + "- "}
    if name in prefixes:
        return c.add("reshape", {"text": source}, change="prefix", prefix=prefixes[name])
    if name in ("truncate", "wrap"):
        return c.add("reshape", {"text": source}, change=name, width=count or (80 if name == "wrap" else 50))
    if name in ("uppercase", "lowercase", "trim", "dedent", "sort"):
        c.note(f"The filter {name} is applied. Rivet 1.26 skips the first filter (Q13).")
        return c.add("reshape", {"text": source}, change=name)
    return source


def pattern(source: str, multiline: bool = False) -> str:
    """Our pattern for one of Rivet's, which are JavaScript's."""
    return python_pattern(source, multiline=multiline, to_be_read=True)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([ntrfbv])", lambda match: _ESCAPES[match[1]], text)


def _text(c: Conversion) -> None:
    text, wires = template(c, c.node.text("text"))
    c.outputs["output"] = c.main("text", wires, template=text, plain=bool(wires))


def _join(c: Conversion) -> None:
    parts = c.numbered("input", c.content if c.data.get("flatten") else c.text)
    c.outputs["output"] = c.main("join", parts, separator=_unescaped(c.node.text("joinString")))


def _split(c: Conversion) -> None:
    regex, separator = bool(c.data.get("regex")), c.node.text("delimiter")
    separator = pattern(separator) if regex else _unescaped(separator)
    c.outputs["splitString"] = c.main("split", {"text": c.text("string")}, separator=separator, regex=regex)


def _match(c: Conversion) -> None:
    given = [text_of(case) for case in shaped(c.data.get("cases"), list, "Its cases")]
    verdicts = len(given) > 1 and all(case.lower() in _VERDICTS for case in given)
    cases = [rf"\b{case}\b" if verdicts else pattern(case) for case in given]
    if len(set(cases) - {"", "unmatched"}) < len(cases):
        cases = [f"{case}(?#{number})" for number, case in enumerate(cases, 1)]
    takers = c.around.takers[c.node.id]
    direct = verdicts and c.around.validator and any(n.type == "graphOutput" for ns in takers.values() for n in ns)
    if verdicts:
        c.note("Its cases match whole words only, a text with several is an error, and YES passes an Output (Q7).")
    text = c.text("input")
    c.main(
        "match",
        {"text": text, "value": c.take("value") or (None if direct else text)},
        cases=cases,
        mode="regex",
        several="first" if c.data.get("exclusive") else "error" if verdicts else "all",
        allow_unmatched=not direct,
    )
    c.give({f"case{number}": case for number, case in enumerate(cases, 1)} | {"unmatched": "unmatched"})


def _extract_regex(c: Conversion) -> None:
    source = pattern(c.node.text("regex"), bool(c.data.get("multilineMode")))
    c.main("extract_regex", {"text": c.take("input")}, pattern=source, required=bool(c.data.get("errorOnFailed")))
    groups = {f"output{number}": f"group{number}" for number in range(1, TextPattern(source).groups + 1)}
    c.give(groups | {"succeeded": "found"})
    for port in c.around.takers[c.node.id]:
        # Rivet has a port for a group that captures nothing, too.
        if port.startswith("output") and port not in groups:
            c.outputs[port] = c.nothing()
    if c.wanted("matches"):
        c.outputs["matches"] = c.add("if", {"condition": Wire(c.name, "found"), "value": Wire(c.name, "matches")})
    if c.wanted("failed"):
        c.outputs["failed"] = c.add("not", {"value": Wire(c.name, "found")})


def _extract_json(c: Conversion) -> None:
    c.main("extract_json", {"text": c.take("input")})
    c.give({"output": "value", "noMatch": "unmatched"})


def _extract_yaml(c: Conversion) -> None:
    value = c.main("extract_yaml", {"text": c.take("input")}, key=c.node.text("rootPropertyName"))
    c.give({"output": "value", "noMatch": "unmatched"})
    wired = c.switched("objectPath")
    if wired or c.node.text("objectPath"):
        path = standard_path(c.node.text("objectPath"))
        query = c.add("query", {"from": value, "path": wired}, path=path, no_match="allowed")
        c.outputs |= {"output": query, "matches": Wire(query.node, "all")}
    elif c.wanted("matches"):
        c.outputs["matches"] = Wire(c.add("together", {"in1": c.constant([]), "in2": value}).node, "out1")


def _code_blocks(c: Conversion) -> None:
    c.main("code_blocks", {"text": c.take("input")})
    c.give({"firstBlock": "first", "allBlocks": "blocks", "languages": "languages"})


def _hash(c: Conversion) -> None:
    c.outputs["hash"] = c.main("hash", {"text": c.text("input")}, algorithm=c.node.text("algorithm", "sha256"))


def _comment(c: Conversion) -> None:
    c.main("comment", text=c.node.text("text"))


CONVERTERS: dict[str, Converter] = {
    "text": _text,
    "join": _join,
    "split": _split,
    "match": _match,
    "extractRegex": _extract_regex,
    "extractJson": _extract_json,
    "extractYaml": _extract_yaml,
    "extractMarkdownCodeBlocks": _code_blocks,
    "hash": _hash,
    "comment": _comment,
}
