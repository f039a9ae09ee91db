"""Builds the inspector's rich text. Every piece of text passes through `escape` here."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from html import escape

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from workbench.gui import theme
from workbench.gui.widgets import column
from workbench.results.descriptions import is_aligned, shortened
from workbench.results.overview import NodeTotals
from workbench.results.review import Review
from workbench.results.snapshot import Snapshot

_SHOWN = 5_000
_MOST_WORDS_MARKED = 1_000
_LONGEST_BESIDE = 60
SIGNS = {"pass": "✓", "fail": "✕", "error": "!", "skipped": "–"}

Link = Callable[[], None]


class Page:
    def __init__(self, show_whole: Callable[[str], None]) -> None:
        self._parts: list[str] = []
        self._show_whole = show_whole
        self.links: list[Link] = []

    @property
    def html(self) -> str:
        return "".join(self._parts)

    def verdict(
        self, status: str, title: str, note: str = "", link: Link | None = None, bold: bool = False, indent: int = 0
    ) -> None:
        name = self._link(title, link) if link else f"<b>{escape(title)}</b>" if bold else escape(title)
        mark = _colored(f"{SIGNS[status]} ", status)
        style = f"margin: 5px 0 0 {indent}px"
        self._parts.append(f'<p style="{style}"><b>{mark}</b>{name} &nbsp;{_colored(note, "muted")}</p>')

    def link(self, text: str, link: Link) -> None:
        """A line that does something when it is clicked."""
        self._parts.append(f'<p style="margin: 2px 0 0 0">{self._link(text, link)}</p>')

    def heading(self, text: str) -> None:
        self._parts.append(f'<p style="margin: 12px 0 0 0; font-weight: 600">{escape(text)}</p>')

    def text(self, text: str, tone: str = "text", indent: int = 0) -> None:
        style = f"margin: 2px 0 0 {indent}px; white-space: pre-wrap; color: {theme.color(tone).name()}"
        if is_aligned(text[:_SHOWN]):
            style += f"; font-family: '{theme.fixed_font().family()}'; font-size: small"
        self._parts.append(f'<p style="{style}">{escape(text[:_SHOWN])}{self._rest(text)}</p>')

    def value(self, name: str, text: str) -> None:
        self._boxes({name: escape(text[:_SHOWN]) + self._rest(text)})

    def side_by_side(self, names: tuple[str, str], texts: tuple[str, str], mark: bool) -> None:
        """With `mark`, the words that differ are highlighted where the texts are mostly alike. Long ones stack."""
        shown = _marked(texts[0][:_SHOWN], texts[1][:_SHOWN]) if mark else [escape(text[:_SHOWN]) for text in texts]
        boxes = {name: html + self._rest(text) for name, html, text in zip(names, shown, texts, strict=True)}
        if max(map(len, texts)) <= _LONGEST_BESIDE:
            self._boxes(boxes)
            return
        for name, html in boxes.items():
            self._boxes({name: html})

    def _boxes(self, boxes: dict[str, str]) -> None:
        width, fill = 100 // len(boxes), theme.color("window").name()
        names = "".join(f'<td width="{width}%">{_colored(name, "muted")}</td>' for name in boxes)
        box = f'<td bgcolor="{fill}" style="padding: 5px; white-space: pre-wrap">'
        cells = "".join(f"{box}{html}</td>" for html in boxes.values())
        self._parts.append(f'<table width="100%" style="margin-top: 3px"><tr>{names}</tr><tr>{cells}</tr></table>')

    def _rest(self, text: str) -> str:
        if len(text) <= _SHOWN:
            return ""
        return "… " + self._link(f"Show all {len(text):,} characters", lambda: self._show_whole(text))

    def _link(self, text: str, link: Link) -> str:
        self.links.append(link)
        style = f"text-decoration: none; color: {theme.color('accent').name()}"
        return f'<a href="{len(self.links) - 1}" style="{style}">{escape(text)}</a>'


def show_whole(parent: QWidget, text: str) -> None:
    """Open a text that is too long for a page in a window of its own."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Whole value")
    dialog.setLayout(column(QPlainTextEdit(text, readOnly=True), margin=8))
    dialog.resize(800, 600)
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


def score_text(score: float) -> str:
    return f"{score:.4g}" if abs(score) < 1000 else f"{score:,.0f}"


def mean_text(totals: NodeTotals) -> str:
    """For a check that gave scores."""
    unscored = sum(map(len, totals.cases.values())) - totals.scored
    mean = f"Mean score {score_text(totals.score_sum / totals.scored)}"
    return f"{mean}, {unscored:,} unscored" if unscored else mean


def suites_in_words(snapshot: Snapshot) -> str:
    """A run's suites, each once, with its variant or the number of its variants."""
    words = []
    for suite in snapshot.project_suites:
        variants = snapshot.variants_of(suite)
        if len(variants) > 1:
            words.append(f"{suite} ({len(variants)} variants)")
        else:
            words.append(variants[0].name if variants else suite)
    return ", ".join(words)


def case_name(review: Review, longest: int = 200) -> str:
    """The case's id, with its variant if it has one."""
    name = shortened(review.result.id, longest)
    return f"{name} [{shortened(review.suite.variant, longest)}]" if review.suite.variant else name


def _colored(text: str, tone: str) -> str:
    return f'<span style="color: {theme.color(tone).name()}">{escape(text)}</span>'


def _marked(a: str, b: str) -> list[str]:
    words = [re.findall(r"\w+|\W", text) for text in (a, b)]
    matcher = SequenceMatcher(None, words[0], words[1], autojunk=False)
    if max(map(len, words)) > _MOST_WORDS_MARKED or matcher.ratio() < 0.6:
        return [escape(a), escape(b)]
    sides = ["", ""]
    for change, *ends in matcher.get_opcodes():
        for side, tone in enumerate(("fail", "pass")):
            text = escape("".join(words[side][ends[2 * side] : ends[2 * side + 1]]))
            style = f"background: {theme.color(f'{tone}_fill').name()}; color: {theme.color(tone).name()}"
            sides[side] += text if change == "equal" else f'<b style="{style}">{text}</b>'
    return sides
