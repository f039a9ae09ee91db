"""One check of a calibration: the node that decides it, and its labelled outputs in two parts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from msgspec import UNSET

from workbench.analysis.calibration.result import Calibration, Judged
from workbench.analysis.measuring import Measurer, job_on, measured_suite
from workbench.checks.examples import content_key
from workbench.document import edits
from workbench.document.case import fingerprint
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.labels import Label
from workbench.document.model import Node, Project
from workbench.document.values import Json
from workbench.engine import editing
from workbench.engine.catalog import upstream
from workbench.engine.outcomes import Grounds, grounds_of, inputs_of
from workbench.engine.plan import Plan
from workbench.engine.trace import Trace
from workbench.models.names import LOCAL
from workbench.nodes.base import NodeType
from workbench.nodes.prompts import Prompts
from workbench.nodes.settings import named_by
from workbench.results.given import with_output
from workbench.results.records import CaseResult
from workbench.runs.job import Job
from workbench.runs.masking import was_masked

WORDINGS = ("expectation", "criteria")
"""The settings in which a user words a judge's question."""

_LEARNING_ORDER = {"doubtful": 0, "random": 2}
"""Doubtful labels teach the most, and random ones measure best. Those from no queue come between."""


class NotApplicable(WorkbenchError):
    """A way of improving cannot be used on this check. The message says why."""


class Labelled(NamedTuple):
    """An output with a person's label for the check, and what the check made of it."""

    judged: Judged
    label: str
    note: str
    queue: str
    status: str
    score: float | None
    given: dict[str, Json]
    """The deciding node's inputs by name, less those that never came."""
    key: str
    """The `content_key` of what was judged."""

    @property
    def disagrees(self) -> bool:
        """A check that gave no verdict did not agree either."""
        return self.status != self.label


class SettingChange(NamedTuple):
    """A new value for one setting of one node."""

    node: str
    setting: str
    value: Json


