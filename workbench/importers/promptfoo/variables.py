"""A test's vars: those in files, lists that make several runs, and vars that refer to vars."""

import mimetypes
import re
from collections.abc import Iterator
from itertools import product
from math import prod
from pathlib import PurePath

from workbench.checks.jinja import is_template
from workbench.checks.text.verbatim import verbatim_text
from workbench.document.values import Json, brief
from workbench.importers.promptfoo.context import FILE, ImportContext, NotCarriedError, Vars, is_file
from workbench.importers.promptfoo.source import as_object, items_of

CODE_FILE = re.compile(r"(?i).*\.(py|rb|go|[cm]?[jt]s)(:[\w.]+)?")

_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_BRACKETS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_MAX_CHAIN = 20


def written_vars(value: Json, context: ImportContext, folder: PurePath) -> dict[str, Json]:
    """What `vars` holds, or what the files that it names hold. Those are looked for from `folder`."""
    variables: dict[str, Json] = {}
    for item in items_of(value):
        if not isinstance(item, str):
            variables |= as_object(item, '"vars"')
            continue
        for file in context.matches(str(folder / item.removeprefix(FILE))):
            variables |= as_object(context.data(file), f"The vars in {item}")
    return variables


def choices_of(variables: Vars, context: ImportContext) -> dict[str, list[Json]]:
    """The values that each var takes in turn, for those that make a run of each."""
    choices = {}
    for name, value in variables.items():
        if is_file(value) and (files := context.matches(value)) != [value]:
            choices[name] = files
        elif isinstance(value, list) and value and isinstance(value[0], str):
            choices[name] = value
    return choices


def count_runs(choices: dict[str, list[Json]]) -> int:
    """Without making them."""
    return prod(map(len, choices.values()))


def combinations(choices: dict[str, list[Json]]) -> Iterator[dict[str, Json]]:
    """Each way to take one value for every var."""
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


def filled_vars(variables: Vars, context: ImportContext) -> dict[str, Json]:
    """As a prompt sees them."""
    loaded = {name: _loaded(name, value, context) for name, value in variables.items()}
    filled = {name: value for name, value in loaded.items() if not _needs_filling(value)}

    def fill(name: str, waiting: tuple[str, ...]) -> None:
        if name in waiting or len(waiting) > _MAX_CHAIN:
            raise NotCarriedError(f"The var {brief(name)} refers to itself, or through over {_MAX_CHAIN} others.")
        for other in _REFERENCE.findall(loaded[name]):
            if other in loaded and other not in filled:
                fill(other, (*waiting, name))
        try:
            filled[name] = context.render(loaded[name], loaded | filled)
        except NotCarriedError as error:
            raise NotCarriedError(f"The var {brief(name)} is a template. {error}") from None

    for name in loaded:
        if name not in filled:
            fill(name, ())
    return {name: filled[name] for name in loaded}


def _needs_filling(value: Json) -> bool:
    """A text that opens a tag and never closes it is taken as it is."""
    if not isinstance(value, str) or not is_template(value):
        return False
    return all(value.rfind(opening) <= value.rfind(closing) for opening, closing in _BRACKETS.items())


def _loaded(name: str, value: Json, context: ImportContext) -> Json:
    if not isinstance(value, str):
        return value
    code = CODE_FILE.fullmatch(value) if is_file(value) else None
    if code:
        # That it is missing is the first thing to tell.
        context.file(value.removesuffix(code[2] or ""))
    if code or value.startswith("package:"):
        raise NotCarriedError(f"The var {brief(name)} is made by code, {value}, and importing runs nothing.")
    if not is_file(value):
        return value.removesuffix("\n")
    suffix = PurePath(value).suffix.lower()
    if suffix == ".pdf" or mimetypes.types_map.get(suffix, "").startswith(("image/", "audio/", "video/")):
        raise NotCarriedError(f"The var {brief(name)} is a {suffix} file, and a case holds only text and data.")
    if suffix not in (".yaml", ".yml"):
        return context.text(value).strip()
    if (data := context.data(value)) is None:
        raise NotCarriedError(f"{value.removeprefix(FILE)} holds nothing.")
    return verbatim_text(data)
