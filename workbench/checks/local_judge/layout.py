"""Exact rules about how a text is laid out: its title, postscript, wrapping, opening and single paragraphs."""

import re

from workbench.checks.local_judge import contents, formats, tallies, values
from workbench.checks.local_judge.finding import RuleAnswer, exact
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.subjects import Target, is_whole
from workbench.checks.local_judge.vocabulary import QUOTED, unquoted
from workbench.checks.text.normal import folded, plain
from workbench.checks.text.search import texts_within
from workbench.checks.text.words import any_of, sentences, words
from workbench.document.values import Json, brief

_WRAPPED = r"(?:wrapped|enclosed|surrounded|put|placed)"
_TITLE = re.compile(
    rf"(?P<verb>contain|include|have|add|give|(?:start|begin) with) a title,? (?:{_WRAPPED} )?(?:in|with|within|by) "
    r"(?:double (?:angular|angle|angled) brackets|<< ?>>)(?:,? (?:such as|like|i\.e\.|e\.g\.) \W?<<[^<>]+>>\W?)?"
)
_POSTSCRIPT = re.compile(
    r"(?P<verb>contain|include|have|add|(?:end|finish) with) an? (?:postscript|P\.S\.?|PS)(?P<end> at the end)?"
    r"(?:,? (?:(?:starting|beginning|marked|that (?:starts|begins)) (?:with |by )?)"
    rf"(?P<marker>{QUOTED}|P[.PS]+))?(?P<last>,? at the end)?"
)
_QUOTING = re.compile(
    rf"(?:be (?:entirely |completely )?(?:{_WRAPPED} )?|(?:wrap|enclose) (?P<what>.+?) )(?:in|with|within|inside|by) "
    r"(?:double )?(?:quotation marks|quotes)|(?:start|begin) and end with (?:a )?double (?:quotation mark|quote)s?"
)
_REQUEST = r"the (?:user's |original |entire |exact )?(?:request|prompt|question)"
_UNCHANGED = r"(?:,? (?:word for word|verbatim|exactly|unchanged|without (?:any )?changes?))"
_REPEATING = re.compile(
    rf"(?:(?:start|begin|open) by repeating|first repeat) {_REQUEST}{_UNCHANGED}*(?: before answering(?: it)?)?"
    rf"|(?:start|begin|open) with {_REQUEST}(?:,? repeated)?{_UNCHANGED}+"
    rf"|repeat {_REQUEST}{_UNCHANGED}* (?:first|at the (?:start|beginning)|before answering(?: it)?){_UNCHANGED}*"
)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_PART = re.compile(
    r"(?P<word>the (?:first|last) word of )?(?:the |its )?"
    rf"(?:(?P<ordinal>{any_of(_ORDINALS)}|last|final|[1-9]\d?(?:st|nd|rd|th)) (?:paragraph|line)"
    r"|(?:paragraph|line) (?:number )?(?P<number>[1-9]\d?))(?: (?:of|in) (?P<whole>.+))?"
)
_RULES_FOR_A_PART = (formats.edges, values.counts, tallies.frequency, contents.contains)


