"""From a suite's labelled cases to a draft: code checks first, and models only for what those leave uncaught."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import msgspec

from workbench.analysis.drafting.candidates import JUDGE, Bench, Candidate
from workbench.analysis.drafting.choosing import Chooser, share_inputs
from workbench.analysis.drafting.judged import from_note, ready_made
from workbench.analysis.drafting.proposing import Proposer
from workbench.analysis.drafting.result import Draft, Figures
from workbench.analysis.measuring import Measurer
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.labels import Label
from workbench.document.model import Project
from workbench.models.base import ModelSetupError
from workbench.models.names import DEFAULT_ROLES, LOCAL
from workbench.models.roles import Roles
from workbench.results.snapshot import Scope
from workbench.runs.checking import suite_cases
from workbench.runs.options import Options

FEWEST_OF_EACH = 3
_SAMPLE_OF_EACH = 8
_MOST_NOTES = 6


def draft(
    project: Project,
    suite: str,
    measurer: Measurer | None = None,
    options: Options | None = None,
    stage: Callable[[str], None] = lambda sentence: None,
) -> Draft:
    """Draft a validator from the suite's recorded outputs and their labels. `stage` hears what is being tried.

    The judge is the model in `options`, or else the project's, or else the local one. Nothing is written.
    """
    measurer, options = measurer or Measurer(), options or Options()
    roles = Roles({**DEFAULT_ROLES, **project.models}, options.scope.model)
    roles.check_override([JUDGE], [JUDGE])
    cases = _labelled(project, suite)
    failures = sum(case.label == "fail" for case in cases)
    if min(failures, len(cases) - failures) < FEWEST_OF_EACH:
        return Draft(
            f"No validator was drafted. Of the recorded outputs, {len(cases) - failures:,} are labelled pass and "
            f"{failures:,} fail. It takes at least {FEWEST_OF_EACH} of each, and about 20 labels in all."
        )
    judging = Project(models={JUDGE: roles.model_for(JUDGE)}, path=project.path)
    bench = Bench(cases, judging, replace(options, scope=Scope()), measurer)
    if options.scope.model is not None:
        bench.models.require(JUDGE)
    stage(f"Trying checks that need no model on {len(cases):,} labelled outputs.")
    search = _DraftSearch(bench, measurer, stage)
    search.try_models()
    return replace(search.result(), saw_sample=any(map(_may_be_sampled, cases)))


def _may_be_sampled(case: Case) -> bool:
    return any(label.verdict and label.queue != "doubtful" for label in (case.stored_label(), *case.check_labels))


def _labelled(project: Project, name: str) -> list[Case]:
    """The cases whose recorded output has a label. One that must fail counts as a failure."""
    cases = []
    for case in suite_cases(project, replace(project.suites[name], validator="")):
        label = Label("fail", case.label_note) if case.must_fail else _whole_label(case)
        if label and case.output is not None:
            cases.append(msgspec.structs.replace(case, label=label.verdict, label_note=label.note, must_fail=False))
    return cases


def _whole_label(case: Case) -> Label | None:
    """Without a label of its own, an output fails if one of its checks does. A check that passes implies nothing."""
    of_checks = (case.label_on(case.output, label.check) for label in case.check_labels)
    failed = [label for label in of_checks if label and label.verdict == "fail"]
    whole = case.label_on(case.output)
    if not failed or (whole and whole.verdict == "pass"):
        return whole
    # A note may stand without a label, but that of a stale label speaks of another output.
    own_note = case.label_note if whole or not case.label else ""
    return Label("fail", own_note or "\n".join(label.note for label in failed if label.note))


class _DraftSearch:
    def __init__(self, bench: Bench, measurer: Measurer, stage: Callable[[str], None]) -> None:
        self._bench, self._measurer, self._stage = bench, measurer, stage
        self._places = range(len(bench.cases))
        self._chooser = Chooser(bench, Proposer(bench).candidates)
        self._choice = self._chooser.choice()
        self._not_tried: list[str] = []
        self._judged: list[Candidate] = []
        self._can_chat = any(model != LOCAL for model in bench.models.judges(JUDGE))

    def try_models(self) -> None:
        """A judge that cannot be asked leaves the draft as it stands."""
        waiting = list(ready_made(self._bench.cases))
        try:
            while waiting and self._is_worth_asking():
                self._bench.models.require(JUDGE)
                self._try(waiting[0])
                del waiting[0]
            self._try_notes()
        except ModelSetupError as error:
            names = [f'"{candidate.name}"' for candidate in waiting] + ["criteria from the notes"] * self._can_chat
            self._not_tried.append(f"Not tried, because the judge could not be asked: {', '.join(names)}. {error}")

    def _is_worth_asking(self) -> bool:
        """A judge is kept only for two catches or more."""
        return len(self._choice.uncaught) > 1

    def _try_notes(self) -> None:
        cases, read = self._bench.cases, set[str]()
        while notes := [note for at in self._choice.uncaught if (note := cases[at].label_note) and note not in read]:
            if not self._is_worth_asking():
                return
            if not self._can_chat:
                self._not_tried.append("No criteria were drawn from the notes, because that takes a chat model.")
                return
            if len(read) == _MOST_NOTES:
                self._not_tried.append(f"Criteria were drawn from {_MOST_NOTES} of the notes, and from no more.")
                return
            note = max(dict.fromkeys(notes), key=notes.count)
            read.add(note)
            self._stage("Drawing criteria from a note.")
            sources = [place for place in self._places if cases[place].label_note == note]
            for candidate in self._criteria(note):
                if self._is_worth_asking():
                    self._try(candidate, sources)

    def _criteria(self, note: str) -> list[Candidate]:
        self._bench.models.require(JUDGE)
        try:
            return from_note(note, self._bench.cases, self._bench.models, self._measurer.stop)
        except WorkbenchError as error:
            if self._bench.models.stopped or self._measurer.stop.is_set():
                raise
            self._not_tried.append(f"No criterion was drawn from one of the notes. {error}")
            return []

    def _try(self, candidate: Candidate, sources: Sequence[int] = ()) -> None:
        """On a sample first, and on every case only if it shows promise there."""
        bench = self._bench
        sample = _some(self._choice.uncaught) + _some(bench.labelled("pass", self._places))
        self._stage(f'Trying "{candidate.name}" on a sample of {len(sample)}.')
        bench.run_judged(candidate, sample)
        statuses = bench.statuses(candidate)
        found = Figures.of((bench.cases[place].label or "", statuses[place]) for place in sample)
        if found.abstentions == len(sample):
            self._not_tried.append(f'"{candidate.name}" ended in an error on a sample. {bench.last_error}')
        if found.catches * found.good <= found.false_alarms * found.failures:
            return
        self._stage(f'Trying "{candidate.name}" on all {len(bench.cases):,}.')
        bench.run_judged(candidate, self._places)
        self._judged.append(candidate)
        self._chooser.offer(candidate, sources)
        self._choice = self._chooser.choice()

    def result(self) -> Draft:
        cases, (checks, figures, uncaught) = self._bench.cases, self._choice
        if checks:
            message = (
                f"Drafted {len(checks)} check{'s' * (len(checks) > 1)} from {len(cases):,} labels. Cross-validated, "
                f"the validator catches {figures.catches:,} of {figures.failures:,} failures, and fails "
                f"{figures.false_alarms:,} of {figures.good:,} good outputs."
            )
        else:
            message = (
                f"No validator was drafted. No check told the {figures.failures:,} failures from the {figures.good:,} "
                "good outputs clearly better than chance. Check the labels, or label more outputs."
            )
        if not share_inputs(cases) and any(case.question for case in cases):
            message += " The cases have too few inputs to split by, so the figures hold for these inputs alone."
        asks = any(check.node == candidate.node for check in checks for candidate in self._judged)
        models = {JUDGE: self._bench.models.roles.model_for(JUDGE)} if asks else {}
        return Draft(message, checks, figures, [cases[place] for place in uncaught], self._not_tried, models)


def _some(places: Sequence[int]) -> list[int]:
    return Random(0).sample(places, min(len(places), _SAMPLE_OF_EACH))