@dataclass(frozen=True)
class Study:
    calibration: Calibration
    check: str

    @property
    def job(self) -> Job:
        """What was measured."""
        return self.calibration.job

    @cached_property
    def plan(self) -> Plan:
        """That of the validator."""
        return self.job.planner.plan(measured_suite(self.job).validator)

    @cached_property
    def grounds(self) -> Grounds:
        """Where the check's verdict comes from."""
        return grounds_of(self.plan, self.plan.outputs[self.check])

    @property
    def judge(self) -> NodeType | None:
        """The node that decides, with its settings."""
        return self.grounds.step.node

    @property
    def written(self) -> Node:
        """That node as the project has it."""
        return self.job.project.graphs[self.plan.name].nodes[self.grounds.step.name]

    @property
    def models(self) -> list[str]:
        """Those that the node asks."""
        roles = named_by(self.judge, "role") if self.judge else []
        return [model for role in roles for model in self.job.models.roles.models_for(role)]

    @property
    def chat_model(self) -> str:
        """The first of them that can chat, if any can."""
        return next((model for model in self.models if model != LOCAL), "")

    @cached_property
    def labelled(self) -> list[Labelled]:
        """Every output that has a label for the check and reached it."""
        return [found for item in self.calibration.items if item.labels and (found := self._read(item))]

    def can_measure(self, item: Labelled) -> bool:
        """Whether it may count as held out. An example may not, nor an output from which a key was masked."""
        return item.key not in self.example_keys and not was_masked(item.judged.evidence)

    @cached_property
    def example_keys(self) -> set[str]:
        """The keys of the outputs that the node has as examples already."""
        return {content_key(example["output"]) for example in getattr(self.judge, "examples", ())}

    @cached_property
    def held_out(self) -> list[Labelled]:
        """The labels on which examples and wordings are measured."""
        learning_keys = _learning_keys(self.labelled) | {i.key for i in self.labelled if not self.can_measure(i)}
        return [item for item in self.labelled if item.key not in learning_keys]

    @cached_property
    def learning(self) -> list[Labelled]:
        """The other labels, which are all that examples and wordings may come from."""
        held_keys = {item.key for item in self.held_out}
        return [item for item in self.labelled if item.key not in held_keys]

    def lessons(self) -> list[Labelled]:
        """The outputs to learn from that the judge saw, each once: disagreements first, and of those the noted ones.

        An output that has both labels teaches nothing, unless the judge was given something else with it.
        """
        alike: dict[str, list[Labelled]] = defaultdict(list)
        for item in self.learning:
            if "output" in item.given:
                alike[fingerprint(item.given | {"output": item.key})].append(item)
        settled = [items for items in alike.values() if len({item.label for item in items}) == 1]
        lessons = sorted((min(items, key=_teaching_order) for items in settled), key=_teaching_order)
        if not any(item.disagrees for item in lessons):
            raise NotApplicable(
                "The judge disagrees with no label that may be learned from. Label more of the doubtful cases."
            )
        return lessons

    def wanted_answer(self, item: Labelled) -> str:
        """What the node should have said, which under `not` is the opposite of the label."""
        return "yes" if (item.label == "pass") != self.grounds.negated else "no"

    def require_one_output(self) -> None:
        """Raise NotApplicable for a check whose label cannot be tied to one thing that its node saw."""
        checks = (self.job.project.graphs[self.plan.name].nodes[self.check].check, self.written.check)
        if any(check and check.every_reply for check in checks):
            raise NotApplicable("This check judges every reply, and a label does not say which reply it is about.")
        if self.grounds.step.called:
            raise NotApplicable("This check is decided in another graph. Give that graph a suite, and calibrate it.")
        if not self.labelled:
            raise NotApplicable(
                "No output has a label for this check yet. Label some for it, in Calibrate or the reader."
            )

    def applied(self, project: Project, change: SettingChange) -> Project:
        """The project with the change. Raises EditError if it is no longer the one that was measured."""
        self.require_unchanged(project)
        name = measured_suite(self.job).suite
        if suite := project.suites.get(name):
            taught = self.labelled if change.setting == "threshold" else self.learning
            if suite.random_sample or any(item.queue == "random" for item in taught):
                project = edits.put_suite(project, name, replace(suite, fitted_to_labels=True))
        if change.setting == "threshold" and project.graphs[self.plan.name].nodes[change.node].check:
            return editing.set_check(project, self.plan.name, change.node, threshold=change.value)
        return editing.set_setting(project, self.plan.name, *change)

    def require_unchanged(self, project: Project) -> None:
        """Raise EditError if the verdicts that were measured may not be this project's."""
        if not self.job.snapshot.ran_as(project.graphs) or project.models != self.job.project.models:
            raise EditError("A graph or model has changed since it was measured. Calibrate again first.")

    def judged_with(self, change: SettingChange, measurer: Measurer) -> list[str]:
        """The check's status on each held-out output after the change. No target and no other check is run."""
        if not self.held_out:
            raise NotApplicable("No label is left to measure on. Label more outputs.")
        project = self.applied(self.job.project, change)
        graph = project.graphs[self.plan.name]
        inputs = self.job.planner.catalog.input_nodes(self.plan.name).values()
        project = edits.put_graph(project, self.plan.name, edits.extract(graph, upstream(graph, self.check, *inputs)))
        # The toolbar's choice of models may name a role that the other checks took with them.
        project = replace(project, models={**project.models, **self.job.snapshot.models})
        outputs = [with_output(item.judged.evidence, item.judged.output) for item in self.held_out]
        job = job_on(replace(self.job, project=project), outputs, None)
        return [self._status(result) for result, _ in measurer.judged(job)]

    def _status(self, result: CaseResult) -> str:
        return next((check.status for check in result.checks if check.name == self.check), "error")

    def _read(self, item: Judged) -> Labelled | None:
        trace, checks = item.evidence.validator, (item.evidence.result or item.results[0]).checks
        result = next((check for check in checks if check.name == self.check), None)
        label = self._label(item)
        if trace is None or result is None or label is None or label.verdict is None:
            return None
        given = self._given(trace)
        key = content_key(given.get("output", item.output))
        return Labelled(item, label.verdict, label.note, label.queue, result.status, result.score, given, key)

    def _label(self, item: Judged) -> Label | None:
        """The check's own, or else the whole output's. A failure that another check may account for is left out."""
        if own := self.calibration.label(item, self.check):
            return own
        whole = self.calibration.label(item, None)
        others = [check for check in item.results[0].checks if check.name != self.check]
        explained = any(c.status != "pass" or item.case.label_of(item.output, c.name) == "fail" for c in others)
        return None if whole and whole.verdict == "fail" and explained else whole

    @property
    def borrowed(self) -> int:
        """How many of its labels were given for the whole output of a validator with other checks."""
        return sum(self.calibration.label(item.judged, self.check) is None for item in self.labelled)

    def _given(self, trace: Trace) -> dict[str, Json]:
        """A wording is among them only where it differs from case to case."""
        step = self.grounds.step
        if not hasattr(self.judge, "examples") or not self.judge:
            return {}
        values = inputs_of(self.plan, trace, step)
        if any(port.required and value is UNSET for port, value in zip(step.ports.inputs, values, strict=True)):
            return {}
        wordings = {name: getattr(self.judge, name) for name in WORDINGS if hasattr(self.judge, name)}
        filled = Prompts(wordings).filled(step.ports.inputs, values)
        given = {port.name: filled[port.name] for port in self.judge.spec.inputs}
        return {name: value for name, value in given.items() if value not in (UNSET, wordings.get(name))}


def _teaching_order(item: Labelled) -> tuple[bool, bool, int, str]:
    return not item.disagrees, not item.note, _LEARNING_ORDER.get(item.queue, 1), fingerprint(item.key)


def _learning_keys(labelled: Sequence[Labelled]) -> set[str]:
    """Half of the distinct outputs, by queue and then with each label in proportion.

    The check's verdicts have no say. If they had, the part held out would not show how often it is right.
    """
    kinds: dict[str, tuple[int, str]] = {}
    for item in labelled:
        kind = _LEARNING_ORDER.get(item.queue, 1), item.label
        kinds[item.key] = min(kind, kinds.get(item.key, kind))
    keys_by_kind: dict[tuple[int, str], list[str]] = defaultdict(list)
    for key in sorted(kinds, key=fingerprint):
        keys_by_kind[kinds[key]].append(key)
    places = {
        key: (rank, (at + 0.5) / len(keys), label)
        for (rank, label), keys in keys_by_kind.items()
        for at, key in enumerate(keys)
    }
    return set(sorted(places, key=places.__getitem__)[: (len(places) + 1) // 2])
