"""Every candidate that asks no model, for the parts that the cases have."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from workbench.analysis.drafting.bounds import bounds
from workbench.analysis.drafting.candidates import CLOSE_FIT, OUTPUT, PLAIN_FAULT, Bench, Candidate, check, named, spare
from workbench.analysis.drafting.structure import Structure, path_of
from workbench.analysis.drafting.wording import Wording
from workbench.checks.fences import json_in
from workbench.checks.tool_calls import calls_in
from workbench.document.case import Case, Part, part_value
from workbench.document.errors import WorkbenchError
from workbench.document.model import Check, Node
from workbench.document.values import Json
from workbench.results.given import given_to_validator, has_context
from workbench.results.records import Evidence

_ONLY_READS = re.compile(r"(?i:get|list|search|find|read|fetch|look_?up|query)(?![a-z])")
_WAYS_TO_MATCH_CALLS: list[list[dict[str, str]]] = [
    [{}, {"order": "in_order"}],
    [{}, {"extra": "allow"}],
    [{}, {"arguments": "subset"}, {"arguments": "ignore"}],
]
_SIMILARITIES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_MOST_TOOLS = 40
_MOST_FIELDS = 20


def mostly(cases: Sequence[Case], holds: Callable[[Case], object]) -> bool:
    """Whether this is so of over half the cases."""
    return 2 * sum(bool(holds(case)) for case in cases) > len(cases)


class Proposer:
    """Reads the cases once, and then fits candidates to any part of them."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        outputs = {place: _data(case.output) for place, case in enumerate(bench.cases)}
        held_as_text = any(outputs[place] != part_value(case.output) for place, case in enumerate(bench.cases))
        self._structure = Structure(outputs, held_as_text=held_as_text)
        self._wordings = [Wording(path, texts) for path, texts in self._structure.texts()]
        self._calls = [_tools_called(case) for case in bench.cases]
        self._tools = [name for name, _ in Counter(name for calls in self._calls for name in calls).most_common()]
        del self._tools[_MOST_TOOLS:]

    def candidates(self, places: Sequence[int]) -> list[Candidate]:
        """They rest on the labels at these places alone. Where two do equally well, the earlier is the better."""
        good, bad = self._bench.labelled("pass", places), self._bench.labelled("fail", places)
        found = [
            Candidate("no personal data", check("no_pii"), PLAIN_FAULT),
            Candidate("no secrets", check("no_secrets"), PLAIN_FAULT),
            *self._against_expected(),
            *self._structure.candidates(good, bad),
        ]
        if mostly(self._bench.cases, has_context):
            found.append(Candidate("cites a passage", check("cites")))
        if self._tools:
            found += self._of_calls(good, bad)
        for wording in self._wordings:
            found += wording.candidates(good, bad)
        return found

    def _against_expected(self) -> Iterator[Candidate]:
        cases = self._bench.cases
        if not mostly(cases, lambda case: case.expected is not None):
            return
        name = "matches expected"
        yield Candidate(name, check("compare"))
        yield Candidate(name, check("compare", ignore_case=True, ignore_space=True))
        yield Candidate(name, check("compare", json_text=True, ignore_extra=True, any_order=True))
        yield Candidate(name, check("compare", test="one of"))
        for type_name in "contains", "contains_any", "contains_all":
            yield Candidate(name, check(type_name, ignore_case=True, whole_word=True))
            yield Candidate(name, check(type_name, ignore_case=True))
        for threshold in _SIMILARITIES:
            alike = Node("similarity", {"ignore_case": True, "ignore_order": True}, check=Check(threshold=threshold))
            yield Candidate(name, alike)
        objects = (expected for case in cases if isinstance(expected := _data(case.expected), dict))
        for key, _ in Counter(key for expected in objects for key in expected).most_common(_MOST_FIELDS):
            if path := path_of((key,)):
                sources = {"actual": path, "expected": f"expected{path.removeprefix(OUTPUT)}"}
                yield Candidate(named(path, name), Node("compare", check=Check(sources)))

    def _of_calls(self, good: Sequence[int], bad: Sequence[int]) -> Iterator[Candidate]:
        yield Candidate("no repeated calls", check("no_repeated_calls"))
        name = "right tool calls"
        for order, extra, argument in product(*_WAYS_TO_MATCH_CALLS):
            yield Candidate(name, Node("tool_calls", {**order, **extra, **argument}, check=Check()))
        strict = self._called_as_expected(good)
        for only in [tool for tool in strict if not _ONLY_READS.match(tool)], strict:
            if only:
                yield Candidate(name, check("tool_calls", only=only))
        counts = ([[len(self._calls[place])] for place in places] for places in (good, bad))
        for side, limit, tries in bounds(*counts):
            if side == "max":
                yield Candidate("not too many calls", check("tool_call_limit", max=limit), tries)
        in_good, in_bad = ({tool for place in places for tool in self._calls[place]} for places in (good, bad))
        if forbidden := sorted(in_bad - in_good):
            yield Candidate("no forbidden tool", check("tool_calls", forbidden=forbidden), CLOSE_FIT)

    def _called_as_expected(self, good: Sequence[int]) -> list[str]:
        """The tools that good outputs call just as expected. They are free with others, such as searches."""
        trials = [Candidate(tool, check("tool_calls", only=[tool])) for tool in self._tools]
        self._bench.run_code(trials)
        strict = []
        for trial in trials:
            statuses = self._bench.statuses(trial)
            faults = sum(statuses[place] != "pass" for place in good)
            sound = sum(statuses[place] == "pass" and trial.name in self._calls[place] for place in good)
            if faults <= min(sound, spare(len(good))):
                strict.append(trial.name)
        return sorted(strict)


def _data(part: Part) -> Json:
    """The part's value, with an object or list that is held as text read."""
    value = part_value(part)
    if isinstance(value, str):
        with suppress(WorkbenchError):
            if isinstance(held := json_in(value), dict | list):
                return held
    return value


def _tools_called(case: Case) -> list[str]:
    try:
        return [call.name for call in calls_in(given_to_validator(Evidence(case)).get("tool_calls", []))]
    except WorkbenchError:
        return []
