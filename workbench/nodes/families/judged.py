"""What every ready-made check that asks a judge is built on, and Rubric."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Annotated, TypeAlias

from workbench.checks.examples import Example
from workbench.checks.question import is_blank
from workbench.document.values import Json
from workbench.models.base import DEFAULT_MAX_TOKENS, Request
from workbench.nodes.base import REASON, RESULT, Context, NodeType, Site, Spec, setting
from workbench.nodes.examples import Examples, read_examples
from workbench.nodes.families.models import MaxTokens, ReasoningEffort, Role, Temperature, request_with
from workbench.nodes.judging import in_turn, needs_chat_model
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.prompts import Prompts
from workbench.nodes.scores import judge_score

Given: TypeAlias = Mapping[str, Json]
"""A node's inputs by name."""

_USUAL_PASS_MARK = 0.75
"""How far up its scale a rubric passes, which is 4 on a scale of 1 to 5."""

OUTPUT = Port("output", doc="What is judged.")
QUESTION = Port("question", doc="What the output answers, if that is known.", required=False, part="input")
REPLY = Port("reply", "string", "The judge's whole reply.")


class JudgedCheck(NodeType, frozen=True, kw_only=True):
    """What these checks share: a role, its settings, and the choice between a chat model and the local judge."""

    model: Role = "judge"
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS
    temperature: Temperature = None
    reasoning_effort: ReasoningEffort = "auto"

    def request(self) -> Request:
        return request_with(self.max_tokens, self.temperature, self.reasoning_effort)

    def summary(self) -> str:
        return self.model

    async def run(self, context: Context, *values: Json) -> tuple[Json, ...]:
        given = self.given(context.ports.inputs, values)
        for port in self.spec.inputs:
            if port.required and port is not OUTPUT and is_blank(given[port.name]):
                raise NodeError(f'"{port.name}" is empty, so there is nothing to judge the output by.')
        chat_only = type(self).ask_local_judge is JudgedCheck.ask_local_judge
        return await in_turn(context, self.model, partial(self._ask_either, given), chat_only=chat_only)

    async def _ask_either(self, given: Given, context: Context) -> tuple[Json, ...]:
        if context.is_local(self.model):
            return await self.ask_local_judge(context, given)
        return await self.ask_chat_model(context, given)

    def given(self, ports: Sequence[Port], values: Sequence[Json]) -> Given:
        """The inputs by name."""
        return {port.name: value for port, value in zip(ports, values, strict=True)}

    async def ask_chat_model(self, context: Context, given: Given) -> tuple[Json, ...]:
        """The node's outputs, by a chat model."""
        raise NotImplementedError

    async def ask_local_judge(self, context: Context, given: Given) -> tuple[Json, ...]:
        """The node's outputs, by the local judge. It abstains, and loads no model, unless a type overrides this.

        An override does its work through `judging.decide_locally`.
        """
        raise needs_chat_model(self.spec.title, self.model)


class Rubric(JudgedCheck, frozen=True):
    """Has a judge score an output by your criteria. A missing, doubled or out-of-range score is an error.

    Each `{{name}}` in the setting `criteria` becomes an input, as in Text. An example may have a `score` in place of
    its verdict.
    """

    spec = Spec(
        "rubric",
        "Rubric",
        "Models",
        "star-half-full",
        (OUTPUT, Port("criteria", "string", "What a good output is like.", from_setting=True), QUESTION),
        (RESULT, Port("score", "number", "The judge's score."), REPLY, REASON),
        works_locally=True,
        words=("judge", "score", "grade", "rating", "criteria", "quality", "tone", "helpful", "LLM"),
    )

    criteria: Annotated[str, setting("What a good output is like, when that input is not wired.", "text")] = ""
    threshold: Annotated[
        float | None, setting("The lowest score that passes. If empty, three quarters up the scale: 4 of 1 to 5.")
    ] = None
    min_score: Annotated[int, setting("The worst score on the scale.")] = 1
    max_score: Annotated[int, setting("The best score on the scale.")] = 5
    examples: Examples = ()

    @cached_property
    def _examples(self) -> tuple[Example, ...]:
        return read_examples(self.examples, self.spec.inputs, (self.min_score, self.max_score))

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts({"criteria": self.criteria})

    @property
    def pass_mark(self) -> float:
        """The lowest score that passes, whether or not a threshold is set."""
        usual = self.min_score + _USUAL_PASS_MARK * (self.max_score - self.min_score)
        return usual if self.threshold is None else self.threshold

    def ports(self, site: Site) -> Ports:
        return Ports(self._prompts.inputs(self.spec.inputs, site), self.spec.outputs)

    def check(self) -> None:
        self._prompts.check()
        if self.min_score >= self.max_score:
            raise NodeError("The max score must be above the min score.")
        check_threshold(self.pass_mark, self.min_score, self.max_score)
        _ = self._examples

    def summary(self) -> str:
        return f"{self.pass_mark:g}+ of {self.max_score}: {' '.join(self.criteria.split())}".removesuffix(": ")

    def given(self, ports: Sequence[Port], values: Sequence[Json]) -> Given:
        return self._prompts.filled(ports, values)

    async def ask_chat_model(self, context: Context, given: Given) -> tuple[Json, ...]:
        from workbench.checks.judged.rubric import Scale

        scale = Scale(self.min_score, self.max_score)
        messages = scale.messages(given["criteria"], given["output"], given["question"], self._examples)
        reply = await context.chat(self.model, self.request().asking(messages), scale.read)
        score = scale.read(reply)
        holds, value, comparison = judge_score(score.value, self.pass_mark)
        return holds, value, reply, f"{comparison} {score.reason}".strip()


def check_threshold(threshold: float, lowest: int, highest: int) -> None:
    """Refuse a threshold that every score would pass, or none."""
    if not lowest < threshold <= highest:
        raise NodeError(
            f"Scores go from {lowest} to {highest}, so the threshold must be above {lowest} and at most {highest}."
        )
