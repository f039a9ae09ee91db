"""The case that one trace holds: which model call is the conversation, and every call that was made for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter

from msgspec import UNSET
from msgspec.structs import replace

from workbench.cases.traces.spans import TraceSpan
from workbench.cases.traces.transcripts import case_parts, reply_messages, request_messages, retrieved_texts
from workbench.document.case import fingerprint
from workbench.document.conversation import (
    UNREADABLE,
    ConversationError,
    ConversationStep,
    Message,
    call_message,
    result_message,
    steps_of,
    text_message,
)
from workbench.document.model import Record
from workbench.document.values import Json, brief

_NO_CONTENT = "The trace was recorded without {}. Turn on the recording of content where it is made."
_QUESTION_KEYS = ("question", "query", "input", "prompt", "message")
_ANSWER_KEYS = ("answer", "output", "response", "reply")
_start = attrgetter("start")


class _Exchange:
    """One model call, read."""

    def __init__(self, span: TraceSpan, question_before: str) -> None:
        self.span = span
        self.request, self.reply = request_messages(span.input), reply_messages(span.output)
        self.history, self.said = steps_of(self.request), steps_of(self.reply)
        self.questions = [step.text for step in self.history if step.kind == "user"]
        # A trimmed history may have lost its question.
        self.question = self.questions[-1] if self.questions else question_before
        self.answer = self.said[-1].text if self.said else ""
        self.tools = span.input.get("tools") if isinstance(span.input, dict) else None


@dataclass
class _Timed:
    time: float
    step: ConversationStep


def trace_record(spans: Sequence[TraceSpan]) -> Record:
    """A trace that gives no conversation is still a case, which says why and is an error when it is run."""
    trace = _Trace(spans)
    try:
        parts = trace.parts()
    except ConversationError as error:
        parts = {}
        trace.metadata[UNREADABLE] = str(error)
    tags = [tag for span in trace.spans if not span.parent for tag in span.tags if isinstance(tag, str)]
    return {"id": spans[0].trace, **parts, **({"tags": tags} if tags else {}), "metadata": trace.metadata}


class _Trace:
    def __init__(self, spans: Sequence[TraceSpan]) -> None:
        # An exporter that tries again writes a span twice.
        self._by_id = {span.id: span for span in spans if span.kind != "message"}
        self._join_messages(span for span in spans if span.kind == "message")
        self.spans = sorted(self._by_id.values(), key=_start)
        self.metadata: dict[str, Json] = {}
        start = min((span.start for span in self.spans if span.start), default=0)
        if start:
            self.metadata["time"] = datetime.fromtimestamp(start, UTC).isoformat(timespec="milliseconds")
        if start and all(span.end for span in self.spans if not span.parent) and any(span.end for span in self.spans):
            self.metadata["latency_ms"] = round((max(span.end for span in self.spans) - start) * 1000, 1)

    def parts(self) -> dict[str, Json]:
        """Raises ConversationError."""
        exchanges = self._exchanges()
        question, answer = self._question_and_answer()
        if not exchanges:
            return self._parts_without_model(question, answer)
        main = _main_exchange(
            [each for each in exchanges if not self._in_tool(each.span)] or exchanges, question, answer
        )
        self._note_usage(exchanges, main)
        if not main.said and not answer:
            failure = main.span.error and f"The trace has no answer, since its model call failed: {main.span.error}"
            raise ConversationError(failure or _NO_CONTENT.format("the model's reply"))
        if not (question or main.question):
            raise ConversationError(_NO_CONTENT.format("the user's message"))

        earlier = set(main.questions) - {main.question}
        since = max((each.span.end for each in exchanges if each.question in earlier), default=0)
        exchanges = [each for each in exchanges if each.question not in earlier]
        parts = case_parts(_whole_conversation(main, exchanges, self._of_kind("tool", since), question))
        own = {key: text for key, text in (("input", question), ("output", answer)) if text}
        return parts | own | self._context(since)

    def _join_messages(self, logged: Iterable[TraceSpan]) -> None:
        by_span = defaultdict(list)
        for message in logged:
            by_span[message.id].append(message)
        for span_id, messages in by_span.items():
            span = self._by_id.setdefault(span_id, TraceSpan(messages[0].trace, span_id))
            span.kind = "model"
            span.input = [message.input for message in messages if message.input]
            span.output = [message.output for message in messages if message.output]

    def _of_kind(self, kind: str, since: float = 0) -> list[TraceSpan]:
        """Without those that only repeat their parent, as when two libraries record one call."""
        spans = (span for span in self.spans if span.kind == kind and span.start >= since)
        return [span for span in spans if not self._repeats_parent(span)]

    def _repeats_parent(self, span: TraceSpan) -> bool:
        parent = self._by_id.get(span.parent)
        if parent is None or parent.kind != span.kind or not (parent.input or parent.output):
            return False
        return span.kind != "tool" or (parent.name, parent.input) == (span.name, span.input)

    def _ancestors(self, span: TraceSpan) -> Iterator[TraceSpan]:
        seen = {span.id}
        while span.parent in self._by_id and span.parent not in seen:
            span = self._by_id[span.parent]
            seen.add(span.id)
            yield span

    def _in_tool(self, span: TraceSpan) -> bool:
        return any(above.kind in ("tool", "retriever") for above in self._ancestors(span))

    def _exchanges(self) -> list[_Exchange]:
        exchanges: list[_Exchange] = []
        unrecorded = []
        for span in self._of_kind("model"):
            exchange = _Exchange(span, exchanges[-1].question if exchanges else "")
            if exchange.history or exchange.said:
                exchanges.append(exchange)
            elif not span.error:
                unrecorded.append(span)
        last_end = max((each.span.end for each in exchanges), default=0)
        if any(span.start >= last_end for span in unrecorded):
            raise ConversationError(_NO_CONTENT.format("its messages"))
        return exchanges

    def _question_and_answer(self) -> tuple[str, str]:
        """What the application itself took and gave, where its outermost span says so."""
        wrappers = [span for span in self.spans if span.kind == "agent" or (span.kind == "other" and not span.parent)]
        recorded = {span.id for span in wrappers if span.input or span.output}
        outermost = [
            span
            for span in wrappers
            if span.id in recorded
            and not self._in_tool(span)
            and not any(above.id in recorded for above in self._ancestors(span))
        ]
        if len(outermost) != 1:
            return "", ""
        return _text_in(outermost[0].input, _QUESTION_KEYS), _text_in(outermost[0].output, _ANSWER_KEYS)

    def _parts_without_model(self, question: str, answer: str) -> dict[str, Json]:
        if not (question and answer):
            raise ConversationError(_NO_CONTENT.format("its messages"))
        parts: dict[str, Json] = {"input": question, "output": answer}
        # With no tool span either, nothing shows that calls would have been recorded.
        if tools := self._of_kind("tool"):
            calls = _as_messages(timed.step for timed in _with_tool_spans([], tools))
            parts = case_parts([text_message("user", question), *calls, text_message("assistant", answer)])
        return parts | self._context(0)

    def _context(self, since: float) -> dict[str, Json]:
        found = [retrieved_texts(span.output) for span in self._of_kind("retriever", since)]
        recorded = [texts for texts in found if texts is not None]
        return {"context": list(dict.fromkeys(text for texts in recorded for text in texts))} if recorded else {}

    def _note_usage(self, exchanges: Sequence[_Exchange], main: _Exchange) -> None:
        self.metadata |= {key: value for key, value in (("model", main.span.model), ("tools", main.tools)) if value}
        for at, key in enumerate(("input_tokens", "output_tokens")):
            if counts := [count for each in exchanges if (count := each.span.tokens[at]) is not None]:
                self.metadata[key] = sum(counts)


def _text_in(value: Json, keys: Sequence[str]) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in keys if key in value), None)
    return value if isinstance(value, str) else ""


def _main_exchange(exchanges: Sequence[_Exchange], question: str, answer: str) -> _Exchange:
    """The last call of the conversation, as against side jobs such as a title or a guard."""
    threads: dict[str, list[_Exchange]] = defaultdict(list)
    for exchange in exchanges:
        threads[exchange.question].append(exchange)
    continued = {asked for each in exchanges for asked in each.questions if asked != each.question}

    def claim(asked: str) -> tuple[bool, ...]:
        thread = threads[asked]
        return (
            any(each.answer == answer != "" for each in thread),
            asked == question != "",
            asked not in continued,
            any(each.tools or any(step.kind == "call" for step in each.history + each.said) for each in thread),
            len(thread[-1].questions) > 1,
        )

    best, *others = sorted(threads, key=claim)[::-1]
    if others and claim(others[0]) == claim(best) and not (question and answer):
        raise ConversationError(
            f"The trace does not show whether {brief(best, 40)} or {brief(others[0], 40)} is the user's question. "
            "Record the question and the answer on its root span."
        )
    answering = [each for each in threads[best] if each.answer == answer != ""]
    return (answering or threads[best])[-1]


def _whole_conversation(
    main: _Exchange, exchanges: Sequence[_Exchange], tools: Sequence[TraceSpan], question: str
) -> list[Message]:
    """The main call's messages, with the calls that it does not show: those trimmed away, and those of sub-agents."""
    messages = main.request + main.reply
    asked = [at for at, message in enumerate(messages, 1) if message["role"] == "user" and message["content"].strip()]
    if asked:
        head, turn = messages[: asked[-1]], messages[asked[-1] :]
    else:
        system = [message for message in messages if message["role"] == "system"]
        head, turn = [*system, text_message("user", question or main.question)], messages[len(system) :]
    shown = steps_of(turn)
    timeline = _with_tool_spans(_with_requested_calls(shown, exchanges, main.span.end), tools)
    steps = [timed.step for timed in timeline]
    if shown and shown[-1].kind == "assistant":
        # The answer stays last, even after the calls of a later side job.
        steps.sort(key=lambda step: step is shown[-1])
    return head + (turn if steps == shown else _as_messages(steps))


