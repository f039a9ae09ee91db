"""The check that an output says only what its context supports."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import UNSET

from workbench.checks.question import is_blank
from workbench.checks.tool_calls import are_calls, calls_in
from workbench.document.extras import normal_calls
from workbench.document.values import Json, brief, to_text
from workbench.nodes.base import REASON, RESULT, CaseSpan, Context, Site, Spec, setting
from workbench.nodes.families.judged import OUTPUT, QUESTION, Given, JudgedCheck, check_threshold
from workbench.nodes.judging import LoadModel, decide_locally
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.scores import judge_score

if TYPE_CHECKING:
    from workbench.checks.judged.claims import Claim, ContextPassage
    from workbench.checks.judged.grounding import ClaimFinding

_CLAIMS_QUOTED = 5


class Grounded(JudgedCheck, frozen=True):
    """Has a judge say, claim by claim, whether the context supports an output. A claim left unjudged is an error.

    It marks the unsupported sentences and the supporting passages. An empty context is an error, and so is an output
    that states no fact. The passages may be the results of tool calls, and are where a case has no context.
    """

    spec = Spec(
        "grounded",
        "Grounded",
        "Models",
        "book-check-outline",
        (
            OUTPUT,
            Port("context", doc="The passages: a text, a list, or tool calls with their results.", part="context"),
            QUESTION,
            Port("tool_calls", doc="Their results stand in for a context.", required=False, part="tool_calls"),
        ),
        (
            RESULT,
            Port("score", "number", "The share of the claims that are supported."),
            Port("spans", "list", "The unsupported claims and the supporting passages."),
            REASON,
        ),
        works_locally=True,
        words=("judge", "hallucination", "faithful", "made up", "supported", "passages", "sources", "RAG", "facts"),
    )

    threshold: Annotated[float, setting("The lowest share of supported claims that passes.")] = 1.0

    def check(self) -> None:
        check_threshold(self.threshold, 0, 1)

    def ports(self, site: Site) -> Ports:
        output, context, *others = self.spec.inputs
        context = msgspec.structs.replace(context, required="tool_calls" not in site.wired)
        return Ports((output, context, *others), self.spec.outputs)

    def given(self, ports: Sequence[Port], values: Sequence[Json]) -> Given:
        given = dict(super().given(ports, values))
        if given["context"] is UNSET or is_blank(given["context"]):
            if given["tool_calls"] is not UNSET:
                given["context"] = normal_calls(given["tool_calls"])
            elif given["context"] is UNSET:
                raise NodeError('The case has no "context".')
        if are_calls(given["context"]) and not any(call.outcome for call in calls_in(given["context"])):
            raise NodeError("No tool call has a recorded result, so there is nothing to judge the output by.")
        return given

    async def ask_chat_model(self, context: Context, given: Given) -> tuple[Json, ...]:
        import asyncio

        from workbench.checks.judged.claims import passages_in
        from workbench.checks.judged.grounding import batches

        claims, passages = self._claims(given["output"]), passages_in(given["context"])
        asked = batches(claims, passages, self.max_tokens)
        calls = (context.chat(self.model, self.request().asking(b.messages(given["question"])), b.read) for b in asked)
        # Every call is waited for, so that one fault leaves none of the others out of the trace or the cache.
        replies = await asyncio.gather(*calls, return_exceptions=True)
        findings = []
        for batch, reply in zip(asked, replies, strict=True):
            if isinstance(reply, BaseException):
                raise reply
            findings += batch.read(reply)
        return self._outputs(claims, passages, findings)

    async def ask_local_judge(self, context: Context, given: Given) -> tuple[Json, ...]:
        from workbench.checks.local_judge.support import Support, judge_support

        def work(model: LoadModel) -> Support:
            found = judge_support(given["output"], given["context"], given["question"], self.threshold, model)
            if found.passed is None:
                advice = "Use a stronger judge, such as a chat model."
                return found._replace(reason=f"The local judge is unsure. {found.reason} {advice}")
            return found

        support = await decide_locally(context, "The context supports the output.", work)
        # The weakest sentence is marked even where it holds, so that a reader knows what to look at first.
        marked = [reading for reading in support.readings if reading.holds is False] or support.readings[:1]
        spans = []
        for reading in marked:
            claim, nearest = reading.statement.claim, reading.nearest
            spans.append(CaseSpan("output", claim.start, claim.end, kind="support" if reading.holds else "fault"))
            spans.append(CaseSpan(nearest.passage.part, nearest.start, nearest.end, nearest.passage.item, "support"))
        return support.passed, support.share, msgspec.to_builtins(list(dict.fromkeys(spans))), support.reason

    def _claims(self, output: Json) -> list["Claim"]:
        from workbench.checks.judged.claims import MAX_ANSWER_LENGTH, MAX_CLAIMS, TOO_MANY_CLAIMS, claims_in

        answer = "" if is_blank(output) else to_text(output, indent=2)
        if len(answer) > MAX_ANSWER_LENGTH or len(claims := claims_in(answer)) > MAX_CLAIMS:
            raise NodeError(TOO_MANY_CLAIMS)
        return claims

    def _outputs(
        self, claims: Sequence["Claim"], passages: Mapping[int, "ContextPassage"], findings: Sequence["ClaimFinding"]
    ) -> tuple[Json, ...]:
        """The verdict, score, spans and reason, from a finding on each claim."""
        checked = [pair for pair in zip(claims, findings, strict=True) if pair[1].supported is not None]
        if not checked:
            raise NodeError("The output states no fact, so there is nothing to check against the context.")
        unsupported = [(claim, finding) for claim, finding in checked if not finding.supported]
        supported = len(checked) - len(unsupported)
        holds, share, _ = judge_score(supported / len(checked), self.threshold)

        cited = [passages[number] for number in sorted({number for each in findings for number in each.passages})]
        spans = [CaseSpan("output", claim.start, claim.end, kind="fault") for claim, _ in unsupported]
        spans += [CaseSpan(passage.part, passage.start, passage.end, passage.item, "support") for passage in cited]

        lines = [f"Unsupported: {brief(claim.text, 200)} {finding.why}".strip() for claim, finding in unsupported]
        tally = f"The context supports {supported} of {len(checked)} claim{'s' * (len(checked) != 1)}."
        return holds, share, msgspec.to_builtins(spans), "\n".join([tally, *lines[:_CLAIMS_QUOTED]])
