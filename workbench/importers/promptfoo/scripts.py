"""Script assertions and transforms, as Code nodes. The user's code is parsed here, and never run.

Each function raises NotCarriedError for code that the sandbox cannot run.
"""

import ast
import re
from collections.abc import Mapping
from pathlib import PurePath
from textwrap import dedent

from workbench.checks.jinja import is_template
from workbench.checks.sandbox.limits import ScriptError
from workbench.checks.sandbox.script import Language, check_syntax, run_script
from workbench.document.values import Json, describe, to_text
from workbench.importers.promptfoo.context import (
    DIFFERS,
    NOT_CARRIED,
    ImportContext,
    NotCarriedError,
    OneLineCheck,
    Vars,
    is_file,
)
from workbench.nodes.scores import as_score

_LANGUAGES: dict[str, Language] = {".js": "javascript", ".cjs": "javascript", ".mjs": "javascript", ".py": "python"}
_FILE_AND_NAME = re.compile(r"(.*\.\w+):([A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*)")
_MARK = re.compile(r"(\{\{.*?\}\})", re.DOTALL)
_MOST_PROBES = 200
"""How many places in one script are put to the parser, each of which parses all of it."""

_NODE_ONLY = re.compile(
    r"(?<![\w$.])(require|import|process|fetch|Buffer|Intl|URL|URLSearchParams|TextEncoder|TextDecoder|crypto|global"
    r"|structuredClone|setTimeout|setInterval|setImmediate|__dirname|__filename)(?![\w$]|\s*:)"
)
_IMPORT = re.compile(r"""^[ \t]*(?:import\b[^'"();]{0,500}|export\b[^'"();=]{0,500}\bfrom\s*)['"]([^'"\n]+)""", re.M)
_EXPORT = re.compile(
    r"(?<![\w$.])export\s+(?:default\s+(?P<default>(?:async\s+)?function\s+(?P<function>[\w$]+))|(?P<value>default\b)"
    r"|(?P<named>(?:async\s+)?(?:function|const|let|var|class)\s+(?P<name>[\w$]+)))|\bexport\s*\{(?P<list>[\w$\s,]*)\}"
)
_NOT_GIVEN = re.compile(r"""\bcontext(?:\??\.(?:get\(['"])?|\[['"])(providerResponse|provider|logProbs|trace)\b""")
_PROMPT = re.compile(r"""(?<!vars\.)(?<!vars\[['"])\bprompt\b""")
_FUNCTION = re.compile(r"(?:async\s*)?(?:function\b|\([\w\s,]*\)\s*=>|\w+\s*=>)")


def script_check(assertion: Mapping[str, Json], variables: Vars | None, context: ImportContext) -> OneLineCheck | None:
    """A `javascript` or `python` assertion, less its `not-`, weight and transform.

    Without `variables` the check is for every case, and is None if its code depends on them.
    """
    language: Language = "python" if assertion["type"].removeprefix("not-") == "python" else "javascript"
    source = assertion.get("value")
    if not isinstance(source, str) or not source.strip():
        raise NotCarriedError(f"A script's value must be code or a file, but this is {describe(source)}.")
    if is_template(source):
        if variables is None:
            return None
        template, source = source, context.render(source, variables)
    else:
        template = ""
    if is_file(source):
        language, code = _from_file(source, "get_assert", context)
    else:
        code = _inline_python(source) if language == "python" else _inline_assertion(source)
        if template:
            _refuse_text_as_code(language, template, code, variables or {}, context)
    check = _node(language, "assertion", code)
    if "context" in code and _PROMPT.search(code):
        context.reads_prompt = True
        context.note(DIFFERS, "A recorded output has no prompt, so reading context.prompt is an error in its case.")
    for key in dict.fromkeys(_NOT_GIVEN.findall(code)):
        context.note(NOT_CARRIED, f"A script is not given context.{key}. Each case in which it reads that is an error.")
    if (threshold := assertion.get("threshold")) is not None:
        if as_score(threshold) is None:
            raise NotCarriedError(f"A script's threshold must be a number, but this is {describe(threshold)}.")
        check["threshold"] = threshold
    if assertion.get("config") and "context" in code:
        check["context"] = {"config": assertion["config"]}
    return check


def transform_node(source: Json, context: ImportContext) -> OneLineCheck:
    """A node that takes `output` and gives the transformed one as `result`."""
    if not isinstance(source, str) or not source.strip():
        raise NotCarriedError(f"A transform must be code or a file, but this is {describe(source)}.")
    if is_file(source):
        language, code = _from_file(source, "get_transform", context)
        return _node(language, "transform", code)
    return _node("javascript", "transform", source if "\n" in source else f"return {source.strip()}")


