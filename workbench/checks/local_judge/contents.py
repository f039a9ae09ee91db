"""Exact rules about what an output contains."""

import re
from typing import NamedTuple

import regex

from workbench.checks.local_judge.finding import RuleAnswer, exact
from workbench.checks.local_judge.formats import COUNTED_MARKS, EMAIL, URL
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.quantities import in_figures
from workbench.checks.local_judge.subjects import Target, find_field, spoken, walk
from workbench.checks.local_judge.values import is_name
from workbench.checks.local_judge.vocabulary import WORDS, has_run, masked, unquoted, uses
from workbench.checks.text.dates import MONTH
from workbench.checks.text.normal import folded, plain
from workbench.checks.text.numbers import find_numbers, with_digits
from workbench.checks.text.words import any_of, find_whole, stems, words
from workbench.document.values import brief


class Thing(NamedTuple):
    """It is there if `sure` is found, and absent if `maybe` is not found either. In between, the model is asked."""

    names: str
    sure: str
    maybe: str = r"(?!)"


_MONTH = f"(?i:{MONTH})"
_THINGS = (
    Thing(r"e-?mail address(?:es)?", EMAIL, r"\w ?@|\bdot\b|[\[(]at[\])]"),
    Thing(r"(?:url|(?:hyper|web )?link|web address)s?", rf"{URL}|\bwww\.\w", r"\w\.[a-z]{2}|\bdot\b"),
    Thing(
        r"(?:tele)?phone numbers?",
        r"(?<![\w-])(?:\+\d(?:[ ().-]{0,2}\d){7,14}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![\w-])",
        r"\d(?:[ ().-]{0,2}\d){2}",
    ),
    Thing(r"dates?", rf"\b\d{{4}}-\d\d-\d\d|\b\d\d?/\d\d?/\d\d|\b\d\d?(?:\w\w)? {_MONTH}|\b{_MONTH} \d\d?(?!\d)", r"."),
    Thing(r"digits?|numerals?", r"\d"),
    Thing(r"numbers?", r"\d", r"\d"),
    Thing(r"emojis?", r"\p{Emoji_Presentation}|\ufe0f", r"\p{Extended_Pictographic}"),
    *(Thing(names, pattern) for names, pattern in COUNTED_MARKS.items()),
    Thing(r"semicolons?", "[;；]"),
    Thing(r"hyphens?", "-"),
    Thing(r"spaces?", " "),
    Thing(r"line breaks?|newlines?", r"\S[ \t\r]*+\n\s*+\S"),
    Thing(r"(?:capital|upper[ -]?case) letters?", r"\p{Lu}"),
    Thing(r"html(?: tags?)?", r"</[a-zA-Z]\w{0,20}>|<br ?/?>", r"<\w"),
    Thing(r"code blocks?", r"(?m)^```", r"(?m)^(?: {4}|\t|~~~)|```"),
)
_CONTAINS = re.compile(
    rf"({any_of(WORDS['holding'] | WORDS['mentioning'] | {'say'})}) (?:(?:an?|any|the|at least one|some) )?(.+?)"
    r"(?: anywhere| at all| by name)?"
)
_LITERAL = re.compile(r"(?:exact )?(word|phrase|term|text|string|keyword) (.+)")
_FIELD = re.compile(r"(?:field|key|property) (?:named |called )?(\S+)|(\S+) (?:field|key|property)")


def contains(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    match = _CONTAINS.fullmatch(clause.predicate)
    if not match or target.how == "unknown":
        return None
    verb, item = match[1], match[2]
    if field := _FIELD.fullmatch(item):
        return _has_field(field[1] or field[2], target, clause.negated)
    keys = [plain(path[-1]) for path, _ in walk(target.value) if path and isinstance(path[-1], str)]
    # A key is no proof that something is said, but what is forbidden must not be in a key either.
    text = "\n".join([target.text, *keys, *map(spoken, keys)]) if clause.negated else target.text
    marked = _LITERAL.fullmatch(item)
    if literal := unquoted(marked[2] if marked else item) or (marked and " " not in marked[2] and marked[2]):
        return _has_literal(literal, text, exact_case=item.startswith("exact "))
    for thing in _THINGS:
        if re.fullmatch(thing.names, item, re.IGNORECASE):
            return _has_thing(thing, item, target, text)
    if any(uses(masked(item), group) for group in ("linking", "unread", "judgements")):
        return None
    if isinstance(target.value, list) and any(stems(str(member)) == stems(item) for member in target.value):
        return exact("contains", True, f"The list has {brief(item)}.")
    if is_name(item) and _occurs(item, text, ignore_case=False):
        return exact("contains", True, f"The text has {brief(item)}.")
    if verb in WORDS["mentioning"] and not is_name(item) and has_run(_singular(text), _singular(item)):
        return exact("contains", True, f"The text mentions {brief(item)}.")
    return None


def _has_thing(thing: Thing, name: str, target: Target, text: str) -> RuleAnswer | None:
    if found := regex.search(thing.sure, target.text) or regex.search(thing.sure, target.written):
        return exact("contains", True, f"The text has {brief(found[0])}.")
    if regex.search(thing.sure, folded(text)) or regex.search(thing.maybe, with_digits(folded(text))):
        return None
    return exact("contains", False, f"The text has no {name}.")


def _has_field(name: str, target: Target, anywhere: bool) -> RuleAnswer | None:
    name = unquoted(name) or name
    data = {target.key: target.value} if target.how == "whole" and target.key else target.value
    if not isinstance(data, dict):
        return None
    if name in map(plain, data):
        return exact("contains", True, f"There is a field {brief(name)}.")
    similar = find_field(name, data) or any(folded(name) in folded(str(path[-1])) for path, _ in walk(data) if path)
    if similar:
        return exact("contains", True if anywhere else None, f"There is a nested or similar field to {brief(name)}.")
    return exact("contains", False, f"There is no field {brief(name)}.")


def _has_literal(literal: str, text: str, exact_case: bool) -> RuleAnswer:
    if _occurs(literal, text, ignore_case=not exact_case and not literal.isupper()):
        return exact("contains", True, f"The text has {brief(literal)}.")
    respelled = find_numbers(literal) and has_run(stems(in_figures(text)), stems(in_figures(literal)))
    if respelled or has_run(stems(text), stems(literal)) or _occurs(literal, text, ignore_case=True):
        return exact("contains", None, f"The text has {brief(literal)} only in another form.")
    return exact("contains", False, f"The text does not have {brief(literal)}.")


def _occurs(literal: str, text: str, ignore_case: bool) -> bool:
    """Not as a part of a longer word or number."""
    normal = folded if ignore_case else plain
    return find_whole(" ".join(normal(text).split()), normal(literal)) >= 0


def _singular(text: str) -> list[str]:
    """Stems would be too loose here: "universe" and "university" share one."""
    return [word.removesuffix("s") if len(word) > 3 else word for word in words(text)]
