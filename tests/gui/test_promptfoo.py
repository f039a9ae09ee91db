from tests.gui import gestures as do
from tests.gui.test_rivet import shown_report

CONFIG = """
prompts: ["Hello {{name}}"]
providers: [echo]
tests:
  - {vars: {name: Ida}, assert: [{type: contains, value: Ida}]}
  - {vars: {name: Omar}, assert: [{type: contains, value: Ida}]}
  - {vars: {name: Mei}, assert: [{type: similar, value: Hi}]}
"""


def test_a_config_opens_unsaved_with_a_readable_report_and_runs(window, tmp_path):
    config = tmp_path / "promptfooconfig.yaml"
    config.write_text(CONFIG, encoding="utf-8")
    window.files.open(config)
    assert window.session.project.path is None

    report = shown_report(window)
    note = report.tree.topLevelItem(0).child(0)
    assert "similar" in note.text(1)
    height = report.tree.visualItemRect(note).height()
    report.resize(520, 380)
    do.wait_until(lambda: report.tree.visualItemRect(note).height() > height)
    report.close()

    do.activate(window)
    do.run_suite(window)
    assert (window.runner.tally.passed, window.runner.tally.failed, window.runner.tally.errors) == (1, 1, 1)