def prompt_node(reference: str, context: ImportContext) -> OneLineCheck:
    """A prompt function, as a transform of the object that it is given."""
    language, code = _from_file(reference, "", context, arguments="output")
    return _node(language, "transform", code)


def response_node(source: Json, context: ImportContext) -> OneLineCheck:
    """A `transformResponse`, as a transform of the whole body: parsed if it is JSON, and otherwise its text."""
    if not isinstance(source, str) or not source.strip():
        raise NotCarriedError(f"A transformResponse must be code or a file, but this is {describe(source)}.")
    lines = ['const json = typeof output === "string" ? null : output;']
    if is_file(source):
        language, code = _from_file(source, "", context, arguments="json, text")
        if language != "javascript":
            raise NotCarriedError("A transformResponse must be JavaScript.")
        expression = f"await (() => {{\n{code}\n}})()"
    else:
        expression = source.strip().removesuffix(";")
        if _FUNCTION.match(expression):
            expression = f"await ({expression})(json, text)"
    if re.search(r"(?<![\w$.])text\b", expression):
        context.note(DIFFERS, "In a transformResponse, the text of a JSON body is written anew, without spaces.")
        lines.append("const text = json === null ? output : JSON.stringify(json);")
    lines += [
        f"const reply = {expression};",
        "if (reply?.error) throw new Error(reply.error);",
        "return reply?.output || reply;",
    ]
    return _node("javascript", "transform", "\n".join(lines))


def _node(language: Language, style: str, code: str) -> OneLineCheck:
    try:
        check_syntax(language, code, on_output=True)
    except ScriptError as error:
        if language == "javascript" and (imported := _IMPORT.search(code)):
            raise _lacking(imported[1]) from None
        raise NotCarriedError(f"The script cannot be read. {error}") from None
    if language == "python":
        _refuse_what_python_lacks(code)
    else:
        _refuse_what_javascript_lacks(code)
    return {"type": "code", "language": language, "style": style, "code": code}


def _lacking(what: str) -> NotCarriedError:
    return NotCarriedError(f"The script uses {what}, which the sandbox lacks.")


def _from_file(
    reference: str, python_name: str, context: ImportContext, arguments: str = "output, context"
) -> tuple[Language, str]:
    """The file's code, followed by a call of its function."""
    named = _FILE_AND_NAME.fullmatch(reference.strip())
    path, name = named.groups() if named else (reference.strip(), "")
    language = _LANGUAGES.get(PurePath(path).suffix.lower())
    if not language:
        raise NotCarriedError(f"The sandbox runs only JavaScript and Python files, which {PurePath(path).name} is not.")
    source = context.text(path).rstrip()
    if language == "python":
        return language, _python_module(source, name or python_name, arguments)
    return language, _javascript_module(source, name, arguments)


def _parses(language: Language, code: str) -> bool:
    try:
        check_syntax(language, code, on_output=True)
    except ScriptError:
        return False
    return True


def _is_code(language: Language, code: str, place: int) -> bool:
    """Whether a place in valid code lies outside its texts, patterns and comments, where alone `@@` may stand."""
    return not _parses(language, f"{code[:place]}@@{code[place:]}")


def _refuse_text_as_code(language: Language, template: str, code: str, variables: Vars, context: ImportContext) -> None:
    """Refuse a var that is put inside quotes and then closes them, so that the rest of it would run."""
    inserted = {to_text(value) for name, value in variables.items() if name in template}
    for mark in _MARK.findall(template):
        try:
            inserted.add(context.render(mark, variables))
        except NotCarriedError:
            continue  # It needs the loop or condition around it.
    if not _parses(language, code):
        return
    for text in filter(None, inserted):
        ends = [found.end() for found in re.finditer(r"['\"`/\n]|\$\{", text)][:_MOST_PROBES]
        for found in re.finditer(re.escape(text), code) if ends else ():
            start = found.start()
            if not _is_code(language, code, start) and any(_is_code(language, code, start + end) for end in ends):
                raise NotCarriedError("A var's text would end its quotes and run as code. Read it from context.vars.")


def _inline_assertion(source: str) -> str:
    """A JavaScript assertion as a function's body."""
    code = source.strip()
    if "\n" in source.rstrip():
        return source
    if re.match(r"(const|let|var)\s", code):
        code = code.rstrip("; \t")
        for found in list(re.finditer(";", code))[: -_MOST_PROBES - 1 : -1]:
            if _parses("javascript", code[: found.end()]):
                return f"{code[: found.end()]} return {code[found.end() :].strip()}"
    return f"return {code}"


