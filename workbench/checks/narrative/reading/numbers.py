"""Figures with what a narrative adds to a number: units, ratios, multiples and vague sizes."""

import re
from typing import NamedTuple

from workbench.checks.narrative.claims import Relation
from workbench.checks.narrative.lexicon import METRICS, Word
from workbench.checks.narrative.units import UNITS
from workbench.checks.text.numbers import CARDINAL, PARTS, SCALES, Number, number_at
from workbench.checks.text.words import any_of

_SCALE, _UNIT, _PART = any_of(SCALES), any_of(UNITS), any_of(PARTS)
_END = r"(?![^\W_])"
_STARTS = re.compile(
    rf"[-−+.$€£¥₹\d¼-¾]|(?:an?|once|twice|half|single|double|triple|freezing|minus|negative|low|mid|high|upper|point)\b"
    rf"|[a-z]{{3,6}}ties\b|{CARDINAL}",
    re.I,
)
_FRACTION = re.compile(
    rf"(?:(?P<count>an?|{CARDINAL})[ -])?(?P<part>{_PART})\b"
    rf"(?:(?:(?: of)?[ -]an? |[ -](?=year|hour))(?:(?P<scale>{_SCALE})|(?P<unit>{_UNIT})){_END})?",
    re.I,
)
_HOW_OFTEN = re.compile(r"(?:once|twice)(?= (?:a|an|per|each|every) (?:hour|day|night|week|month|shift)\b)", re.I)
_NONE = re.compile(r"(?<=\b(?:had|was|saw|got) )(?:none|nothing)(?: at all)?(?= ?(?:[.,;!]|$))", re.I)
_END_OF_RANGE = re.compile(r"(?<=from )one to |(?<=between )one and |(?<=\bto )one(?=[.,;]| an? )", re.I)
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?![\d:]| ?[ap]\.?m)", re.I)
_TIME_OF_DAY = re.compile(r"\d\d?(?:[:.]\d\d)? ?(?:[ap]\.m\.|[ap]m\b|o'clock)", re.I)
_POINT = re.compile(rf"(?<!one )(?<!his )(?<!hat )(?<!the )point(?: {CARDINAL}){{1,3}}", re.I)
_SCORE = re.compile(r"([\d.]{1,9}) ?/ ?(\d{1,9})(?![/\d])")
_OUT_OF = re.compile(
    rf" out of (?:a possible )?"
    rf"|(?: (?!{_UNIT}\b)[a-z]{{3,20}})?[ -](?P<share>in(?: every)?|(?:out )?of every|(?<=s )out of)[ -]",
    re.I,
)
_BARE_SCALE = re.compile(r"(?:dozen|hundred|thousand)\b", re.I)
_ARTICLE = re.compile(r"an?(?: (?:full|whole|single|solid))?(?= )", re.I)
_MEASURE = re.compile(
    rf"(?:[ -]?(?:degrees? |° |full |whole |straight |consecutive |successive )?"
    rf"(?P<unit>{any_of(METRICS['long_units'])}|{_UNIT})(?!/s\b)"
    rf"(?:[ -]and[ -](?P<count>a|three)[ -](?P<part>half|third|quarters?)\b)?)?{_END}",
    re.I,
)
_MULTIPLES = {"doubl": 2, "twice": 2, "tripl": 3, "trebl": 3, "quadrupl": 4, "quintupl": 5, "halv": 0.5, "half": 0.5}
_COMPARED = r"(?= (?:what|as|the|its|their|your|our|average|that|those|more|less|fewer|[a-z]+er|[A-Z][a-z]+'s)\b)"
_NAMED_MULTIPLE = re.compile(
    r"(?:doubl|tripl|trebl|quadrupl|quintupl|halv)(?:e[ds]|ing)\b(?! down)"
    rf"|(?:double|twice|triple|treble|quadruple)(?:{_COMPARED}|(?<!twice)(?= ?(?:[.,;!]|$)))"
    r"|half(?= (?:of )?(?:what|that|the (?:level|rate|number|size|average))| as(?! \w+ again))"
    r"|(?<=\bin )half(?= ?(?:[.,;!]|$)| (?:since|from|between|over|in|by)\b)",
    re.I,
)
_FOLD = re.compile(r"((?:a )?[a-z]{3,9}|[\d.,]{1,9})[- ]?fold\b", re.I)
_TIMES = re.compile(rf" ?[x×](?!\w)| times(?:{_COMPARED}| over\b(?! the))", re.I)
_MAGNITUDE = re.compile(r"an order of magnitude\b", re.I)
_FACTOR = re.compile(r"a factor of (?:about |roughly )?", re.I)
_LARGEST = 1e100
_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"]
_DECADE = re.compile(rf"(low|mid|high|upper|(?<=the )|(?<=their ))[ -]?(?:({'|'.join(_DECADES)})|([1-9]\d?0)s)\b", re.I)
_PLACES = re.compile(r"(single|double|triple|three|four|five|six|seven)[ -](?:figures?|digits?)\b", re.I)
_BELOW_ZERO = re.compile(r"(?: degrees)? below(?: zero\b|(?=[.;]))", re.I)
_ORDINAL = re.compile(r"a min of|a second (?!(?:and|at|for|in|on|or|per|to)\b)[a-z]", re.I)
_THEN_SMALLER = re.compile(r",?(?: and)? ?")
_SMALLER = re.compile(rf" ?(m|mins?|minutes?|s|secs?|seconds?){_END}|(?=[.,;]| at | on )", re.I)


