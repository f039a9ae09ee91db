"""Checking correlations, causes and patterns."""

from collections.abc import Sequence

from workbench.checks.narrative.checking.figures import agrees, figure_in_words
from workbench.checks.narrative.checking.outcomes import judged, unchecked
from workbench.checks.narrative.claims import BOUNDS, Cause, Correlation, Pattern, Reading
from workbench.checks.narrative.data import Data, folded_name
from workbench.checks.narrative.lexicon import name_words
from workbench.checks.narrative.names import ideas
from workbench.checks.narrative.report import Outcome, Unchecked
from workbench.checks.narrative.settings import Settings

_KINDS = ("shape ", "time ", "~")


def _coefficient(claim: Correlation | Cause, data: Data) -> float | None:
    return next((pair.r for pair in data.correlations if {pair.a, pair.b} == {claim.a, claim.b}), None)


def check_correlation(claim: Correlation, data: Data, settings: Settings) -> Outcome:
    if (r := _coefficient(claim, data)) is None:
        return unchecked(claim, f"The data has no correlation of {claim.a} with {claim.b}.")
    band = "strong" if abs(r) > settings.strong_above else "weak" if abs(r) < settings.weak_below else "moderate"
    sign = "negative" if r < 0 else "positive"
    fits = {"none": band == "weak", "meaningful": band != "weak"}
    tests = [fits.get(claim.strength, claim.strength == band)] if claim.strength else []
    tests += [claim.sign == sign and r != 0] if claim.sign else []
    if claim.r is not None and claim.relation in BOUNDS:
        tests.append(agrees(abs(r), claim.relation, abs(claim.r), 0) and (claim.r >= 0 or r < 0))
    elif claim.r is not None:
        tests.append(abs(claim.r - r) <= (0.05 if round(claim.r, 1) == claim.r else 0.01) + 1e-9)
    if not tests and band == "weak" and not claim.negated:
        return unchecked(claim, f"This does not say how strong the link is, and it is weak (r = {r:g}).")
    words = [claim.strength if claim.strength != "none" else None, claim.sign, "correlation"]
    article = "no" if claim.negated != (claim.strength == "none") else "a"
    said = f"{claim.a} and {claim.b} have {article} {' '.join(filter(None, words))}"
    said += "" if claim.r is None else f" of {figure_in_words(claim.r, '', claim.relation)}"
    holds = all(tests or [band != "weak"]) != claim.negated
    evidence = f"{claim.a} and {claim.b}: r = {r:g}"
    return judged(claim, holds, said, f"r = {r:g} is {band} and {sign}", evidence, "correlation_accuracy")


def check_cause(claim: Cause, data: Data) -> Outcome:
    if (r := _coefficient(claim, data)) is None:
        return unchecked(claim, "The data does not say what causes what.")
    said, found = (
        f"one of {claim.a} and {claim.b} causes the other",
        f"a correlation (r = {r:g}) does not show causation",
    )
    return judged(claim, False, said, found, f"{claim.a} and {claim.b}: r = {r:g}", "correlation_accuracy")


def check_pattern(claim: Pattern, data: Data) -> Outcome:
    if data.patterns is None:
        return unchecked(claim, "The data does not say which patterns were detected.")
    listed = ", ".join(data.patterns) or "none"
    found, evidence = f"the patterns detected are: {listed}", f"Detected: {listed}"
    if claim.count is not None:
        said = "there is only one pattern" if claim.count == 1 else f"there are {claim.count} patterns"
        return judged(claim, len(data.patterns) == claim.count, said, found, evidence, "pattern_validity")
    fits = [not claim.name or _is_same(claim.name, name) for name in data.patterns]
    if None in fits and True not in fits:
        return unchecked(claim, f'This may be another way to name "{data.patterns[fits.index(None)]}".')
    said = f'the pattern "{claim.name}"' if claim.name else "any pattern" if claim.negated else "a pattern"
    said = f"there is {'no sign of ' * claim.negated}{said}"
    return judged(claim, any(fits) != claim.negated, said, found, evidence, "pattern_validity")


def doubt_denial(claim: Pattern, claims: Sequence[Reading], data: Data) -> Unchecked | None:
    """A pattern that is denied may be, in other words, a detected one that the text does not speak of."""
    affirmed = [other.name for other in claims if isinstance(other, Pattern) and other.name and not other.negated]
    for name in data.patterns or () if claim.negated and claim.name else ():
        if _may_be(claim.name, name) and not any(_is_same(other, name) for other in affirmed):
            return unchecked(claim, f'This may be another way to name "{name}".')
    return None


def _may_be(said: str, name: str) -> bool:
    """Nothing known sets the two apart: no shape, time or metric that both have, and differently."""
    ours, theirs = (frozenset[str]().union(*ideas(name_words(words))) for words in (said, name))
    for kind in _KINDS:
        own, other = ({key for key in keys if key.startswith(kind)} for keys in (ours, theirs))
        if own and other and not own & other:
            return False
    return True


def _is_same(said: str, name: str) -> bool | None:
    if folded_name(said) == folded_name(name):
        return True
    ours, theirs = ideas(name_words(said)), ideas(name_words(name))
    extra = [idea for idea in ours if not any(idea & other for other in theirs)]
    missing = [idea for idea in theirs if not any(idea & other for other in ours)]
    if len(extra) == len(ours):
        return False
    shared = [idea for idea in ours if idea not in extra]
    only_shape = all(any(key.startswith("shape ") for key in idea) for idea in shared)
    if not extra and missing and only_shape:
        return None
    if not extra or not missing:
        return True
    # Names that differ in their shape, their time or their metric are of different patterns.
    kinds = [
        {kind for idea in side for key in idea for kind in _KINDS if key.startswith(kind)} for side in (extra, missing)
    ]
    same_time = any(key.startswith("time ") for idea in shared for key in idea)
    clashes = (kinds[0] & kinds[1]) - ({"time "} if same_time else set())
    return False if clashes or only_shape else None
