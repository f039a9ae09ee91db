"""The node that checks a text against the data it describes."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from workbench.document.values import Json, brief
from workbench.models.base import DEFAULT_MAX_TOKENS, Message, Request
from workbench.nodes.base import REASON, Context, NodeType, Spec, setting
from workbench.nodes.families.models import MaxTokens, ReasoningEffort, Temperature, request_with
from workbench.nodes.ports import NodeError, Port

if TYPE_CHECKING:
    from workbench.checks.narrative import Report, Settings
    from workbench.models.hub import Reader

_UNCHECKED_SHOWN = 5
_UNCHECKED_ADVICE = "Add the data or an alias that is missing, or set allow_unchecked to let such claims through."


class Narrative(NodeType, frozen=True):
    """Checks each claim in a text against statistics or a series. A claim that cannot be checked is an error.

    It needs no model. A chat model can add the claims that were missed, which are then checked in the same way, and
    review the whole text. It can add issues but never remove one.
    """

    spec = Spec(
        "narrative",
        "Narrative",
        "Checks",
        "text-box-check-outline",
        (
            Port("narrative", "string", "The text to check."),
            Port(
                "data",
                "object",
                "temporalStats, correlations, patterns and dataDays, or a series.",
                also=("list",),
                part="input",
            ),
        ),
        (
            Port("valid", "boolean", "Whether the data bears the text out."),
            Port("issues", "list", "A sentence for each fault."),
            Port("report", "object", "The findings, and the confirmed and unchecked claims, each with its place."),
            Port("annotated", "string", "The narrative, followed by its issues if it has any."),
            REASON,
        ),
        works_locally=True,
    )

    strong_above: Annotated[float, setting("A correlation is strong if |r| is above this.", ge=0, le=1)] = 0.7
    weak_below: Annotated[float, setting("A correlation is weak if |r| is below this.", ge=0, le=1)] = 0.4
    sparse_days: Annotated[int, setting("Data that covers fewer days than this needs a caveat.", ge=0)] = 7
    tolerance: Annotated[float, setting("The share by which a figure may be off, beyond rounding.", ge=0, lt=1)] = 0
    higher_is_better: Annotated[tuple[str, ...], setting("Metrics whose rise is an improvement.")] = ()
    lower_is_better: Annotated[tuple[str, ...], setting("Metrics whose fall is an improvement.")] = ()
    aliases: Annotated[tuple[str, ...], setting("Other words for metrics or patterns, as: takings = revenue")] = ()
    allow_unchecked: Annotated[bool, setting("Pass with unchecked claims, if another is confirmed.")] = False
    model: Annotated[str | None, setting("The role that helps, if any. The local judge adds nothing.", "role")] = None
    task: Annotated[
        Literal["claims", "review", "both"], setting("For the model: find missed claims, or review the whole text.")
    ] = "both"
    profile: Annotated[str, setting("The instructions for the review. If empty, the built-in ones.", "text")] = ""
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS
    temperature: Temperature = None
    reasoning_effort: ReasoningEffort = "auto"

    @cached_property
    def thresholds(self) -> "Settings":
        from workbench.checks.narrative import Settings

        return Settings(
            strong_above=self.strong_above,
            weak_below=self.weak_below,
            sparse_days=self.sparse_days,
            tolerance=self.tolerance,
            higher_is_better=self.higher_is_better,
            lower_is_better=self.lower_is_better,
            aliases=dict(map(_alias, self.aliases)),
            allow_unchecked=self.allow_unchecked,
        )

    def check(self) -> None:
        _ = self.thresholds

    def request(self) -> Request:
        return request_with(self.max_tokens, self.temperature, self.reasoning_effort)

    def summary(self) -> str:
        return f"with {self.model}" if self.model else "no model"

    @cached_property
    def run(self) -> Callable[..., Any]:  # type: ignore[override]
        """With no model it is a plain call, so its graph needs no event loop."""
        return self._alone if self.model is None else self._helped

    def _alone(self, text: str, data: Json) -> tuple[Json, ...]:
        from workbench.checks.narrative import read_data, validate

        return _outputs(text, validate(text, read_data(data), self.thresholds))

    async def _helped(self, context: Context, text: str, given: Json) -> tuple[Json, ...]:
        from workbench.checks.narrative import read_data
        from workbench.checks.narrative.assisted.advice import advise, advised_report

        role = self.model or ""
        if context.is_local(role):
            return self._alone(text, given)

        async def ask(messages: tuple[Message, ...], read: "Reader") -> str:
            return await context.chat(role, self.request().asking(messages), read)

        data = read_data(given)
        advice = await advise(text, data, self.thresholds, ask, self.task, self.profile)
        return _outputs(text, advised_report(text, data, self.thresholds, advice))


def _alias(line: str) -> tuple[str, str]:
    word, _, name = (part.strip() for part in line.partition("="))
    if not word or not name:
        raise NodeError(f"Write the alias {brief(line)} as a word and what it stands for: takings = revenue")
    return word, name


def _outputs(text: str, report: "Report") -> tuple[Json, ...]:
    if report.status == "unchecked":
        why = (f"{brief(text[item.start : item.end])}: {item.why}" for item in report.unchecked[:_UNCHECKED_SHOWN])
        advice = [_UNCHECKED_ADVICE] if report.confirmed else []
        raise NodeError("\n".join([report.summary, *why, *advice]))
    issues = report.issues
    annotated = "\n".join([text, "", "Issues:", *(f"- {issue}" for issue in issues)]) if issues else text
    return report.valid, issues, report.as_json(), annotated, "\n".join(issues) or report.summary
