"""The selected node and the selected case, in full."""

from functools import partial

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextBrowser

from workbench.document.case import Part, part_value
from workbench.document.values import Json, to_text
from workbench.engine.trace import NodeTrace, calls_in
from workbench.gui.focus import Focus
from workbench.gui.overlay import Count
from workbench.gui.results.page import Link, Page, case_name, duration, mean_text, score_text, show_whole
from workbench.gui.session import Session
from workbench.models.base import ModelCall
from workbench.models.names import LOCAL
from workbench.models.usage import dollars, usage_of
from workbench.nodes.base import Halt
from workbench.results.descriptions import deciders, turn_outcome
from workbench.results.given import given_to_validator
from workbench.results.looks import node_status
from workbench.results.own_checks import expected_text, field_lines
from workbench.results.records import CheckResult, Evidence
from workbench.results.review import Review

_STATE_WORDS = {"ok": "ran", "error": "error", "blocked": "stopped by an error upstream", "skipped": "not taken"}
_RUNS_LISTED, _PASSAGES_LISTED = 200, 20


class Inspector(QTextBrowser):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self._links: list[Link] = []
        self._html = ""
        self.setAccessibleName("Inspector")
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(10)
        self.anchorClicked.connect(self._follow)
        for signal in focus.case_changed, focus.node_changed, focus.overview_changed, session.moved, session.changed:
            signal.connect(self._refresh)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def _follow(self, url: QUrl) -> None:
        self._links[int(url.toString())]()

    def _refresh(self) -> None:
        page, review, node = Page(partial(show_whole, self)), self._focus.review, self._focus.node
        if review is None and (totals := self._focus.totals().get(node)):
            page.heading(f"{node}, over all cases")
            for status, keys in totals.cases.items():
                count = Count(self._focus.graph, node, status)
                page.verdict(status, f"{len(keys):,} {status}", link=partial(self._focus.count_chosen.emit, count))
            if totals.scored:
                page.text(mean_text(totals))
            wires = self._session.project.graphs[self._focus.graph].nodes[node].wires
            for port, keys in ((port, keys) for port, keys in totals.taken.items() if port in wires):
                count = Count(self._focus.graph, node, port=port)
                link = partial(self._focus.count_chosen.emit, count)
                page.verdict("skipped", f"{len(keys):,} had a value for {port}", link=link)
            page.text(duration(totals.seconds) + f", {totals.usage}" * bool(totals.usage.calls), "muted")
        elif review is None:
            page.text("Run a suite and select a case in Results. Then select a node to see its values.", "muted")
        else:
            if node and (overlay := self._focus.overlay()) and node in overlay.nodes:
                self._node(page, review, node, overlay.nodes[node], overlay.verdicts.get(node))
                page.heading("The case")
            self._case(page, review)
        self._links = page.links
        if page.html != self._html:
            self._html = page.html
            self.setHtml(page.html)

    def _node(self, page: Page, review: Review, name: str, trace: NodeTrace, verdict: str | None) -> None:
        first = next(iter(trace.outputs.values()), None)
        answered_no = bool(trace.children and trace.message)
        status = node_status(trace.state, gave_false=first is False or answered_no)
        time = f" in {duration(trace.seconds)}" if trace.state in ("ok", "error") and trace.seconds else ""
        check = review.checks(self._focus.graph).get(name)
        note = _outcome(check) if check else verdict or _STATE_WORDS[trace.state] + time
        page.verdict(verdict or status, name, note, bold=True)
        if message := (check.reason if check else "") or trace.message:
            page.text(message)
        if trace.outputs and not (verdict or trace.message):
            page.heading("Out")
            for port, value in trace.outputs.items():
                page.value(port, _shown(value))
        if trace.inputs:
            page.heading("In")
        sources = self._session.catalog.sources(self._session.project.graphs[self._focus.graph].nodes[name])
        for port, value in trace.inputs.items():
            page.value(f"{port} ← {sources[port]}" if port in sources else port, _shown(value))
        if trace.children and (usage := usage_of(calls_in([trace]))).calls:
            page.text(str(usage), "muted")
        for call in trace.calls:
            _call(page, call)
        if trace.children and trace.children[0].group:
            page.link("Open its members", partial(self._focus.enter, trace.children[0]))
        elif trace.children:
            page.heading("Runs of the graph")
            statuses = [(review.status_of(child), child) for child in trace.children]
            if len(statuses) > _RUNS_LISTED:
                page.text(f"The first {_RUNS_LISTED} of {len(statuses)}, those that did not pass first.", "muted")
                statuses.sort(key=lambda pair: pair[0] == "pass")
            for status, child in statuses[:_RUNS_LISTED]:
                page.verdict(status, child.label, link=partial(self._focus.enter, child))

    def _case(self, page: Page, review: Review) -> None:
        result, evidence = review.result, review.evidence
        page.verdict(result.status, f"Case {case_name(review)}", result.status + review.note, bold=True)
        page.link("Read this case", self._focus.reading_wanted.emit)
        if result.reason:
            page.text(result.reason)
        if result.usage:
            page.text(str(result.usage), "muted")
        for status, other in review.repeats():
            shown = "shown" if other is evidence else ""
            page.verdict(status, f"Repeat {other.repeat + 1}", shown, partial(self._focus.show_repeat, other))
        for check in () if result.reason else result.checks:
            jump = partial(self._focus.jump, review.suite.validator, check.name)
            page.verdict(check.status, check.name, _outcome(check), jump)
            if check.reason:
                page.text(check.reason, indent=16)
            for row in review.members(check.name):
                enter = partial(self._focus.enter, row.run)
                page.verdict(row.member.status, row.member.name, row.facts, enter, indent=16 * (row.depth + 1))
        expected = evidence.case.expected
        texts = _part(evidence.output), expected_text(expected) or _part(expected)
        page.side_by_side(("Output", "Expected"), texts, mark=result.status != "pass")
        page.value("Input", _part(evidence.case.shown_input))
        _other_parts(page, evidence)
        if not evidence.recorded:
            is_prompt = "prompt" in review.suite.target
            graph, note = None if is_prompt else review.suite.target_graph, duration(evidence.seconds)
            link = partial(self._focus.jump, graph) if graph else None
            page.verdict("error" if evidence.fault else "pass", f"Target {graph or ''}".strip(), note, link)
            if is_prompt and evidence.target:
                for call in calls_in(evidence.target.details.values()):
                    _call(page, call)


