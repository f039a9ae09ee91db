"""The Grounded node on the local judge."""

import pytest

from tests.checks.local_judge.test_support import SHOP, Believer
from tests.nodes.test_judged import GROUNDED, run
from workbench.models import local_worker
from workbench.models.local import files


@pytest.fixture
def grounded(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "downloaded", lambda: tmp_path)
    monkeypatch.setattr(local_worker, "_load", lambda *given: Believer())

    def check(output, context, **settings):
        case = {"input": "What do we know of the shop?", "output": output, "context": context}
        return run(tmp_path, {"check": GROUNDED | settings}, [case], model="local").cases[0].checks[0]

    return check


@pytest.mark.parametrize(("context", "item"), [(["It rains.", SHOP], 1), (f"It rains.\n\n{SHOP}", None)])
def test_the_weakest_sentence_and_its_nearest_passage_are_marked(grounded, context, item):
    answer = "Hello! The shop opens early.\n\n- Tom delivers parcels to the moon.\n"
    result = grounded(answer, context)
    fault, nearest = result.spans
    assert (result.status, result.score) == ("fail", 0.5)
    assert (fault.kind, answer[fault.start : fault.end]) == ("fault", "Tom delivers parcels to the moon.")
    passage = context if item is None else context[item]
    assert (nearest.item, passage[nearest.start : nearest.end]) == (item, "Tom Clark delivers 40 parcels a day.")
    assert grounded(answer, context, threshold=0.5).status == "pass"


def test_an_unsure_sentence_is_an_error_that_names_it(grounded):
    result = grounded("The shop opens early. The shop is perhaps open.", SHOP, **{"not": True})
    assert (result.status, result.score) == ("error", None)
    assert '"The shop is perhaps open."' in result.reason and "chat model" in result.reason
