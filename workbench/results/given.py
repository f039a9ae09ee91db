"""What a validator is given of one case, whether in a run, a live verdict, a mutation or a calibration."""

from msgspec.structs import replace

from workbench.document.case import Case, Part
from workbench.document.conversation import ConversationError, Message, chat_messages, parsed
from workbench.document.exchange import call_messages, made_up_ids, question_text, up_to_question
from workbench.document.extras import normal_calls
from workbench.document.turns import reply_text, turn_input, turn_texts
from workbench.document.values import Json
from workbench.results.records import Evidence


def given_to_validator(evidence: Evidence) -> dict[str, Json]:
    """By the names in `GIVEN`. A part that is missing is left out, so that a check which needs it is an error."""
    case = evidence.case if evidence.recorded else judged_case(evidence)
    given = {}
    if case.input is not None:
        given["input"] = case.input
        if case.input.get("context") is not None:
            given["context"] = case.input["context"]
    if case.output is not None:
        given["output"] = case.output
    if case.expected is not None:
        given["expectedOutput"] = case.expected
    if case.context is not None:
        given["context"] = case.context
    if case.metadata:
        given["metadata"] = case.metadata
    if case.messages is not None:
        given["messages"] = _with_its_output(case)
    if case.tool_calls is not None:
        given["tool_calls"] = case.tool_calls
    elif case.output is not None and (calls := calls_in_output(case.output)) is not None:
        given["tool_calls"] = calls
    if case.turns:
        given["turns"] = case.turns
    if evidence.seconds:
        figures = {"seconds": evidence.seconds} | evidence.reported.get("usage", {})
        given["target"] = {name: figure for name, figure in figures.items() if figure is not None}
        tells_messages = "messages" in evidence.reported and not case.turns
        if "messages" in given and "tool_calls" not in given and not tells_messages:
            given["target"]["reports_calls"] = False
    return given


def calls_in_output(output: dict[str, Json]) -> Json:
    """The output's own `tool_calls`, also where the output is JSON held as text. None if it does not say."""
    held = output.get("value", output) if len(output) == 1 else output
    if isinstance(held, str) and "tool_calls" in held:
        held = parsed(held)
    return normal_calls(held["tool_calls"]) if isinstance(held, dict) and "tool_calls" in held else None


def judged_case(evidence: Evidence) -> Case:
    """The case, with what its target gave in place of what was recorded."""
    case, reported = evidence.case, evidence.reported
    if evidence.recorded:
        return case
    judged = replace(
        case,
        input=turn_input(case, turn_texts(case.turns)[-1]) if case.turns else case.input,
        output=evidence.made,
        context=reported.get("context", case.context),
        metadata=judged_metadata(evidence),
        messages=reported.get("messages", case.messages),
        # Recorded calls led to the recorded output, and say nothing of what this target did.
        tool_calls=reported.get("tool_calls"),
    )
    if "messages" in reported or not case.messages or evidence.made is None:
        return judged
    return replace(judged, messages=_answered(judged))


def _with_its_output(case: Case) -> Json:
    """The case's messages. Where they only lead up to its output, that follows, or a check of them would miss it."""
    if case.output is None or not case.messages or case.turns:
        return case.messages
    try:
        messages = chat_messages(case.messages)
    except ConversationError:
        return case.messages
    if not messages or messages[-1]["role"] in ("user", "system"):
        return _answered(case)
    question, reply = question_text(case.input or {}), reply_text(case.output)
    said = {message["content"].strip() for message in messages}
    if not reply.strip() or reply.strip() in said:
        return case.messages
    if messages[-1]["role"] == "tool":
        return [*messages, {"role": "assistant", "content": reply}]
    return case.messages if question is None or question.strip() in said else _answered(case)


def _answered(case: Case) -> Json:
    """The case's messages up to its question, and then its own calls and output in place of any other answer."""
    calls = calls_in_output(case.output or {}) if case.tool_calls is None else case.tool_calls
    reply: Message = {"role": "assistant", "content": reply_text(case.output)}
    try:
        asked, question = chat_messages(case.messages), question_text(case.input or {})
        # A conversation that ends with the user has asked already, perhaps in other words than the input's.
        if not asked or asked[-1]["role"] != "user":
            asked = up_to_question(asked, question)
        return [*asked, *call_messages(calls or [], made_up_ids()), reply]
    except ConversationError:
        # Messages in an unknown shape are left to the checks that read them.
        return case.messages


def with_output(evidence: Evidence, output: Part) -> Evidence:
    """Evidence yet to be judged, which gives a validator this output and all else as before."""
    case = replace(judged_case(evidence), output=output)
    return Evidence(case, seconds=evidence.seconds, reported=evidence.reported)


def judged_metadata(evidence: Evidence) -> dict[str, Json]:
    """The case's metadata, and over it the target's."""
    reported: dict[str, Json] = evidence.reported.get("metadata", {})
    return evidence.case.metadata | reported


def has_context(case: Case) -> bool:
    """Whether it has passages, as a part of its own or in its input."""
    return "context" in given_to_validator(Evidence(case))
