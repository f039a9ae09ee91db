"""Choosing a few checks from the candidates, and measuring that choice on labels that it did not see."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil, log
from random import Random
from typing import NamedTuple

from workbench.analysis.drafting.candidates import CLOSE_FIT, PLAIN_FAULT, Bench, Candidate
from workbench.analysis.drafting.result import DraftedCheck, Figures
from workbench.document.case import Case, fingerprint
from workbench.document.model import Node
from workbench.results.chance import chance_of_so_few
from workbench.results.records import Status, worst_status

FOLDS = 10
FEWEST_GROUPS = 4
_MOST_CHECKS = 8
_MOST_FALSE_ALARMS = 0.15
"""As a share of the good outputs, for the whole validator."""
_FALSE_ALARM_COST = 1.5
_ABSTENTION_COST = 0.3
"""In catches, for a good output that no longer passes."""
_LUCKY_CATCHES, _MOST_LUCKY_CATCHES = 0.8, 2.5
"""With these, a plain fault needs one catch, a ready-made check two, and a close fit three."""
_LUCK_FOR_A_CHECK = 0.5
"""The most candidates that may be expected to do as well by luck."""
_LUCK_FOR_A_VALIDATOR = 0.01
"""The greatest chance that labels unrelated to its cross-validated verdicts would agree with them as well."""


class ChosenChecks(NamedTuple):
    """The checks chosen from all the labels. There are none unless the choice held up in cross-validation."""

    checks: list[DraftedCheck]
    figures: Figures
    uncaught: list[int]


class _Verdicts(NamedTuple):
    """A candidate, and the places of the cases that it does not pass."""

    candidate: Candidate
    catches: set[int]
    false_alarms: set[int]
    good_left_open: set[int]


def share_inputs(cases: Sequence[Case]) -> bool:
    """Whether there are inputs enough to split the cases by."""
    return len({fingerprint(case.question) for case in cases}) >= FEWEST_GROUPS


def folds_of(cases: Sequence[Case]) -> list[list[int]]:
    """Places, dealt so that failures are spread evenly. Cases that share an input, or else an output, stay together."""
    groups: dict[str, list[int]] = defaultdict(list)
    by_input = share_inputs(cases)
    for place, case in enumerate(cases):
        groups[fingerprint(case.question if by_input and case.question else case.output)].append(place)
    dealt = list(groups.values())
    Random(0).shuffle(dealt)
    dealt.sort(key=lambda group: sum(cases[place].label == "fail" for place in group))
    return [[place for group in dealt[fold::FOLDS] for place in group] for fold in range(min(FOLDS, len(dealt)))]


class Chooser:
    """Makes the choice in each fold, and on all the labels."""

    def __init__(self, bench: Bench, propose: Callable[[Sequence[int]], list[Candidate]]) -> None:
        self._bench, self._all = bench, list(range(len(bench.cases)))
        self._folds = folds_of(bench.cases)
        self._seen = [sorted(set(self._all) - set(fold)) for fold in self._folds] + [self._all]
        self._candidates = [propose(places) for places in self._seen]
        bench.run_code(candidate for candidates in self._candidates for candidate in candidates)

    def offer(self, candidate: Candidate, sources: Sequence[int] = ()) -> None:
        """Add one that has been run. If it was drawn from some cases, a fold must have seen one of them to use it."""
        for places, candidates in zip(self._seen, self._candidates, strict=True):
            if not sources or not set(sources).isdisjoint(places):
                candidates.append(candidate)

    def choice(self) -> ChosenChecks:
        """From the candidates so far. A check that catches nothing it did not learn from makes way for others."""
        unproven: set[str] = set()
        while True:
            offered = ([each for each in candidates if each.name not in unproven] for candidates in self._candidates)
            *in_folds, final = map(self._choose, self._seen, offered)
            held_out = {place: chosen for fold, chosen in zip(self._folds, in_folds, strict=True) for place in fold}
            whole = {place: self._status(chosen, place) for place, chosen in held_out.items()}
            if not self._beats_luck(whole):
                final = []
            checks = {each.name: self._measured(each.name, final, held_out) for each in final}
            # A leak or broken JSON is a fault even if it was seen once, and so in one fold alone.
            idle = {each.name for each in final if each.tries != PLAIN_FAULT and not checks[each.name].figures.catches}
            if not idle:
                break
            unproven |= idle
        failures = self._bench.labelled("fail", self._all)
        uncaught = [place for place in failures if self._status(final, place) != "fail"]
        return ChosenChecks(list(checks.values()), self._figures(whole), uncaught)

    def _measured(self, name: str, final: list[Candidate], held_out: Mapping[int, list[Candidate]]) -> DraftedCheck:
        """Each case is judged by the version of the check that was chosen without its fold, if one was."""
        statuses = {place: self._status(_of_name(chosen, name), place) for place, chosen in held_out.items()}
        return DraftedCheck(name, _joined(_of_name(final, name)), self._figures(statuses))

    def _status(self, chosen: Sequence[Candidate], place: int) -> Status:
        return worst_status({self._bench.statuses(candidate)[place] for candidate in chosen}, if_none="pass")

    def _figures(self, statuses: Mapping[int, Status]) -> Figures:
        return Figures.of((self._bench.cases[place].label or "", status) for place, status in statuses.items())

    def _beats_luck(self, statuses: Mapping[int, Status]) -> bool:
        """Copies of a case are no further evidence, so each counts once."""
        cases = self._bench.cases
        distinct = {fingerprint([case.question, case.output, case.label]): place for place, case in enumerate(cases)}
        found = self._figures({place: statuses[place] for place in distinct.values()})
        return _luck(found.catches, found.failures, found.false_alarms, found.good) <= _LUCK_FOR_A_VALIDATOR

    def _choose(self, places: Sequence[int], candidates: Sequence[Candidate]) -> list[Candidate]:
        """Each step adds the check that is worth the most beside those already chosen."""
        bad, good = set(self._bench.labelled("fail", places)), set(self._bench.labelled("pass", places))
        offered = [self._verdicts(candidate, bad, good) for candidate in candidates]
        chosen: list[_Verdicts] = []
        while offered and len(chosen) < _MOST_CHECKS:
            worths = ((_worth(each, chosen, len(bad), len(good)), each) for each in offered)
            useful = [(worth, each) for worth, each in worths if worth > 0]
            if not useful:
                break
            _, best = max(useful, key=lambda pair: (-_turn(pair[1].candidate), pair[0]))
            chosen.append(best)
            offered = [each for each in offered if not _are_rivals(each.candidate, best.candidate)]
        for each in list(chosen):
            others = [other for other in chosen if other is not each]
            if each.catches <= set().union(*(other.catches for other in others)):
                chosen = others
        return [each.candidate for each in chosen]

    def _verdicts(self, candidate: Candidate, bad: set[int], good: set[int]) -> _Verdicts:
        statuses = self._bench.statuses(candidate)
        failed = {place for place, status in statuses.items() if status == "fail"}
        return _Verdicts(
            candidate, failed & bad, failed & good, {place for place in good if statuses[place] == "error"}
        )


def _turn(candidate: Candidate) -> int:
    """Learned phrases, and close fits still more, take in failures of other kinds by accident. So they come later."""
    if candidate.tries < CLOSE_FIT:
        return 0
    return 1 if "parts" in candidate.node.settings else 2


def _worth(new: _Verdicts, chosen: Sequence[_Verdicts], failures: int, good: int) -> float:
    """Its further catches, less its harm and what luck would give. It is 0 or less for one not to keep."""
    caught = set().union(*(each.catches for each in chosen))
    alarmed = set().union(*(each.false_alarms for each in chosen))
    catches, false_alarms = len(new.catches - caught), len(new.false_alarms - alarmed)
    harm = _FALSE_ALARM_COST * false_alarms + _ABSTENTION_COST * len(new.good_left_open)
    # Where good outputs are few, each stands for more of them.
    harm *= max(1, failures / max(good, 1))
    if not catches or len(alarmed) + false_alarms > ceil(_MOST_FALSE_ALARMS * good):
        return 0
    tries = new.candidate.tries
    if tries * _luck(catches, failures - len(caught), false_alarms, good - len(alarmed)) > _LUCK_FOR_A_CHECK:
        return 0
    return catches - harm - min(_LUCKY_CATCHES * log(tries), _MOST_LUCKY_CATCHES)


def _luck(catches: int, failures: int, false_alarms: int, good: int) -> float:
    """The chance of so many catches in failing as many cases at random."""
    return chance_of_so_few(false_alarms, catches + false_alarms, good, failures + good)


def _of_name(candidates: Sequence[Candidate], name: str) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate.name == name]


def _are_rivals(one: Candidate, other: Candidate) -> bool:
    """Only one version of a check is kept, except that lists of phrases add up."""
    return one.name == other.name and "parts" not in one.node.settings


def _joined(versions: Sequence[Candidate]) -> Node:
    node = versions[0].node
    if len(versions) == 1:
        return node
    parts = [part for version in versions for part in version.node.settings["parts"]]
    return replace(node, settings={**node.settings, "parts": parts})
