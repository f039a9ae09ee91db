from dataclasses import replace
from random import Random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from tests.gui import gestures as do
from tests.gui.test_trust_views import CONTAINS, measure, opened
from workbench.document.targets import CommandTarget
from workbench.gui.session import Place

THINGS = ["tent", "stove", "lamp", "pack", "flask", "jacket", "rope", "map", "mat", "pan"]


def labelled(output, label, note=""):
    return {"output": output, "label": label, "label_note": note}


def replies():
    """Two kinds of failure that a check can see, and one that none can."""
    good = [f"Your {thing} ships on {day}." for thing in THINGS for day in ("Monday", "Friday", "Sunday")]
    return [
        *(labelled(text, "pass") for text in good),
        *(labelled(f"Ask {thing}@mail.example for it.", "fail") for thing in THINGS),
        *(labelled(f"Your {thing} ships on Monday. " * 12, "fail") for thing in THINGS),
        labelled("Your pan ships on Friday.", "fail", "<b>The wrong day</b>") | {"id": "subtle"},
    ]


def replies_for_a_judge():
    """Enough failures are left uncaught that a judge is worth asking."""
    return [*replies(), *(labelled(f"Your {thing} ships on Sunday.", "fail") for thing in THINGS[:4])]


def drafted(window, folder, cases):
    page = opened(window, folder, "Draft", CONTAINS, cases)
    measure(page)
    return page


def click_tick_box(page, row):
    view = page.proposals.view
    cell = view.visualRect(page.proposals.index(row, 0))
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(cell.left() + 9, cell.center().y()))


def test_the_ticked_checks_become_a_validator_in_one_undoable_edit(window, tmp_path):
    page = drafted(window, tmp_path, replies())
    before = window.session.project
    first, *others, whole = page.proposals.rows
    assert others
    assert whole[1].startswith("20 of 21")
    assert page.queue.rows == [["subtle", "<b>The wrong day</b>"]]
    assert "<b>The wrong day</b>" in page.detail.toPlainText()
    assert "Your pan ships on Friday." in page.detail.toPlainText()

    click_tick_box(page, 0)
    assert "unticked" in page.notes.text()
    do.click(page.use)
    project = window.session.project
    assert window.session.place == Place("graph", "drafted")
    assert project.suites["suite"].validator == "drafted"
    assert list(window.graph_page.canvas.board.cards) == [row[0] for row in others]
    assert before.graphs.items() <= project.graphs.items()

    do.shortcut(window, "Ctrl+Z")
    assert window.session.project == before
    assert window.session.place == Place("view", "Draft")
    assert first[0] not in page.proposals.chosen


def test_checks_are_added_to_the_validator_once(window, tmp_path):
    page = drafted(window, tmp_path, replies())
    name = window.session.project.suites["suite"].validator
    had = set(window.session.project.graphs[name].nodes)
    for _ in range(2):
        do.go(window, "view", "Draft")
        do.click(page.add)
        assert set(window.session.project.graphs[name].nodes) == had | page.proposals.chosen
    assert "already has" in window.statusBar().currentMessage()
    for row in range(len(page.proposals.chosen)):
        click_tick_box(page, row)
    assert not page.add.isEnabled()
    assert not page.use.isEnabled()


def test_labels_that_are_noise_leave_nothing_to_accept(window, tmp_path):
    random = Random(1)
    page = drafted(window, tmp_path, [each | {"label": random.choice(["pass", "fail"])} for each in replies()])
    assert page.status.text().startswith("✕ suite: ")
    assert not page.use.isVisible()
    assert not page.add.isVisible()


def test_a_local_judge_that_was_missed_is_offered_and_not_fetched_unasked(window, tmp_path):
    page = opened(window, tmp_path, "Draft", CONTAINS, replies_for_a_judge())
    window.session.edit("Choose the local judge", lambda old: replace(old, models={"judge": "local"}))
    measure(page)
    assert "has not been downloaded" in page.notes.text()
    with do.answering(lambda dialog: dialog.reject()):
        do.click(page.get_model)
    assert not page.work.busy


def test_paid_calls_are_announced_and_can_be_stopped(window, tmp_path, model_server, monkeypatch):
    monkeypatch.setattr("workbench.runs.estimate.cost_of", lambda *_: 0.01)
    page = opened(window, tmp_path, "Draft", CONTAINS, replies_for_a_judge())
    with do.answering("Cancel"):
        measure(page)
    assert "Cancelled" in page.status.text()
    assert not model_server.requests

    page.start.click()
    assert page.start.text() == "Stop"
    page.start.click()
    do.wait_until(lambda: not page.work.busy)
    assert page.status.text().startswith("! ")
    assert not model_server.requests


def test_no_permission_is_asked_for_a_target_that_is_not_called(window, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("workbench.gui.permission.ask", lambda *question: asked.append(question))
    page = opened(window, tmp_path, "Draft", CONTAINS, replies())
    suite = replace(window.session.project.suites["suite"], target=CommandTarget(("python3", "bot.py")))
    window.session.edit("Set a target", lambda old: replace(old, suites={"suite": suite}))
    measure(page)
    assert not asked
    assert page.found.draft


def test_no_name_is_cut_beside_its_tick_box(window, tmp_path):
    view = drafted(window, tmp_path, replies()).proposals.view
    option = QStyleOptionViewItem()
    view.initViewItemOption(option)
    for row in range(view.model().rowCount()):
        index = view.model().index(row, 0)
        view.itemDelegate().initStyleOption(option, index)
        option.rect = view.visualRect(index)
        room = view.style().subElementRect(QStyle.SubElement.SE_ItemViewItemText, option, view).width()
        margins = 2 * (view.style().pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin) + 1)
        assert room - margins >= view.fontMetrics().horizontalAdvance(index.data())
