"""Nodes that ask a model."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Literal

from msgspec.structs import replace

from workbench.checks.examples import Example
from workbench.checks.fences import NotJson, json_in
from workbench.checks.question import Question
from workbench.document.errors import did_you_mean
from workbench.document.values import Json, parse_json, to_json
from workbench.models.base import DEFAULT_MAX_TOKENS, TOOL_CHOICES, Effort, Message, Request, Tool
from workbench.models.reasoning import without_reasoning
from workbench.nodes.base import REASON, Context, Halt, NodeType, Site, Spec, ToolContext, setting
from workbench.nodes.conversation import call_value, message_value, messages_in, schema_in, tools_in
from workbench.nodes.examples import Examples, read_examples
from workbench.nodes.judging import judge
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.prompts import Prompts

Role = Annotated[str, setting("The role to ask. The project maps each role to a model.", "role")]
MaxTokens = Annotated[int, setting("The longest reply, reasoning included. A reply cut off is an error.", ge=1)]
Temperature = Annotated[float | None, setting("Left to the model if empty. Some models refuse it.")]
ReasoningEffort = Annotated[Effort, setting("How hard the model reasons. With auto, that is left to the model.")]


def request_with(max_tokens: int, temperature: float | None, effort: Effort) -> Request:
    """A request with no messages yet, from the settings that every node which asks a model has."""
    return Request((), max_tokens, temperature, effort="" if effort == "auto" else effort)


class Chat(NodeType, frozen=True):
    r"""Sends a prompt to a model and gives its reply. An outage, a refusal or an empty reply is an error.

    Each `{{name}}` in the settings `prompt` and `system` becomes an input, as in Text. Write `\{{` for literal braces.
    Where the model only calls tools, `reply` is a branch not taken. Arguments that are not a JSON object are an error.
    """

    spec = Spec(
        "chat",
        "Chat",
        "Models",
        "chat-outline",
        (
            Port(
                "prompt", "string", "A text, a message or a list of them.", also=("object", "list"), from_setting=True
            ),
            Port("system", "string", "The system message.", required=False, from_setting=True),
            Port("tools", "list", "A tool or a list of them.", also=("object",), required=False),
        ),
        (
            Port("reply", "string", "The model's text."),
            Port("tool_calls", "list", "Each call's name, arguments and id. Empty if there is none."),
            Port("messages", "list", "The whole conversation, with the reply at its end."),
        ),
    )

    model: Role = "judge"
    prompt: Annotated[str, setting("The user message, when that input is not wired.", "text")] = ""
    system: Annotated[str, setting("The system message, when that input is not wired.", "text")] = ""
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS
    temperature: Temperature = None
    reasoning_effort: ReasoningEffort = "auto"
    top_p: Annotated[float | None, setting("From 0 to 1. Left to the model if empty.")] = None
    stop: Annotated[tuple[str, ...], setting("Texts at which the reply ends.")] = ()
    seed: Annotated[int | None, setting("Makes replies more repeatable. Only chat completions has it.")] = None
    tool_choice: Annotated[str, setting("auto, none, required, or the name of the tool to call.")] = "auto"
    response_format: Annotated[Literal["text", "json"], setting("Ask for any text, or for a JSON object.")] = "text"
    response_schema: Annotated[Json, setting("A JSON Schema. A reply that breaks it is an error.")] = ""

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts({"prompt": self.prompt, "system": self.system})

    def ports(self, site: Site) -> Ports:
        return Ports(self._prompts.inputs(self.spec.inputs, site), self.spec.outputs)

    def check(self) -> None:
        self._prompts.check()
        if self.top_p is not None and not 0 <= self.top_p <= 1:
            raise NodeError("Top p must be from 0 to 1.")
        _ = self._violations

    def request(self) -> Request:
        return replace(
            request_with(self.max_tokens, self.temperature, self.reasoning_effort),
            tool_choice=self.tool_choice or "auto",
            top_p=self.top_p,
            stop=self.stop,
            seed=self.seed,
            json=self.response_format == "json" or bool(self._schema),
            schema=self._schema,
        )

    def summary(self) -> str:
        return self.model

    async def run(self, context: ToolContext, *values: Json) -> tuple[Json, Json, Json]:
        given = self._prompts.filled(context.ports.inputs, values)
        messages, system = messages_in(given["prompt"]), given["system"]
        if not any(message.content.strip() or message.role == "tool" for message in messages):
            raise NodeError("The prompt is empty.")
        # A conversation that came from another Chat may begin with it already.
        if system and messages[0] != Message("system", system):
            messages.insert(0, Message("system", system))
        offered = tools_in(given["tools"])
        request = replace(self.request(), messages=tuple(messages), tools=offered, tool_choice=self._choice(offered))
        call = await context.converse(self.model, request, self._require_schema)
        # An estimate's stand-in replies came from no server, and a remark beside a tool call is no answer.
        if call.raw and not call.tool_calls:
            self._require_schema(call.text)
        answered = (without_reasoning(call.text) or "").strip()
        said = Message("assistant", call.text, call.tool_calls, reasoning=call.reasoning)
        return (
            call.text if answered else Halt("skipped", "the model only called a tool."),
            list(map(call_value, call.tool_calls)),
            list(map(message_value, [*messages, said])),
        )

    @cached_property
    def _schema(self) -> str:
        return "" if self.response_schema in ("", None) else to_json(schema_in(self.response_schema, "response_schema"))

    @cached_property
    def _violations(self) -> Callable[[Json], str] | None:
        if not self._schema:
            return None
        from workbench.checks.schema import compile_schema

        return compile_schema(parse_json(self._schema))

    def _require_schema(self, reply: str) -> None:
        """No provider enforces every keyword, and some servers enforce none."""
        if self._violations is None or not (answer := (without_reasoning(reply) or "").strip()):
            return
        try:
            violations = self._violations(json_in(answer))
        except NotJson as error:
            violations = str(error)
        if violations:
            raise NodeError(f"The reply does not keep to the response schema. {violations}")

    def _choice(self, tools: tuple[Tool, ...]) -> str:
        choice, known = self.tool_choice or "auto", [*TOOL_CHOICES, *(tool.name for tool in tools)]
        if choice not in known:
            raise NodeError(f'The tool choice "{choice}" is not one of the tools.{did_you_mean(choice, known)}')
        if choice == "required" and not tools:
            raise NodeError("The tool choice requires a call, but there are no tools.")
        return choice if tools else "auto"


class YesNo(NodeType, frozen=True):
    """Asks a model whether an output meets an expectation. A reply with no clear verdict is an error.

    Each `{{name}}` in the setting `expectation` becomes an input, as in Text.
    """

    spec = Spec(
        "yes_no",
        "Yes/No",
        "Models",
        "gavel",
        (
            Port("output", doc="What is judged."),
            Port("expectation", "string", "The sentence that must hold.", from_setting=True),
            Port("reference", doc="A right answer to show the judge.", required=False),
            Port("context", doc="What the output answers, such as the input.", required=False),
            Port("name", "string", "What the output is called, such as its property.", required=False),
        ),
        (Port("verdict", "boolean", "True for YES."), Port("reply", "string", "The judge's whole reply."), REASON),
        works_locally=True,
    )

    expectation: Annotated[
        str, setting("What must hold, when that input is not wired: The reply is polite.", "text")
    ] = ""
    model: Role = "judge"
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS
    temperature: Temperature = None
    reasoning_effort: ReasoningEffort = "auto"
    examples: Examples = ()
    chat_only: Annotated[bool, setting("Only a chat model may decide. The local judge abstains.")] = False

    @cached_property
    def _examples(self) -> tuple[Example, ...]:
        return read_examples(self.examples, self.spec.inputs)

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts({"expectation": self.expectation})

    def ports(self, site: Site) -> Ports:
        return Ports(self._prompts.inputs(self.spec.inputs, site), self.spec.outputs)

    def check(self) -> None:
        self._prompts.check()
        _ = self._examples

    def request(self) -> Request:
        return request_with(self.max_tokens, self.temperature, self.reasoning_effort)

    def summary(self) -> str:
        return " ".join(self.expectation.split()) or self.model

    async def run(self, context: Context, *values: Json) -> tuple[bool, str, str]:
        given = self._prompts.filled(context.ports.inputs, values)
        question = Question(*(given[port.name] for port in self.spec.inputs))._replace(examples=self._examples)
        if not question.expectation.strip():
            raise NodeError("The expectation is empty, so there is nothing to judge.")
        return await judge(context, self.model, question, self.request(), chat_only=self.chat_only)
