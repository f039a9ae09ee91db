"""A prompt as the target: what its marks stand for in a case, and the messages that are sent."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from itertools import chain

from workbench.checks.template import Template
from workbench.document.case import Case, part_value
from workbench.document.conversation import Message, chat_messages, is_message, text_message
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.turns import history, reply_text, turn_request, turn_texts
from workbench.document.values import Json, to_text
from workbench.runs.targets.answers import Answerer, TargetAnswer

_ANSWERS = ("expected", "expectedOutput", "output", "label")
_MOST_MARKS_SHOWN = 20


class Prompt:
    """A text or a list of messages that has passed `prompt_fault`. Raises WorkbenchError for a path that is none."""

    def __init__(self, source: Json) -> None:
        self._is_text = isinstance(source, str)
        messages = [{"role": "user", "content": source}] if self._is_text else source
        self._messages = [(message["role"], Template(message["content"])) for message in messages]
        for _, template in self._messages:
            template.check()
        self._names = list(dict.fromkeys(name for _, template in self._messages for name in template.names))

    def messages(self, case: Case, turn: dict[str, Json] | None = None) -> list[Message]:
        """What is sent for the case: at the turn whose request is given, or else at its first.

        Raises WorkbenchError where a mark names nothing in the case.
        """
        if case.turns and turn is None:
            turn = turn_request(case, [*history(case), text_message("user", turn_texts(case.turns)[0])], "")
        values = _values(case, turn)
        filled = [text_message(role, _fill(template, values, case)) for role, template in self._messages]
        earlier, question = (turn["messages"][:-1], turn["value"]) if turn else _conversation(case)
        if self._has_question(case):
            last = max((at for at, message in enumerate(filled) if message["role"] == "user"), default=len(filled))
            if last == len(filled):
                # Providers refuse a conversation in which the user says nothing.
                return [*filled, *earlier, _asked(question)]
            return [*filled[:last], *earlier, *filled[last:]]
        if self._is_text:
            filled = [text_message("system", filled[0]["content"])]
        return [*filled, *earlier, _asked(question)]

    @property
    def parts_sent(self) -> tuple[str, ...]:
        """The parts of a case, beside its question, that a reply depends on."""
        return ("messages", *(part for part in ("context", "metadata") if part in self._names))

    def _has_question(self, case: Case) -> bool:
        """Whether the marks bring in what the case asks. Where they do not, that follows the prompt."""
        if case.turns:
            return "input" in self._names or "value" in self._names
        if case.input:
            return any(name == "input" or name in case.input for name in self._names)
        return bool(self._names) and not case.messages

    def fault_in_all(self, cases: Iterable[Case]) -> str:
        """Why the prompt can be filled in for none of the cases. Where it can for some, the others are errors."""
        fault = ""
        for case in cases:
            if case.must_fail:
                continue
            try:
                self.messages(case)
            except WorkbenchError as error:
                fault = fault or f"The prompt fits none of the cases. In case {case.id}: {error}"
            else:
                return ""
        return fault


class PromptAnswerer:
    """Fills in the prompt for one case, and hands the messages to the graph that asks the model."""

    def __init__(self, prompt: Prompt, case: Case, graph: Answerer) -> None:
        self._prompt, self._case, self._graph = prompt, case, graph

    def session(self, name: str) -> AbstractAsyncContextManager[str]:
        """That of the graph."""
        return self._graph.session(name)

    async def answer(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> TargetAnswer:
        """The model's reply. Nothing is sent for a case that lacks what a mark names."""
        try:
            messages = self._prompt.messages(self._case, given if session else None)
        except WorkbenchError as error:
            return TargetAnswer(fault=str(error))
        return await self._graph.answer({"prompt": messages})


def prompt_of(target: Mapping[str, Json]) -> Prompt | None:
    """The prompt of a target as a run keeps it, if it has one."""
    return Prompt(target["prompt"]) if "prompt" in target else None


def marks_of(cases: Iterable[Case]) -> list[str]:
    """What can stand between the braces for any of these cases, the input's fields first."""
    fields: dict[str, None] = {}
    others: dict[str, None] = {}
    for case in cases:
        fields |= dict.fromkeys(name for name in case.input or () if name != "value")
        if case.input or case.turns:
            others["input"] = None
        if case.context is not None:
            others["context"] = None
        others |= dict.fromkeys(f"metadata.{key}" for key in case.metadata or ())
    return list(dict.fromkeys(chain(fields, others)))


def _values(case: Case, turn: dict[str, Json] | None) -> dict[str, Json]:
    """What each name stands for. The input's own fields come before the rest."""
    whole = turn["value"] if turn else part_value(case.input or None)
    parts = {"input": whole, "context": case.context, "metadata": case.metadata or None}
    fields = (case.input or {}) | ({"value": whole} if turn else {})
    return {name: value for name, value in parts.items() if value is not None} | fields


def _fill(template: Template, values: dict[str, Json], case: Case) -> str:
    def written(value: Json) -> str:
        if value is values.get("context") and isinstance(value, list):
            return "\n\n".join(map(to_text, value))
        return "" if value is None else to_text(value)

    for name in template.names:
        if name not in values:
            raise WorkbenchError(_unknown(name, marks_of([case])))
    try:
        return template.fill([values[name] for name in template.names], written)
    except WorkbenchError as error:
        raise WorkbenchError(f"A mark of the prompt names nothing. {error}") from None


def _unknown(name: str, known: list[str]) -> str:
    if name in _ANSWERS:
        return f"A prompt cannot read {_mark(name)}, which would give the answer away."
    hint = f" Write {_mark('metadata.' + name)}." if f"metadata.{name}" in known else did_you_mean(name, known)
    has = ", ".join(map(_mark, known[:_MOST_MARKS_SHOWN])) or "no input"
    return f"The mark {_mark(name)} names nothing. The case has {has}.{hint}"


def _conversation(case: Case) -> tuple[list[Message], str]:
    """For a case with no turns: what was said before its question, and the question. No answer to it is included."""
    question = part_value(case.input or None)
    if isinstance(question, list) and question and all(map(is_message, question)):
        messages, text = chat_messages(question), ""
    else:
        messages, text = [], "" if question is None else to_text(question)
        # Messages in an unknown shape are left to the checks that read them.
        with suppress(WorkbenchError):
            messages = history(case)
    by_user = [at for at, message in enumerate(messages) if message["role"] == "user"]
    if asked := [at for at in by_user if messages[at]["content"].strip() == text.strip()]:
        return messages[: asked[-1]], text
    if by_user and (not text or _may_hold_the_answer(case, messages)):
        return messages[: by_user[-1]], text or messages[by_user[-1]]["content"]
    return messages, text


def _may_hold_the_answer(case: Case, messages: list[Message]) -> bool:
    is_plain = isinstance(part_value(case.input), str)
    answers = [reply_text(part).strip() for part in (case.output, case.expected) if part]
    return not is_plain or messages[-1]["content"].strip() in answers


def _asked(question: str) -> Message:
    if not question.strip():
        raise WorkbenchError("The case has no input to send as the user's message.")
    return text_message("user", question)


def _mark(name: str) -> str:
    return "{{" + name + "}}"
