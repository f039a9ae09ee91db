"""Reading a judge's verdict from its reply.

A wrong verdict is far worse than none. So a word counts only where it is stated as the answer, and a reply that
contradicts itself or voices doubt is an error.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from workbench.document.errors import WorkbenchError
from workbench.models.reasoning import QUOTED, without_reasoning


class Verdict(NamedTuple):
    passed: bool
    reason: str


class NoVerdict(WorkbenchError):
    """The reply does not clearly give one of the answers asked for."""


class SeveralVerdicts(NoVerdict):
    """The reply gives more than one of them."""


def read_verdict(reply: str) -> Verdict:
    choice, reason = _read(reply, _options(("YES", "NO")))
    return Verdict(choice == "YES", reason)


def read_choice(reply: str, options: Sequence[str]) -> str:
    """The option that the reply gives as its answer, spelled as in `options`."""
    return _read(reply, _options(tuple(options)))[0]


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


_SO = r"(?:so|therefore|thus|hence|overall|in conclusion|in short|in summary)\b,? *+"
_NOUN = r"(?:verdict|answer|decision|judge?ment|conclusion|result|assessment|evaluation|choice|label|classification)"
_LABEL = rf"(?:(?:(?:the|my) ++)?(?:(?:final|overall) ++)?{_NOUN}(?: ++is\b *+:?| *+[:：=–—-])|I(?: would|'d) say\b) *+"
_HEADING = _pattern(rf"(?:\A(?:final )?{_NOUN}|\b(?:(?:my|final) {_NOUN}|verdict)(?: is)?) *+:?\Z")
_INTRODUCES = _pattern(
    r"(?:[:：]|\b(?:says?|said|reads|not|never|or|and|with|answered|replied|(?:output|answer|reply) (?:is|was)))\Z"
)
_FENCE = r"```(?:[\w-]*+[ \t]*+\n|json\b)?(?P<code>(?>(?:[^`]|`(?!``))*))```"
_WRAPPED = _pattern(rf"\A{_FENCE}\Z")
_LAST_FENCE = _pattern(rf"{_FENCE}\Z")
_NOT_ITS_OWN = _pattern(rf"```(?s:.*?)(?:```|\Z)|^ *+>.*|~~[^~\n]*+~~|{QUOTED}")
_ANSWER_TAG = _pattern(rf"<(/?)(?:final_)?{_NOUN}>")
_DECORATION = _pattern(
    r"[*$\[\]{}✅❌✓✔✗✘👍👎\t\xa0\ufe0f\ufeff\u200b]|\\(?:boxed|text)\b|(?<!\w)_++|(?<!_)_++(?!\w)|^#++|^[-•] "
)
_SENTENCE = re.compile(r"\S(?>(?:[^.!?。\n]|[.!?]++(?=\S))*)[.!?。]*+")
_QUALIFIED = _pattern(
    r"\A\W*+(?:but|however|although|though|except|if|only|unless|provided|assuming|as long as|or|and no|not really"
    r"|maybe|perhaps|possibly|probably|partly|partially|mostly|kind of|sort of|sorry|thanks|thank you|I guess)\b"
)
_JUDGE = r"(?:determine|tell|say(?! +(?:that|it|the))|judge|evaluate|assess|decide|answer|help|assist|comply|be sure)"
_UNABLE = _pattern(
    rf"\bI(?: am|['’]m)? (?:really |simply )?(?:cannot|can['’]?t|can not|could not|couldn['’]t|won['’]t|will not"
    rf"|(?:unable|not able|refuse|decline) to) (?:\w+ly )?{_JUDGE}\b"
    r"|\bI(?: am|['’]m) (?:not (?:\w+ly )?(?:sure|certain)|unsure|uncertain)\b|\bI (?:do not|don['’]t) know\b"
    r"|\bI have no (?:idea|way)\b"
)
_DOUBT = _pattern(
    r"\b(?:(?:cannot|can['’]t) be (?:determined|judged|assessed|evaluated)|(?:impossible|hard|unable|no way) to "
    rf"{_JUDGE}|(?:enough|(?:in)?sufficient) (?:information|context)(?: to|[.!]|$)"
    r"|it depends|no idea|not sure|on second thought"
    r"|(?:cannot|can['’]t) (?:determine|tell|verify|confirm)|I (?:was wrong|take that back|mean)|scratch that"
    r"|just kidding|I (?:cannot|can['’]t|think)(?=[.!]|$))(?!\w)|\b(?:wait|actually|correction)[,:]"
)
# A reply can open with a word about one detail and go on to conclude the opposite.
_IT = r"\b(?:it|the (?:output|reply|response|answer))"
_CONTRARY = {
    "yes": _pattern(rf"{_IT}(?: fails|(?: is|['’]s) (?:wrong|incorrect)| does(?: not|n['’]t) (?:match|meet|pass))\b"),
    "no": _pattern(rf"{_IT}(?: passes| matches|(?: is|['’]s) (?:right|correct|fine))(?=[.!]|$)"),
}

_TRUTHS = {"true": "yes", "pass": "yes", "passed": "yes", "false": "no", "fail": "no", "failed": "no"}
_ANSWER_KEY = _pattern(rf"(?:final)?{_NOUN}|category|sentiment|class")
_PASS_KEY = _pattern(r"(?:is)?(?:pass(?:e[ds])?|valid|correct)")
_FAIL_KEY = _pattern(r"fail(?:s|ed)?")
_REASON_KEY = _pattern(r"reason(?:ing)?|explanation|rationale|justification")


class _Options:
    """The answers asked for, and the patterns that find them in a sentence."""

    def __init__(self, options: tuple[str, ...]) -> None:
        self.listed = " or ".join(options)
        self._by_key = {_key(option): option for option in reversed(options) if option.strip()}
        self.yes_or_no = {"yes", "no"} <= self._by_key.keys()
        # Longest first, so that NOT RELEVANT is not read as RELEVANT.
        spellings = sorted((option.strip() for option in self._by_key.values()), key=len, reverse=True)
        word = rf"(?P<word>(?>{'|'.join(map(re.escape, spellings)) or '(?!)'}))(?![\w]|[-'’]\w)"
        self.mention = _pattern(rf"(?<![\w-]){word}(?P<stop> *+(?:[^\w ]|$))?")
        self.quoted_answer = _pattern(rf"^ *+(?:{_LABEL}[\"'“‘`]|`){word}\.?[\"'”’`]")
        joint = r" *+(?:[,;:，](?!\d)|[–—]|--?+ |(?=\()) *+| ++(?=(?:because|since|it|the|this)\b)"
        end = r"[ )]*+[.!。]*+\Z"
        self.opening = _pattern(rf"(?:{_SO})?(?P<label>{_LABEL})?\(?{word}(?:{end}|(?:{joint})(?P<rest>.*))")
        self.ending = _pattern(
            rf"(?:[,;] (?:{_SO}(?:{_LABEL})?|verdict: *+)|(?: [-–]|—|→|[-=]>) *+(?=(?-i:[A-Z]{{2}}))){word}{end}"
        )
        self.truth = _pattern(rf"(?:{_LABEL})?(?P<word>{'|'.join(_TRUTHS)}){end}")

    def named(self, text: str) -> str | None:
        return self._by_key.get(_key(text))

    def meant(self, text: str) -> str | None:
        """As `named`, but where the options are YES and NO, `true`, `fail` and the like stand for them."""
        return self.named(text) or (self.named(_TRUTHS.get(_key(text), "")) if self.yes_or_no else None)


_options = lru_cache(maxsize=256)(_Options)


class _Statement(NamedTuple):
    """An option stated as an answer. The span is what to leave out of the reason."""

    option: str
    start: int
    end: int
    enough: bool
    """Whether it is a verdict by itself, as against one that can only contradict another."""
    closing: bool = False
    """Whether it ends the reply the way that the judge is asked to."""


def _key(text: str) -> str:
    return text.strip().casefold()


def _read(reply: str, options: _Options) -> tuple[str, str]:
    text = without_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff"))
    if text is None:
        raise NoVerdict("The reply ends inside its reasoning block, before any verdict.")
    text = text.strip()
    if not text:
        raise NoVerdict("The reply holds only reasoning and no verdict." if reply.strip() else "The reply is empty.")
    if wrapped := _WRAPPED.match(text):
        text = wrapped["code"].strip()
    if option := options.named(text) or options.named(text.rstrip(".").strip("\"'“”‘’`").rstrip(".")):
        return option, ""
    if (fields := _json_fields(text)) is not None:
        return _read_fields(fields, options)
    fence = _LAST_FENCE.search(text)
    if fence and _HEADING.search(prose := text[: fence.start()].rstrip()):
        if (fields := _json_fields(fence["code"])) is None:
            return _read_prose(f"{prose}\n{fence['code']}", options)
        option, reason = _read_fields(fields, options)
        _only({option, *(each.option for each in _statements(_own_words(prose, options), options))})
        return option, reason
    return _read_prose(text, options)


def _only(found: set[str]) -> None:
    if len(found) > 1:
        raise SeveralVerdicts(f"The reply gives more than one answer: {' and '.join(sorted(found))}.")


def _json_fields(text: str) -> tuple[tuple[str, object], ...] | None:
    """An object's fields as pairs, since a dict would hide a key that is given twice."""
    try:
        value = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, tuple) else None


