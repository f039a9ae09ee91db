"""Putting each pair of outputs to the judge, in both orders."""

import asyncio
from typing import Literal

from workbench.analysis.measuring import Measurer
from workbench.analysis.pairwise.result import JudgedPair, Opinion, Outcome, Pairwise
from workbench.analysis.pairwise.sides import STOPPED, OutputPair, Side, paired
from workbench.checks.judged.pairwise import DEFAULT_CRITERIA, preference_messages, read_preference
from workbench.checks.question import is_blank
from workbench.checks.verdict import NoVerdict, answer_in
from workbench.document.case import Case, part_value
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.values import Json, same
from workbench.models.base import ModelSetupError, Request
from workbench.models.hub import Models
from workbench.models.names import LOCAL, SUGGESTED_MODELS
from workbench.models.usage import Usage, usage_of
from workbench.results.descriptions import part_text
from workbench.runs.estimate import estimate_requests
from workbench.runs.options import Options
from workbench.runs.own_judge import judging_own, own_judge_warning
from workbench.runs.store import Store
from workbench.runs.waiting import until_stopped, wait_for

ROLE = "judge"

Letter = Literal["a", "b"]
_ORDERS: tuple[tuple[Letter, Letter], ...] = (("a", "b"), ("b", "a"))
_OUTCOMES: dict[str | None, Outcome] = {"a": "win", "b": "loss", "neither": "tie"}


def judge_pairwise(project: Project, a: Side, b: Side, criteria: str, options: Options, measurer: Measurer) -> Pairwise:
    """Judge two sides' stored outputs against each other. No target is called. If it is stopped, it raises."""
    models, criteria = _judge_of(project, options), criteria.strip() or DEFAULT_CRITERIA
    judge = models.roles.chat_model_for(ROLE)
    with Store(options.folder(project)) as store:
        pairs = list(paired(store, a, b, measurer.stop))
        warnings = list(map(own_judge_warning, judging_own(a.writers(store) | b.writers(store), [judge])))
    judging = _Judging(models, criteria, (a.name_beside(b), b.name_beside(a)), measurer)
    cases = judging.judge_all(pairs)
    if models.stopped:
        warnings.append(str(models.stopped))
    return Pairwise(*judging.names, judge, criteria, cases, judging.usage, tuple(warnings))


def _judge_of(project: Project, options: Options) -> Models:
    models = options.models(project)
    models.roles.check_override([ROLE], [ROLE])
    if models.roles.model_for(ROLE) == LOCAL:
        raise ModelSetupError(
            f'The local judge cannot compare two outputs. Give the role "{ROLE}" a chat model, such as '
            f"{SUGGESTED_MODELS[0]}: in the Judge box in the window, or with --model {ROLE}=MODEL."
        )
    models.require(ROLE)
    return models


def _about(pair: OutputPair) -> dict[str, Json]:
    """What the judge is shown of the case. A part in which the sides differ would favour one, so it is left out."""
    ours, theirs = (_parts(answer.case or pair.case) for answer in (pair.a, pair.b))
    return {name: value for name, value in ours.items() if not is_blank(value) and same(value, theirs[name])}


def _parts(case: Case) -> dict[str, Json]:
    return {"question": part_value(case.shown_input), "context": case.context, "reference": part_value(case.expected)}


class _Judging:
    def __init__(self, models: Models, criteria: str, names: tuple[str, str], measurer: Measurer) -> None:
        self._models, self._criteria, self._measurer = models, criteria, measurer
        self.names, self.usage = names, Usage()

    def judge_all(self, pairs: list[OutputPair]) -> list[JudgedPair]:
        stop = self._measurer.stop
        asked = [pair for pair in pairs if not self._settled(pair)]
        requests = (self._request(pair, order) for pair in asked for order in _ORDERS)
        if (expected := estimate_requests(self._models, ROLE, list(requests), stop)).calls and not stop.is_set():
            self._measurer.announce(expected)
        found = wait_for(self._judge_together(pairs), stop)
        if len(found) < len(pairs):
            raise WorkbenchError(STOPPED)
        return [found[at] for at in range(len(pairs))]

    async def _judge_together(self, pairs: list[OutputPair]) -> dict[int, JudgedPair]:
        found: dict[int, JudgedPair] = {}
        waiting = enumerate(pairs)

        async def work() -> None:
            for at, pair in waiting:
                found[at] = await self._judge(pair)

        try:
            workers = (work() for _ in range(self._models.policy.concurrency))
            stopped, progress = self._measurer.stop.is_set, self._measurer.progress
            if not stopped():
                await until_stopped(workers, stopped, lambda: progress(len(found), len(pairs)))
        finally:
            await self._models.aclose()
        return found

    def _settled(self, pair: OutputPair) -> tuple[Outcome, str] | None:
        """The outcome and its cause, for a pair that needs no call."""
        answers = zip(self.names, (pair.a, pair.b), strict=True)
        if faults := [f"{name}: {answer.fault}" for name, answer in answers if answer.fault]:
            return "error", "\n".join(faults)
        if pair.a.case and pair.b.case and not same(pair.a.case.question, pair.b.case.question):
            return "error", "The case's input changed between the runs, so the outputs answer different questions."
        return ("tie", "The outputs are identical.") if pair.a.text == pair.b.text else None

    async def _judge(self, pair: OutputPair) -> JudgedPair:
        shown = pair.suite, pair.case.id, part_text(pair.case.shown_input, 2), pair.a.text, pair.b.text
        if settled := self._settled(pair):
            return JudgedPair(*shown, *settled)
        one, other = await asyncio.gather(*(self._ask(pair, order) for order in _ORDERS))
        if one.error or other.error:
            return JudgedPair(*shown, "error", one.error or other.error, (one, other))
        if one.prefers != other.prefers:
            return JudgedPair(*shown, "tie", "The two orders disagree.", (one, other))
        return JudgedPair(*shown, _OUTCOMES[one.prefers], "", (one, other))

    def _request(self, pair: OutputPair, order: tuple[Letter, Letter]) -> Request:
        first, second = ({"a": pair.a, "b": pair.b}[letter].text or "" for letter in order)
        return Request(preference_messages(self._criteria, _about(pair), first, second))

    async def _ask(self, pair: OutputPair, order: tuple[Letter, Letter]) -> Opinion:
        call = await self._models.chat(ROLE, self._request(pair, order), read_preference)
        self.usage += usage_of([call])
        first, second = order
        if call.error:
            return Opinion(first, None, call.text, call.error)
        try:
            choice = read_preference(call.text)
        except NoVerdict as error:
            return Opinion(first, None, call.text, str(error))
        if choice == "TIE":
            return Opinion(first, "neither", answer_in(call.text))
        return Opinion(first, first if choice == "FIRST" else second, answer_in(call.text))