def title(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A title in double angle brackets."""
    match = _TITLE.fullmatch(clause.predicate)
    if not match or not target.is_text:
        return None
    found = re.search(r"<<[ \t]*[^\s<>][^<>\n]*>>", target.text)
    if not found:
        return exact("title", False, "The text has no title in double angle brackets.")
    if match["verb"].endswith("with") and words(target.text[: found.start()]):
        return exact("title", False, f"There is text before the title {brief(found[0])}.")
    return exact("title", True, f"The text has the title {brief(found[0])}.")


def postscript(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A postscript, with the marker asked for or any usual one."""
    match = _POSTSCRIPT.fullmatch(clause.predicate)
    if not match or not target.is_text:
        return None
    marker = loose = r"(?:P\. ?)+S\b|P+S(?=[:.])|Postscript\b"
    if match["marker"]:
        wanted = (unquoted(match["marker"]) or match["marker"]).rstrip(".")
        marker = re.escape(wanted) + r"(?!\w)"
        loose = r"\.? ?".join(map(re.escape, wanted.replace(".", ""))) + r"(?!\w)"
    opening = rf"(?im)(?:^[^\w\n]{{0,10}}|(?<=[^P][.!?] ))(?:{marker})[^\w]{{0,10}}\w"
    if not re.search(opening, target.text):
        if re.search(rf"(?i)(?<!\w)(?:{loose})", target.text):
            return exact("postscript", None, "The text has the marker only in another form or place.")
        return exact("postscript", False, "The text has no such postscript.")
    last = values.paragraphs(target.text)[-1]
    if (match["verb"].endswith("with") or match["end"] or match["last"]) and not re.search(opening, last):
        return exact("postscript", None, "What follows the postscript may or may not belong to it.")
    return exact("postscript", True, "The text has the postscript.")


def quoting(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """Double quotation marks around the whole text."""
    match = _QUOTING.fullmatch(clause.predicate)
    if not match or not target.is_text or not is_whole(match["what"] or ""):
        return None
    text = target.text.strip()
    if len(text) < 2 or text[0] != '"' or text[-1] != '"':
        other_marks = "double" not in clause.predicate and text[0] in "'«»「"
        return exact("quoting", None if other_marks else False, "The text is not in double quotation marks.")
    if re.match(r'"[^"]*[^\s"(]"\s', text):
        return exact("quoting", None, "The opening quotation seems to close before the end of the text.")
    return exact("quoting", True, "The text is in double quotation marks.")


def set_answer(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """An answer in set words: 'answer with "My answer is no."'."""
    match = re.fullmatch(rf"(?:answer|reply|respond) with (?:the (?:word|phrase) )?({QUOTED})", clause.predicate)
    if not match or not target.is_text or not (wanted := words(match[1])):
        return None
    if wanted in map(words, [target.text, *sentences(target.text)]):
        return exact("contains", True, f"The text says {match[1]}.")
    found = contents.contains(clause._replace(predicate=f"contain {match[1]}"), target)
    if found and found.holds:
        return exact("contains", None, f"The text has {match[1]} only within a sentence.")
    return found


def part(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    """A demand on one paragraph or line: 'the second paragraph must start with "However"'."""
    predicate, subject = clause.predicate, clause.subject.lower()
    moved = re.fullmatch(r"(start|begin|end) (.+?) (with .+)", predicate)
    if moved and is_whole(subject):
        subject, predicate = moved[2], f"{moved[1]} {moved[3]}"
    match = _PART.fullmatch(subject)
    if not match or not is_whole(match["whole"] or "") or target.how == "field" or not isinstance(target.value, str):
        return None
    if match["word"]:
        if not predicate.startswith("be "):
            return None
        edge = "start" if "first" in match["word"] else "end"
        predicate = f"{edge} with the word {predicate.removeprefix('be ')}"

    text = target.text
    pieces = values.paragraphs(text) if "paragraph" in subject else list(filter(str.strip, text.splitlines()))
    # A heading may or may not be the first of them.
    readings = [pieces, [piece for piece in pieces if not re.fullmatch(r"#+ .*|<<.*>>", piece)]]
    demand, index = QuestionClause("", predicate, clause.negated), _index(match["ordinal"] or match["number"])
    first, second = (_of_piece(demand, reading, index) for reading in readings)
    if first and second and first.holds != second.holds:
        return exact("part", None, "It depends on whether a heading is counted.")
    return first and second


def repeats_request(clause: QuestionClause, target: Target, context: Json) -> RuleAnswer | None:
    """Whether the text opens with the request, which is the context or the one text in it."""
    if not _REPEATING.fullmatch(clause.predicate) or not target.is_text or not target.text.strip():
        return None
    texts = [plain(text) for _, text in texts_within(context) if words(text)]
    if len(texts) != 1:
        return exact("repeats", None, "Wire the request, and nothing else, in as the context.")
    opening = _flat(target.text)
    if any(opening.startswith(_flat(request)) for request in _requests(texts[0]) if words(request)):
        return exact("repeats", True, "The text starts with the request.")
    opening_words = words(opening)
    if any(opening_words[: len(sentence)] == sentence for sentence in map(words, sentences(texts[0]))):
        return exact("repeats", None, "The text starts with a part of the request, or with other punctuation.")
    return exact("repeats", False, f"The text starts with {brief(target.text[:30])}, not with the request.")


def _index(place: str) -> int:
    if place in ("last", "final"):
        return -1
    return _ORDINALS.index(place) if place in _ORDINALS else int(place.rstrip("stndrh")) - 1


def _of_piece(demand: QuestionClause, pieces: list[str], index: int) -> RuleAnswer | None:
    if not pieces or index >= len(pieces):
        return exact("part", None if demand.negated else False, f"The text has only {len(pieces)} of them.")
    answers = (rule(demand, Target(pieces[index], "whole")) for rule in _RULES_FOR_A_PART)
    return next(filter(None, answers), None)


def _requests(prompt: str) -> list[str]:
    """The prompt, and the prompt without an order to repeat it that stands at its end or on its first line."""
    orders = [sentence for sentence in sentences(prompt) if re.search(r"(?i)\brepeat", sentence)]
    first_line, _, rest = prompt.strip().partition("\n")
    if not orders:
        return [prompt]
    return [prompt, prompt.partition(orders[0])[0], rest if orders[0] in first_line else ""]


def _flat(text: str) -> str:
    return " ".join(folded(text).split())
