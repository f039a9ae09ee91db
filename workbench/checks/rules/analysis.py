"""What is wrong with a set of rules, whatever the state: contradictions, dead rules and gaps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from workbench.checks.expressions.states import State
from workbench.checks.expressions.values import meant, shown
from workbench.checks.rules.rule import Rule
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json

if TYPE_CHECKING:
    from workbench.checks.rules.solver import Solver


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
            verdict = f"{len(self.findings)} finding{'s' * (len(self.findings) > 1)}."
        else:
            verdict = "No contradictions, no gaps, and every rule can fire."
        return verdict + f" Assumes that {', '.join(self.assumptions)}." * bool(self.assumptions)


def analyse(
    rules: Iterable[str],
    state_field: str = "state",
    samples: Sequence[State] = (),
    *,
    seconds: float = 10,
    stop: Event | None = None,
) -> Analysis:
    """The samples say what kind each field is, and fill in what an example does not settle."""
    from workbench.checks.rules.solver import Solver, Undecided

    deadline = monotonic() + seconds
    parsed = {number: Rule(text, state_field) for number, text in enumerate(rules, 1)}
    solver = Solver([rule.condition.term for rule in parsed.values() if rule.condition], samples)
    search = _Search(solver, parsed, samples[0] if samples else {}, deadline, stop or Event())
    try:
        search.run()
    except Undecided as error:
        search.findings.append(Finding("not analysed", str(error)))
    return Analysis(search.findings, solver.assumptions())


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
        self._look(Finding("gap", "No rule covers"), [], list(self.formulas.values()))
        for number, formula in self.formulas.items():
            if not self.solver.possible([formula], self._seconds):
                self.findings.append(Finding("never fires", f"No state meets rule {number}.", (number,)))
        for pair in combinations(self.formulas, 2):
            a, b = (self.rules[number] for number in pair)
            agree = a.accepts(b.expected) or b.accepts(a.expected)
            if a.field == b.field and not (a.unchanged or b.unchanged or agree):
                message = f"Rule {pair[0]} wants {a.effect} and rule {pair[1]} wants {b.effect} at"
                self._look(Finding("contradiction", message, pair), [self.formulas[number] for number in pair], [])

    def _seconds(self) -> float:
        from workbench.checks.rules.solver import Undecided

        if (left := self.deadline - monotonic()) <= 0 or self.stop.is_set():
            raise Undecided("The analysis ran out of time.")
        return left

    def _look(self, finding: Finding, wanted: list[Any], unwanted: list[Any]) -> None:
        values = self.solver.example(wanted, unwanted, self._seconds)
        if values is None:
            return
        state: State = _plain(self.base)
        for rule in self.rules.values():
            if rule.condition and not rule.unchanged and rule.field not in state:
                _put(state, rule.field.split("."), rule.expected, replace=False)
        for path, value in values.items():
            _put(state, path, value, replace=True)
        place = ", ".join(f"{'.'.join(path)} = {shown(value)}" for path, value in values.items()) or "any state"
        if self._confirmed(finding, state):
            self.findings.append(finding._replace(message=f"{finding.message} {place}.", example=state))
        else:
            message = f"There may be a {finding.kind}, but evaluating the rules did not confirm the example."
            self.findings.append(Finding("not analysed", message, finding.rules))

    def _confirmed(self, finding: Finding, state: State) -> bool:
        try:
            if finding.kind == "gap":
                return not any(rule.fires(state) for rule in self.rules.values())
            return all(self.rules[number].fires(state) for number in finding.rules)
        except WorkbenchError:
            return False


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