def _read_fields(fields: tuple[tuple[str, object], ...], options: _Options) -> tuple[str, str]:
    found, against, reasons = set(), set(), []
    for name, value in fields:
        key = re.sub(r"[\W_]", "", name).lower()
        option = options.meant(str(value).rstrip(". ")) if isinstance(value, str | int | float) else None
        if _ANSWER_KEY.fullmatch(key) or (options.yes_or_no and _PASS_KEY.fullmatch(key)):
            if option is None:
                raise NoVerdict(f'The "{key}" field of the reply is not {options.listed}.')
            found.add(option)
        elif options.yes_or_no and option and _FAIL_KEY.fullmatch(key):
            against.add(options.named("no" if _key(option) == "yes" else "yes") or option)
        elif key in ("error", "refusal") and value:
            raise NoVerdict(f'The reply has its "{key}" field set, so it is no verdict.')
        elif _REASON_KEY.fullmatch(key) and isinstance(value, str):
            reasons.append(value.strip().encode(errors="replace").decode())
    if not found:
        raise NoVerdict(f'The reply is JSON with no field such as "verdict" that says {options.listed}.')
    _only(found | against)
    reason = "\n".join(reasons)
    _refuse_doubt(_UNABLE.search(_own_words(reason, options)))
    return found.pop(), reason


