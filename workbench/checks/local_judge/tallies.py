"""Exact rules that count what a text marks or repeats: one word or letter, placeholders, highlights, sections."""

import re
from collections.abc import Callable

import regex

from workbench.checks.local_judge.finding import RuleAnswer, exact
from workbench.checks.local_judge.formats import BULLET, COUNTED_MARKS, list_items
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.quantities import Bound, bound_in
from workbench.checks.local_judge.subjects import Target
from workbench.checks.local_judge.values import counted, paragraphs
from workbench.checks.local_judge.vocabulary import QUOTED, unquoted
from workbench.checks.text.normal import folded, unaccented
from workbench.checks.text.numbers import with_digits
from workbench.checks.text.search import places_of
from workbench.checks.text.visible import without_code
from workbench.checks.text.words import stems, words

_HAVING = (
    r"(?:have|contain|include|use|give|provide|write|add|consist of|be(?: (?:divided|split|organi[sz]ed) into| in)?)"
)
_IN_MARKDOWN = r"(?:,? (?:with|in|using) markdown)?"
_PARTS = r"(?:section|part|phrase|passage|span)s?"
_CAPITALS = r"(?:all[ -])?(?:caps|capitals?|upper[ -]?case)(?: letters)?"
_BOLD = r"(?<!\*)\*{2,3}[^\s*](?:[^*\n]*[^\s*])?\*{2,3}|\b__[^\s_][^_\n]*__\b"
_ITALIC = r"(?<![*\d])(\*|\*{3})[^\s*](?:[^*\n]*[^\s*])?\1(?!\*)|\b_[^\s_][^_\n]*_\b"

_KIND = r"word|keyword|phrase|term|letter|character|symbol"
_REPEATED = rf"(?:the )?(?:(?P<kind>{_KIND}) )?(?P<item>{QUOTED}|(?(kind)\S+|(?!)))"
_TIMES = r"(?P<times>.*\b(?:times?|once|twice)\b.*?)"
_USES = re.compile(rf"(?:use|contain|include|have|mention|say|repeat) {_REPEATED} {_TIMES}", re.IGNORECASE)
_APPEARS = re.compile(
    rf"{_REPEATED} (?:appear|occur|be used|be mentioned) {_TIMES}(?: in (?:the|your) (?:response|reply|answer|text))?",
    re.IGNORECASE,
)
_PIECES = r"(?:paragraph|section|part|stanza|response|answer|version)s?"
_SEPARATED = re.compile(
    rf"{_HAVING} (?P<count>.+?) (?P<different>different |distinct )?(?P<noun>{_PIECES}),? (?:that are |each )?"
    r"(?:separated|divided)(?: from each other)? (?:by|with|using) "
    r"(?:(?:the|a) (?:markdown )?(?:divider|separator):? )?(?P<separator>.+)"
)
_HEADED = re.compile(
    rf"{_HAVING} (?P<count>.+?) (?P<noun>sections?|parts?|chapters?),? (?:each (?:one )?)?"
    r"(?:marked|labell?ed|headed|introduced|starting|beginning) (?:with |by |as )?(?:the word )?"
    rf"(?P<marker>{QUOTED}|[A-Z]\w*(?: X)?)(?: (?:and|followed by) (?:a|its) number)?"
)


def _placeholders(text: str) -> set[int]:
    """A link, a citation or a tick box has the brackets, and may or may not count."""
    bracketed = re.findall(r"\[([^\[\]\n]*)\](\(?)", text)
    return {len(bracketed), sum(not link and any(map(str.isalpha, name)) for name, link in bracketed)}


def _capital_words(text: str) -> set[int]:
    """A word of one letter, such as "I", may or may not count, and a hyphen may or may not part two words."""
    joined, parted = (regex.findall(rf"\p{{L}}[\p{{L}}\p{{M}}\p{{N}}'{hyphen}]*", text) for hyphen in ("-", ""))
    return {sum(word.isupper() and len(word) > 1 for word in joined), sum(map(str.isupper, parted))}


def _emphasised(pattern: str) -> Callable[[str], set[int]]:
    return lambda text: {len(re.findall(pattern, without_code(text)))}


def _marks(pattern: str) -> Callable[[str], set[int]]:
    return lambda text: {len(regex.findall(pattern, text))}


_COUNTERS: dict[str, Callable[[str], set[int]]] = {
    r"placeholders?,? (?:(?:written |enclosed |wrapped )?in|represented by|with) square brackets"
    r"(?:,? (?:such as|like) \[\w+\])?|(?:square[ -])?bracketed placeholders?": _placeholders,
    rf"words? (?:written )?(?:entirely )?(?:in|with) {_CAPITALS}|{_CAPITALS} words?"
    r"|fully capitali[sz]ed words?": _capital_words,
    rf"highlighted {_PARTS}{_IN_MARKDOWN}|{_PARTS} highlighted{_IN_MARKDOWN}"
    r"|markdown highlights?": _emphasised(f"{_BOLD}|{_ITALIC}"),
    rf"bold {_PARTS}{_IN_MARKDOWN}": _emphasised(_BOLD),
    rf"italic(?:i[sz]ed)? {_PARTS}{_IN_MARKDOWN}": _emphasised(_ITALIC),
    r"markdown bullet(?: point)?s?|bullet(?: point)?s? in markdown(?: format)?": lambda text: {
        list_items(text, BULLET)
    },
    **{names: _marks(pattern) for names, pattern in COUNTED_MARKS.items()},
}


