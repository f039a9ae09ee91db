"""Having a chat model propose other words for a judge's question, from its disagreements and their notes."""

from functools import partial

from workbench.analysis.improving.examples import LONGEST_EXAMPLE
from workbench.analysis.improving.study import WORDINGS, Labelled, NotApplicable, SettingChange, Study
from workbench.analysis.measuring import Measurer
from workbench.checks.question import fenced_prompt, is_blank
from workbench.checks.template import Template
from workbench.checks.verdict import answer_in
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, to_text
from workbench.models.base import Request
from workbench.models.names import LOCAL
from workbench.results.descriptions import shortened
from workbench.runs.estimate import estimate_requests
from workbench.runs.waiting import ask_once

_ROLE = "rewording"
_MOST_DISAGREEMENTS = 12
_MOST_AGREEMENTS = 4

_TASK = """\
A judge decides whether outputs meet a wording, and a person has judged the same outputs. You rewrite the wording, so \
that the judge would decide as the person did, on these outputs and on others. The person's notes say why."""
_FORM = """\
Reply with the new wording alone, with no preamble and no quotes around it. State the general rule in a few sentences \
at most, and quote no case. Keep its direction: what met the wording rightly must still meet it. Keep each mark in \
double braces as it is, and add none."""


def current_wording(study: Study) -> tuple[str, str]:
    """The name and text of the setting that words the question. Raises NotApplicable where there is none."""
    study.require_one_output()
    worded = [port for port in study.grounds.step.ports.inputs if port.name in WORDINGS]
    if not worded or not hasattr(study.judge, "examples"):
        raise NotApplicable("Only Yes/No and Rubric have a wording of your own to change.")
    name = worded[0].name
    if not worded[0].from_setting:
        raise NotApplicable(f'The input "{name}" comes from a wire or from the case, so no setting holds the wording.')
    return name, getattr(study.judge, name)


def with_wording(study: Study, wording: str) -> SettingChange:
    """The change to this wording."""
    name, current = current_wording(study)
    if is_blank(wording) or wording.strip() == current.strip():
        raise WorkbenchError("Write another wording first, or have one proposed.")
    return SettingChange(study.grounds.step.name, name, wording.strip())


def propose_wording(study: Study, model: str, measurer: Measurer) -> str:
    """One call to the model, which is shown nothing of the outputs that are held out."""
    _, current = current_wording(study)
    request = _request(study, current)
    if model.strip() in ("", LOCAL):
        raise NotApplicable("Name a chat model to propose the wording, such as openai:NAME. The local judge cannot.")
    models = study.job.options.within(model=model.strip()).models(study.job.project)
    models.require(_ROLE)
    if (expected := estimate_requests(models, _ROLE, [request], measurer.stop)).calls and not measurer.stop.is_set():
        measurer.announce(expected)
    read = partial(_read, current)
    call = None if measurer.stop.is_set() else ask_once(models.chat(_ROLE, request, read), models, measurer.stop)
    if call is None:
        raise WorkbenchError("Stopped, so nothing was proposed.")
    if call.error:
        raise WorkbenchError(call.error)
    return read(call.text)


def _request(study: Study, current: str) -> Request:
    lessons = study.lessons()
    shown = [item for item in lessons if item.disagrees][:_MOST_DISAGREEMENTS]
    shown += [item for item in lessons if not item.disagrees][:_MOST_AGREEMENTS]
    parts: dict[str, Json] = {"wording": current}
    findings = []
    for number, item in enumerate(shown, 1):
        reasoning = study.calibration.reasoning(item.judged, study.check)
        texts = item.given | {"judge-reasoning": reasoning, "person-note": item.note}
        parts |= {
            f"case-{number}-{name}": shortened(to_text(v), LONGEST_EXAMPLE) for name, v in texts.items() if v != ""
        }
        findings.append(f"Case {number} {_finding(study, item)}.")
    return Request(fenced_prompt(_TASK, _FORM, parts, "\n".join([*findings, "What should the wording be?"])))


def _finding(study: Study, item: Labelled) -> str:
    wanted = "should meet the wording" if study.wanted_answer(item) == "yes" else "should not meet the wording"
    if item.status == "error":
        return f"{wanted}, and the judge gave no verdict"
    return f"{wanted}, and the judge got it {'wrong' if item.disagrees else 'right'}"


def _read(current: str, reply: str) -> str:
    wording = answer_in(reply).strip()
    if is_blank(wording):
        raise WorkbenchError("The model proposed no wording.")
    if set(Template(wording).names) != set(Template(current).names):
        raise WorkbenchError(
            f"The proposal changes the marks in double braces, so it was not taken: {shortened(wording, 300)}"
        )
    return wording
