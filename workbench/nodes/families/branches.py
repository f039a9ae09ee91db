"""Nodes that split a graph into branches and join them again."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal

from msgspec import UNSET

from workbench.checks.patterns import TextPattern, whole_word
from workbench.checks.text.normal import folded
from workbench.document.values import Json, brief
from workbench.nodes.base import REASON_LENGTH, Halt, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports, numbered


class If(NodeType, frozen=True):
    """Sends a value down one of two branches. Nodes on the other branch do not run."""

    spec = Spec(
        "if",
        "If",
        "Logic",
        "call-split",
        (Port("condition", "boolean", "Chooses the branch."), Port("value", doc="What to send.")),
        (Port("then", doc="The value, when the condition is true."), Port("else", doc="The value, when it is false.")),
    )

    def blame(self, inputs: Sequence[Json], result: Json) -> list[int]:
        return [1]

    def run(self, condition: bool, value: Json) -> tuple[Json, Json]:
        if condition:
            return value, Halt("skipped", "the condition was true.")
        return Halt("skipped", "the condition was false."), value


class Coalesce(NodeType, frozen=True):
    """Joins branches: gives the first input whose branch was taken. An error on any input is still an error."""

    spec = Spec("coalesce", "Coalesce", "Logic", "call-merge", outputs=(Port("value", doc="The first value."),))

    def ports(self, site: Site) -> Ports:
        return Ports(numbered(Port("in", takes_skipped=True), site.wired), self.spec.outputs)

    def blame(self, inputs: Sequence[Json], result: Json) -> list[int]:
        return super().blame(inputs, result)[:1]

    def run(self, *values: Json) -> Json:
        for value in values:
            if value is not UNSET:
                return value
        return (Halt("skipped", "none of its inputs was reached."),)


class Match(NodeType, frozen=True):
    """Takes the branch of the case that a text gives. Each case is an output.

    A branch carries its case (with `regex`, the matched text), so `YES` wired to an Output passes. For any other
    case to pass, wire a Constant that is true to `value`. Text that gives no case is an error unless `unmatched` is
    wired or allowed. A Chat's YES or NO is an error if its reason gives the prompt's question the other answer.
    """

    spec = Spec(
        "match",
        "Match",
        "Logic",
        "directions-fork",
        (
            Port("text", "string", "The text to read."),
            Port("value", doc="Sent down the branch instead of the case.", required=False),
        ),
    )

    cases: Annotated[tuple[str, ...], setting("The cases to tell apart.")] = ("YES", "NO")
    mode: Annotated[
        Literal["answer", "word", "regex"],
        setting(
            "answer: the case that a model's reply gives as its answer. "
            "word: a case found anywhere as a whole word, in any letter case. regex: each case is a pattern."
        ),
    ] = "answer"
    several: Annotated[
        Literal["error", "first", "all"], setting("With word or regex, which branch to take when several cases match.")
    ] = "error"
    allow_unmatched: Annotated[bool, setting("Text that gives no case takes no branch, and is not an error.")] = False

    @cached_property
    def _patterns(self) -> list[TextPattern]:
        return [TextPattern(case) if self.mode == "regex" else whole_word(case, True) for case in self.cases]

    def ports(self, site: Site) -> Ports:
        kind: Literal["any", "string"] = "any" if "value" in site.wired else "string"
        fault = "" if self.allow_unmatched else f"The text gives none of the cases {', '.join(self.cases)}"
        if fault and "value" in site.wired:
            fault += ", so no branch takes the value"
        cases = tuple(Port(case, kind, "Taken for this case.") for case in dict.fromkeys(self.cases))
        unmatched = Port("unmatched", kind, "The text, when it gives no case.", if_unwired=fault)
        return Ports(self.spec.inputs, (*cases, unmatched))

    def check(self) -> None:
        if not self.cases:
            raise NodeError("Give at least one case.")
        distinct = set(self.cases) if self.mode == "regex" else {folded(case).strip() for case in self.cases}
        if len(distinct - {""}) < len(self.cases) or "unmatched" in self.cases:
            raise NodeError('Each case must be given once, and none may be empty or "unmatched".')
        _ = self._patterns

    def carried(self, branch: str, site: Site) -> str | None:
        """The text that a branch always carries, where the settings alone tell."""
        if "value" in site.wired or branch not in self.cases:
            return None
        text = branch.replace(r"\b", "").strip("^$") if self.mode == "regex" else branch
        return text if self.mode != "regex" or text.isalnum() else None

    def summary(self) -> str:
        return f"{self.mode}: {', '.join(self.cases)}"

    def blame(self, inputs: Sequence[Json], result: Json) -> list[int]:
        return [0 if inputs[1] is UNSET else 1]

    def run(self, text: str, value: Json, prompt: str = "") -> tuple[Json, ...]:
        """`prompt` is that of the Chat whose reply the text is."""
        taken = self._matches(text, prompt)
        skipped = Halt("skipped", f"the text {brief(text, REASON_LENGTH)} gives {' and '.join(taken) or 'no case'}.")
        sent: dict[str, Json] = taken or {"unmatched": text}
        if value is not UNSET:
            sent = dict.fromkeys(sent, value)
        return tuple(sent.get(name, skipped) for name in (*self.cases, "unmatched"))

    def _matches(self, text: str, prompt: str) -> dict[str, str]:
        if self.mode == "answer":
            from workbench.checks.verdict import NoVerdict, SeveralVerdicts, read_choice

            try:
                case = read_choice(text, self.cases, prompt)
            except SeveralVerdicts:
                raise
            except NoVerdict:
                return {}
            return {case: case}
        found = {}
        for case, pattern in zip(self.cases, self._patterns, strict=True):
            if match := pattern.search(text):
                found[case] = match[0] if self.mode == "regex" else case
                if self.several == "first":
                    break
        if len(found) > 1 and self.several == "error":
            raise NodeError(f"The text matches several cases, {' and '.join(found)}: {brief(text)}")
        return found