def _identity(name: str, arguments: Json) -> tuple[str, str]:
    """Ids would not do: some providers give none, and most tool spans lack them."""
    return name, fingerprint(arguments)


def _with_requested_calls(
    shown: Sequence[ConversationStep], exchanges: Sequence[_Exchange], end: float
) -> list[_Timed]:
    """Each call is in exactly one reply, and its result is in a later request."""
    requested: dict[tuple[str, str], list[_Timed]] = defaultdict(list)
    in_order: list[_Timed] = []
    for exchange in exchanges:
        unanswered = {key: [each for each in made if each.step.result is UNSET] for key, made in requested.items()}
        for step in reversed(exchange.history):
            if step.result is not UNSET and (waiting := unanswered.get(_identity(step.name, step.arguments))):
                waiting.pop().step = step
        for step in exchange.said:
            if step.kind == "call":
                in_order.append(_Timed(exchange.span.end, step))
                requested[_identity(step.name, step.arguments)].append(in_order[-1])
    timeline, matched = [], set()
    for step in reversed(shown):
        if made := requested.get(_identity(step.name, step.arguments)):
            matched.add(id(made[-1]))
            end = made.pop().time
        timeline.append(_Timed(end, step))
    return [*(timed for timed in in_order if id(timed) not in matched), *reversed(timeline)]


