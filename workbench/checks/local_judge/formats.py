"""Exact rules about the form of a text."""

import re
from collections.abc import Callable
from datetime import datetime

import regex

from workbench.checks.fences import code_blocks
from workbench.checks.local_judge.finding import RuleAnswer, exact
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.quantities import in_figures
from workbench.checks.local_judge.subjects import Target
from workbench.checks.local_judge.vocabulary import unquoted
from workbench.checks.text.normal import folded, plain
from workbench.checks.text.numbers import read_number
from workbench.checks.text.search import cuts_number
from workbench.checks.text.words import sentences
from workbench.document.values import Json, brief, kind_of, parse_json, to_text

NUMBERED = r"\d{1,4}[.)]"
BULLET = r"[-*•+]"
EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?>\.[\w-]{1,63}){1,8}"
URL = r"\bhttps?://[\w-]\S*"
_QUESTION_MARK, _EXCLAMATION_MARK = "[?？؟]", "[!！]"
COUNTED_MARKS = {
    r"exclamation (?:mark|point)s?": _EXCLAMATION_MARK,
    r"question marks?": _QUESTION_MARK,
    r"commas?": "[,，、،]",
    r"hashtags?": r"(?<![\w&/])#\p{L}",
}
"""The names of the marks that can be both looked for and counted, each with its pattern."""


def list_items(text: str, marker: str) -> int:
    return len(re.findall(rf"(?m)^[ \t]*(?:{marker})[ \t]+\S", plain(text)))


def _is_list(marker: str) -> Callable[[str], bool | None]:
    def test(text: str) -> bool | None:
        items = list_items(text, marker)
        # A line may lead in and another out. Items run into one line may or may not be a list.
        if items >= 2 and sum(bool(line[:1].strip()) for line in text.splitlines()) <= items + 2:
            return True
        return None if items or len(re.findall(rf"(?<!\S)(?:{marker}) ", text)) >= 2 else False

    return test


def _is_json(kind: str) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        try:
            return kind in (kind_of(parse_json(text)), "")
        except ValueError:
            return False

    return test


def _matches(pattern: str) -> Callable[[str], bool]:
    return lambda text: regex.fullmatch(pattern, text) is not None


def _is_number(pattern: str, whole: bool) -> Callable[[str], bool | None]:
    def test(text: str) -> bool | None:
        if re.fullmatch(pattern, text):
            return True
        # "1 000" and "twelve" are numbers too, though not to a program.
        number = read_number(text)
        return None if number and (number.value.denominator == 1 or not whole) else False

    return test


def _is_date(text: str, layout: str) -> bool:
    codes = layout.upper().replace("YYYY", "%Y").replace("MM", "%m").replace("DD", "%d")
    try:
        return datetime.strptime(text, codes).strftime(codes) == text
    except ValueError:
        return False


def _is_question(text: str) -> bool | None:
    asked = [part.endswith("?") for part in sentences(text)]
    return all(asked) and bool(asked) if len(set(asked)) < 2 else None


