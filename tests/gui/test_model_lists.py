"""A role with several models, from the dialog to the results."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTextBrowser

from tests.gui import gestures as do
from tests.models.test_lists import BOTH, write
from workbench.gui.models.dialog import ModelsDialog
from workbench.models.names import SUGGESTED_MODELS
from workbench.models.settings import load_settings


def test_a_list_is_made_in_the_dialog_and_the_results_say_who_decided(window, model_server, tmp_path):
    window.files.open(write(tmp_path, "local", BOTH))
    dialog = ModelsDialog(window, window.session, load_settings())
    dialog.show()
    do.activate(dialog)
    menu = dialog.roles.then_ask["judge"].menu()
    menu.popup(dialog.pos())
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[0]).center())
    field = dialog.roles.choices["judge"].lineEdit()
    assert field.text() == f"local, {SUGGESTED_MODELS[0]}"
    do.retype(field, "local, gpt")
    do.click(dialog.save)
    assert '"gpt" of the role "judge"' in dialog.fault.text()
    do.retype(field, "local, openai:test")
    do.click(dialog.save)

    do.run_suite(window)

    def shown():
        return "".join(page.toPlainText() for page in window.findChildren(QTextBrowser))

    do.wait_until(lambda: "decided by openai:test" in shown() and "decided by local" in shown())
    do.click(window.results_page.open_summary)
    summary = window.results_page.summary
    do.wait_until(lambda: summary.insight)
    assert summary.savings.isVisible()
    assert summary.savings.text() == "Models in turn: 2 paid calls saved, 2 handed on"
