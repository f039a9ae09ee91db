"""Fitting a score's threshold to the labels, from the scores that are known. No model is asked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import floor

from workbench.analysis.calibration.agreement import Agreement
from workbench.analysis.improving.study import Labelled, NotApplicable, SettingChange, Study
from workbench.analysis.improving.trial import Trial
from workbench.document.case import fingerprint
from workbench.models.names import LOCAL
from workbench.nodes.families.grounded import Grounded
from workbench.nodes.families.judged import Rubric
from workbench.nodes.scores import judge_score

FOLDS = 10
_MOST_DECIMALS = 15


def current_threshold(study: Study) -> tuple[str, float]:
    """The node that holds the check's threshold, and its value. Raises NotApplicable where none can be fitted."""
    study.require_one_output()
    holder = study.plan.outputs[study.check] if study.grounds.thresholded else study.grounds.step
    threshold = holder.node.pass_mark if isinstance(holder.node, Rubric) else getattr(holder.node, "threshold", None)
    if threshold is None or study.grounds.score_slot is None:
        raise NotApplicable(
            "This check gives a verdict with no score and threshold of its own, so there is none to fit."
        )
    if isinstance(study.judge, Grounded) and LOCAL in study.models:
        raise NotApplicable(
            "The local judge takes the threshold into account as it reads, so its scores cannot show what another "
            "threshold would do."
        )
    return holder.name, threshold


def fit_threshold(study: Study) -> Trial:
    """The threshold that all the labels suggest. Each is measured with one that was fitted without its fold."""
    node, current = current_threshold(study)
    negated = study.grounds.negated
    best = _best(study.labelled, current, negated)
    if best is None:
        raise NotApplicable(
            "No threshold can be fitted until both a pass and a fail are labelled, with scores that differ."
        )
    measured = [item for item in study.labelled if study.can_measure(item)]
    if not measured:
        raise NotApplicable("Every labelled output is an example, so none is left to measure on.")
    keys = sorted({item.key for item in measured}, key=fingerprint)
    fold_of = {key: at % FOLDS for at, key in enumerate(keys)}
    thresholds = []
    for fold in range(FOLDS):
        fitted = _best([item for item in study.labelled if fold_of.get(item.key) != fold], current, negated)
        thresholds.append(current if fitted is None else fitted)
    statuses = [_status(item, thresholds[fold_of[item.key]], negated) for item in measured]
    return Trial.of(SettingChange(node, "threshold", int(best) if best % 1 == 0 else best), measured, statuses)


def moved_by(study: Study, threshold: float) -> list[Labelled]:
    """The labelled outputs whose verdict this threshold turns, by score."""
    moved = [item for item in study.labelled if _status(item, threshold, study.grounds.negated) != item.status]
    return sorted(moved, key=lambda item: item.score or 0)


def _status(item: Labelled, threshold: float, negated: bool) -> str:
    if item.score is None:
        return item.status
    holds, _, _ = judge_score(item.score, threshold)
    return "pass" if holds != negated else "fail"


def _best(items: Sequence[Labelled], current: float, negated: bool) -> float | None:
    """The threshold with the highest kappa, and of several the nearest to the current one."""
    ranked = [(-kappa, abs(cut - current), cut) for cut, kappa in _cuts(items, current, negated)]
    return min(ranked)[-1] if ranked else None


def _cuts(items: Sequence[Labelled], current: float, negated: bool) -> Iterator[tuple[float, float]]:
    """A threshold in each gap between scores, with its kappa. So each fails some output, and passes another."""
    # By score, rounded as a threshold takes it, and by whether the label wants that score to reach the threshold.
    counts = Counter((float(f"{i.score:.15g}"), (i.label == "pass") != negated) for i in items if i.score is not None)
    high, low = (sum(n for (_, wanted), n in counts.items() if wanted == side) for side in (True, False))
    if not (high and low):
        return
    high_below = low_below = 0
    for lower, upper in pairwise(sorted({score for score, _ in counts})):
        high_below += counts[lower, True]
        low_below += counts[lower, False]
        kappa = Agreement(high - high_below, low - low_below, high_below, low_below, 0).kappa
        yield current if lower < current <= upper else _round_between(lower, upper), kappa or 0


def _round_between(lower: float, upper: float) -> float:
    """A number above `lower` and at most `upper`, near the middle and with few decimals."""
    middle = lower / 2 + upper / 2
    if lower % 1 == upper % 1 == 0:
        return min(floor(middle) + 1, upper)
    roundings = (round(middle, decimals) for decimals in range(_MOST_DECIMALS))
    return next((cut for cut in roundings if abs(cut - middle) <= (upper - lower) / 4), upper)
