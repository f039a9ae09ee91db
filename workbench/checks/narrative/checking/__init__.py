"""Checking claims against data, whoever read them."""

from collections.abc import Iterable

from msgspec.structs import replace

from workbench.checks.narrative import claims as kinds
from workbench.checks.narrative.checking import changes, figures, relations, scope, trends
from workbench.checks.narrative.checking.outcomes import unchecked
from workbench.checks.narrative.claims import Reading, is_figure
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.report import Confirmed, NarrativeFinding, Outcome, Report, Unchecked
from workbench.checks.narrative.settings import DEFAULTS, Settings

_OfMetric = kinds.Trend | kinds.Extreme | kinds.Framing | kinds.Value | kinds.Change
_OfData = kinds.Span | kinds.Coverage | kinds.Correlation | kinds.Cause | kinds.Pattern | kinds.Gap | kinds.Comparison


def check_claims(claims: Iterable[Reading], text: str, data: Data, settings: Settings = DEFAULTS) -> Report:
    claims = list(claims)
    found = [_check(claim, text, data, settings) for claim in claims]
    measured = {
        item.metric
        for claim, item in zip(claims, found, strict=True)
        if isinstance(item, Confirmed) and is_figure(claim)
    }
    for at, claim in enumerate(claims):
        # A figure that fits shows that the text speaks of that metric, by a name of its own.
        if (
            isinstance(claim, kinds.Either)
            and claim.needs_figure
            and getattr(claim.readings[0], "metric", "") in measured
        ):
            found[at] = _check(replace(claim, likely=True), text, data, settings)
        elif isinstance(claim, kinds.Pattern) and isinstance(found[at], Confirmed):
            found[at] = relations.doubt_denial(claim, claims, data) or found[at]
    outcomes = dict.fromkeys([*found, scope.missing_caveat(claims, data, settings)])
    return Report(
        tuple(outcome for outcome in outcomes if isinstance(outcome, NarrativeFinding)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Confirmed)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Unchecked)),
        settings.allow_unchecked,
    )


def _check(claim: Reading, text: str, data: Data, settings: Settings) -> Outcome | None:
    match claim:
        case kinds.Caveat() | kinds.Hedge():
            return None
        case kinds.Unclear():
            return unchecked(claim, claim.why)
        case kinds.Either():
            return _check_either(claim, text, data, settings)
        case kinds.Guess():
            outcomes = (_check(reading, text, data, settings) for reading in claim.readings)
            return next((item for item in outcomes if isinstance(item, Confirmed)), unchecked(claim, claim.why))
        case kinds.Trend() | kinds.Extreme() | kinds.Framing() | kinds.Value() | kinds.Change():
            return _check_of_metric(claim, data, settings)
        case kinds.Absolute():
            return scope.check_absolute(claim, text, data, settings)
    return _check_of_data(claim, data, settings)


def _check_of_data(claim: _OfData, data: Data, settings: Settings) -> Outcome:
    match claim:
        case kinds.Span():
            return scope.check_span(claim, data)
        case kinds.Coverage():
            return scope.check_coverage(claim, data)
        case kinds.Correlation():
            return relations.check_correlation(claim, data, settings)
        case kinds.Cause():
            return relations.check_cause(claim, data)
        case kinds.Pattern():
            return relations.check_pattern(claim, data)
        case kinds.Gap():
            return changes.check_gap(claim, data, settings)
        case kinds.Comparison():
            return changes.check_comparison(claim, data)


def _check_of_metric(claim: _OfMetric, data: Data, settings: Settings) -> Outcome | None:
    if (metric := data.metrics.get(claim.metric)) is None:
        return unchecked(claim, f"The data has no statistics for {claim.metric}.")
    match claim:
        case kinds.Trend():
            return trends.check_trend(claim, metric, data, settings)
        case kinds.Extreme():
            return trends.check_extreme(claim, metric)
        case kinds.Framing():
            return trends.check_framing(claim, metric, settings)
        case kinds.Value():
            return figures.check_value(claim, metric, data, settings)
        case kinds.Change():
            return changes.check_change(claim, metric, settings)


def _check_either(claim: kinds.Either, text: str, data: Data, settings: Settings) -> Outcome | None:
    outcomes = [_check(reading, text, data, settings) for reading in claim.readings]
    wrong = [outcome for outcome in outcomes if isinstance(outcome, NarrativeFinding)]
    if claim.doubt and len(wrong) == len(outcomes):
        return unchecked(claim, claim.doubt)
    if claim.likely and (len(wrong) == len(outcomes) or outcomes[0] not in wrong):
        return outcomes[0]
    if len(wrong) < len(outcomes):
        return unchecked(claim, "It is not clear what this is about, and on one reading it may be right.")
    if len(wrong) == 1:
        return wrong[0]
    message = f'"{text[claim.start : claim.end]}" fits none of the metrics that it could be about.'
    return NarrativeFinding(
        wrong[0].category, claim.start, claim.end, message, "; ".join(item.evidence for item in wrong)
    )