class StatedNumber(NamedTuple):
    value: float
    step: float
    unit: str = ""
    relation: Relation = "equal"
    scale: float = 1


def figure_at(text: str, word: Word) -> tuple[StatedNumber, int] | None:
    """The figure that begins with this word, and where it ends."""
    at = word.start
    if none := _NONE.match(text, at):
        return StatedNumber(0.0, 0.001), none.end()
    if not _STARTS.match(text, at) or re.search(r"[^\W\d]-$|\d[.:]$|\w/$", text[max(at - 2, 0) : at]):
        return None
    if _TIME_OF_DAY.match(text, at):
        return None
    if point := _POINT.match(text, at):
        number = _number(f"zero {point[0]}", 0)
        sign = -1 if text.endswith(("minus ", "negative "), 0, at) else 1
        return number and (StatedNumber(sign * float(number.value), float(number.step)), point.end())
    if often := _HOW_OFTEN.match(text, at):
        return StatedNumber(1.0 if often[0].lower() == "once" else 2.0, 1), often.end()
    if word.text == "freezing":
        return (StatedNumber(0.0, 1, "°c"), word.end) if text.endswith(("below ", "above "), 0, at) else None
    if places := _PLACES.match(text, at):
        size = places[1].lower()
        digits = {"single": 2, "double": 2, "triple": 3}.get(size) or _count(size)
        bound: Relation = "below" if size == "single" else "at_least"
        return StatedNumber(10.0 ** (digits - 1), 1, relation=bound), places.end()
    return _decade(text, at) or _fraction(text, at) or _clock(text, at) or _ratio(text, at) or _plain(text, at)


def multiple_at(text: str, at: int) -> tuple[StatedNumber, int] | None:
    """The multiple that begins here, such as "doubled", "tenfold" or "3x", and where it ends."""
    if found := _NAMED_MULTIPLE.match(text, at):
        size = next(size for stem, size in _MULTIPLES.items() if found[0].lower().startswith(stem))
        return StatedNumber(float(size), 1, "times"), found.end()
    if found := _MAGNITUDE.match(text, at):
        return StatedNumber(10.0, 10, "times", relation="about"), found.end()
    number, end = None, at
    if fold := _FOLD.match(text, at):
        number, end = _number(fold[1], 0), fold.end()
    elif factor := _FACTOR.match(text, at):
        number = number_at(text, factor.end())
        end = number.end if number else at
    elif _STARTS.match(text, at) and (count := number_at(text, at)) and (times := _TIMES.match(text, count.end)):
        number, end = count, times.end()
    if not number or not 0 < number.value < _LARGEST:
        return None
    return StatedNumber(float(number.value), min(float(number.step), 1), "times"), end


def _number(text: str, at: int) -> Number | None:
    number = number_at(text, at)
    if not number and (scale := _BARE_SCALE.match(text, at)) and (number := number_at(f"one {scale[0]}", 0)):
        number = number._replace(start=at, end=scale.end())
    return number if number and max(abs(number.value), number.step) < _LARGEST else None


def _count(word: str | None) -> float:
    """Of the parts in "two thirds" or "a half"."""
    number = number_at(word or "", 0)
    return float(number.value) if number else 1


