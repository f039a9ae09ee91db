"""The setting `examples`, which shows a chat judge how a person judged other outputs."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from workbench.checks.examples import Example, content_key
from workbench.document.errors import did_you_mean
from workbench.document.values import Json, brief
from workbench.nodes.base import setting
from workbench.nodes.ports import NodeError, Port
from workbench.nodes.scores import as_score
from workbench.nodes.verdicts import verdict_of

Examples = Annotated[
    tuple[dict[str, Json], ...],
    setting(
        "Judged outputs to show a chat model: each has `output`, a `verdict` of yes or no (before any `not`), and may "
        "have a `note` and the other inputs. An output is never shown as its own example. The local judge reads none."
    ),
]


def read_examples(
    written: Sequence[Mapping[str, Json]], inputs: Sequence[Port], scale: tuple[int, int] | None = None
) -> tuple[Example, ...]:
    """Raises NodeError for one that cannot be shown. With a `scale`, a `score` may stand in place of the verdict."""
    names = [*(port.name for port in inputs), "note"]
    known = [*names, "verdict", "score"] if scale else [*names, "verdict"]
    examples = []
    for number, fields in enumerate(written, 1):
        for name in fields:
            if name not in known:
                hint = did_you_mean(name, known) or f" It takes: {', '.join(known)}."
                raise NodeError(f'Example {number} cannot have "{name}".{hint}')
        if "output" not in fields:
            raise NodeError(f'Example {number} has no "output".')
        parts = {name: fields[name] for name in names if name in fields}
        examples.append(Example(parts, _finding(number, fields, scale), content_key(fields["output"])))
    return tuple(examples)


def _finding(number: int, fields: Mapping[str, Json], scale: tuple[int, int] | None) -> str:
    if scale and "score" in fields:
        score = as_score(fields["score"])
        if "verdict" in fields:
            raise NodeError(f"Example {number} has both a score and a verdict. Keep one.")
        if score is None or not scale[0] <= score <= scale[1]:
            raise NodeError(f"The score of example {number} must be a number from {scale[0]} to {scale[1]}.")
        return f"scores {score:g}"
    verdict = verdict_of(fields.get("verdict"))
    if verdict is None:
        given = f", but it is {brief(fields['verdict'])}" if "verdict" in fields else ""
        raise NodeError(f'Example {number} needs a "verdict" of yes or no{given}.')
    if scale:
        return "meets the criteria, and scores high" if verdict else "falls short of the criteria, and scores low"
    return "gets YES" if verdict else "gets NO"
