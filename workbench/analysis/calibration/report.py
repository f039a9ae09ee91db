"""A calibration as JSON, and the words that the command and the window share."""

from collections.abc import Iterator

import msgspec

from workbench.analysis.calibration.result import Calibration, LabelComparison
from workbench.document.values import Json
from workbench.results import sample

FIGURES = "Labels", "Kappa (95%)", "True passes", "False passes", "False failures", "True failures", "Errors"


def report(found: Calibration, min_kappa: float | None) -> dict[str, Json]:
    """The first judge's figures also stand at the top."""
    judges = []
    for judge, (name, usage) in enumerate(found.judges):
        rates = msgspec.to_builtins({check or "": rate for check, rate in found.true_rates(judge).items()})
        checks = [
            {"name": check, **_figures(found, judge, check), "true_pass_rate": rates.get(check)}
            for check in found.checks
        ]
        overall = _figures(found, judge, None)
        judges.append({"model": name, **overall, "usage": usage, "checks": checks, "true_pass_rate": rates.get("")})
    ok, message = found.conclusion(min_kappa)
    return {
        "suite": found.suite,
        "ok": ok,
        "message": message,
        "min_kappa": min_kappa,
        **judges[0],
        **found.counts,
        "judges": judges,
        "review": [{"id": item.case.id, "why": why} for item, why in found.review()],
        "disagreements": [entry for each in found.listed() for entry in _disagreements(found, each)],
        "own_judges": list(found.own_judges),
    }


def figures_row(found: Calibration, judge: int, check: str | None) -> list[object]:
    """The cells under FIGURES, for a check or for the whole output."""
    own, implied = found.agreement(judge, check), found.implied_failures(judge, check)
    labels = own.compared + own.errors
    false_failures = str(own.false_failures + implied)
    if implied:
        false_failures += f" ({implied} by whole labels)"
    kappa = own.kappa_text if labels else "no labels"
    return [labels, kappa, own.true_passes, own.false_passes, false_failures, own.true_failures, own.errors]


def rate_lines(found: Calibration) -> list[str]:
    """The true pass rate by each judge, where there is a random sample."""
    lines = []
    for judge, (name, _) in enumerate(found.judges):
        for line in sample.rate_lines(found.true_rates(judge)):
            lines.append(f"{name}: {line}" if len(found.judges) > 1 else line)
    return lines


def caution(found: Calibration) -> str:
    """What a reader must know before quoting the figures, if anything."""
    doubtful = sum(each.label.queue == "doubtful" for each in found.listed())
    if not doubtful:
        return ""
    return (
        f"The doubtful queue gave {doubtful:,} of these labels. It picks hard cases, so they are no fair sample, "
        "and agreement on other outputs may differ."
    )


def _figures(found: Calibration, judge: int, check: str | None) -> dict[str, Json]:
    own, implied = found.agreement(judge, check), found.implied_failures(judge, check)
    figures = {"kappa": own.kappa, "interval": own.interval, **own._asdict()}
    figures["labels"] = own.compared + own.errors
    figures["doubtful_labels"] = sum(each.label.queue == "doubtful" for each in found.comparisons[check])
    if check is not None:
        figures["false_failures"] += implied
        figures["implied_false_failures"] = implied
    return figures


def _disagreements(found: Calibration, comparison: LabelComparison) -> Iterator[dict[str, Json]]:
    for judge, (name, _) in enumerate(found.judges):
        if comparison.disagrees(judge):
            deciding = comparison.deciding(judge)
            yield {
                "id": comparison.item.case.id,
                "check": comparison.check,
                "model": name,
                "why": comparison.standing,
                "note": comparison.label.note,
                "reasoning": {check.name: found.reasoning(comparison.item, check.name, judge) for check in deciding},
            }
