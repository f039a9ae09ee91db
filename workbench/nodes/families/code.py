"""A node that runs the user's own script in a sandbox."""

from typing import Annotated, Literal

from msgspec import UNSET

from workbench.document.case import as_part
from workbench.document.values import Json, brief, parse_json, to_text
from workbench.nodes.base import Halt, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.scores import SCORED_OUTPUTS, Threshold, as_score, check_threshold, judge_score

RENDERED_PROMPT = "rendered_prompt"
"""The key of the metadata that an assertion reads as `context.prompt`."""
_OUTPUT = Port("output", part="output")
_CONTEXT_PORTS = (Port("vars", required=False, part="input"), Port("metadata", required=False, part="metadata"))


class Code(NodeType, frozen=True):
    """Runs Python or JavaScript that reads `inputs` and returns an object with a value for each output.

    With one output named `result`, a bare value will do. An output returned as `SKIP` is a branch not taken. The code
    cannot reach files, the network or other programs, and has one second for each case.

    With a threshold, the code returns a number, or an object with `score` and any `reason`, and the node is a check.

    In the styles `assertion` and `transform`, the code reads `output` and `context`, as promptfoo's scripts do.
    """

    spec = Spec("code", "Code", "Data", "code-tags")

    language: Annotated[Literal["python", "javascript"], setting("The language of the code.")] = "python"
    code: Annotated[str, setting("The body of a function that reads `inputs` and returns the outputs.", "code")] = ""
    inputs: Annotated[tuple[str, ...], setting("The names of the inputs.")] = ("value",)
    outputs: Annotated[tuple[str, ...], setting("The names of the outputs.")] = ("result",)
    threshold: Threshold = None
    style: Annotated[
        Literal["plain", "assertion", "transform"],
        setting("An assertion returns a verdict on `output`, and a transform a new output. Both have fixed ports."),
    ] = "plain"
    context: Annotated[Json, setting("More keys for the `context` of an assertion or a transform.", "text")] = UNSET
    invert: Annotated[bool, setting("Turns an assertion's verdict around. Unlike `not`, it keeps the score.")] = False

    def ports(self, site: Site) -> Ports:
        if self.style != "plain":
            inputs = (_OUTPUT, *_CONTEXT_PORTS) if "context" in self.code else (_OUTPUT,)
            return Ports(inputs, SCORED_OUTPUTS if self.style == "assertion" else (Port("result"),))
        outputs = tuple(map(Port, dict.fromkeys(self.outputs))) if self.threshold is None else SCORED_OUTPUTS
        return Ports(tuple(map(Port, dict.fromkeys(self.inputs))), outputs)

    def keeps_wrapper(self, port: Port) -> bool:
        return self.style == "plain"

    def check(self) -> None:
        from workbench.checks.sandbox.script import check_syntax

        for side, names in ("input", self.inputs), ("output", self.outputs):
            if len(set(names)) < len(names) or "" in names:
                raise NodeError(f"Each {side} must be named once, and no name may be empty.")
        if not self.outputs:
            raise NodeError("Name at least one output.")
        check_threshold(self.threshold)
        if self.threshold is not None and not set(self.outputs) <= {port.name for port in SCORED_OUTPUTS}:
            raise NodeError("With a threshold, the outputs are result, score and reason. Remove the others.")
        if not self.code.strip():
            raise NodeError("The code is empty.")
        self._check_style()
        check_syntax(self.language, self.code, on_output=self.style != "plain")

    def _check_style(self) -> None:
        if self.style != "plain" and (self.inputs, self.outputs) != (("value",), ("result",)):
            raise NodeError(f'The style "{self.style}" has fixed ports. Remove "inputs" and "outputs".')
        if self.style == "transform" and self.threshold is not None:
            raise NodeError("A transform gives no score. Remove the threshold.")
        if self.invert and self.style != "assertion":
            raise NodeError('"invert" needs the style "assertion".')
        if self.context is not UNSET and (self.style == "plain" or not isinstance(self.context, dict)):
            raise NodeError('"context" must be an object, and needs the style "assertion" or "transform".')

    def summary(self) -> str:
        first_line = self.code.strip().partition("\n")[0][:200]
        return f"{'Python' if self.language == 'python' else 'JavaScript'}: {first_line}"

    def run(self, *values: Json) -> tuple[Json, ...]:
        from workbench.checks.sandbox.script import run_script

        if self.style != "plain":
            return self._run_on_output(*values)
        inputs = dict(zip(self.inputs, values, strict=True))
        if self.threshold is not None:
            given = run_script(self.language, self.code, inputs, ["result"])
            return _scored(given["result"], self.threshold) if given else (Halt("skipped"),) * len(SCORED_OUTPUTS)
        given = run_script(self.language, self.code, inputs, self.outputs)
        return tuple(given.get(name, Halt("skipped")) for name in self.outputs)

    def _run_on_output(self, output: Json, variables: Json = UNSET, metadata: Json = UNSET) -> tuple[Json, ...]:
        from workbench.checks.sandbox.script import run_on_output

        parts = {"vars": variables, "metadata": metadata}
        parts = {name: {} if part is UNSET else as_part(part) for name, part in parts.items()}
        context = {**parts, "test": parts, "config": {}, **(self.context or {})}
        if self.style == "assertion" and RENDERED_PROMPT in parts["metadata"]:
            context["prompt"] = parts["metadata"][RENDERED_PROMPT]
        returned = run_on_output(self.language, self.code, output, context)
        if returned is None:
            raise NodeError(f"The {self.style} returned nothing.")
        if self.style == "transform":
            return (returned,)
        if self.language == "python":
            holds, score, reason = _asserted(_spelled(returned), self.threshold, binds_objects=True)
        else:
            holds, score, reason = _asserted(returned, self.threshold, binds_objects=False)
        return (not holds, score, f"Expected the opposite: {reason}") if self.invert else (holds, score, reason)


def _spelled(returned: Json) -> Json:
    """The Boolean, number or object that a text spells, or else the value itself."""
    if not isinstance(returned, str):
        return returned
    text = returned.strip()
    try:
        return parse_json(text if text.startswith("{") else text.lower())
    except ValueError:
        return returned


def _asserted(returned: Json, threshold: float | None, *, binds_objects: bool) -> tuple[bool, float | Halt, str]:
    """An assertion's verdict, score and reason. Scores are compared exactly, with no rounding."""
    match returned:
        case bool():
            return returned, Halt("skipped"), f"The code returned {to_text(returned)}."
        case {"pass": bool(holds), "score": score, "reason": str(reason)} if as_score(score) is not None:
            if binds_objects and threshold is not None and score < threshold:
                return False, score, f"The score, {score}, is below {threshold}. {reason}".strip()
            return holds, score, reason
    if as_score(returned) is None:
        raise NodeError(
            "An assertion must return a Boolean, a number, or an object with pass, score and reason, "
            f"but this returned {brief(returned)}."
        )
    if threshold is None:
        return returned > 0, returned, f"The score, {returned}, is {'above' if returned > 0 else 'not above'} 0."
    holds = returned >= threshold
    return holds, returned, f"The score, {returned}, is {'at least' if holds else 'below'} {threshold}."


def _scored(returned: Json, threshold: float) -> tuple[bool, float, str]:
    if not isinstance(returned, dict) or "score" not in returned:
        return judge_score(returned, threshold)
    holds, score, reason = judge_score(returned["score"], threshold)
    if holds and returned.get("pass") is False:
        raise NodeError(f'The code returned "pass": false, but its score, {score}, passes. Return only one of them.')
    return holds, score, f"{reason} {to_text(returned.get('reason') or '')}".strip()