def _outcome(check: CheckResult) -> str:
    score = "" if check.score is None else f"score {score_text(check.score)}"
    return ", ".join(filter(None, [check.status, score, deciders(check)]))


def _other_parts(page: Page, evidence: Evidence) -> None:
    """Those that the case has, as the validator was given them."""
    given = given_to_validator(evidence)
    context = given.get("context")
    if isinstance(context, list) and 0 < len(context) <= _PASSAGES_LISTED:
        for number, passage in enumerate(context, 1):
            page.value(f"Context {number} of {len(context)}", _shown(passage))
    elif context is not None:
        page.value("Context", _shown(context))
    if metadata := given.get("metadata"):
        page.value("Metadata", _as_lines(metadata))
    for title, part in ("Messages", "messages"), ("Tool calls", "tool_calls"):
        if part in given:
            page.value(title, _shown(given[part]))
    if target := given.get("target"):
        rounded = {key: round(value, 6) if isinstance(value, float) else value for key, value in target.items()}
        page.value("Target", _as_lines(rounded))


def _as_lines(fields: dict[str, Json]) -> str:
    return "\n".join(map(str, field_lines(fields)))


def _call(page: Page, call: ModelCall) -> None:
    page.heading("Local judge" if call.model == LOCAL else f"Call to {call.model}")
    if outcome := turn_outcome(call):
        page.text(outcome)
    if call.model == LOCAL:
        margin = "" if call.margin is None else f", with a margin of {call.margin:+.2f}"
        verb = "Left undecided" if call.declined else "Decided"
        page.text(f"{verb} by {call.decided_by}{margin}" if call.decided_by else "Nothing decided", "muted")
        return
    tokens = [] if call.input_tokens is None else [f"{call.input_tokens:,} tokens in, {call.output_tokens:,} out"]
    page.text(", ".join([*tokens, "from the cache" if call.cached else dollars(call.cost)]), "muted")
    for message in call.messages:
        if message.content or not message.tool_calls:
            answers = f" result for {message.tool_call_id}" if message.tool_call_id else ""
            page.value(f"Prompt: {message.role}{answers}", message.content)
        for earlier in message.tool_calls:
            page.value(f"Prompt: call to {earlier.name} ({earlier.id})", earlier.arguments)
    for made in call.tool_calls:
        page.value(f"Tool call: {made.name} ({made.id})", made.arguments)
    page.value("Raw reply", call.raw or "(none)")


def _shown(value: Json) -> str:
    if isinstance(value, Halt):
        return f"({'not taken' if value.cause == 'skipped' else 'error'}) {value}"
    return to_text(value, indent=2) or "(empty text)"


def _part(part: Part) -> str:
    return "(none)" if part is None else _shown(part_value(part))