def marked(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A count of things that are known by their marks: "contain at least 3 placeholders in square brackets"."""
    predicate = re.sub(rf"^highlight (.+?) ({_PARTS})", r"have \1 highlighted \2", clause.predicate.lower())
    bound = bound_in(predicate)
    # A single mark, such as a comma, is left to the rule for contents, which shows what it found.
    if bound is None and not re.search(r"(?:comma|mark|point|hashtag)s?$", predicate):
        bound = bound_in(re.sub(rf"^({_HAVING}) (?:an? |any )?", r"\1 at least 1 ", predicate))
    if not _is_of_text(clause, target) or not bound or not bound.is_count or not re.fullmatch(_HAVING, bound.before):
        return None
    for names, counter in _COUNTERS.items():
        if re.fullmatch(names, bound.after):
            return counted(bound, counter(target.text), bound.after)
    return None


def frequency(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """How often one word, phrase or letter is used."""
    predicate = re.sub(r"^(\w+ the letter \S+)$", r"\1 at least once", clause.predicate)
    match = _USES.fullmatch(predicate) if target.is_text else None
    if not match and isinstance(target.value, str) and target.how != "field":
        match = _APPEARS.fullmatch(f"{clause.subject} {predicate}")
    if not match:
        return None
    times = match["times"].replace("once", "1 time").replace("twice", "2 times")
    bound, item = bound_in(times), unquoted(match["item"]) or match["item"]
    if not bound or not bound.is_count or bound.before or bound.after not in ("time", "times"):
        return None
    text = " ".join(target.text.split())
    if (match["kind"] or "").lower() in ("letter", "character", "symbol") or not words(item):
        counts = {folded(text).count(folded(item)), unaccented(text).count(folded(item))}
    else:
        counts = _word_counts(item, text)
    if item.isupper():
        counts.add(text.count(item))
    return counted(bound, counts, f'"{item}"')


def separated(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A count of the pieces between separators: 'have 3 paragraphs, separated by "***"'."""
    match = _SEPARATED.fullmatch(clause.predicate)
    if not match or not _is_of_text(clause, target) or not (bound := _count_in(match["count"])):
        return None
    readings = _pieces(target.text, match["separator"])
    if not readings:
        return None
    if match["different"] and all(len(set(map(folded, pieces))) < len(pieces) for pieces in readings):
        return exact("count", False, f"Two of the {match['noun']} are the same.")
    return counted(bound, {len(pieces) for pieces in readings}, match["noun"])


def headed(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A count of the sections that open with a marker. The X of "Section X" stands for a number."""
    match = _HEADED.fullmatch(clause.predicate)
    if not match or not _is_of_text(clause, target) or not (bound := _count_in(match["count"])):
        return None
    marker = re.escape((unquoted(match["marker"]) or match["marker"]).removesuffix(" X"))
    number = r" ?(?:\d|[IVX]+\b)"
    wants_number = re.search(r" X\W?$", match["marker"]) or clause.predicate.endswith(" number")
    heading = rf"(?m)^[^\w\n]{{0,10}}{marker}" + (number if wants_number else r"(?![^\W\d])")
    # A marker in another letter case, or within a line, may or may not open a section.
    loose = rf"{heading}|(?<!\w)(?i:{marker}){number}"
    return counted(bound, {len(re.findall(pattern, target.text)) for pattern in (heading, loose)}, match["noun"])


def _is_of_text(clause: QuestionClause, target: Target) -> bool:
    return target.is_text or (clause.subject.lower() == "there" and isinstance(target.value, str))


def _count_in(phrase: str) -> Bound | None:
    """The bound that is the whole phrase."""
    bound = bound_in(phrase)
    return bound if bound and bound.is_count and not bound.before and not bound.after else None


def _word_counts(phrase: str, text: str) -> set[int]:
    """Another form of the word, such as its plural, may or may not count."""
    wanted, found = stems(phrase), stems(text)
    in_any_form = sum(found[start : start + len(wanted)] == wanted for start in range(len(found)))
    return {len(places_of(text, phrase, ignore_case=True, whole_word=True, exact=False)), in_any_form}


def _pieces(text: str, named: str) -> list[list[str]]:
    """The text cut at the separator so named, in each way of reading it. There are none for an unknown name."""
    if re.fullmatch(r"(?:an? )?(?:blank|empty) lines?|(?:two|2|double) (?:new ?lines|line breaks)|\W?\\n\\n\W?", named):
        return [paragraphs(text)]
    if asterisks := re.fullmatch(r"([1-9]) asterisk(?:s| symbols)(?::? \(?\*+\)?)?", with_digits(named)):
        named = "*" * int(asterisks[1])
    separator = unquoted(named) or (named if re.fullmatch(r"[^\w\s]+", named) else None)
    if not separator:
        return []
    # Marks that touch a word, as in ***this***, may or may not separate.
    patterns = (re.escape(separator), rf"(?<!\S){re.escape(separator)}(?!\S)")
    return [[piece.strip() for piece in re.split(pattern, text) if piece.strip()] for pattern in patterns]