def _with_tool_spans(timeline: Sequence[_Timed], tools: Sequence[TraceSpan]) -> list[_Timed]:
    """In order of time. A span adds its error to the call that it describes, or else is a call of its own."""
    calls = [timed for timed in sorted(timeline, key=attrgetter("time")) if timed.step.kind == "call"]
    left = list(tools)
    # A span may spell the arguments otherwise, as with defaults filled in, so the name alone is tried second.
    for width in 2, 1:
        spans = defaultdict(list)
        for span in reversed(left):
            spans[_identity(span.name, span.input)[:width]].append(span)
        unmatched = []
        for timed in calls:
            if same := spans[_identity(timed.step.name, timed.step.arguments)[:width]]:
                timed.step = _with_outcome(timed.step, same.pop())
            else:
                unmatched.append(timed)
        calls, left = unmatched, sorted((span for same in spans.values() for span in same), key=_start)
    own = []
    for span in left:
        if span.input is None:
            raise ConversationError(_NO_CONTENT.format(f"the arguments of {brief(span.name, 40)}"))
        own.append(
            _Timed(span.start, _with_outcome(ConversationStep(0, "call", name=span.name, arguments=span.input), span))
        )
    return sorted([*timeline, *own], key=attrgetter("time"))


def _with_outcome(step: ConversationStep, span: TraceSpan) -> ConversationStep:
    if step.result is UNSET and span.output is not None:
        step = replace(step, result=span.output)
    return replace(step, error=span.error) if span.error and not step.error else step


def _as_messages(steps: Iterable[ConversationStep]) -> list[Message]:
    messages = []
    for number, step in enumerate(steps, 1):
        if step.kind != "call":
            messages.append(text_message(step.kind, step.text))
            continue
        call_id = f"step_{number}"
        messages.append(call_message(call_id, step.name, step.arguments))
        if step.result is not UNSET or step.error:
            result = step.error if step.result is UNSET else step.result
            messages.append(result_message(call_id, result, failed=bool(step.error)))
    return messages
