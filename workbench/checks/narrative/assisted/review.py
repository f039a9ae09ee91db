"""A model's opinion of the whole narrative."""

import msgspec

from workbench.checks.narrative.assisted.exchange import Ask, UnreadableReply, decoded, fenced
from workbench.checks.narrative.data import Data, Metric
from workbench.checks.narrative.settings import Settings
from workbench.document.values import Json

PROFILE = """\
You are the last reader of a narrative before it is published. Hold it against the data and the thresholds, and \
report each place where a reader would come away believing something that the data does not show:
- a direction, figure or time span that differs from the data, or bad news told as good;
- a correlation given the wrong strength or sign, or told as cause and effect;
- a pattern that was not detected, or the denial of one that was;
- a sweeping conclusion from few days of data;
- few days of data, and no word of caution about it.
Wording, order, tone and fair rounding are the writer's own affair. Advice and hypotheticals claim nothing."""

_FORMAT = """\
Reply with one JSON object and nothing else: {"valid": true, "issues": []} if you have nothing to report, or else \
{"valid": false, "issues": ["..."]} with one sentence for each fault, saying what the text claims and what the data \
shows."""
_MOST_POINTS = 2000


class _ReviewReply(msgspec.Struct, forbid_unknown_fields=True):
    valid: bool
    issues: list[str]


async def review(text: str, data: Data, settings: Settings, profile: str, ask: Ask) -> list[str]:
    """The issues. The form of the reply is no part of the profile, so editing that cannot break it."""
    whole = sum(len(metric.series.values) for metric in data.metrics.values() if metric.series) <= _MOST_POINTS
    facts = {
        "about": data.about or None,
        "metrics": [_described(metric, whole) for metric in data.metrics.values()],
        "correlations": data.correlations,
        "detected patterns": data.patterns,
        "days covered": data.days,
    }
    parts = {"data": _given(facts), "thresholds": settings, "narrative": text}
    return _read_reply(await ask(fenced(f"{profile.strip() or PROFILE}\n\n{_FORMAT}", parts), _read_reply))


def _given(fields: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _described(metric: Metric, whole: bool) -> dict[str, Json]:
    fields = _given(msgspec.structs.asdict(metric))
    return fields if whole or not metric.series else fields | {"series": "Too long to show."}


def _read_reply(reply: str) -> list[str]:
    said = decoded(reply, _ReviewReply)
    issues = [issue.strip() for issue in said.issues]
    if not all(issues):
        raise UnreadableReply("One of its issues is empty.")
    if said.valid and issues:
        raise UnreadableReply("It calls the narrative valid, yet lists issues.")
    if not said.valid and not issues:
        raise UnreadableReply("It calls the narrative invalid, yet lists no issue.")
    return issues
