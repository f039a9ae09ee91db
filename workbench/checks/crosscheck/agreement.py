"""Which responses agree, on what, and where they part."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Literal, TypeAlias

from workbench.checks.crosscheck.conclusions import Conclusion
from workbench.checks.crosscheck.reply_text import StatedPoint, jaccard, key_phrases, number_set, word_set
from workbench.checks.crosscheck.result import Divergence, Response

Comparison: TypeAlias = Literal["answers", "lexical"]

_PAIRS_WEIGHT = 0.7
# Replies whose working parts only at the end are closer than those with nothing in common, but far from agreeing.
_WORKING_WEIGHT = 0.1
_LONGEST_POSITION = 160


class ResponseAgreement:
    """Of responses that succeeded, each known by its index."""

    def __init__(self, responses: Sequence[Response], comparison: Comparison, threshold: float) -> None:
        self._responses, self._lexical, self._threshold = responses, comparison == "lexical", threshold
        self.answers = [None if self._lexical else response.answer for response in responses]
        self._words = [word_set(response.text) for response in responses]
        self._numbers = [number_set(response.text) for response in responses]
        self._phrases = [key_phrases(response.text) for response in responses]
        self._conclusions = [Conclusion(response.text) for response in responses]
        self.everyone = range(len(responses))
        self._pairs = {pair: self._compare(*pair) for pair in combinations(self.everyone, 2)}
        self.support = [sum(self.agree(one, other) for other in self.everyone) for one in self.everyone]
        """How many agree with each, itself included."""

    def agree(self, one: int, other: int) -> bool:
        return one == other or self._pairs[min(one, other), max(one, other)][0]

    def groups(self) -> list[list[int]]:
        """Largest first, then earliest. Each begins with the response that its other members agree with."""
        groups: list[list[int]] = []
        for index in sorted(self.everyone, key=lambda index: -self.support[index]):
            if group := next((group for group in groups if self.agree(group[0], index)), None):
                group.append(index)
            else:
                groups.append([index])
        return groups

    def ratio(self) -> float:
        if not self._pairs:
            return 0.0
        pairs = fmean(similarity for _, similarity in self._pairs.values())
        if any(self.answers):
            return pairs
        phrases = len(set().union(*self._phrases))
        return _PAIRS_WEIGHT * pairs + (1 - _PAIRS_WEIGHT) * (len(self._shared()) / phrases if phrases else pairs)

    def consensus_points(self) -> tuple[str, ...]:
        if not self._pairs:
            return ()
        unanimous = self.answers[0] and all(agreed for agreed, _ in self._pairs.values())
        return tuple(dict.fromkeys([*([self.position(0, 0)] if unanimous else []), *self._shared()]))

    def divergences(self) -> tuple[Divergence, ...]:
        groups = self.groups()
        return tuple(
            Divergence(
                tuple(self._responses[index].agent for index in group),
                self.position(group[0], groups[0][0]),
                self.position(groups[0][0], group[0]),
            )
            for group in groups[1:]
        )

    def position(self, index: int, other: int) -> str:
        """The final answer, or else a sentence that sets the response apart from the other."""
        answer, conclusion = self.answers[index], self._conclusions[index]
        parting = "" if self.agree(index, other) else self._parting(index, other)
        is_detail = answer and answer.guessed and parting and (conclusion.advice or conclusion.is_long)
        if answer and not is_detail:
            return answer.text
        own = (sentence for key, sentence in self._phrases[index].items() if key not in self._phrases[other])
        said = self._denial(index, other) or parting or next(own, self._responses[index].text)
        return said if len(said) <= _LONGEST_POSITION else said[:_LONGEST_POSITION] + "…"

    def _shared(self) -> list[str]:
        first, *others = self._phrases
        return [sentence for key, sentence in first.items() if all(key in other for other in others)]

    def _denial(self, index: int, other: int) -> str:
        """A sentence of one response whose negation is in the other."""
        mine, theirs = self._phrases[index], self._phrases[other]
        denied = (key for key in mine if key not in theirs and StatedPoint(key.about, not key.negated) in theirs)
        return next((mine[key] for key in denied), "")

    def _parting(self, index: int, other: int) -> str:
        """What one response concludes, where the other concludes something else."""
        mine, theirs = self._conclusions[index], self._conclusions[other]
        if self._lexical:
            return ""
        if mine.advises_otherwise(theirs):
            return mine.advice or mine.ending
        return mine.ending if mine.ends_otherwise(theirs) else ""

    def _compare(self, one: int, other: int) -> tuple[bool, float]:
        """Whether they agree, and their similarity."""
        first, second = self.answers[one], self.answers[other]
        apart = False, _WORKING_WEIGHT * jaccard(self._numbers[one], self._numbers[other])
        overlap = jaccard(self._words[one], self._words[other])
        if self._responses[one].text == self._responses[other].text and not (first and second):
            return True, 1.0
        if first and second:
            agreed = first.same(second)
            if agreed and (first.guessed or second.guessed):
                agreed = not self._share_only_a_detail(one, other, overlap)
            return (True, 1.0) if agreed else apart
        answer = first or second
        if not self._lexical and ((answer and answer.kind != "statement") or self._denial(one, other)):
            return apart
        if overlap >= self._threshold and self._parting(one, other):
            return apart
        return overlap >= self._threshold, overlap

    def _share_only_a_detail(self, one: int, other: int, overlap: float) -> bool:
        """Whether two replies with the same guessed answer advise differently, or run alike and then end apart."""
        mine, theirs = self._conclusions[one], self._conclusions[other]
        if mine.advice and theirs.advice and mine.advises_otherwise(theirs):
            return True
        run_alike = mine.is_long and theirs.is_long and overlap >= self._threshold
        return run_alike and bool(self._parting(one, other))
