"""Text to a tree of terms."""

import math
import re
from collections.abc import Iterator
from functools import cache, partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.checks.expressions.errors import ExpressionError

if TYPE_CHECKING:
    from lark import Lark, Token

MAX_LENGTH = 5000
MAX_DEPTH = 100
KEYWORDS = ("and", "or", "not", "in")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in")

_GRAMMAR = r"""
?either: both (("||" | "or") both)*
?both: negation (("&&" | "and") negation)*
?negation: comparison | "not" negation -> prefix
?comparison: sum | sum ("==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not" "in") sum -> infix
?sum: product | sum ("+" | "-") product -> infix
?product: signed | product ("*" | "/" | "%") signed -> infix
?signed: atom | ("!" | "-") signed -> prefix
?atom: NUMBER -> number
    | TEXT -> text
    | (NAME | QUOTED_NAME) -> name
    | atom "." (NAME | QUOTED_NAME) -> field
    | (atom ".")? NAME "(" _items? ")" -> call
    | atom "[" either "]" -> index
    | "[" _items? "]" -> listed
    | "(" either ")" -> group
_items: either ("," either)*
NAME: /[^\W\d]\w*/
QUOTED_NAME: /`[^`]+`/
NUMBER: /([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?(?!\w)/
TEXT: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/s
%ignore /\s+/
"""
_WORDS = {"true": True, "false": False, "null": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'"}
_HINTS = {
    "=": " The comparisons are ==, !=, <, <=, > and >=.",
    "&": " Write && for and.",
    "|": " Write || for or.",
    **dict.fromkeys("\"'`", " The quote is never closed."),
    **dict.fromkeys("“”‘’", " Use straight quotes."),
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), " Give each comparison two sides, and join them with &&."),
}


class Term(NamedTuple):
    op: str
    """An operator, or literal, name, field, call, index, list or negative. A call's first part is its owner."""
    parts: tuple["Term", ...]
    value: Any
    """A literal's value, or the name of a field or method."""
    start: int
    end: int
    column: int
    """Where to point when it fails."""
    depth: int

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def may_be_constant(self) -> bool:
        return self.op == "name" and self.value.isupper() and self.value.isidentifier() and self.value[0] != "_"


def parse(text: str) -> Term:
    from lark import UnexpectedCharacters, UnexpectedToken

    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"An expression can have {MAX_LENGTH:,} characters.", MAX_LENGTH + 1)
    if not text.strip():
        raise ExpressionError("The expression is empty.", 1)
    try:
        term: Any = _parser().parse(text)
    except UnexpectedCharacters as error:
        raise _unexpected(error.char, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise ExpressionError("The expression ends too soon.", len(text.rstrip()) + 1) from None
        raise _unexpected(str(error.token), error.token.start_pos) from None
    assert isinstance(term, Term)
    return term


def _unexpected(found: str, at: int) -> ExpressionError:
    return ExpressionError(f'"{found[:40]}" was not expected here.{_HINTS.get(found, "")}', at + 1)


@cache
def _parser() -> "Lark":
    from lark import Lark

    builders: Any = SimpleNamespace(
        either=partial(_term, "||"),
        both=partial(_term, "&&"),
        index=partial(_term, "index"),
        listed=partial(_term, "list"),
        prefix=lambda items: _term("negative" if items[0] == "-" else "!", items),
        infix=lambda items: _term(" ".join(items[1:-1]), items, at=items[1]),
        field=lambda items: _term("field", items, _public(items[2]), items[2]),
        number=_number,
        text=_text,
        name=_name,
        call=_call,
        group=_group,
    )
    # The contextual lexer would read `x inside` as `x in side`.
    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic", keep_all_tokens=True, transformer=builders)


def _term(op: str, items: list[Any], value: Any = None, at: Any = None) -> Term:
    parts = tuple(item for item in items if isinstance(item, Term))
    start = items[0].start if isinstance(items[0], Term) else items[0].start_pos
    end = items[-1].end if isinstance(items[-1], Term) else items[-1].end_pos
    column = 1 + (start if at is None else at.start_pos)
    depth = 1 + max((part.depth for part in parts), default=0)
    if depth > MAX_DEPTH:
        raise ExpressionError(f"An expression can be nested {MAX_DEPTH} levels deep.", column)
    return Term(op, parts, value, start, end, column, depth)


def _group(items: list[Any]) -> Term:
    outer = _term("", items)
    return outer.parts[0]._replace(start=outer.start, end=outer.end, depth=outer.depth)


def _public(token: "Token") -> str:
    if token.startswith("_"):
        cause = f'"{token}" is private. If it is a key in data, put it in backticks.'
        raise ExpressionError(cause, (token.start_pos or 0) + 1)
    return str(token).strip("`")


def _name(items: list[Any]) -> Term:
    word = "null" if items[0] == "None" else items[0].lower()
    return _term("literal", items, _WORDS[word]) if word in _WORDS else _term("name", items, _public(items[0]))


def _call(items: list[Any]) -> Term:
    if isinstance(items[0], Term):
        return _term("call", items, _public(items[2]), items[2])
    at = items[0].start_pos
    return _term("call", [Term("state", (), None, at, at, at + 1, 0), *items], _public(items[0]))


def _number(items: list[Any]) -> Term:
    (token,) = items
    if len(token) > 300 or math.isinf(float(token)):
        raise ExpressionError("This number is too large.", token.start_pos + 1)
    return _term("literal", items, int(token) if token.isdecimal() else float(token))


def _text(items: list[Any]) -> Term:
    def unescaped(escape: re.Match[str]) -> str:
        if escape[1] not in _ESCAPES:
            raise ExpressionError("Write a backslash twice.", items[0].start_pos + escape.start() + 2)
        return _ESCAPES[escape[1]]

    return _term("literal", items, re.sub(r"(?s)\\(.)", unescaped, str(items[0])[1:-1]))