def _javascript_module(source: str, name: str, arguments: str) -> str:
    source = re.sub(r"\A#!.*", "", source)
    exports = list(_EXPORT.finditer(source))[:_MOST_PROBES]
    exports = [found for found in exports if _is_export(source, exports, found)]
    code, exported = _without_exports(source, exports)
    if exports:
        first, dot, rest = (name or "default").partition(".")
        if first not in exported and "default" not in exported:
            raise NotCarriedError(f'The script has no export named "{first}".')
        function = exported[first] + dot + rest if first in exported else f"{exported['default']}.{name}"
    else:
        code = f"const module = {{exports: {{}}}}; let exports = module.exports;\n{code}"
        function = f"module.exports.{name}" if name else "(module.exports.default ?? module.exports)"
    return f"{code}\n\nreturn {function}({arguments});"


def _is_export(source: str, exports: list[re.Match[str]], found: re.Match[str]) -> bool:
    """A true `export` cannot stay in a function's body, while one in a text or comment can."""
    others = [other for other in exports if other is not found]
    return not _parses("javascript", _without_exports(source, others)[0])


def _without_exports(source: str, exports: list[re.Match[str]]) -> tuple[str, dict[str, str]]:
    """The code with plain declarations, and the local name of each export."""
    exported = {}
    for found in reversed(exports):
        plain = found["default"] or found["named"] or ""
        if found["function"]:
            exported["default"] = found["function"]
        elif found["value"]:
            exported["default"], plain = "defaultExport", "const defaultExport ="
        elif found["name"]:
            exported[found["name"]] = found["name"]
        else:
            exported |= {words[-1]: words[0] for words in map(str.split, found["list"].split(",")) if words}
        source = source[: found.start()] + plain + source[found.end() :]
    return source, exported


def _refuse_what_javascript_lacks(code: str) -> None:
    """Left to the run, a script's own `catch` could turn a missing name into a verdict."""
    for count, found in enumerate(_NODE_ONLY.finditer(code)):
        if re.search(rf"\b(?:const|let|var|function|class)\s+{found[0]}\b", code):
            continue
        if count >= _MOST_PROBES or _is_code("javascript", code, found.start()):
            module = re.match(r"""(?:require|import)\(\s*['"]([^'"\n]+)""", code[found.start() :])
            raise _lacking(module[1] if module else found[0])


def _inline_python(source: str) -> str:
    code = dedent(source) if "\n" in source else f"return {source.strip()}"
    needs_json = re.search(r"\bjson\b", code) and not re.search(r"^import json$", code, re.MULTILINE)
    return f"import json\n{code}" if needs_json else code


def _python_tree(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise NotCarriedError(f"The script cannot be read: {error}.") from None


def _python_module(source: str, name: str, arguments: str) -> str:
    """A module as a function's body, without what runs only as a program or means something only in a module."""
    if not name:
        raise NotCarriedError("A Python file cannot be run as a program here. Name its function, as in file.py:name.")
    tree, lines = _python_tree(source), source.split("\n")
    for node in ast.walk(tree):
        if isinstance(node, ast.Global):
            lines[node.lineno - 1] = re.sub(r"\bglobal\b", "nonlocal", lines[node.lineno - 1], count=1)
    for node in reversed(tree.body):
        is_main = isinstance(node, ast.If) and "__name__ == '__main__'" in ast.unparse(node.test) and not node.orelse
        if is_main or (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            del lines[node.lineno - 1 : node.end_lineno]
    code, call = "\n".join(lines).strip(), f"{name}({arguments})"
    if not re.search(rf"\b{re.escape(name.partition('.')[0])}\b", code):
        raise NotCarriedError(f'The script has no function named "{name}".')
    if any(isinstance(node, ast.AsyncFunctionDef) and node.name == name for node in tree.body):
        return f"{code}\n\nimport asyncio\nreturn asyncio.run({call})"
    return f"{code}\n\nreturn {call}"


def _refuse_what_python_lacks(code: str) -> None:
    """Each import is tried alone in the sandbox, which can load only its own built-in modules."""
    for node in ast.walk(_python_tree(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            try:
                run_script("python", f"{ast.unparse(node)}\nreturn True", {}, ["result"])
            except ScriptError:
                raise _lacking(f'"{ast.unparse(node)}"') from None
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in ("open", "Path"):
            raise _lacking("files")
        elif isinstance(node, ast.Attribute) and node.attr in ("environ", "getenv"):
            raise _lacking("environment variables")