def _fraction(text: str, at: int) -> tuple[StatedNumber, int] | None:
    if not (found := _FRACTION.match(text, at)) or (text.endswith("the ", 0, at) and found[0] == "half"):
        return None
    share = _count(found["count"]) / PARTS[found["part"].lower()]
    if found["scale"] or found["unit"]:
        share *= SCALES.get((found["scale"] or "").lower(), 1)
        return StatedNumber(share, share / 10, (found["unit"] or "").lower(), "about"), found.end()
    return None if text[found.end() :][:1] == "-" else (StatedNumber(share * 100, 5, "%", "about"), found.end())


def _decade(text: str, at: int) -> tuple[StatedNumber, int] | None:
    """Such as "the low forties" or "the mid-400s"."""
    if not (found := _DECADE.match(text, at)):
        return None
    start = int(found[3] or f"{_DECADES.index(found[2].casefold()) + 2}0")
    width = 100 if start % 100 == 0 else 10
    share = {"low": 0.2, "mid": 0.5, "": 0.5}.get(found[1].lower(), 0.8)
    relation: Relation = "about" if start < 100 else "equal"
    return StatedNumber(start + share * width, width / 2 if found[1] else width, relation=relation), found.end()


def _clock(text: str, at: int) -> tuple[StatedNumber, int] | None:
    found = _CLOCK.match(text, at)
    return found and (StatedNumber(int(found[1]) + int(found[2]) / 60, 1 / 60, ":"), found.end())


def _ratio(text: str, at: int) -> tuple[StatedNumber, int] | None:
    """A score such as "3/10" or "3 out of 10", or a share such as "one in eight"."""
    is_share = False
    if score := _SCORE.match(text, at):
        part, whole = _number(score[1], 0), _number(text, score.start(2))
    elif (part := _number(text, at)) and not part.unit and (link := _OUT_OF.match(text, part.end)):
        whole, is_share = _number(text, link.end()), bool(link["share"])
    else:
        return None
    if not part or not whole or not whole.value or not 0 <= part.value <= whole.value:
        return None
    if not is_share:
        return StatedNumber(float(part.value), min(float(part.step), 1), f"/{float(whole.value):.0f}"), whole.end
    if whole.value > 100 and whole.value % 100:
        return None
    share = float(100 * part.value / whole.value)
    return StatedNumber(share, min(share / 5, 5), "%", "about"), whole.end


def _plain(text: str, at: int) -> tuple[StatedNumber, int] | None:
    number = _number(text, at)
    if number:
        value, step, unit, scale, end = float(number.value), float(number.step), number.unit, number.scale, number.end
    elif (article := _ARTICLE.match(text, at)) and not _ORDINAL.match(text, at):
        value, step, unit, scale, end = 1.0, 1.0, "", 1, article.end()
        if _BARE_SCALE.match(text, end + 1):
            return _plain(text, end + 1)
    else:
        return None
    if unit == "%":
        return StatedNumber(value, step, unit), end
    if not (measure := _MEASURE.match(text, end)):
        return None
    unit, end = unit or (measure["unit"] or "").lower(), measure.end()
    if not number and text.startswith("-", end):
        return None
    if not unit and (not number or (number.text.lower() == "one" and not _END_OF_RANGE.match(text, at))):
        return None
    if measure["part"]:
        step = 1 / PARTS[measure["part"].lower()]
        value += step * _count(measure["count"])
    size = UNITS.get(unit, {}).get("time")
    if size in (60, 3600) and (rest := _smaller_time(text, end)):
        count, seconds, end = rest
        step = seconds / size
        value += count * step
    if frost := _BELOW_ZERO.match(text, end):
        value, end = -value, frost.end()
    return StatedNumber(value, step, METRICS["long_units"].get(unit, unit), "equal", scale), end


def _smaller_time(text: str, at: int) -> tuple[float, float, int] | None:
    """The "20 minutes" of "an hour and 20 minutes": its number, its unit in seconds, and where it ends."""
    gap = _THEN_SMALLER.match(text, at)
    number = gap and _number(text, gap.end())
    unit = number and _SMALLER.match(text, number.end)
    if not number or not unit or not (unit[1] or text.endswith(("hour and ", "hours and "), 0, number.start)):
        return None
    return float(number.value), UNITS[(unit[1] or "min").lower()]["time"], unit.end()
