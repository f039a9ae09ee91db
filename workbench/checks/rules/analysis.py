"""What is wrong with a set of rules, whatever the state: contradictions, dead rules and gaps."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from workbench.checks.expressions.history import looks_back
from workbench.checks.expressions.report import is_note
from workbench.checks.expressions.states import State
from workbench.checks.expressions.values import meant, shown
from workbench.checks.rules.rule import Rule
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json

if TYPE_CHECKING:
    from workbench.checks.rules.solver import Solver

NOT_FOR_STEPS = "Analyse looks at one state at a time, so it cannot analyse rules over steps."


class Finding(NamedTuple):
    kind: Literal["contradiction", "never fires", "gap", "not analysed"]
    message: str
    rules: tuple[int, ...] = ()
    """Counted from 1."""
    example: State | None = None


@dataclass
class Analysis:
    findings: list[Finding] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return all(finding.kind != "not analysed" for finding in self.findings)

    @property
    def summary(self) -> str:
        if not self.complete:
            verdict = "Not everything was analysed, so there may be other faults."
        elif self.findings:
            verdict = "1 finding." if len(self.findings) == 1 else f"{len(self.findings)} findings."
        else:
            verdict = "No contradictions, no gaps, and every rule can fire."
        if self.assumptions:
            verdict += f" Assumes that {', '.join(self.assumptions)}."
        return verdict


def analyse(
    rules: Iterable[str],
    state_field: str = "state",
    samples: Sequence[State] = (),
    *,
    seconds: float = 10,
    stop: Event | None = None,
) -> Analysis:
    """The samples say what kind each field is, and fill in what an example does not settle."""
    from workbench.checks.rules.solver import Solver, Unsolved

    deadline = monotonic() + seconds
    parsed = {number: Rule(text, state_field) for number, text in enumerate(rules, 1) if not is_note(text)}
    if _depend_on_history(parsed.values(), samples):
        return Analysis([Finding("not analysed", NOT_FOR_STEPS)])
    solver = Solver([rule.condition.term for rule in parsed.values() if rule.condition], samples)
    search = _Search(solver, parsed, samples[0] if samples else {}, deadline, stop or Event())
    try:
        search.run()
    except Unsolved as error:
        search.findings.append(Finding("not analysed", str(error)))
    return Analysis(search.findings, solver.assumptions())


def _depend_on_history(rules: Collection[Rule], samples: Sequence[object]) -> bool:
    if any(looks_back(rule.line, samples) for rule in rules):
        return True
    return any(Rule(rule.text, over_steps=True).line.needs_steps for rule in rules)


@dataclass
class _Search:
    solver: "Solver"
    rules: dict[int, Rule]
    base: State
    deadline: float
    stop: Event
    findings: list[Finding] = field(default_factory=list)
    formulas: dict[int, Any] = field(default_factory=dict)

    def run(self) -> None:
        for number, rule in self.rules.items():
            try:
                if rule.condition is None:
                    raise WorkbenchError(rule.fault)
                self.formulas[number] = self.solver.formula(rule.condition.term)
            except WorkbenchError as error:
                self.findings.append(Finding("not analysed", f"Rule {number}: {error}", (number,)))
        self._drop_dead_rules()
        for number in self.formulas:
            self._find_contradictions(number)
        self._find_gaps()

    def _drop_dead_rules(self) -> None:
        for number, formula in list(self.formulas.items()):
            if not self.solver.possible(self._seconds, formula):
                self.findings.append(Finding("never fires", f"No state meets rule {number}.", (number,)))
                del self.formulas[number]

    def _find_contradictions(self, number: int) -> None:
        """With the later rules. One question clears a rule that overlaps none of them."""
        rule = self.rules[number]
        rivals = {
            other: formula
            for other, formula in self.formulas.items()
            if other > number and _disagree(rule, self.rules[other])
        }
        with self.solver.assuming(self.formulas[number]):
            if not self.solver.possible(self._seconds, self.solver.any_of(list(rivals.values()))):
                return
            for other, formula in rivals.items():
                if (values := self.solver.example(self._seconds, formula)) is not None:
                    message = f"Rule {number} wants {rule.effect} and rule {other} wants {self.rules[other].effect} at"
                    self._report(Finding("contradiction", message, (number, other)), values)

    def _find_gaps(self) -> None:
        from workbench.checks.rules.gaps import Regions

        conditions = [rule.condition.term for at, rule in self.rules.items() if at in self.formulas and rule.condition]
        regions = Regions(self.solver, conditions)
        covered = self.solver.any_of(list(self.formulas.values()))
        with self.solver.assuming(self.solver.not_all_of([covered])):
            while (values := self.solver.example(self._seconds)) is not None:
                state = self._report(Finding("gap", "No rule covers"), values)
                if state is None:
                    return
                self.solver.require(self.solver.not_all_of(regions.around(state)))

    def _seconds(self) -> float:
        from workbench.checks.rules.solver import Unsolved

        if (left := self.deadline - monotonic()) <= 0 or self.stop.is_set():
            raise Unsolved("The analysis ran out of time.")
        return left

    def _report(self, finding: Finding, values: dict[tuple[str, ...], Json]) -> State | None:
        """Adds the finding, and gives its example if evaluating the rules confirms that."""
        state: State = _plain(self.base)
        for rule in self.rules.values():
            if rule.condition and not rule.unchanged and rule.field not in state:
                _put(state, rule.field.split("."), rule.expected, replace=False)
        for path, value in values.items():
            _put(state, path, value, replace=True)
        if not self._confirmed(finding, state):
            message = f"There may be a {finding.kind}, but evaluating the rules did not confirm the example."
            self.findings.append(Finding("not analysed", message, finding.rules))
            return None
        place = ", ".join(f"{'.'.join(path)} = {shown(value)}" for path, value in values.items()) or "any state"
        self.findings.append(finding._replace(message=f"{finding.message} {place}.", example=state))
        return state

    def _confirmed(self, finding: Finding, state: State) -> bool:
        try:
            if finding.kind == "gap":
                return not any(rule.fires(state) for rule in self.rules.values())
            return all(self.rules[number].fires(state) for number in finding.rules)
        except WorkbenchError:
            return False


def _disagree(a: Rule, b: Rule) -> bool:
    if a.field != b.field or a.unchanged or b.unchanged:
        return False
    return not (a.accepts(b.expected) or b.accepts(a.expected))


def _plain(value: Json) -> Json:
    """A copy with no table cells, which a project can hold."""
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else meant(value)


def _put(state: State, path: Sequence[str], value: Json, *, replace: bool) -> None:
    for name in path[:-1]:
        if not isinstance(state.get(name), dict):
            state[name] = {}
        state = state[name]
    if replace or path[-1] not in state:
        state[path[-1]] = value