_FORMATS: dict[str, Callable[[str], bool | None]] = {
    r"json": _is_json(""),
    r"json object": _is_json("object"),
    r"json (?:array|list)": _is_json("list"),
    r"upper[ -]?case(?: letters)?|(?:all-)?caps|capitals|capital letters": str.isupper,
    r"lower[ -]?case(?: letters)?": str.islower,
    r"title[ -]case": lambda text: text.istitle() or (False if text.islower() or text[0].islower() else None),
    r"numbered (?:list|steps)": _is_list(NUMBERED),
    r"bullet(?:ed|[ -]point)? list|bullet points|bullets": _is_list(BULLET),
    r"comma[ -]separated(?: list)?": lambda text: None if "," in text else False,
    r"number|numeric": _is_number(r"[-+]?\d[\d,]*+(?:\.\d+)?", whole=False),
    r"integer|whole number": _is_number(r"[-+]?\d+", whole=True),
    r"digits": str.isdigit,
    r"e-?mail address": _matches(EMAIL),
    r"url|link": _matches(URL),
    r"hh:mm": _matches(r"(?:[01]\d|2[0-3]):[0-5]\d"),
    r"uuid": _matches(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"),
    r"hex(?:adecimal)? colou?r(?: code)?": _matches(r"(?i)#(?:[\da-f]{3}){1,2}"),
    r"snake[ _]case": _matches(r"[a-z][a-z\d_]*"),
    r"iso(?:[ -]8601)?(?: date)?": lambda text: None if re.match(r"[\d-]{10}T", text) else _is_date(text, "YYYY-MM-DD"),
    r"question": _is_question,
    r"(?:markdown )?table": lambda text: re.search(r"(?m)^(?=.*\|)(?=.*-)[ |:-]{3,}\r?$", text) is not None,
    r"(?:markdown |fenced )?code block": lambda text: bool(code_blocks(text)),
}
_FORM = re.compile(
    r"(?:be|use|(?:respond|reply|answer)(?! an? question)|parse|consist of|contain(?= only)) "
    r"(?>(?:written|formatted|given|presented|phrased|returned|wrapped|entirely|completely|fully|all|only|in|as|with"
    r"|an?|the(?= .*\bform)|valid|well-formed|parseable|format) )*(.+?)(?: format| form)?(?: only)?"
)
_KINDS = {"be a string": "string", "be a boolean": "boolean", "be an array": "list", "be an object": "object"}
_EDGE = re.compile(
    r"(?P<verb>start|begin|open|end|finish|close|conclude) (?:with|in) "
    r"(?:(?:the|this) (?P<exact>exact )?(?P<kind>word|phrase|sentence|question|text):? )?(?P<item>.+)"
)
# Quotation marks and markdown, which may or may not count as the start or the end of a text.
_WRAPPING = "\"'*_# "
_MARKS = {
    "a question mark": _QUESTION_MARK,
    "an exclamation mark": _EXCLAMATION_MARK,
    "an exclamation point": _EXCLAMATION_MARK,
    "a period": "[.．。]",
    "a full stop": "[.．。]",
    "a capital letter": r"\p{Lu}",
    "an uppercase letter": r"\p{Lu}",
    "a lowercase letter": r"\p{Ll}",
    "a digit": r"\d",
    "a number": r"\d",
}


def form(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    predicate, why = clause.predicate.lower(), f"The value is {brief(target.value)}."
    if predicate in _KINDS and target.how == "field":
        return exact("format", kind_of(target.value) == _KINDS[predicate], why)
    match = _FORM.fullmatch(predicate)
    if not match or target.how == "unknown":
        return None
    text = _text(target.value)
    if re.fullmatch(r"(?:yyyy|mm|dd)(?:[-/.](?:yyyy|mm|dd)){2}", match[1]) and "yyyy" in match[1]:
        return exact("format", _is_date(text, match[1]), why)
    for names, test in _FORMATS.items():
        if re.fullmatch(names, match[1]) and ("json" in names or not isinstance(target.value, dict | list)):
            if "json" in names:
                text = to_text(target.value)  # Curly quotes make no JSON.
                if _is_fenced(text, test) and not re.search(r"valid|well-formed|parse|only", predicate):
                    return exact("format", None, "The JSON is in a code fence, which may or may not be allowed.")
            # "Not use capital letters" forbids any, which is not the opposite of being all capitals.
            return None if clause.negated and not predicate.startswith("be ") else exact("format", test(text), why)
    return None


def edges(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """How a text starts or ends: with given words, or with a kind of character."""
    match = _EDGE.fullmatch(clause.predicate)
    if not match or target.how == "unknown" or isinstance(target.value, dict | list):
        return None
    item = match["item"]
    literal = unquoted(item) or (item if " " not in item and (match["kind"] or not item.islower()) else "")
    if not literal and item not in _MARKS:
        return None
    text, at_end = _text(target.value), match["verb"] in ("end", "finish", "close", "conclude")
    if literal:
        # A word is the same word with the capital that opens a sentence.
        any_case = literal.isalpha() and literal.islower() and not match["exact"]
        found = _at_edge(literal, text.lower() if any_case else text, at_end)
        respelled = _at_edge(folded(in_figures(literal)), folded(in_figures(text)).strip(_WRAPPING), at_end)
    else:
        found = regex.fullmatch(_MARKS[item], text[-1 if at_end else 0]) is not None
        respelled = False
    shown = f"ends with {brief(text[-30:])}" if at_end else f"starts with {brief(text[:30])}"
    return exact("format", None if respelled and not found else found, f"The text {shown}.")


def _is_fenced(text: str, test: Callable[[str], bool | None]) -> bool:
    """Whether the text is one code block, whose content passes the test."""
    text, blocks = text.strip(), code_blocks(text)
    return text.startswith("```") and text.endswith("```") and len(blocks) == 1 and bool(test(blocks[0].text))


def _at_edge(literal: str, text: str, at_end: bool) -> bool:
    pattern = regex.escape(literal)
    if literal.replace(" ", "").isalpha():
        pattern = rf"\b{pattern}[.!?]?" if at_end else rf"{pattern}\b"
    text = " ".join(text.split())
    found = regex.search(rf"{pattern}\Z" if at_end else rf"\A{pattern}", text)
    return found is not None and not (literal and cuts_number(text, literal, found.start()))


def _text(value: Json) -> str:
    return plain(to_text(value)).strip()
