"""The reader's three columns as HTML: the exchange, the passages and the checks."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from string import Template

from workbench.document.case import Part, part_value
from workbench.document.values import Json, to_text
from workbench.gui import theme
from workbench.gui.reader.steps import StepsPage
from workbench.gui.results.page import SIGNS, score_text
from workbench.results.descriptions import deciders, is_aligned
from workbench.results.given import given_to_validator
from workbench.results.own_checks import TITLE, Line, expected_text, field_lines, own_checks
from workbench.results.records import CheckResult, status_rank
from workbench.results.rendering import Render, render_markdown, render_plain, spans_in
from workbench.results.review import MemberRow, Review
from workbench.results.transcript import transcripts

_STYLE = Template("""
p, li { line-height: 125%; }
p { margin-top: 4px; margin-bottom: 8px; }
ol, ul { margin-top: 2px; margin-bottom: 2px; }
h1, h2 { font-size: large; }
h3, h4, h5, h6 { font-size: medium; }
h1, h2, h3, h4, h5, h6 { margin-top: 10px; margin-bottom: 4px; }
pre, .plain { white-space: pre-wrap; }
pre, code, th { background-color: $skipped_fill; }
blockquote { color: $muted; margin-left: 16px; }
table { border-collapse: collapse; margin-top: 6px; margin-bottom: 6px; }
td, th { border: 1px solid $border; text-align: left; }
td.bare, td.current { border: none; }
td.current { background-color: $selection; }
a.check { color: $text; text-decoration: none; }
.title { color: $muted; font-size: small; font-weight: 600; margin-top: 18px; margin-bottom: 2px; }
.aside { color: $muted; }
.link { text-decoration: underline; }
.fault { background-color: $fail_fill; color: $fail; text-decoration: underline; }
.support { background-color: $pass_fill; }
.fault-chosen { background-color: $fail; color: $base; }
.support-chosen { background-color: $pass; color: $base; }
.fixed { font-family: "$fixed"; font-size: small; white-space: pre-wrap; }
p.fixed { margin-top: 0; margin-bottom: 2px; line-height: 100%; }
p.tight, p.speaker { margin-top: 4px; margin-bottom: 2px; }
p.speaker { color: $muted; white-space: nowrap; }
td.step-user, td.step-assistant, td.step-call, td.step-fault, td.step-support { border: none; }
td.step-user { background-color: $window; }
td.step-fault { background-color: $fail_fill; }
td.step-support { background-color: $pass_fill; }
.fault-name { color: $fail; }
.support-name { color: $pass; }
.failed { color: $error; }
.more { color: $accent; }
""")
_INDENT = 16


def style_sheet() -> str:
    """In the colours of the current theme."""
    colors = {name: theme.color(name).name() for name in _STYLE.get_identifiers() if name != "fixed"}
    return _STYLE.substitute(colors, fixed=theme.fixed_font().family())


class CasePages:
    """Where a method takes `chosen`, that is a place in `checks`, or None."""

    def __init__(self, review: Review, show_whole: Callable[[str], None], cover: str = "") -> None:
        """With a `cover`, that text stands in place of the checks, and nothing shows what they found."""
        self._evidence, self._cover = review.evidence, cover
        self._given = given_to_validator(review.evidence)
        self._result = review.evidence.result or review.result
        self.checks = [] if cover else sorted(self._result.checks, key=lambda check: status_rank(check.status))
        self._members = {check.name: review.members(check.name) for check in self.checks}
        self._conversation, self._calls = (
            StepsPage(transcript, show_whole) for transcript in transcripts(self._given, self.checks)
        )
        self.steps = {page.transcript.part: page for page in (self._conversation, self._calls) if page.transcript}

    def exchange(self, chosen: int | None, raw: bool) -> str:
        """The conversation, whatever it lacks of the question, the calls and the answer, and what was expected."""
        question = "" if self._conversation.transcript.holds_question else self._question()
        return self._replies(chosen, raw, question) + self._expected()

    def asked(self) -> str:
        """What is the same whoever answers: the question, and what was expected."""
        return self._question() + self._expected() or _note("The case has no input.")

    def answer_and_checks(self, chosen: int | None, raw: bool) -> str:
        """What differs by who answers."""
        return self._replies(chosen, raw, "") + self._checks(chosen) + self.passages(chosen)

    def passages(self, chosen: int | None) -> str:
        """Empty if the case has none."""
        context = self._given.get("context")
        if not context:
            return ""
        if not isinstance(context, list):
            return _title("Passage") + self._marked(render_plain, context, "context", None, chosen)
        return "".join(
            _title(f"Passage {item + 1} of {len(context)}")
            + self._marked(render_plain, passage, "context", item, chosen)
            for item, passage in enumerate(context)
        )

    def verdicts(self, chosen: int | None) -> str:
        """The checks, worst first, each a link to its place in `checks`. Then the tags and metadata."""
        parts = [self._checks(chosen)]
        if self._result.tags:
            parts += [_title("Tags"), render_plain(", ".join(self._result.tags))]
        if metadata := self._given.get("metadata"):
            parts += [_title("Metadata"), _lines(field_lines(metadata))]
        return "".join(parts)

    def _question(self) -> str:
        question = _question(self._evidence.case.input)
        return question and _title("Question") + question

    def _expected(self) -> str:
        if (expected := self._evidence.case.expected) is None:
            return ""
        if not (own := own_checks(expected)):
            return _title("Expected") + render_plain(expected_text(expected))
        rest = _title("Expected") + _lines(own.rest) if own.rest else ""
        return rest + _title(TITLE) + _lines(own.checks)

    def _replies(self, chosen: int | None, raw: bool, question: str) -> str:
        render = render_plain if raw else render_markdown
        parts = [self._transcript(self._conversation, render, chosen), question]
        parts.append(self._transcript(self._calls, render, chosen))
        if not self._conversation.transcript.holds_answer:
            parts += [_title("Answer, as written" if raw else "Answer"), self._answer(render, chosen)]
        return "".join(parts)

    def _checks(self, chosen: int | None) -> str:
        if self._cover:
            return _title("Your verdict") + render_plain(self._cover)
        parts = [_title("Checks")]
        if self._result.reason:
            parts.append(render_plain(self._result.reason))
        rows = [
            _check_row(check, self._members[check.name], place, place == chosen)
            for place, check in enumerate(self.checks)
        ]
        parts.append(f'<table width="100%" cellspacing="0" cellpadding="6">{"".join(rows)}</table>')
        return "".join(parts)

    def _transcript(self, page: StepsPage, render: Render, chosen: int | None) -> str:
        if not page.transcript:
            return ""
        check = None if chosen is None else self.checks[chosen].name
        return _title(page.transcript.title) + page.html(check, render, partial(self._answer, render, chosen))

    def _answer(self, render: Render, chosen: int | None) -> str:
        if self._evidence.output is None:
            return _note("There is no answer.")
        answer = part_value(self._evidence.output)
        if isinstance(answer, list) and answer and all(isinstance(text, str) for text in answer):
            return "<hr>".join(self._marked(render, text, "output", item, chosen) for item, text in enumerate(answer))
        return self._marked(render, answer, "output", None, chosen)

    def _marked(self, render: Render, value: Json, part: str, item: int | None, chosen: int | None) -> str:
        if not isinstance(value, str):
            return render_plain(to_text(value, indent=2))
        if not value.strip():
            return _note("The text is empty.")
        chosen_checks: Sequence[CheckResult] = [] if chosen is None else [self.checks[chosen]]
        return render(value, spans_in(self.checks, part, item), spans_in(chosen_checks, part, item))


def _title(text: str) -> str:
    return f'<p class="title">{text.upper()}</p>'


def _note(text: str) -> str:
    return f'<p class="aside">{text}</p>'


def _question(part: Part) -> str:
    value = None if part is None else part_value(part)
    if not isinstance(value, dict):
        return "" if value is None else render_plain(to_text(value, indent=2))
    # Passages that came inside the input have their own column.
    fields = {name: field for name, field in value.items() if name != "context"}
    asked = [fields.pop(name) for name in ("value", "question") if name in fields]
    return "".join(render_plain(to_text(text, indent=2)) for text in asked) + _lines(field_lines(fields))


def _lines(lines: Iterable[Line]) -> str:
    return "".join(map(_line, lines))


def _line(line: Line) -> str:
    name, text = escape(line.name), escape(line.text)
    html = f'<span class="aside">{name}:</span> {text}'
    if line.is_member:
        html = f'<b>{name}</b> &nbsp;<span class="aside">{text}</span>'
    return f'<p style="white-space: pre-wrap; margin: 2px 0 2px {line.depth * _INDENT}px">{html}</p>'


def _member_line(row: MemberRow) -> str:
    status, indent = row.member.status, "&nbsp;" * 4 * row.depth
    sign = f'<b style="color: {theme.color(status).name()}">{SIGNS[status]}</b>'
    return f'<br>{indent}{sign} {escape(row.member.name)} &nbsp;<span class="aside">{row.facts}</span>'


def _check_row(check: CheckResult, members: Sequence[MemberRow], place: int, is_chosen: bool) -> str:
    color = theme.color(check.status).name()
    facts: list[str] = [check.status]
    if check.score is not None:
        facts.append(f"score {score_text(check.score)}")
    if check.spans:
        facts.append(f"{len(check.spans):,} marked")
    words = f'<b>{escape(check.name)}</b> &nbsp;<span style="color: {color}">{", ".join(facts)}</span>'
    if check.decided_by:
        words += f' &nbsp;<span class="aside">{escape(deciders(check))}</span>'
    if check.reason:
        font = "fixed" if is_aligned(check.reason) else ""
        words += f'<br><span class="{font}" style="white-space: pre-wrap">{escape(check.reason)}</span>'
    words += "".join(map(_member_line, members))
    look = "current" if is_chosen else "bare"
    sign = f'<b style="color: {color}"><a name="check{place}">{SIGNS[check.status]}</a></b>'
    return (
        f'<tr><td class="{look}" width="14">{sign}</td>'
        f'<td class="{look}" width="100%"><a class="check" href="{place}">{words}</a></td></tr>'
    )
