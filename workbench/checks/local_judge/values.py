"""Exact rules about a value: what it equals, and the bounds on it or on a count."""

import re
from collections.abc import Callable
from fractions import Fraction

from workbench.checks.local_judge.finding import RuleAnswer, exact
from workbench.checks.local_judge.formats import BULLET, NUMBERED, list_items
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.quantities import Bound, Quantity, bound_in, in_figures, sole_quantity
from workbench.checks.local_judge.subjects import Target, find_field, find_fields
from workbench.checks.local_judge.vocabulary import WORDS, has_run, unquoted
from workbench.checks.question import is_blank
from workbench.checks.text import numbers
from workbench.checks.text.dates import DateError, read_date
from workbench.checks.text.normal import canonical, folded, plain
from workbench.checks.text.words import count_words, sentences, stems, words
from workbench.document.values import Json, brief, to_text

_SIGNED = {"positive": "above 0", "negative": "below 0", "non-negative": "at least 0"}
_HAVING = re.compile(
    r"be|have|contain|include|use|list|write|consist of|be written in|fit [io]n|(?:answer|reply|respond) (?:in|with)"
)
# Where people count in more than one way, each count is given, and a verdict needs them all.
_COUNTERS: dict[str, Callable[[str], set[int]]] = {
    "word": lambda text: {sum(count_words(part) for part in re.split(r"[\s—]", plain(text)) if words(part))},
    "character": lambda text: {len(canonical(text)), len(plain(text))},
    "letter": lambda text: {sum(map(str.isalpha, plain(text)))},
    "digit": lambda text: {sum(map(str.isdigit, text))},
    "sentence": lambda text: _sentence_counts(plain(text)),
    "line": lambda text: {sum(bool(line.strip()) for line in plain(text).splitlines())},
    "paragraph": lambda text: {len(paragraphs(plain(text)))},
}
_LONGEST_VALUE = 6


