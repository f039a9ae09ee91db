"""A queue in the reader: each output with its verdict covered, and under it the verdict on the last one."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QTextBrowser

from workbench.analysis.calibration.reasoning import reasoning
from workbench.document.case import Case
from workbench.document.labels import Queue, Verdict
from workbench.engine.catalog import Catalog
from workbench.gui.reader import Reader
from workbench.gui.reader.label_bar import LabelBar
from workbench.gui.results.page import Link, Page, case_name, score_text, show_whole
from workbench.gui.views.frame import Host
from workbench.results.records import status_rank
from workbench.results.review import Review
from workbench.workspace.labelling import Queues

TITLES: dict[Queue, str] = {"random": "Random sample", "doubtful": "Doubtful cases"}

_KEYS = "P if so, F if not. N writes a note first.\n\nThe validator's verdict is hidden until then."
_LINES_OF_LAST = 7


class Walk(Reader):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._queues: Queues | None = None
        self._queue: Queue = "random"
        self._suite, self._at = "", 0
        self._given: dict[int, Verdict | None] = {}
        """The places that were labelled on this walk, in that order, each with the label that it had before."""
        self.bar = LabelBar(self, host)
        self.last = QTextBrowser(openLinks=False)
        self.last.setAccessibleName("The verdict on the last output that you labelled")
        self.last.document().setDocumentMargin(8)
        self.last.setFixedHeight(self.fontMetrics().lineSpacing() * _LINES_OF_LAST + 24)
        self.add_strip(self.last)

        self.last.anchorClicked.connect(lambda url: self._page.links[int(url.toString())]())
        self.bar.labelled.connect(self._advance)
        self.previous.connect(partial(self._move, -1))
        self.next.connect(partial(self._move, 1))
        self.graph_wanted.connect(self._show_on_graph)
        host.session.changed.connect(self._follow_edit)

    def begin(self, suite: str, queues: Queues, queue: Queue) -> None:
        """Start at the first output that needs a label."""
        self._suite, self._queues, self._queue, self._given = suite, queues, queue, {}
        self.bar.fix_subject(queues.check)
        self._at = queues.next_open(queue, 0, self._cases) or 0
        self._show()

    def end(self) -> None:
        """Stop following edits."""
        self._queues = None

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible() and self._queues:
            self._show_last(self._queues)

    @property
    def _cases(self) -> Mapping[str, Case]:
        return self.bar.cases_of(self._suite)

    def _is_done(self, queues: Queues, at: int) -> bool:
        return queues.is_done(self._queue, queues.order[self._queue][at], self._cases)

    def _review(self, queues: Queues, at: int) -> Review:
        return queues.review(queues.order[self._queue][at])

    def _show(self) -> None:
        if (queues := self._queues) is None:
            return
        review, is_done = self._review(queues, self._at), self._is_done(queues, self._at)
        done, total = queues.count_done(self._queue, self._cases), len(queues.order[self._queue])
        progress = f"all {total:,} labelled" if done == total else f"{done:,} of {total:,} labelled"
        self.bar.show_case(review, "" if is_done else self._queue)
        cover = "" if is_done else f"{_question(review, queues.check)}\n\n{_KEYS}"
        self.show_case(review, f"{TITLES[self._queue]}: {progress}", cover)
        self._show_last(queues)

    def _show_last(self, queues: Queues) -> None:
        self._page = page = Page(partial(show_whole, self))
        if self._given:
            at, earlier = [*self._given.items()][-1]
            review = self._review(queues, at)
            mine = self._cases[review.result.id].label_of(review.evidence.output, queues.check)
            remarks = [queues.doubts.get(review.result.id, "")]
            if earlier and earlier != mine:
                remarks.append(f"Your earlier label was {earlier}")
            _compare(page, review, queues.check, str(mine), remarks, partial(self._go, at))
        else:
            page.text("Once you label an output, the validator's verdict on it and its reasons appear here.", "muted")
        self.last.setHtml(page.html)

    def _advance(self, earlier: Verdict | None) -> None:
        if (queues := self._queues) is None:
            return
        self._given.pop(self._at, None)
        self._given[self._at] = earlier
        following = queues.next_open(self._queue, self._at, self._cases)
        self._go(self._at if following is None else following)

    def _move(self, by: int) -> None:
        if (queues := self._queues) is None:
            return
        if by > 0 and self._queue == "random" and not self._is_done(queues, self._at):
            self._host.session.told.emit("Label this output first. A sample that skips the hard ones is not random.")
        elif 0 <= self._at + by < len(queues.order[self._queue]):
            self._go(self._at + by)

    def _go(self, at: int) -> None:
        self._at = at
        self._show()
        self.setFocus()

    def _follow_edit(self) -> None:
        """Undo leads back to the output whose label it took away."""
        if (queues := self._queues) is None:
            return
        for at in [at for at in self._given if not self._is_done(queues, at)]:
            del self._given[at]
            self._at = at
        self._show()

    def _show_on_graph(self) -> None:
        if self._queues:
            review = self._review(self._queues, self._at)
            self._host.focus.set_case(review)
            self._host.focus.jump(review.first_graph, self._queues.check or "")


def _question(review: Review, check: str | None) -> str:
    """What the person is asked, with what the check is set to look for."""
    if check is None:
        return "Is this output good?"
    question = f'Should this output pass the check "{check}"?'
    graph = review.suite.validator
    node = Catalog(review.snapshot.graphs).nodes(graph)[check].node
    if node is None or not review.snapshot.graphs[graph].nodes[check].check:
        return question
    return f"{question}\n\n{node.spec.title}: {node.summary()}".removesuffix(": ")


def _compare(page: Page, review: Review, check: str | None, mine: str, remarks: list[str], read: Link) -> None:
    """The person's verdict beside the validator's, and then the reasons, worst first."""
    checks = [each for each in review.result.checks if check in (None, each.name)]
    theirs: str = review.result.status
    if check:
        theirs = checks[0].status if checks else "skipped"
    judge = "the check" if check else "the validator"
    if theirs in ("pass", "fail"):
        mark, ending = ("pass", "agrees") if theirs == mine else ("fail", f"said {theirs}")
    else:
        mark, ending = "error", "ended in an error" if theirs == "error" else "was not reached"
    joint = "and" if theirs == mine else "but"
    title = f"Last label, case {case_name(review, 40)}: you said {mine}, {joint} {judge} {ending}."
    page.verdict(mark, title, " · ".join(filter(None, remarks)), link=read)
    if review.result.reason:
        page.text(review.result.reason, "muted", 16)
    silent = []
    for each in sorted(checks, key=lambda each: status_rank(each.status)):
        score = "" if each.score is None else f", score {score_text(each.score)}"
        said = reasoning(review, each)
        if said or each.status != "pass":
            page.text(f"{each.name} ({each.status}{score}): {said}".removesuffix(": "), indent=16)
        else:
            silent.append(each.name)
    if silent:
        page.text(f"Passed: {', '.join(silent)}.", "muted", 16)
