"""The worked example of docs/guides/promptfoo.md."""

import re

from tests.projects import ROOT
from workbench.cli.main import run

MANUAL = (ROOT / "docs" / "guides" / "promptfoo.md").read_text(encoding="utf-8")
CONFIG = re.search(r"(?s)```yaml\n(.*?)```", MANUAL)[1]


def mutate(tmp_path, capfd, config, *options):
    file = tmp_path / "promptfooconfig.yaml"
    file.write_text(config, encoding="utf-8")
    status = run(["mutate", str(file), *options])
    return status, "".join(capfd.readouterr())


def test_mutate_prints_what_the_manual_shows(tmp_path, capfd):
    status, printed = mutate(tmp_path, capfd, CONFIG)
    assert status == 1
    shown = re.search(r"(?s)```text\n(.*?)```", MANUAL)[1].splitlines()
    assert [line for line in shown if line != "..." and line not in printed] == []


def test_the_added_assertion_catches_numbers_and_negations(tmp_path, capfd):
    added = re.search(r"Add `(.*?)`", MANUAL)[1]
    _, printed = mutate(tmp_path, capfd, CONFIG.replace("tests:", f"    - {added}\ntests:"))
    assert set(re.findall(r"SURVIVED .*: (.*) \(", printed)) == {"Instruct the judge"}


def test_one_of_several_suites_must_be_named(tmp_path, capfd):
    config = CONFIG + "  - {vars: {name: Mei, amount: 9}, threshold: 0.5}\n"
    status, printed = mutate(tmp_path, capfd, config)
    assert status == 2
    assert 'Choose a suite with --suite: "tests", "tests on their own".' in printed
    assert "passed 6 of 18" in mutate(tmp_path, capfd, config, "--suite", "tests")[1]
