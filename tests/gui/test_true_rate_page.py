import workbench
from tests.analysis.test_calibrate_by_check import REFUND, write
from tests.gui import gestures as do
from tests.results.test_true_rate import lenient
from workbench.analysis.labelling.edits import set_label
from workbench.document.case import read_case
from workbench.gui.true_rate import TrueRateLines


def test_the_results_page_follows_labels_given_and_undone_after_the_run(window, tmp_path):
    cases = lenient()
    window.session.open(workbench.load(write(tmp_path, [REFUND], cases)))
    do.go(window, "suite", "s")
    do.run_suite(window)
    rates = window.findChild(TrueRateLines)
    if not rates.isVisible():
        do.shortcut(window, "F4")
    do.wait_until(lambda: rates.isVisible() and not rates.work.busy)
    assert not rates.lines.isVisible()

    case = read_case(cases[50], 51)
    window.session.edit("Label", lambda project: set_label(project, "s", case, case.output, "fail", queue="random"))
    do.wait_until(rates.lines.isVisible)
    assert "from only 1 random label; the raw rate is 80.0%" in rates.lines.text()
    do.shortcut(window, "Ctrl+Z")
    do.wait_until(lambda: not rates.lines.isVisible())
