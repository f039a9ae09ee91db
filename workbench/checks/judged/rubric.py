"""Asking a judge for a score, and reading it from the reply. A score that would have to be guessed is an error."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.checks.examples import Example
from workbench.checks.fences import code_blocks
from workbench.checks.question import prompt_with_examples
from workbench.checks.verdict import REASON_KEY, NoVerdict, answer_in, json_fields, own_words, refuse_inability
from workbench.document.values import Json
from workbench.models.base import Message

_TASK = "You score an output by the criteria that you are given."
_FORM = """\
Give your reasons in a few sentences. Then write a last line that holds only the score: one number from {lowest}, \
where the output does not meet the criteria at all, to {highest}, where it meets them fully."""

_NUMBER = r"-?\d{1,9}(?:\.\d{1,9})?(?!\d)"
_NAME = r"(?:(?:the|my) )?(?:(?:final|overall|total) )?(?:score|rating|grade)"
_LABEL = rf"(?:{_NAME}(?: is)?(?: ?[:=]| ?[—–-](?= ))?|I(?: would|'d)? (?:give|rate|score) (?:it|this)(?: an?)?) ?"
_VALUE = rf"(?P<score>{_NUMBER})(?: ?\(?(?:/|out of|of) ?(?P<top>{_NUMBER})\)?)?"
_GLOSS = r"(?: [(—–-] ?(?:very )?(?:poor|fair|good|excellent)\)?)?"
_ALONE = re.compile(rf"(?:{_LABEL})?{_VALUE}{_GLOSS} ?[.!]?", re.IGNORECASE)
_CLOSING = re.compile(rf"(?<=[.!] ){_LABEL}{_VALUE} ?[.!]?\Z", re.IGNORECASE)
_STATED = re.compile(rf"(?:^|(?<=[.!,;:] )|(?=\bI\b)){_LABEL}{_VALUE}", re.IGNORECASE)
_HEADING = re.compile(rf"{_NAME}(?: is)? ?:\Z", re.IGNORECASE)
_OTHER_SCALE = re.compile(rf"\bon a scale (?:of|from) ({_NUMBER}) ?(?:to|-|–) ?({_NUMBER})", re.IGNORECASE)
_SCORE_TAG = re.compile("<(/?)score>", re.IGNORECASE)
_SCORE_KEY = re.compile("(?:final|overall|total)?(?:score|rating|grade)")
_TOP_KEY = re.compile("max(?:imum)?(?:score)?|outof|scale")


class Score(NamedTuple):
    value: float
    reason: str


class _Stated(NamedTuple):
    """A score as the judge wrote it. `top` is the 5 of `4/5`."""

    value: float
    top: float | None


class Scale(NamedTuple):
    lowest: int
    highest: int

    def messages(
        self, criteria: str, output: Json, question: Json, examples: Sequence[Example] = ()
    ) -> tuple[Message, ...]:
        """The request for a score. It holds no threshold, so a new threshold needs no new call."""
        form = _FORM.format(lowest=self.lowest, highest=self.highest)
        ask = f"Criteria: {criteria}\nWhat is the output's score, from {self.lowest} to {self.highest}?"
        return prompt_with_examples(_TASK, form, {"question": question, "output": output}, ask, examples)

    def read(self, reply: str) -> Score:
        """The one score that the reply gives, and its reasons. Raises NoVerdict for anything else."""
        stated, reason = _scores_in(answer_in(reply))
        words = own_words(reason)
        refuse_inability(words)
        tops = {each.top for each in stated} - {None, self.highest}
        scales = {(float(low), float(high)) for low, high in _OTHER_SCALE.findall(words)} - {self}
        if tops or scales:
            raise NoVerdict(f"The reply scores on another scale than {self.lowest} to {self.highest}.")
        value, *others = sorted({each.value for each in stated})
        if others:
            raise NoVerdict(f"The reply gives more than one score: {value:g} and {others[-1]:g}.")
        if not self.lowest <= value <= self.highest:
            raise NoVerdict(f"The reply's score, {value:g}, is outside the scale of {self.lowest} to {self.highest}.")
        return Score(value, reason)


def _scores_in(text: str) -> tuple[list[_Stated], str]:
    """Every score that the reply states, of which there is at least one, and the rest of it."""
    if (fields := json_fields(text)) is not None:
        return _from_fields(fields)
    prose, ending = _split_ending(_SCORE_TAG.sub(lambda tag: "" if tag[1] else "\nScore: ", text).rstrip())
    lines = [" ".join(line.split()) for line in own_words(prose).splitlines() if line.strip()]
    earlier = [score for line in lines for score in _in_line(line)]
    if (fields := json_fields(ending)) is not None:
        stated, reason = _from_fields(fields)
        return earlier + stated, f"{prose}\n{reason}".strip()
    last = " ".join(own_words(re.sub(r"`([\d./ ]+)`", r"\1", ending)).split())
    is_shown = bool(lines) and lines[-1].endswith(":") and not _HEADING.search(lines[-1])
    if not is_shown and (alone := _ALONE.fullmatch(last)):
        return [*earlier, _stated(alone)], prose
    if _CLOSING.search(last):
        return earlier + _in_line(last), text
    raise NoVerdict("The reply does not end with a line that holds one score.")


def _split_ending(text: str) -> tuple[str, str]:
    """The reply before its last line, and that line. A block of JSON at the end counts as one line."""
    blocks = code_blocks(text)
    if blocks and text.endswith("```") and blocks[-1].language == "json":
        return text.rsplit("```", 2)[0].strip(), blocks[-1].text
    prose, _, last = text.rpartition("\n")
    return prose.strip(), last


def _in_line(line: str) -> list[_Stated]:
    alone = _ALONE.fullmatch(line)
    return [_stated(match) for match in ([alone] if alone else _STATED.finditer(line))]


def _stated(match: re.Match[str]) -> _Stated:
    return _Stated(float(match["score"]), float(match["top"]) if match["top"] else None)


def _from_fields(fields: tuple[tuple[str, object], ...]) -> tuple[list[_Stated], str]:
    stated, tops, reasons = [], [], []
    for name, value in fields:
        key = re.sub(r"[\W_]", "", name).lower()
        if _SCORE_KEY.fullmatch(key):
            if not (match := _ALONE.fullmatch(str(value).strip())):
                raise NoVerdict(f'The "{key}" field of the reply is not one number.')
            stated.append(_stated(match))
        elif _TOP_KEY.fullmatch(key):
            tops += re.findall(r"\d+(?:\.\d+)?", str(value))[-1:]
        elif key in ("error", "refusal") and value:
            raise NoVerdict(f'The reply has its "{key}" field set, so it is no score.')
        elif REASON_KEY.fullmatch(key.removesuffix("s")) and isinstance(value, str):
            reasons.append(value.strip().encode(errors="replace").decode())
    if not stated:
        raise NoVerdict('The reply is JSON with no "score" field.')
    return stated + [_Stated(stated[0].value, float(top)) for top in tops], "\n".join(reasons)
