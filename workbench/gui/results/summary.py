"""Where the shown run is weak. Each figure leads to the cases behind it."""

from collections.abc import Callable
from functools import partial
from html import escape
from statistics import fmean
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QLayout, QScrollArea, QSplitter, QWidget

from workbench.gui import theme
from workbench.gui.background import Background
from workbench.gui.results.charts import WHOLE_CASE, Chart, HeatGrid, Histogram, Rates
from workbench.gui.results.page import score_text
from workbench.gui.results.panel import ResultsPanel, Subset
from workbench.gui.runs.runner import Runner
from workbench.gui.session import Session
from workbench.gui.true_rate import TrueRateLines
from workbench.gui.widgets import Choice, ElidedLabel, column, empty_state, label, row
from workbench.results.descriptions import verdict
from workbench.results.insight import Insight, insights
from workbench.results.listing import INPUT, OUTPUT, RESULT, TAGS, Column

_PAUSE_MS, _DRAWING_MS = 400, 60
_FINDINGS_SHOWN = 3
_LEGEND = "Deeper red passes less. Outlined: weak beyond chance. Grey: too few to tell. Click a cell for its cases."


class _Selection(NamedTuple):
    """A figure that the user chose, in a form that can be found again after live verdicts change."""

    title: str
    check: str | None
    cases: Callable[[Insight], list[int]]