def _read_prose(text: str, options: _Options) -> tuple[str, str]:
    text = _ANSWER_TAG.sub(lambda tag: "\n" if tag[1] else "\nAnswer: ", text)
    words = _own_words(text, options)
    statements = list(_statements(words, options))
    found = {statement.option for statement in statements}
    _only(found)
    verdicts = [statement for statement in statements if statement.enough]
    mentions = [(option, each) for each in options.mention.finditer(words) if (option := options.named(each["word"]))]
    if not verdicts:
        # "No" before a noun is not an answer, so it does not make a second one either.
        _only({option for option, each in mentions if _stands_out(each) or _key(option) != "no"})
        raise NoVerdict(f"The reply does not clearly say {options.listed}.")
    if not verdicts[-1].closing:
        _only(found | {option for option, each in mentions if _stands_out(each)})
        _refuse_doubt(_QUALIFIED.match(words[verdicts[-1].end :]) or _DOUBT.search(words))
        if contrary := _CONTRARY.get(_key(verdicts[-1].option)):
            _refuse_doubt(contrary.search(words))
    _refuse_doubt(_UNABLE.search(words))
    return found.pop(), _reason(text, verdicts)


def _stands_out(mention: re.Match[str]) -> bool:
    return mention["stop"] is not None or mention["word"].isupper()


def _refuse_doubt(doubt: re.Match[str] | None) -> None:
    if doubt:
        phrase = " ".join(re.findall(r"[\w'’]+", doubt[0]))
        raise NoVerdict(f'The reply does not commit to an answer: it says "{phrase}".')


def _own_words(text: str, options: _Options) -> str:
    """The text with decoration blanked and quotations masked, each character in its place."""
    words = _DECORATION.sub(lambda mark: " " * len(mark[0]), text)
    words = options.quoted_answer.sub(lambda answer: re.sub(r"[\"'“”‘’`]", " ", answer[0]), words)
    return _NOT_ITS_OWN.sub(lambda quote: "¤" * len(quote[0]), words)


def _statements(words: str, options: _Options) -> Iterator[_Statement]:
    sentences = list(_SENTENCE.finditer(words))
    for index, sentence in enumerate(sentences):
        said, (start, end) = sentence[0].rstrip(), sentence.span()
        before = sentences[index - 1] if index else None
        after = sentences[index + 1] if index + 1 < len(sentences) else None
        previous = before[0].rstrip() if before else ""
        starts_line = before is None or "\n" in words[before.end() : start]
        ends_line = after is None or "\n" in words[end : after.start()]
        announced = bool(_HEADING.search(previous))
        # A question, the answer to one that the judge asks itself, or text that it is showing.
        if "?" in said or (previous.endswith("?") and not starts_line):
            continue
        if not announced and _INTRODUCES.search(previous):
            continue
        # "No. 5", or the number of an item in a list.
        if after and not ends_line and (said[0].isdigit() or (_key(said) == "no." and after[0][0].isdigit())):
            continue
        if (match := options.opening.fullmatch(said)) and (option := options.named(match["word"])):
            marked = announced or bool(match["label"])
            if match["rest"]:
                yield _Statement(option, start, start + match.start("rest"), enough=marked or before is None)
            else:
                enough = marked or before is None or after is None
                yield _Statement(option, start, end, enough, closing=after is None and (marked or starts_line))
        elif (match := options.ending.search(said)) and (option := options.named(match["word"])):
            yield _Statement(option, start + match.start(), end, enough=after is None)
        elif (match := options.truth.fullmatch(said)) and (option := options.meant(match["word"])):
            yield _Statement(option, start, end, enough=False)


def _reason(text: str, verdicts: list[_Statement]) -> str:
    starts, ends = [0, *(each.end for each in verdicts)], [*(each.start for each in verdicts), len(text)]
    lines = (line.strip() for start, end in zip(starts, ends, strict=True) for line in text[start:end].splitlines())
    # What is left of the verdict's own line, such as its heading or asterisks, is no part of the reason.
    kept = [line for line in lines if re.search(r"[^\W_]", line) and not _HEADING.match(line.strip("#* "))]
    return re.sub(r"(?i)\A\**(?:reason(?:ing)?|explanation)\**:\**\s*", "", "\n".join(kept)).rstrip("*_ ")
