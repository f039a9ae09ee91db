"""`workbench calibrate`."""

import sys
from argparse import ArgumentParser, Namespace

from workbench.analysis.calibration.measure import calibrate, needed_kappa
from workbench.analysis.calibration.report import FIGURES, caution, figures_row, rate_lines, report
from workbench.analysis.calibration.result import STANDINGS, Calibration
from workbench.cli.measuring import announcing, declare_measuring, suite_job
from workbench.cli.terminal import say, say_columns, say_json, say_rest
from workbench.results.descriptions import shortened
from workbench.runs.own_judge import own_judge_warning

CASES_SHOWN = 20
REASONING_SHOWN = 600


def declare(parser: ArgumentParser) -> None:
    declare_measuring(parser)
    add = parser.add_argument
    add("--min-kappa", type=float, metavar="K", help="fail below this kappa, in place of the suite's min_kappa")
    add("--versus", action="append", default=[], metavar="[ROLE=]M", help="also judge the same outputs with this model")
    add("--random-sample", action="store_true", help="declare the labels a random sample, for the true pass rate")


def main(arguments: Namespace) -> bool:
    job = suite_job(arguments)
    gate = needed_kappa(job, arguments.min_kappa)
    found = calibrate(job, announcing(), arguments.versus, random_sample=arguments.random_sample)
    for model in found.own_judges:
        say(own_judge_warning(model), "warning", sys.stderr)
    ok, message = found.conclusion(gate)
    if arguments.json:
        say_json(report(found, gate))
    else:
        _summarise(found)
        say(message, "pass" if ok else "fail")
    return ok


def _summarise(found: Calibration) -> None:
    _say_disagreements(found)
    doubts: list[list[object]] = [[why, item.case.id] for item, why in found.review() if STANDINGS[why]]
    if doubts:
        say_columns(doubts[:CASES_SHOWN])
        say_rest(len(doubts), CASES_SHOWN, end="\n\n")
    for judge, (name, usage) in enumerate(found.judges):
        if usage.calls:
            say(f"{name}: {usage}")
        rows: list[list[object]] = [["", *FIGURES], ["Overall", *figures_row(found, judge, None)]]
        say_columns(rows + [[f"  {check}", *figures_row(found, judge, check)] for check in found.checks])
    for line in rate_lines(found):
        say(line)
    if warning := caution(found):
        say(warning, "warning")
    say(", ".join(f"{count:,} {word}" for word, count in found.counts.items()))


def _say_disagreements(found: Calibration) -> None:
    wrong = [each for each in found.listed() if not STANDINGS[each.standing]]
    for comparison in wrong[:CASES_SHOWN]:
        scope = f" ({comparison.check})" if comparison.check else ""
        say(f"{comparison.standing}  {comparison.item.case.id}{scope}", "fail")
        if comparison.label.note:
            _say_indented(f"Your note: {comparison.label.note}")
        for judge, (name, _) in enumerate(found.judges):
            by = f", by {name}" if len(found.judges) > 1 else ""
            for check in comparison.deciding(judge) if comparison.disagrees(judge) else ():
                said = found.reasoning(comparison.item, check.name, judge)
                _say_indented(f"{check.name} ({check.status}{by}): {said}".removesuffix(": "))
    if wrong:
        say("")
        say_rest(len(wrong), CASES_SHOWN, end="\n\n")


def _say_indented(text: str) -> None:
    say("  " + shortened(" ".join(text.split()), REASONING_SHOWN))