def emptiness(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    if target.how == "unknown" or clause.predicate not in ("be empty", "be blank", "be non-empty", "be null"):
        return None
    empty = target.value is None if clause.predicate == "be null" else is_blank(target.value)
    return exact("empty", empty != (clause.predicate == "be non-empty"), f"The value is {brief(target.value)}.")


def bounds(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    predicate = re.sub(r"^be (?:a )?([\w-]+)(?: number)?$", lambda m: f"be {_SIGNED.get(m[1], m[1])}", clause.predicate)
    bound, found = bound_in(predicate), _number(target.value, target)
    if target.how == "unknown" or not bound or not found or bound.before != "be":
        return None
    if bound.after not in ("", "old", "long") and stems(bound.after) != stems(target.key):
        return None
    return exact("bounds", bound.admits(found), f"The value is {found.text}.")


def every(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A bound on several numbers: "all scores are above 50"."""
    bound = bound_in(clause.predicate)
    if not bound or (bound.before, bound.after) != ("be", ""):
        return None
    subject, quantified = re.subn(r"(?i)^(?:all|every|each) ", "", clause.subject)
    numbers = [
        _number(item, field)
        for field in find_fields(subject, target.value)
        for item in (field.value if isinstance(field.value, list) else [field.value])
    ]
    if not numbers or None in numbers:
        return None
    verdicts = {bound.admits(number) for number in numbers if number}
    why = f"The values are {brief([number.text for number in numbers if number])}."
    if len(verdicts) == 1:
        return exact("bounds", verdicts.pop(), why)
    # Some fit and some do not, which fails "all are" and "all are not" alike.
    return exact("bounds", clause.negated if quantified and None not in verdicts else None, why)


def counts(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    there, number_of = clause.subject.lower() == "there", re.search(r"(?i)\b(?:number|count) of ", clause.subject)
    bound = bound_in(re.sub(r"^be no (?!\w+ than)", "be 0 ", clause.predicate) if there else clause.predicate)
    if bound is None or not bound.is_count:
        return None
    if number_of and isinstance(target.value, list) and (bound.before, bound.after) == ("be", ""):
        return counted(bound, {len(target.value)}, "items")
    form = re.fullmatch(r"be an? (numbered |bullet(?:ed)? |)(?:list|array) (?:of|with)", bound.before)
    if (not _HAVING.fullmatch(bound.before) and not form) or (target.how == "unknown" and not there):
        return None
    noun, value = re.sub(r" (?:long|in length|only)$", "", bound.after), target.value
    if isinstance(value, str) and not form and (counter := _COUNTERS.get(noun.removesuffix("s"))):
        return counted(bound, counter(value), noun)
    if re.sub(r"ies$", "y", noun).removesuffix("s") in WORDS["items"] and isinstance(value, str | list):
        if isinstance(value, list):
            return counted(bound, {len(value)}, noun)
        kind = form[1] if form and form[1] else noun
        marker = NUMBERED if "numbered" in kind else BULLET if "bullet" in kind else f"{NUMBERED}|{BULLET}"
        count = list_items(value, marker)
        return counted(bound, {count}, noun) if count or marker in (NUMBERED, BULLET) else None
    field = find_field(noun, {target.key: value} if target.key else value)
    if field and isinstance(field.value, list):
        return counted(bound, {len(field.value)}, noun)
    found = _number(field.value, field) if field else _number(value, target) if there else None
    return exact("bounds", bound.admits(found), f"The value is {found.text}.") if found else None


def equals(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    match = re.fullmatch(r"(?:be|equal) (?:equal to |set to )?(exactly )?(.+)", clause.predicate)
    if not match or target.how == "unknown" or isinstance(target.value, dict | list):
        return None
    quoted = unquoted(match[2])
    wanted, actual = quoted or match[2], " ".join(plain(to_text(target.value)).split())
    why = f"The value is {brief(target.value)}."
    if quoted and match[1]:
        return exact("equals", plain(to_text(target.value)) == wanted, why)
    if folded(actual).rstrip(".!") == folded(wanted).rstrip(".!"):
        # A reply that is the word "polite" is not thereby polite.
        says_itself = target.how == "whole" and not quoted and wanted.islower() and wanted not in ("yes", "no")
        return exact("equals", None if says_itself and isinstance(target.value, str) else True, why)
    if {wanted.lower(), actual.lower().rstrip(".!")} in ({"true", "false"}, {"yes", "no"}):
        return exact("equals", False, why)
    if not quoted and not is_name(wanted):
        return None
    if _may_be_same(actual, wanted):
        return exact("equals", None, f"{why} That may or may not be {wanted}.")
    if not quoted and (has_run(words(actual), words(wanted)) or has_run(words(wanted), words(actual))):
        return exact("equals", None, f"{why} That may or may not be {wanted}.") if target.how == "field" else None
    longest = _LONGEST_VALUE if target.how == "field" else len(wanted.split())
    # Dates and times can be one value in two spellings.
    respelled = re.search(r"\d", actual) and re.sub(r"\w", "0", actual) != re.sub(r"\w", "0", wanted)
    if (quoted and target.how == "field") or (len(actual.split()) <= longest and not respelled):
        return exact("equals", False, why)
    return None


def paragraphs(text: str) -> list[str]:
    """What stands between blank lines, trimmed. A divider such as `***` is no paragraph."""
    parts = (part.strip() for part in re.split(r"\n[ \t\r]*\n", text))
    return [part for part in parts if part.strip("*-_= ")]


def is_name(phrase: str) -> bool:
    """Whether it is a proper name or a code, not a description."""
    parts = [part for part in phrase.split() if part not in WORDS["particles"]]
    return bool(parts) and all(not part.islower() or re.search(r"\w[@_.]\w", part) for part in parts)


def _number(value: Json, target: Target) -> Quantity | None:
    if isinstance(value, str):
        found = sole_quantity(value)
        return found and found._replace(unit=found.unit or target.unit)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return Quantity(numbers.exact(value), target.unit, to_text(value))


def _sentence_counts(text: str) -> set[int]:
    """A line of verse may or may not be a sentence, and so may what starts in lower case."""
    capitalised = re.sub(r"(?<=\w\w[.!?] )\w", lambda letter: letter[0].upper(), text)
    return {len(sentences(each)) for each in (text, " ".join(text.split()), capitalised)}


def counted(bound: Bound, counts: set[int], noun: str) -> RuleAnswer:
    """The verdict on which all the ways of counting agree, if there is one."""
    verdicts = {bound.admits(Quantity(Fraction(count))) for count in counts}
    why = f"The count ({noun}) is {' or '.join(map(str, sorted(counts)))}."
    return exact("count", verdicts.pop() if len(verdicts) == 1 else None, why)


def _may_be_same(actual: str, wanted: str) -> bool:
    """Whether they may be one number or date in two spellings, or a name and its abbreviation."""
    if folded(in_figures(actual)) == folded(in_figures(wanted)):
        return True
    try:
        if (day := read_date(wanted)) and day == read_date(actual):
            return True
    except DateError:
        return True
    short, long = sorted((actual, wanted), key=len)
    is_abbreviation = re.fullmatch(r"(?:[A-Z]\.?){2,4}", short) and short[0] == long[0]
    return bool(is_abbreviation) and (not long.isupper() or long.replace(".", "") == short)