class SummaryView(QSplitter):
    def __init__(self, session: Session, runner: Runner, panel: ResultsPanel) -> None:
        super().__init__(childrenCollapsible=False)
        self._runner, self._panel = runner, panel
        self._insights: dict[str, Insight] = {}
        self._suite = self._key = ""
        self._pick: _Selection | None = None
        self._stale = True
        self.work = Background(self)
        self._pause = QTimer(self, singleShot=True)
        self.title, self.suites, self.keys = label(tone="heading"), Choice("Suite"), Choice("Slice by")
        self.rates, self.heat = Rates(), HeatGrid()
        self.histograms: dict[str, Histogram] = {}
        self._scores = column(spacing=2)
        self._standing, self.true_rates = ElidedLabel(), TrueRateLines(session, runner)
        self._gates, self.savings = label(tone="fail", wrap=True), label(tone="muted", wrap=True)
        self.headline, self.findings = label(tone="muted", wrap=True), QLabel(wordWrap=True)
        self.findings.setTextFormat(Qt.TextFormat.RichText)
        self.findings.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self._by, self._legend = label("Slice by", "muted"), ElidedLabel()
        self._legend.set_text(_LEGEND)
        self._no_slices = empty_state(
            "Cases that share a tag, or a topic or other value in their metadata, are compared here."
        )
        self._lay_out()

        self._pause.timeout.connect(self._refresh)
        self.suites.chosen.connect(self._choose_suite)
        self.keys.chosen.connect(self._choose_key)
        self.rates.picked.connect(self._pick_check)
        self.heat.picked.connect(self._pick_cell)
        self.findings.linkActivated.connect(self._pick_finding)
        panel.narrowed.connect(self._unmark)
        runner.run_changed.connect(self._forget)
        runner.arrived.connect(self._refresh_soon)
        for signal in runner.finished, runner.failed, runner.live_changed:
            signal.connect(self._refresh)

    def _lay_out(self) -> None:
        self.keys.setMinimumWidth(150)
        self.suites.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.suites.setMaximumWidth(240)
        checks, slices = QWidget(), QWidget()
        for sheet in checks, slices:
            sheet.setObjectName("sheet")
        heading = row(self.title, self._standing, self.suites)
        notes = self.true_rates, self._gates, self.savings
        checks.setLayout(column(heading, *notes, self.rates, self._scores, None, margin=12, spacing=6))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(checks)
        heading = row(label("Weakest slices", "heading"), None, self._by, self.keys)
        layout = column(heading, self.headline, self.findings, margin=12, spacing=4)
        layout.addWidget(self.heat, 100)
        layout.addWidget(self._no_slices, 100)
        layout.addWidget(self._legend)
        layout.addStretch(1)
        slices.setLayout(layout)
        self.addWidget(scroll)
        self.addWidget(slices)
        self.setSizes([4400, 5600])

    @property
    def insight(self) -> Insight | None:
        """The chosen suite's."""
        return self._insights.get(self._suite)

    @property
    def busy(self) -> bool:
        """Whether newer figures are on their way."""
        return self.work.busy or self._pause.isActive()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            # The page is drawn first, since drawing is several times slower beside a busy thread.
            self._pause.start(_DRAWING_MS)
        self.prefer_columns()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._insights:
            self._draw_findings()

    def _forget(self) -> None:
        self._insights, self._pick = {}, None
        self._refresh()

    def _refresh_soon(self) -> None:
        self._stale = True
        if not self.busy:
            self._pause.start(_PAUSE_MS)

    def _refresh(self) -> None:
        """The counting is done off the window's thread, and only while something shows it."""
        run, live = self._runner.run, self._runner.live
        self._pause.stop()
        self.work.cancel()
        self._stale = True
        if run and (self.isVisible() or self._panel.subset):
            self._stale = False
            snapshot, results = (live.snapshot, live.results) if live else (run.snapshot, self._panel.model.stored[:])
            self.work.start(lambda _: insights(snapshot, results), self._counted, lambda _: None)
        if not self._insights:
            self._draw()

    def _counted(self, found: dict[str, Insight]) -> None:
        self._insights = found
        if self._suite not in found:
            self._suite = next(iter(found))
        self._draw()
        if self._pick and self._panel.subset:
            self._panel.renew(Subset(self._pick.title, self._pick.cases(found[self._suite])))

    def _choose_suite(self, suite: str) -> None:
        self._suite, self._pick = suite, None
        run, model = self._runner.run, self._panel.model
        if variant := run and run.snapshot.suite(suite).variant:
            self._panel.narrow(Subset(variant, [model.key(each) for each in model.results if each.suite == suite]))
        else:
            self._panel.narrow(None)
        self._draw()

    def _choose_key(self, key: str) -> None:
        self._key = key
        self._draw_slices()

    def _draw(self) -> None:
        insight, live = self.insight, self._runner.live
        self.suites.offer_names(self._insights, self._suite)
        self.suites.setVisible(len(self._insights) > 1)
        self.rates.setVisible(insight is not None)
        self.true_rates.follow(self._suite if insight else "")
        self._draw_slices()
        self._draw_histograms()
        tally = (live.tally if live else self._runner.tally).suites.get(self._suite)
        missed = tally.missed_rates if insight and tally and tally.done == tally.total else []
        self._gates.setText("\n".join(f"Below its own rate: {words}" for words in missed))
        self._gates.setVisible(bool(missed))
        savings = tally.usage.savings if tally and not live else ""
        self.savings.setText(f"Models in turn: {savings}")
        self.savings.setVisible(bool(savings))
        if insight is None or tally is None:
            self.title.setText("Counting…")
            self._standing.set_text("")
            return
        cases = insight.whole[None]
        self.title.setText(f"{cases.passed:,} of {tally.total:,} cases pass")
        is_variant = self._runner.run and self._runner.run.snapshot.suite(self._suite).variant
        stored = "This variant" if is_variant else "The suite"
        self._standing.set_text(f"{'Live, not stored' if live else stored}: {verdict(tally).lower()}")
        self.rates.show_rates(insight)

    def _draw_histograms(self) -> None:
        _empty(self._scores)
        self.histograms = {}
        if (insight := self.insight) is None:
            return
        for name, bars in insight.histograms.items():
            counts, title = insight.summary.checks[name], ElidedLabel()
            unscored = f", {counts.unscored:,} unscored" if counts.unscored else ""
            title.set_text(f"{name}: mean score {score_text(fmean(counts.scores))}{unscored}")
            self.histograms[name] = Histogram(name, bars)
            self.histograms[name].picked.connect(partial(self._pick_bar, name))
            title.setContentsMargins(3, 8, 0, 0)
            self._scores.addWidget(title)
            self._scores.addWidget(self.histograms[name])

    def _draw_findings(self) -> None:
        insight = self.insight
        findings = insight.findings[:_FINDINGS_SHOWN] if insight else []
        self.headline.setText(insight.headline if insight else "")
        self.findings.setText("".join(_linked(each.sentence, at) for at, each in enumerate(findings)))
        self.findings.setVisible(bool(findings))

    def _draw_slices(self) -> None:
        insight = self.insight
        maps = insight.heat_maps if insight else {}
        self._draw_findings()
        for part in self.heat, self.keys, self._by, self._legend:
            part.setVisible(bool(maps))
        self._no_slices.setVisible(insight is not None and not maps)
        if maps:
            self.keys.offer_names(maps, self._shown_key)
            self.heat.show_map(maps[self._shown_key])
        self.prefer_columns()

    @property
    def _shown_key(self) -> str:
        """The user's choice, or else the key that tells most."""
        maps = self.insight.heat_maps if self.insight else {}
        return self._key if self._key in maps else next(iter(maps), "")

    def prefer_columns(self) -> None:
        """While the summary is shown, the table below has the texts and what the summary speaks of."""
        if self.isVisible():
            key = TAGS if self._shown_key == "tags" else Column("metadata", self._shown_key)
            picked = self._pick.check if self._pick and self._panel.subset else None
            self._panel.table.prefer([INPUT, OUTPUT, key, Column("check", picked or "")])

    def _pick_check(self, at: int) -> None:
        check = self.rates.cell(at).column

        def cases(insight: Insight) -> list[int]:
            return insight.whole[check].cases() if check in insight.whole else []

        self._show(_Selection(check or WHOLE_CASE, check, cases), self.rates)

    def _pick_bar(self, check: str, _: int, at: int) -> None:
        score = self.histograms[check].grid.titles[at]

        def cases(insight: Insight) -> list[int]:
            return next((bar.cases for bar in insight.histograms.get(check, []) if bar.label == score), [])

        self._show(_Selection(f"{check}: score {score}", check, cases), self.histograms[check])

    def _pick_cell(self, at: int, across: int) -> None:
        assert self.insight
        heat = self.insight.heat_maps[self._shown_key]
        key, name, check = heat.key, heat.rows[at].name, heat.columns[max(across - 1, 0)]

        def cases(insight: Insight) -> list[int]:
            rows = insight.heat_maps[key].rows if key in insight.heat_maps else []
            return next((row.cells[check].cases() for row in rows if row.name == name and check in row.cells), [])

        self._key = key
        title = f"{key}: {heat.rows[at].label}" + (f" · {check}" if check else "")
        self._show(_Selection(title, check, cases), self.heat)

    def _pick_finding(self, link: str) -> None:
        assert self.insight
        finding = self.insight.findings[int(link)]
        self._choose_key(finding.key)
        heat = self.insight.heat_maps[finding.key]
        at, across = heat.rows.index(finding.row), heat.columns.index(finding.cell.column) + 1
        self.heat.setCurrentIndex(self.heat.grid.index(at, across))
        self._pick_cell(at, across)

    def _show(self, pick: _Selection, chart: Chart) -> None:
        """Narrow the table to a figure's cases, with the worst for its check on top."""
        assert self.insight
        self._pick = pick
        self._unmark(but=chart)
        self._panel.model.order = Column("check", pick.check) if pick.check else RESULT, Qt.SortOrder.AscendingOrder
        self._panel.narrow(Subset(pick.title, pick.cases(self.insight)))
        self.prefer_columns()
        self._panel.table.scrollToTop()
        self._panel.table.setFocus()

    def _unmark(self, but: Chart | None = None) -> None:
        if but or not self._panel.subset:
            for chart in self.rates, self.heat, *self.histograms.values():
                if chart is not but:
                    chart.clearSelection()


def _linked(sentence: str, number: int) -> str:
    style = f"text-decoration: none; color: {theme.color('accent').name()}"
    return f'<p style="margin: 0 0 3px 0">{escape(sentence)} <a href="{number}" style="{style}">Show&nbsp;them</a></p>'


def _empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
