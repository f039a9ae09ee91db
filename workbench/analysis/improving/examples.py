"""Choosing labelled outputs to show a chat judge as examples."""

from itertools import chain, zip_longest

from workbench.analysis.improving.study import Labelled, NotApplicable, SettingChange, Study
from workbench.document.values import Json, to_json

MOST_ADDED = 6
LONGEST_EXAMPLE = 6000
"""In characters. Every example is paid for in every call."""


def choose_examples(study: Study) -> list[Labelled]:
    """Disagreements from the learning part. Both labels take turns, so that the judge is not pushed one way."""
    study.require_one_output()
    if not hasattr(study.judge, "examples"):
        raise NotApplicable("Only Yes/No, Rubric, Correct Answer, Answers the Question and Refusal take examples.")
    if not study.chat_model:
        raise NotApplicable("The local judge reads no examples. Give its role a chat model under Run › Models.")
    new = [item for item in study.lessons() if item.key not in study.example_keys]
    fitting = [item for item in new if len(to_json(as_example(study, item))) <= LONGEST_EXAMPLE]
    disagreements = sum(item.disagrees for item in fitting)
    if not disagreements:
        raise NotApplicable(
            f"Each disagreement that may be learned from is an example already, or is over {LONGEST_EXAMPLE:,} "
            "characters long."
        )
    failures, passes = ([item for item in fitting if item.label == label] for label in ("fail", "pass"))
    in_turn = chain.from_iterable(zip_longest(failures, passes))
    return [item for item in in_turn if item][: min(MOST_ADDED, 2 * disagreements)]


def as_example(study: Study, item: Labelled) -> dict[str, Json]:
    """The output as the setting `examples` holds it."""
    return item.given | {"verdict": study.wanted_answer(item)} | ({"note": item.note} if item.note else {})


def with_examples(study: Study, chosen: list[Labelled]) -> SettingChange:
    """The change that adds these after the examples that the node has."""
    examples = [*study.written.settings.get("examples", ()), *(as_example(study, item) for item in chosen)]
    return SettingChange(study.grounds.step.name, "examples", examples)
