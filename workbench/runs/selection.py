"""The cases that a run takes: a suite's own or another file's, all or some, or those of a past run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgspec

from workbench.document.case import Case, unlabelled
from workbench.document.errors import WorkbenchError
from workbench.document.fields import MARKS
from workbench.document.model import Project
from workbench.document.values import to_text
from workbench.results.records import CaseResult, Evidence
from workbench.results.snapshot import Scope, variant_key
from workbench.runs.checking import playable, suite_cases, takes_recorded
from workbench.runs.identity import digest, identify, pair
from workbench.runs.lookup import lineage
from workbench.runs.masking import is_masked_copy
from workbench.runs.options import Options
from workbench.runs.store import Store
from workbench.runs.targets.prompt import prompt_of

Item: TypeAlias = tuple[int, Case, Sequence[Evidence]]
"""A position, its case, and each repeat of it in a past run if those outputs are to be judged again."""

_encode = msgspec.json.Encoder().encode


class Followed(NamedTuple):
    """A case of a stored run, and what has become of it."""

    result: CaseResult
    evidence: Evidence
    now: Case | None
    """None where it is no longer in the suite."""
    unedited: bool = False
    sent: tuple[str, ...] = ()
    """The parts of the case that the target was sent beside its question, such as `messages`."""

    def _asks_the_same(self, now: Case) -> bool:
        then = self.evidence.case
        if any(digest(getattr(now, part)) != digest(getattr(then, part)) for part in self.sent):
            return False
        return digest(now.question) == digest(then.question)

    @property
    def outdated(self) -> bool:
        """Whether a fresh run would judge another output than the stored one, or none."""
        then, now = self.evidence.case, self.now
        if self.unedited:
            return False
        if now is None or not self._asks_the_same(now):
            return True
        return self.evidence.recorded and digest(now.output) != digest(then.output)

    def to_judge(self) -> Case:
        """The stored output with the case as it is now, if that has the same input, so that a mended case counts."""
        then, now = self.evidence.case, self.now
        if now is None:
            return then
        if self.unedited:
            return now
        if not self._asks_the_same(now):
            return msgspec.structs.replace(then, id=now.id, numbered=now.numbered)
        if not self.evidence.recorded or digest(now.output) == digest(then.output):
            return now
        # A label belongs to the output that it was given for.
        marks = {name: getattr(then, name) for name in ("label", "check_labels", *MARKS)}
        return msgspec.structs.replace(now, output=then.output, **marks)


def current_cases(project: Project, suite: str, scope: Scope) -> Iterator[Case]:
    """All that a fresh run would choose from."""
    return suite_cases(project, project.suites[suite], Path(scope.cases) if scope.cases else None, scope.encoding)


def items(project: Project, suite: str, options: Options, variant: str = "") -> Iterator[Item]:
    """What a run with these options judges of a suite, or of its variant."""
    scope = options.scope
    cases = current_cases(project, suite, scope)
    if not scope.outputs_of:
        cases = playable(cases, recorded=takes_recorded(project.suites[suite], scope.variants))
    found: Iterator[Item] = ((position, case, ()) for position, case in enumerate(cases))
    if scope.outputs_of:
        found = _past(options.folder(project), scope.outputs_of, variant_key(suite, variant), list(cases))
    if (ids := scope.ids_of(suite, variant)) is not None:
        found = (item for item in found if item[1].id in ids)
    if tags := {tag.casefold() for tag in scope.tags}:
        found = (item for item in found if not tags.isdisjoint(map(str.casefold, item[1].tags)))
    return found


def follow(store: Store, run: str, suite: str, current: Sequence[Case]) -> Iterator[Followed]:
    """Each case that a run has of a suite, in order, with its partner among the current cases."""
    names = store.run(run).snapshot.suite_names
    if suite not in names:
        raise WorkbenchError(f"Run {run} did not run this suite.")
    index = names.index(suite)
    target = lineage(store, store.run(run))[-1].snapshot.suite(suite).target
    sent: tuple[str, ...] = ("messages",) if "messages" in to_text(target.get("body")) else ()
    if prompt := prompt_of(target):
        sent = prompt.parts_sent
    partners: dict[int, int] | None = None
    settled: set[int] = set()
    for result, evidence in store.judged(run, index):
        position = result.position
        # Pairing reads the run a second time, which an edit to a graph alone never needs.
        if partners is None and position < len(current) and _is_unedited(current[position], evidence):
            settled.add(position)
            yield Followed(result, evidence, current[position], unedited=True)
            continue
        if partners is None:
            partners = _partners(store, run, index, current, settled)
        now = current[partners[position]] if position in partners else None
        unedited = now is not None and evidence.masked and _is_unedited(now, evidence)
        yield Followed(result, evidence, now, unedited, sent)


def _is_unedited(now: Case, evidence: Evidence) -> bool:
    """Giving a label is no edit, since it changes no verdict."""
    now, then = unlabelled(now), unlabelled(evidence.case)
    return _encode(now) == _encode(then) or (evidence.masked and is_masked_copy(then, now))


def _partners(store: Store, run: str, suite: int, current: Sequence[Case], settled: set[int]) -> dict[int, int]:
    """The present position, by the one in the run."""
    stored = ((result.position, evidence.case) for result, evidence in store.judged(run, suite))
    old = {position: identify(case) for position, case in stored if position not in settled}
    new = {position: identify(case) for position, case in enumerate(current) if position not in settled}
    old_positions, new_positions = list(old), list(new)
    pairs = pair(list(old.values()), list(new.values()))
    return {old_positions[then]: new_positions[now] for now, then in pairs.items()}


def _past(folder: Path, run: str, suite: str, current: list[Case]) -> Iterator[Item]:
    ids = {case.id for case in current}
    with Store(folder) as store:
        for found in follow(store, run, suite, current):
            case = found.to_judge()
            if found.now is None and case.id in ids:
                case = msgspec.structs.replace(case, id=f"{case.id} of run {run}")
            yield found.result.position, case, found.evidence.repeats()
