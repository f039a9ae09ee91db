"""Checking claims against data, whoever read them."""

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec.structs import replace

from workbench.checks.narrative import claims as kinds
from workbench.checks.narrative.checking import changes, figures, relations, scope, trends
from workbench.checks.narrative.checking.outcomes import unchecked
from workbench.checks.narrative.claims import Reading, first_reading
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.report import Confirmed, NarrativeFinding, Outcome, Report, Unchecked
from workbench.checks.narrative.settings import DEFAULTS, Settings

_OfMetric = kinds.Trend | kinds.Extreme | kinds.Framing | kinds.Value | kinds.Change
_OfData = kinds.Span | kinds.Coverage | kinds.Correlation | kinds.Cause | kinds.Pattern | kinds.Gap | kinds.Comparison


def check_claims(claims: Iterable[Reading], text: str, data: Data, settings: Settings = DEFAULTS) -> Report:
    claims = list(claims)
    found = [_check(claim, text, data, settings) for claim in claims]
    for at, claim in enumerate(claims):
        if isinstance(claim, kinds.Pattern) and isinstance(found[at], Confirmed):
            found[at] = relations.doubt_denial(claim, claims, data) or found[at]
    shown = _shown_metrics(claims, found, data)
    for at, claim in enumerate(claims):
        if isinstance(claim, kinds.Either) and claim.needs:
            found[at] = _check(_settled(claim, shown[claim.needs]), text, data, settings)
    outcomes = dict.fromkeys([*found, scope.missing_caveat(claims, data, settings)])
    return Report(
        tuple(outcome for outcome in outcomes if isinstance(outcome, NarrativeFinding)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Confirmed)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Unchecked)),
        settings.allow_unchecked,
    )


def _shown_metrics(claims: Sequence[Reading], found: Sequence[Outcome | None], data: Data) -> dict[str, set[str]]:
    """The metrics that a text shows itself to speak of, in each way that a claim with an unknown subject may need."""
    outcomes = zip(map(first_reading, claims), found, strict=True)
    confirmed = [(claim, item.metric) for claim, item in outcomes if isinstance(item, Confirmed)]
    told = {claim.metric for claim in claims if isinstance(claim, kinds.Trend)}
    measured = {name for claim, name in confirmed if name and isinstance(claim, kinds.Value | kinds.Change | kinds.Gap)}
    linked = {name for claim, _ in confirmed if isinstance(claim, kinds.Correlation) for name in (claim.a, claim.b)}
    return {"figure": measured - told, "mention": (measured | linked) - told, "no rival": {*data.metrics} - told}


def _settled(claim: kinds.Either, shown: set[str]) -> kinds.Either:
    """Its plain reading is for the one metric that is shown, if there is just one."""
    own = [reading for reading in claim.readings[: claim.plain] if getattr(reading, "metric", None) in shown]
    if len(own) == 1 and claim.needs == "figure":
        return replace(claim, readings=tuple(own), plain=1, needs="", doubt="")
    return replace(claim, readings=tuple(dict.fromkeys([*own, *claim.readings])), plain=int(len(own) == 1), needs="")


def _check(claim: Reading, text: str, data: Data, settings: Settings) -> Outcome | None:
    match claim:
        case kinds.Caveat() | kinds.Hedge():
            return None
        case kinds.Unclear():
            return unchecked(claim, claim.why)
        case kinds.Either():
            return _check_either(claim, text, data, settings)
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
    outcomes = (_check(reading, text, data, settings) for reading in claim.readings)
    plain = list(islice(outcomes, 0 if claim.needs else claim.plain))
    if confirmed := [outcome for outcome in plain if isinstance(outcome, Confirmed)]:
        return confirmed[0]
    if plain and isinstance(plain[0], Unchecked):
        return plain[0]
    wrong = [] if claim.doubt else [item for item in (*plain, *outcomes) if isinstance(item, NarrativeFinding)]
    if len(wrong) < len(claim.readings):
        return unchecked(claim, claim.doubt or "It is not clear what this is about. On one reading it may be right.")
    is_of_one_metric = wrong[0].metric and all(item.metric == wrong[0].metric for item in wrong)
    if claim.plain == 1 or len(wrong) == 1 or is_of_one_metric:
        return wrong[0]
    message = f'"{text[claim.start : claim.end]}" fits none of the metrics that it could be about.'
    evidence = "; ".join(dict.fromkeys(item.evidence for item in wrong))
    return NarrativeFinding(wrong[0].category, claim.start, claim.end, message, evidence)
