"""Where a long reply ends up. Two reviews can share nearly every word and still advise opposite things."""

import re
from functools import cached_property

from workbench.checks.crosscheck.reply_text import ASIDE, StatedPoint, claim
from workbench.checks.text.normal import plain
from workbench.checks.text.words import sentences
from workbench.models.reasoning import without_reasoning

_ADVICE = r"recommend(?:s|ed|ation)?|advi[sc]e|suggest(?:ion)?|verdict|decision|conclusion|bottom line"
_DECIDE = r"sign|approve|accept|reject|decline|refuse|merge|ship|hire|buy|sell|proceed|go ahead|walk away"
_ADVISES = re.compile(
    rf"\b(?:{_ADVICE}|(?:you|we) should(?:n't)?)\b"
    rf"|(?:\A\W*+|[,:;—] ?|\b(?:so|but|and|I would|I'd) )(?:please |do not |don't |not |never )?(?:{_DECIDE})\b",
    re.IGNORECASE,
)
_FRAMING = re.compile(
    rf"\b(?:in (?:conclusion|short|summary)|on balance|all in all|overall|please|{_ADVICE})\b", re.IGNORECASE
)
_AGAINST = re.compile(r"\b(?:against|avoid|(?:refuse|decline) to)\b", re.IGNORECASE)
_TURNS = re.compile(r"\A\W*+(?:but|however|actually|still|yet|even so|that said|on second thoughts?)\b", re.IGNORECASE)
_SHORT_REPLY = 3


class Conclusion:
    """A reply's last sentence and its last piece of advice. Each is empty where there is none."""

    def __init__(self, reply: str) -> None:
        self._reply = reply

    @cached_property
    def _sentences(self) -> list[str]:
        said = sentences(plain(without_reasoning(self._reply) or ""))
        return [sentence for sentence in said if _ADVISES.search(sentence) or not ASIDE.search(sentence)]

    @cached_property
    def _claims(self) -> set[StatedPoint]:
        return set(map(_point, self._sentences))

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset().union(*(each.about for each in self._claims))

    @cached_property
    def advice(self) -> str:
        advising = (sentence for sentence in reversed(self._sentences) if _ADVISES.search(sentence))
        return next((sentence for sentence in advising if _point(sentence).about), "")

    @property
    def ending(self) -> str:
        return self._sentences[-1] if self._sentences else ""

    @property
    def is_long(self) -> bool:
        return len(self._sentences) > _SHORT_REPLY

    def advises_otherwise(self, other: "Conclusion") -> bool:
        """Whether either gives advice that the other does not."""
        if not self.advice and not other.advice:
            return False
        mine, theirs = _point(self.advice or self.ending), _point(other.advice or other.ending)
        return not (other._repeats(mine, theirs) or self._repeats(theirs, mine))

    def ends_otherwise(self, other: "Conclusion") -> bool:
        """Whether each ends on something that the other never says. One is enough where it ends on a turn."""
        unsaid = [one for one, rest in ((self, other), (other, self)) if not rest._says(one.ending)]
        if len(unsaid) == 1:
            return bool(_TURNS.match(unsaid[0].ending))
        return bool(unsaid)

    def _says(self, sentence: str) -> bool:
        point = _point(sentence)
        return any(self._repeats(point, own) for own in self._claims)

    def _repeats(self, point: StatedPoint, own: StatedPoint) -> bool:
        """Whether a claim of this reply makes the point, perhaps leaving out words that the reply uses elsewhere."""
        if not own.about:
            return point == own
        return point.negated == own.negated and own.about <= point.about <= self._terms


def _point(sentence: str) -> StatedPoint:
    """What a sentence claims, apart from the words that announce it as advice."""
    return claim(_AGAINST.sub("not", _FRAMING.sub("", sentence)))
