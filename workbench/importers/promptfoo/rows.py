"""A table's rows as promptfoo tests: the columns that start with `__`, and the short form of an assertion."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from workbench.cases.files import is_workbook, read_rows
from workbench.cases.source import Source
from workbench.document.errors import did_you_mean
from workbench.document.fields import Fields, Place
from workbench.document.values import Json, brief
from workbench.importers.promptfoo.assertions import split_at_commas
from workbench.importers.promptfoo.context import FILE, NotCarriedError

_TYPES = """
    answer-relevance bleu classifier contains contains-all contains-any contains-html contains-json contains-sql
    contains-xml context-faithfulness context-recall context-relevance conversation-relevance cost equals factuality
    finish-reason g-eval gleu guardrails icontains icontains-all icontains-any is-html is-json is-refusal is-sql
    is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call is-xml javascript latency
    levenshtein llm-rubric meteor model-graded-closedqa model-graded-factuality moderation perplexity perplexity-score
    pi python regex rouge-n ruby search-rubric select-best similar similar:cosine similar:dot similar:euclidean
    skill-used starts-with tool-call-f1 trace-error-spans trace-span-count trace-span-duration webhook word-count
"""
_NAMES = "|".join(sorted(_TYPES.split(), key=len, reverse=True))
_SHORT_FORM = re.compile(rf"(not-)?({_NAMES}|trajectory:[a-z-]+)(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
_OTHER_NAMES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_SCRIPT_FILE = re.compile(rf"{FILE}.*\.(?:(py)|[cm]?[jt]s)(?::[\w.]+)?")
_THRESHOLDS = {"similar": 0.8} | dict.fromkeys(
    (
        *("answer-relevance", "context-faithfulness", "context-recall", "context-relevance"),
        *("classifier", "cost", "latency", "levenshtein", "perplexity", "perplexity-score", "rouge-n"),
    ),
    0.75,
)
_COLUMNS = ("__expected", "__description", "__providerOutput", "__threshold", "__metric", "__prefix", "__suffix")
_UNNAMED = re.compile(r"\(column \d+\)")
_CONFIG_COLUMN = re.compile(r"__config:(__expected\d*):threshold")


class _TestColumns(Fields):
    """Only promptfoo's own names mark the header: a cell that says "input" is a var's name, or its value."""

    def place(self, key: str) -> Place:
        name = key.strip()
        return ("input", name) if name.startswith(("__expected", "__description")) else ()


def table_rows(file: Path, sheet: str = "") -> Iterator[tuple[int, Json]]:
    """Each row of a CSV file or a sheet, with its line. Raises FileError."""
    source, columns = Source(file), _TestColumns(table=True, shown_dates=True)
    if is_workbook(file):
        from workbench.cases.workbook import read_sheet

        return read_sheet(source, columns, sheet)
    return read_rows(source, columns)


def row_test(row: Mapping[str, str]) -> dict[str, Json]:
    """The test as a config would spell it."""
    test: dict[str, Json] = {"vars": {}, "options": {}, "metadata": {}, "assert": _assertions(row)}
    for column, cell in row.items():
        if not column.startswith(("__", "_expected")):
            if cell or not _UNNAMED.fullmatch(column):
                test["vars"][column] = cell
        elif not cell.strip() or column.startswith(("__expected", "__config:")) or column == "__metric":
            continue
        elif column in ("__description", "__providerOutput"):
            test[column[2:]] = cell
        elif column in ("__prefix", "__suffix"):
            test["options"][column[2:]] = cell
        elif column == "__threshold":
            test["threshold"] = _number(column, cell)
        elif column.startswith("__metadata:"):
            test["metadata"] |= _metadata(column.removeprefix("__metadata:"), cell)
        else:
            hint = did_you_mean(column, _COLUMNS)
            raise NotCarriedError(f"promptfoo would pass over the column {brief(column)}.{hint}")
    return test


def _assertions(row: Mapping[str, str]) -> list[Json]:
    """Those of the `__expected` columns, with what `__config` and `__metric` add to them."""
    filled = {column: cell for column, cell in row.items() if cell.strip()}
    assertions = {
        column: short_assertion(cell.strip()) for column, cell in filled.items() if column.startswith("__expected")
    }
    by_place = dict(enumerate(assertions.values(), 1))
    for column, cell in filled.items():
        if found := _CONFIG_COLUMN.fullmatch(column):
            place = int(found[1].removeprefix("__expected") or 1)
            assertion = assertions.get(found[1]) or by_place.get(place, {})
            assertion["threshold"] = _number(column, cell)
        elif column.startswith("__config:"):
            raise NotCarriedError(f"The column {brief(column)} must be named like __config:__expected1:threshold.")
    metric = {"metric": filled["__metric"]} if "__metric" in filled else {}
    return [assertion | metric for assertion in assertions.values()]


def short_assertion(cell: str) -> dict[str, Json]:
    """`[not-]TYPE[(THRESHOLD)][:VALUE]`. Anything else is the text that the output must equal."""
    prefix, colon, rest = cell.partition(":")
    if colon and prefix in _OTHER_NAMES:
        return {"type": _OTHER_NAMES[prefix], "value": rest.strip()}
    if script := _SCRIPT_FILE.fullmatch(cell):
        return {"type": "python" if script[1] else "javascript", "value": cell}
    if not (found := _SHORT_FORM.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    negation, kind, threshold, value = found.groups()
    assertion: dict[str, Json] = {"type": (negation or "") + kind}
    if value is not None:
        assertion["value"] = split_at_commas(value) if kind.endswith(("-any", "-all")) else value.strip()
    if threshold or kind in _THRESHOLDS:
        assertion["threshold"] = _number("threshold", threshold) if threshold else _THRESHOLDS[kind]
    return assertion


def _metadata(key: str, cell: str) -> dict[str, Json]:
    if not key.endswith("[]"):
        return {key: cell}
    return {key.removesuffix("[]"): [item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),", cell)]}


def _number(column: str, cell: str) -> float:
    if not re.fullmatch(r"-?(\d{1,15}(\.\d*)?|\.\d+)", cell.strip()):
        raise NotCarriedError(f"{column} must be a number such as 0.5, but this is {brief(cell)}.")
    return float(cell) if "." in cell else int(cell)
