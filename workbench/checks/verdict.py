"""Reading a judge's verdict from its reply.

A wrong verdict is far worse than none. So a word counts only where it is stated as the answer, and a reply that
contradicts itself or voices doubt is an error.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from workbench.checks import doubt, restating
from workbench.checks.doubt import reply_pattern
from workbench.checks.text.normal import folded, plain
from workbench.checks.text.words import any_of
from workbench.document.errors import WorkbenchError
from workbench.models.reasoning import QUOTED, without_reasoning


class Verdict(NamedTuple):
    passed: bool
    reason: str


class NoVerdict(WorkbenchError):
    """The reply does not clearly give one of the answers asked for."""


class SeveralVerdicts(NoVerdict):
    """The reply gives more than one of them."""


def read_verdict(reply: str, expectation: str = "") -> Verdict:
    """YES or NO, for which PASS and FAIL or true and false may stand, with the rest of the reply as the reason.

    Given the expectation that was judged, a reason that says the opposite of its verdict makes it none.
    """
    choice, reason = _read(reply, _options(("YES", "NO")))
    passed = choice == "YES"
    if expectation and reason and (clause := _against(passed, reason, reply, expectation)):
        raise NoVerdict(
            f'The reply says {choice}, but also "{clause}", so it may be answering another question. '
            "Word the expectation as what a good output does, or use another judge."
        )
    return Verdict(passed, reason)


def _against(passed: bool, reason: str, reply: str, expectation: str) -> str:
    """The part of the reason that speaks against the verdict, if there is one. A YES is held to more."""
    words, demand = own_words(reason), own_words(expectation)
    clause = restating.contradiction(words, demand, passed) or restating.stated_outcome(words, passed)
    if clause or not passed:
        return clause
    if clause := restating.paraphrase(own_words(_QUOTED_WORD.sub(r"\1", reason)), demand):
        return clause
    opens_with_yes = _OPENS_WITH_YES.fullmatch(own_words(answer_in(reply)))
    return restating.unexplained_description(words, expectation) if opens_with_yes else ""


def read_choice(reply: str, options: Sequence[str], prompt: str = "") -> str:
    """The option that the reply gives as its answer, spelled as in `options`.

    Given a prompt that asks one question, a YES or NO whose reason answers it the other way is no answer.
    """
    choice, reason = _read(reply, _options(tuple(options)))
    said = _TRUTHS.get(_key(choice), _key(choice))
    questions = [part for part in _SENTENCE.findall(own_words(prompt)) if part.endswith("?")] if reason else []
    if said not in ("yes", "no") or len(questions) != 1:
        return choice
    if clause := restating.contradiction(own_words(reason), questions[0], said == "yes"):
        raise SeveralVerdicts(f'The reply says {choice}, but also "{clause}", which is the opposite answer.')
    return choice


_SO = r"(?:so|therefore|thus|hence|overall|in conclusion|in short|in summary)\b,? *+"
_NOUN = r"(?:verdict|answer|decision|judge?ment|conclusion|result|assessment|evaluation|choice|label|classification)"
_GRADE = r"(?:grade|rating|score|category|class|sentiment|option|winner|outcome)"
# Judges often keep to the words asked for, but label them in the language of what they judge.
_FOREIGN_NOUN = (
    r"(?:(?:最终|最終|최종 ?)?(?:结论|結論|答案|回答|判断|判斷|判定|结果|結果|결론|판정|답변|결과)"
    r"|urteil|antwort|ergebnis|fazit|réponse|résultat|veredicto|veredito|respuesta|resposta|conclusión|conclusão"
    r"|resultado|verdetto|risposta|oordeel|antwoord|вердикт|ответ|вывод|итог)"
)
_NAMED = rf"(?:(?:the|my) ++)?(?:(?:final|overall) ++)?(?:{_NOUN}|{_GRADE})"
_GIVES = (
    r"I(?:(?: would|'d) say|(?: would|'d)? (?:choose|pick|(?:give|rate|grade) (?:it|this)(?: as)?(?: an?(?= \w))?))\b"
)
_LABEL = rf"(?:{_NAMED}(?: ++is\b *+:?| *+[:：=—-])|{_FOREIGN_NOUN} *+(?:[是为為][:：]?|[:：])|{_GIVES}) *+"
_HEADING = reply_pattern(
    rf"(?:\A(?:final )?(?:{_NOUN}|{_GRADE}|{_FOREIGN_NOUN})|\b(?:(?:my|final) (?:{_NOUN}|{_GRADE})|verdict)(?: is)?)"
    r" *+[:：]?\Z"
)
_INTRODUCES = reply_pattern(
    r"(?:[:：]|\b(?:says?|said|reads|not|never|or|and|with|answered|replied|(?:output|answer|reply) (?:is|was)))\Z"
)
_FENCE = r"```(?:[\w-]*+[ \t]*+\n|json\b)?(?P<code>(?>(?:[^`]++|`(?!``))*))```"
_WRAPPED = reply_pattern(rf"\A{_FENCE}\Z")
_LAST_FENCE = reply_pattern(rf"{_FENCE}\Z")
_NOT_ITS_OWN = reply_pattern(rf"```(?s:.*?)(?:```|\Z)|^ *+>.*|~~[^~\n]*+~~|{QUOTED}")
_ANSWER_TAG = reply_pattern(rf"<(/?)(?:final_)?(?:{_NOUN}|{_GRADE})>")
_DECORATION = reply_pattern(r"[*$\[\]{}✅❌✓✔✗✘👍👎【】\t]|\\(?:boxed|text)\b|(?<!\w)_++|(?<!_)_++(?!\w)|^#++|^[-•] ")
_SENTENCE = re.compile(r"\S(?>(?:[^.!?。！？\n]++|[.!?]++(?=\S))*)[.!?。！？]*+")
_OPENS_WITH_YES = reply_pattern(r"\W*+yes\b(?!(?s:.*)\byes\W*+\Z)(?s:.*)")
_TRUTH_AS_LABEL = reply_pattern(r"^\**pass(?:ed)?\** ?[:=](?=\** ?(?:true|false|yes|no)\W*$)")
_UNTICKED = reply_pattern(r"^ *+(?:[-*] )?(?:\[ \]|☐).*")
_QUOTED_WORD = re.compile(r"""["“'](\w+)["”']""")
_BETWEEN_QUOTES = re.compile("[^“”„]+")
_WIDE_LETTER = re.compile("[０-９Ａ-Ｚａ-ｚ]")

_TRUTHS = {"true": "yes", "pass": "yes", "passed": "yes", "false": "no", "fail": "no", "failed": "no"}
_ANSWER_KEY = reply_pattern(rf"(?:final)?{_NOUN}|category|sentiment|class")
_GRADE_KEY = reply_pattern(rf"(?:final)?{_GRADE}")
_PASS_KEY = reply_pattern(r"(?:is)?(?:pass(?:e[ds])?|valid|correct)")
_MET_KEY = reply_pattern(r"(?:is|expectation)?(?:met|satisfied)|(?:meets|satisfies)\w*")
_FAIL_KEY = reply_pattern(r"fail(?:s|ed)?")
REASON_KEY = reply_pattern(r"reason(?:ing)?|explanation|rationale|justification")


class _Options:
    """The answers asked for, and the patterns that find them in a sentence."""

    def __init__(self, options: tuple[str, ...]) -> None:
        self.listed = " or ".join(options)
        self._by_key = {_key(option): option for option in reversed(options) if option.strip()}
        self.yes_or_no = {"yes", "no"} <= self._by_key.keys()
        spellings = [_spelled(option).strip() for option in self._by_key.values()]
        self.mention = reply_pattern(rf"(?<![\w-]){_one_of(spellings)}(?P<stop> *+(?:[^\w ]|$))?")
        word = _one_of([*spellings, *_TRUTHS] if self.yes_or_no else spellings)
        self.quoted_answer = reply_pattern(rf"^ *+(?:{_LABEL}[\"'“`]|`){word}\.?[\"'”`]")
        joint = r" *+(?:[,;:，](?!\d)|—|--?+ |(?=\()) *+| ++(?=(?:because|since|it|the|this)\b)"
        end = r"[ )]*+[.!。！]*+\Z"
        self.opening = reply_pattern(rf"(?:{_SO})?(?P<label>{_LABEL})?\(?{word}(?:{end}|(?:{joint})(?P<rest>.*))")
        self.ending = reply_pattern(
            rf"(?:[,;] (?:{_SO}(?:{_LABEL})?|verdict: *+)| (?-i:GRADE|VERDICT): *+|，(?:所以|因此)?{_LABEL}"
            rf"|(?: -|—|→|[-=]>) *+(?=(?-i:[A-Z]{{2}}))){word}{end}"
        )

    def named(self, text: str) -> str | None:
        return self._by_key.get(_key(text))

    def meant(self, text: str) -> str | None:
        """As `named`, but where the options are YES and NO, `true`, `fail` and the like stand for them."""
        return self.named(text) or (self.named(_TRUTHS.get(_key(text), "")) if self.yes_or_no else None)


_options = lru_cache(maxsize=256)(_Options)


def _one_of(spellings: Sequence[str]) -> str:
    """A pattern for a whole option. The longest wins, so NOT RELEVANT is not RELEVANT, and the grade A- is not A."""
    return rf"(?P<word>(?>{any_of(spellings) if spellings else '(?!)'}))(?!\w|[-']\w|(?<=\b\w)[-+])"


class _Statement(NamedTuple):
    """An option stated as an answer. The span is what to leave out of the reason."""

    option: str
    start: int
    end: int
    enough: bool
    """Whether it is a verdict by itself, as against one that can only contradict another."""
    closing: bool = False
    """Whether it ends the reply the way that the judge is asked to."""
    opening: bool = False
    """Whether it has no label, and counts only because it comes first."""


def _key(text: str) -> str:
    return folded(text).strip()


def _spelled(text: str) -> str:
    """Plain, with full-width letters made narrow. Capitals stay, as do the quotes that tell opening from closing."""
    text = _BETWEEN_QUOTES.sub(lambda part: plain(part[0]), text)
    return _WIDE_LETTER.sub(lambda letter: normalize("NFKC", letter[0]), text)


def answer_in(reply: str) -> str:
    """The reply without its reasoning blocks, or a fence around all of it. Raises NoVerdict if nothing is left."""
    text = without_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n"))
    if text is None:
        raise NoVerdict("The reply ends inside its reasoning block, before any verdict.")
    text = _trimmed(text)
    if not text:
        raise NoVerdict("The reply holds only reasoning and no verdict." if reply.strip() else "The reply is empty.")
    wrapped = _WRAPPED.match(text)
    return wrapped["code"].strip() if wrapped else text


def own_words(text: str) -> str:
    """What a judge says itself: the text made plain, with decoration blanked and quotations masked."""
    return _masked(_undecorated(_spelled(text)))


def refuse_inability(words: str) -> None:
    """Raise NoVerdict where a judge's own words say that it cannot judge."""
    _refuse_doubt(doubt.inability(words))


def _read(reply: str, options: _Options) -> tuple[str, str]:
    text = answer_in(reply)
    if option := options.named(text) or options.meant(plain(text).rstrip(".").strip("\"'`").rstrip(".")):
        return option, ""
    if (fields := json_fields(text)) is not None:
        return _read_fields(fields, options)
    fence = _LAST_FENCE.search(text)
    if fence and _HEADING.search(prose := text[: fence.start()].rstrip()):
        if (fields := json_fields(fence["code"])) is None:
            return _read_prose(f"{prose}\n{fence['code']}", options)
        option, reason = _read_fields(fields, options)
        _only({option, *(each.option for each in _statements(_own_words(_spelled(prose), options), options))})
        return option, reason
    return _read_prose(text, options)


def _trimmed(text: str) -> str:
    """Without spaces and invisible marks at its ends. The inside may be JSON, whose quotes must stay as they are."""
    unseen = "".join(character for character in set(text) if not plain(character).strip())
    return text.strip(unseen)


def _only(found: set[str]) -> None:
    if len(found) > 1:
        raise SeveralVerdicts(f"The reply gives more than one answer: {' and '.join(sorted(found))}.")


def json_fields(text: str) -> tuple[tuple[str, object], ...] | None:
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
        elif option and _GRADE_KEY.fullmatch(key):
            found.add(option)
        elif options.yes_or_no and option and _MET_KEY.fullmatch(key):
            against.add(option)
        elif options.yes_or_no and option and _FAIL_KEY.fullmatch(key):
            against.add(options.named("no" if _key(option) == "yes" else "yes") or option)
        elif key in ("error", "refusal") and value:
            raise NoVerdict(f'The reply has its "{key}" field set, so it is no verdict.')
        elif REASON_KEY.fullmatch(key) and isinstance(value, str):
            reasons.append(value.strip().encode(errors="replace").decode())
    if not found:
        raise NoVerdict(f'The reply is JSON with no field such as "verdict" that says {options.listed}.')
    _only(found | against)
    reason = "\n".join(reasons)
    refuse_inability(_own_words(_spelled(reason), options))
    return found.pop(), reason


def _read_prose(text: str, options: _Options) -> tuple[str, str]:
    text = _ANSWER_TAG.sub(lambda tag: "\n" if tag[1] else "\nAnswer: ", _spelled(text))
    text = _TRUTH_AS_LABEL.sub("Verdict:", _UNTICKED.sub("", text))
    words = _own_words(text, options)
    statements = list(_statements(words, options))
    found = {statement.option for statement in statements}
    _only(found)
    verdicts = [statement for statement in statements if statement.enough]
    mentions = list(_mentions(words, options))
    if not verdicts:
        # "No" before a noun is not an answer, so it does not make a second one either.
        _only({option for option, stands_out in mentions if stands_out or _key(option) != "no"})
        raise NoVerdict(f"The reply does not clearly say {options.listed}.")
    last = verdicts[-1]
    if not last.closing:
        _only(found | {option for option, stands_out in mentions if stands_out})
        _refuse_doubt(doubt.second_thought(words, words[last.end :], _key(last.option)))
    refuse_inability(words)
    if last.opening and (phrase := doubt.taken_back(words[last.end :], _key(last.option), _set_apart(text, last))):
        raise NoVerdict(
            f'The reply opens with {last.option} but goes on with "{phrase}", so that may not be its answer. '
            f"Ask for a last line that holds only {options.listed}."
        )
    return last.option, _reason(text, verdicts)


def _mentions(words: str, options: _Options) -> Iterator[tuple[str, bool]]:
    """Each use of an option, and whether capitals or a stop after it make it look like an answer."""
    for mention in options.mention.finditer(words):
        word, stops = mention["word"], mention["stop"] is not None
        is_grammar = word in ("a", "A", "I") and not stops
        if not is_grammar and (option := options.named(word)):
            yield option, stops or word.isupper()


def _set_apart(text: str, opening: _Statement) -> bool:
    """Whether the word is in capitals, in bold or alone on its line, as a verdict is and a turn of speech is not."""
    in_capitals = text[opening.start : opening.end].isupper()
    in_bold = bool(re.match(r"\*\*\w+[.,:!]?\*\*", text))
    rest_of_line = text[opening.end :].partition("\n")[0]
    return in_capitals or in_bold or not re.search(r"[^\W_]", rest_of_line)


def _refuse_doubt(phrase: str) -> None:
    if phrase:
        raise NoVerdict(f'The reply does not commit to an answer: it says "{phrase}".')


def _own_words(text: str, options: _Options) -> str:
    """The text with decoration blanked and quotations masked, each character in its place."""
    return _masked(options.quoted_answer.sub(lambda answer: re.sub(r"[\"'“”`]", " ", answer[0]), _undecorated(text)))


def _undecorated(text: str) -> str:
    return _DECORATION.sub(lambda mark: " " * len(mark[0]), text)


def _masked(words: str) -> str:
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
        if "?" in said or "？" in said or (previous.endswith(("?", "？")) and not starts_line):
            continue
        if not announced and _INTRODUCES.search(previous):
            continue
        # "No. 5", or the number of an item in a list.
        if after and not ends_line and (said[0].isdigit() or (_key(said) == "no." and after[0][0].isdigit())):
            continue
        if (match := options.opening.fullmatch(said)) and (option := options.meant(match["word"])):
            marked = announced or bool(match["label"])
            opening = before is None and not marked
            if not match["rest"]:
                closing = after is None and (marked or starts_line)
                yield _Statement(option, start, end, marked or opening or after is None, closing, opening)
            # "True, it is short" and "Failed: 0" are not verdicts.
            elif options.named(match["word"]) or marked or match["word"].isupper():
                yield _Statement(option, start, start + match.start("rest"), marked or opening, opening=opening)
        elif (match := options.ending.search(said)) and (option := options.meant(match["word"])):
            yield _Statement(option, start + match.start(), end, enough=after is None)


def _reason(text: str, verdicts: list[_Statement]) -> str:
    starts, ends = [0, *(each.end for each in verdicts)], [*(each.start for each in verdicts), len(text)]
    lines = (line.strip() for start, end in zip(starts, ends, strict=True) for line in text[start:end].splitlines())
    # What is left of the verdict's own line, such as its heading or asterisks, is no part of the reason.
    kept = [line for line in lines if re.search(r"[^\W_]", line) and not _HEADING.match(line.strip("#* "))]
    return re.sub(r"(?i)\A\**(?:reason(?:ing)?|explanation)\**:\**\s*", "", "\n".join(kept)).rstrip("*_ ")
