"""Jinja templates in a sandbox, filled in as Nunjucks would.

Jinja only parses. Its tree is walked here over JSON values, so a template reaches no Python object, file or
environment variable, and every step is counted.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import jinja2
from jinja2 import nodes
from msgspec import UNSET

from workbench.checks import jinja_values as values
from workbench.checks.jinja_values import is_true, printed
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.values import Json

MAX_STEPS = 500_000
MAX_CHARACTERS = 50_000_000
"""Of all the values that filling in one template handles."""

_MARK = re.compile(r"\{[{%#]")
_OTHER_SPELLING = re.compile(r"(\{%-?\s*)(elseif|verbatim|endverbatim)\b")
_IN_JINJA = {"elseif": "elif", "verbatim": "raw", "endverbatim": "endraw"}
_PARSER = jinja2.Environment(keep_trailing_newline=True)
_READS_FILES = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


class TemplateError(WorkbenchError):
    """A template cannot be read or filled in."""


@dataclass
class Work:
    """What templates have taken so far."""

    steps: int = 0
    characters: int = 0


def is_template(text: str) -> bool:
    """Whether filling it in could change it."""
    return bool(_MARK.search(text))


def names_in(template: str) -> list[str]:
    """The variables that a template reads. Raises TemplateError for one that can never be filled in."""
    names = list(_parse(template).find_all(nodes.Name))
    own = {name.name for name in names if name.ctx != "load"} | {"loop", "null", *values.FUNCTIONS}
    return sorted({name.name for name in names} - own)


def render(template: str, variables: Mapping[str, Json], total: Work | None = None) -> str:
    """The filled-in text. What it took is added to `total`. Raises TemplateError."""
    if not is_template(template):
        return template
    filling = _Filling()
    try:
        return filling.text(_parse(template).body, dict(variables))
    except RecursionError:
        raise TemplateError("The template is nested too deeply.") from None
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise TemplateError(f"The template cannot be filled in: {error}.") from None
    finally:
        if total:
            total.steps += filling.work.steps
            total.characters += filling.work.characters


@lru_cache(maxsize=256)
def _parse(template: str) -> nodes.Template:
    try:
        tree = _PARSER.parse(_OTHER_SPELLING.sub(lambda found: found[1] + _IN_JINJA[found[2]], template))
        for node in tree.find_all(nodes.Node):
            _refuse_unusable(node)
    except jinja2.TemplateSyntaxError as error:
        cause = str(error.message).rstrip(".")
        raise TemplateError(f"Line {error.lineno} of the template cannot be read: {cause}.") from None
    except (RecursionError, ValueError):
        raise TemplateError("The template is nested too deeply, or holds too long a number.") from None
    return tree


def _refuse_unusable(node: nodes.Node) -> None:
    match node:
        case nodes.Getattr(node=nodes.Name(name="env")) | nodes.Getitem(node=nodes.Name(name="env")):
            name = f" ({node.attr})" if isinstance(node, nodes.Getattr) else ""
            raise TemplateError(f"A template cannot read an environment variable{name}. Write the value in its place.")
        case nodes.Filter(name=name):
            _function(values.FILTERS, name, "filter")
        case nodes.Macro():
            raise TemplateError("A template cannot define a macro.")
        case _ if isinstance(node, _READS_FILES):
            raise TemplateError("A template cannot read another file.")


def _function(known: Mapping[str, Callable[..., Json]], name: str, kind: str) -> Callable[..., Json]:
    if name not in known:
        raise TemplateError(f'Templates have no {kind} "{name}".{did_you_mean(name, known)}')
    return known[name]


class _Filling:
    """One template being filled in."""

    def __init__(self) -> None:
        self.work = Work()

    def count(self, value: Json) -> Json:
        """Charges for a value in full, so that one which holds another many times over cannot grow unseen."""
        self.work.steps += 1
        if isinstance(value, str):
            self.work.characters += len(value)
        if self.work.steps > MAX_STEPS or self.work.characters > MAX_CHARACTERS:
            limits = f"{MAX_STEPS:,} steps or {MAX_CHARACTERS:,} characters"
            raise TemplateError(f"The template takes more than {limits} to fill in.")
        if isinstance(value, list | dict):
            for item in [*value, *value.values()] if isinstance(value, dict) else value:
                self.count(item)
        return value

    def text(self, body: Iterable[nodes.Node], scope: dict[str, Json]) -> str:
        return "".join(self.count(self.statement(node, scope)) for node in body)

    def statement(self, node: nodes.Node, scope: dict[str, Json]) -> str:
        match node:
            case nodes.Output():
                return "".join(printed(self.value(part, scope)) for part in node.nodes)
            case nodes.If():
                taken = (branch.body for branch in (node, *node.elif_) if is_true(self.value(branch.test, scope)))
                return self.text(next(taken, node.else_), scope)
            case nodes.For(test=None, recursive=False):
                return self.loop(node, scope)
            case nodes.Assign(target=nodes.Name(name=name)):
                scope[name] = self.value(node.node, scope)
                return ""
            case nodes.AssignBlock(target=nodes.Name(name=name), filter=None):
                scope[name] = self.text(node.body, scope)
                return ""
        raise _unsupported(node)

    def loop(self, node: nodes.For, scope: dict[str, Json]) -> str:
        """Unlike Jinja's, it goes over an object's keys and values together, and can set a name from outside it."""
        source = self.value(node.iter, scope)
        names = [name.name for name in (node.target, *node.target.find_all(nodes.Name)) if isinstance(name, nodes.Name)]
        items = source if isinstance(source, list | str) else []
        if isinstance(source, dict) and len(names) > 1:
            items = [list(pair) for pair in source.items()]
        if not items:
            return self.text(node.else_, scope)
        outer = {name: scope.get(name, UNSET) for name in (*names, "loop")}
        texts, length = [], len(items)
        for index, item in enumerate(items):
            self.count(None)
            parts = [item] if len(names) == 1 else [values.member(item, place) for place in range(len(names))]
            scope.update(zip(names, parts, strict=True))
            left = length - index
            places = {"index": index + 1, "index0": index, "revindex": left, "revindex0": left - 1}
            scope["loop"] = places | {"first": index == 0, "last": left == 1, "length": length}
            texts.append(self.text(node.body, scope))
        scope.update(outer)
        return "".join(texts)

    def value(self, node: nodes.Node, scope: dict[str, Json]) -> Json:
        return self.count(self.uncounted(node, scope))

    def uncounted(self, node: nodes.Node, scope: dict[str, Json]) -> Json:
        """Looking one item up in a long list costs only that item."""
        match node:
            case nodes.TemplateData():
                return node.data
            case nodes.Const():
                return node.value
            case nodes.Name():
                return None if node.name == "null" else scope.get(node.name, UNSET)
            case nodes.Getattr():
                return values.member(self.uncounted(node.node, scope), node.attr)
            case nodes.Getitem():
                return values.member(self.uncounted(node.node, scope), self.value(node.arg, scope))
            case nodes.List():
                return [self.value(item, scope) for item in node.items]
            case nodes.Dict():
                return {self.key(pair.key, scope): self.value(pair.value, scope) for pair in node.items}
            case nodes.Filter() | nodes.Test() | nodes.Call():
                return self.call(node, scope)
        return self.operation(node, scope)

    def key(self, node: nodes.Node, scope: dict[str, Json]) -> str:
        return node.name if isinstance(node, nodes.Name) else printed(self.value(node, scope))

    def operation(self, node: nodes.Node, scope: dict[str, Json]) -> Json:
        match node:
            case nodes.And() | nodes.Or():
                left = self.value(node.left, scope)
                return left if is_true(left) == isinstance(node, nodes.Or) else self.value(node.right, scope)
            case nodes.Not():
                return not is_true(self.value(node.node, scope))
            case nodes.UnaryExpr():
                return values.calculate(node.operator, 0, values.as_number(self.value(node.node, scope)))
            case nodes.BinExpr():
                return values.calculate(node.operator, self.value(node.left, scope), self.value(node.right, scope))
            case nodes.Concat():
                return values.concatenate([self.value(part, scope) for part in node.nodes])
            case nodes.Compare(ops=[other]):
                return values.compare(other.op, self.value(node.expr, scope), self.value(other.expr, scope))
            case nodes.CondExpr():
                taken = node.expr1 if is_true(self.value(node.test, scope)) else node.expr2
                return "" if taken is None else self.value(taken, scope)
        raise _unsupported(node)

    def call(self, node: nodes.Filter | nodes.Test | nodes.Call, scope: dict[str, Json]) -> Json:
        if node.kwargs or node.dyn_args or node.dyn_kwargs:
            raise TemplateError(f"Line {node.lineno} of the template names an argument. Give them in order.")
        match node:
            case nodes.Filter(node=nodes.Expr() as subject):
                function, arguments = _function(values.FILTERS, node.name, "filter"), [subject, *node.args]
            case nodes.Test():
                function, arguments = _function(values.TESTS, node.name, "test"), [node.node, *node.args]
            case nodes.Call(node=nodes.Getattr(node=subject, attr=name)):
                function, arguments = _function(values.METHODS, name, "method"), [subject, *node.args]
            case nodes.Call(node=nodes.Name(name=name)):
                function, arguments = _function(values.FUNCTIONS, name, "function"), node.args
            case _:
                raise _unsupported(node)
        return function(*(self.value(argument, scope) for argument in arguments))


def _unsupported(node: nodes.Node) -> TemplateError:
    return TemplateError(f"Line {node.lineno} of the template has a {type(node).__name__} that cannot be used here.")
