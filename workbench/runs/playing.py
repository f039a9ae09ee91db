"""Playing a case's turns against a target of any kind, and joining its answers into one."""

from collections.abc import Sequence

from workbench.document.case import Case
from workbench.document.conversation import (
    ConversationError,
    Message,
    chat_messages,
)
from workbench.document.exchange import call_messages, made_up_ids
from workbench.document.turns import calls_made, history, reply_text, turn_request, turn_texts
from workbench.document.values import Json, as_list, to_json
from workbench.engine.trace import Child
from workbench.results.given import calls_in_output
from workbench.runs.identity import digest
from workbench.runs.targets.answers import Answerer, TargetAnswer, total_usage


async def ask(target: Answerer, case: Case, repeat: int) -> TargetAnswer:
    """The target's answer to a case: to its input, or else to all of its turns, which have passed `turns_fault`."""
    if not case.turns:
        return await target.answer(case.input or {}, recorded=case.messages)
    texts, conversation = turn_texts(case.turns), _Conversation(history(case))
    name = digest(["" if case.numbered else case.id, case.question, repeat]).hex()
    fault = ""
    async with target.session(name) as session:
        for number, text in enumerate(texts, 1):
            given = turn_request(case, conversation.say(text), session)
            if fault := conversation.hear(await target.answer(given, session)):
                fault = f"Turn {number} of {len(texts)}: {fault}"
                break
    whole = conversation.as_answer(fault)
    if session != name:
        # An id that is new in every run must reach neither a check nor a judge's prompt.
        whole.made, whole.reported, whole.fault = _renamed([whole.made, whole.reported, fault], session, name)
    return whole


class _Conversation:
    def __init__(self, earlier: list[Message]) -> None:
        self._whole = list(earlier)
        self._sent = list(earlier)
        """Without the messages that were made up here to show calls, whose ids the target would not know."""
        self._answers: list[TargetAnswer] = []
        self._calls: list[Json] | None = None
        self._call_ids = made_up_ids()

    def say(self, text: str) -> list[Message]:
        """Add the user's message, and give the conversation so far."""
        message = {"role": "user", "content": text}
        self._whole.append(message)
        self._sent.append(message)
        return list(self._sent)

    def hear(self, answer: TargetAnswer) -> str:
        """Add the target's answer, or say why the conversation cannot go on."""
        self._answers.append(answer)
        if answer.fault:
            return answer.fault
        try:
            added = _new_messages(answer)
            calls = answer.reported.get("tool_calls", calls_in_output(answer.made or {}))
            logged = calls_made(added)
            shown = call_messages(calls, self._call_ids) if calls and not logged else []
        except ConversationError as error:
            return f"What it gave beside its output cannot be read. {error}"
        if calls is not None or "messages" in answer.reported:
            self._calls = [*(self._calls or ()), *(calls or logged)]
        self._sent += added
        self._whole += [*added[:-1], *shown, added[-1]]
        return ""

    def as_answer(self, fault: str) -> TargetAnswer:
        """The last reply, with the whole conversation beside it."""
        answers, last = self._answers, self._answers[-1]
        reports = [answer.reported for answer in answers]
        reported = {
            "messages": self._whole,
            "tool_calls": self._calls,
            "context": _passages([report["context"] for report in reports if "context" in report]),
            "metadata": {key: value for report in reports for key, value in report.get("metadata", {}).items()} or None,
            "usage": total_usage([answer.reported.get("usage", {}) for answer in answers if not answer.fault]) or None,
        }
        traced = enumerate(answers[:-1], 1)
        return TargetAnswer(
            made=None if fault else last.made,
            reported={part: value for part, value in reported.items() if value is not None},
            fault=fault,
            seconds=sum(answer.seconds for answer in answers),
            trace=last.trace,
            earlier=[Child(f"turn {number}", one.graph, one.trace) for number, one in traced if one.trace],
        )


def _new_messages(answer: TargetAnswer) -> list[Message]:
    """What one turn adds, ending with the reply. A target may report only that, or the conversation from its start."""
    messages = chat_messages(answer.reported.get("messages", []))
    start = max((at for at, message in enumerate(messages, 1) if message["role"] == "user"), default=0)
    added = [message for message in messages[start:] if message["role"] != "system"]
    reply = {"role": "assistant", "content": _said(answer)}
    return added if added and added[-1] == reply else [*added, reply]


def _said(answer: TargetAnswer) -> str:
    """A graph's output is always an object, so the text of its one Output stands for it."""
    values = list((answer.made or {}).values())
    if answer.graph and len(values) == 1 and isinstance(values[0], str):
        return values[0]
    return reply_text(answer.made)


def _passages(contexts: Sequence[Json]) -> Json:
    """Those of all turns, each once, since a reply may rest on what was retrieved earlier."""
    if all(context == contexts[0] for context in contexts):
        return contexts[0] if contexts else None
    passages = (passage for context in contexts for passage in as_list(context))
    return list({to_json(passage): passage for passage in passages}.values())


def _renamed(value: Json, old: str, new: str) -> Json:
    if isinstance(value, dict):
        return {key.replace(old, new): _renamed(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, old, new) for item in value]
    return value.replace(old, new) if isinstance(value, str) else value
