"""Checks of how much of a reference's wording a text has. They know nothing of meaning."""

from collections import Counter
from typing import Annotated

from workbench.checks.text import treebank
from workbench.checks.text.verbatim import code_units, verbatim_text
from workbench.document.values import Json, brief
from workbench.nodes.base import REASON, RESULT, NodeType, Spec, setting
from workbench.nodes.families.text_checks import MAX_SIMILARITY_LENGTH
from workbench.nodes.ports import NodeError, Port
from workbench.nodes.scores import judge_score

Reference = Annotated[str, setting("What to compare with, when that input is not wired.", "text")]

_INPUTS = (
    Port("actual", doc="The text under test. Any other value is read as JSON without spaces."),
    Port("expected", doc="What to compare with.", from_setting=True),
)


class EditDistance(NodeType, frozen=True):
    """Checks that a text is within so many edits of another. An edit adds, removes or changes one character.

    Nothing is trimmed or normalised. Characters are counted in UTF-16, so most emoji are two.
    """

    spec = Spec(
        "edit_distance",
        "Edit Distance",
        "Checks",
        "pencil-ruler",
        _INPUTS,
        (RESULT, REASON),
        words=("levenshtein", "typos"),
    )

    expected: Reference = ""
    max: Annotated[int, setting("The most edits allowed.", ge=0)] = 5

    def summary(self) -> str:
        return f"at most {self.max} from {brief(self.expected)}" if self.expected else f"at most {self.max}"

    def run(self, actual: Json, expected: Json) -> tuple[bool, str]:
        from rapidfuzz.distance import Levenshtein

        a, b = verbatim_text(actual), verbatim_text(expected)
        if max(len(a), len(b)) > MAX_SIMILARITY_LENGTH:
            raise NodeError(f"Edit Distance takes texts of up to {MAX_SIMILARITY_LENGTH:,} characters.")
        edits = Levenshtein.distance(code_units(a), code_units(b), score_cutoff=min(self.max, 2 * len(a + b)))
        if edits > self.max:
            return False, f"The distance of {brief(a)} from {brief(b)} is over {self.max}."
        return True, f"The distance from {brief(b)} is {edits}."


class WordOverlap(NodeType, frozen=True):
    """Checks that two texts share their words, in any order and letter case. The score is ROUGE-1's F1.

    Words are cut as in the Penn Treebank: most marks count as words, but a full stop does so only at the text's end. A
    repeated word counts as often as both texts have it.
    """

    spec = Spec(
        "word_overlap",
        "Word Overlap",
        "Checks",
        "set-center",
        _INPUTS,
        (RESULT, Port("score", "number", "From 0, no word shared, to 1, the same words."), REASON),
        words=("rouge", "f1"),
    )

    expected: Reference = ""
    threshold: Annotated[float, setting("The lowest score that passes.", gt=0, le=1)] = 0.75
    unrounded: Annotated[
        bool,
        setting("Keep the specks of binary arithmetic, as promptfoo does. A score on the threshold may then fail."),
    ] = False

    def summary(self) -> str:
        return f"at least {self.threshold:g}"

    def run(self, actual: Json, expected: Json) -> tuple[bool, float, str]:
        given, wanted = (Counter(treebank.tokens(verbatim_text(text))) for text in (actual, expected))
        if not wanted:
            raise NodeError("The expected text is empty, so nothing is compared.")
        shared = (given & wanted).total()
        score = _harmonic_mean(shared / given.total(), shared / wanted.total()) if shared else 0.0
        if self.unrounded and score < self.threshold:
            return False, score, f"The score, {score}, is below {self.threshold}."
        return judge_score(score, self.threshold)


def _harmonic_mean(precision: float, recall: float) -> float:
    low, high = sorted((precision, recall))
    return low * (2 / (1 + low / high))
