"""Nodes that ask a model."""

from typing import Annotated

from workbench.checks.question import Question
from workbench.document.values import Json
from workbench.models.base import Message, Request
from workbench.nodes.base import REASON, Context, NodeType, Spec, setting
from workbench.nodes.judging import judge
from workbench.nodes.ports import NodeError, Port

Role = Annotated[str, setting("The role to ask. The project maps each role to a model.", "role")]
MaxTokens = Annotated[int, setting("The longest reply, reasoning included. A reply cut off is an error.", ge=1)]
Temperature = Annotated[float | None, setting("Left to the model if empty. Some models refuse it.")]


class Chat(NodeType, frozen=True):
    """Sends a prompt to a model and gives its reply. An outage, a refusal or an empty reply is an error."""

    spec = Spec(
        "chat",
        "Chat",
        "Models",
        "chat-outline",
        (
            Port("prompt", "string", "The user message.", from_setting=True),
            Port("system", "string", "The system message.", required=False, from_setting=True),
        ),
        (Port("reply", "string", "The model's text."),),
    )

    model: Role = "judge"
    prompt: Annotated[str, setting("The user message, when that input is not wired.", "text")] = ""
    system: Annotated[str, setting("The system message, when that input is not wired.", "text")] = ""
    max_tokens: MaxTokens = 4096
    temperature: Temperature = None

    def summary(self) -> str:
        return self.model

    async def run(self, context: Context, prompt: str, system: Json) -> str:
        if not prompt.strip():
            raise NodeError("The prompt is empty.")
        messages = (*([Message("system", system)] if system else []), Message("user", prompt))
        return await context.chat(self.model, Request(messages, self.max_tokens, self.temperature))


class YesNo(NodeType, frozen=True):
    """Asks a model whether an output meets an expectation. A reply with no clear verdict is an error."""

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
    max_tokens: MaxTokens = 4096
    temperature: Temperature = None

    def summary(self) -> str:
        return " ".join(self.expectation.split()) or self.model

    async def run(
        self, context: Context, output: Json, expectation: str, reference: Json, background: Json, name: Json
    ) -> tuple[bool, str, str]:
        if not expectation.strip():
            raise NodeError("The expectation is empty, so there is nothing to judge.")
        return await judge(
            context,
            self.model,
            Question(output, expectation, reference, background, name),
            self.max_tokens,
            self.temperature,
        )
