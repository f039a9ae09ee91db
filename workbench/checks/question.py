"""What a judge is asked."""

from typing import NamedTuple

from msgspec import UNSET

from workbench.document.values import Json


class Question(NamedTuple):
    """Does `output` meet `expectation`?

    `reference` is a right answer, `context` is what the output answers, and `name` is what the output is called.
    """

    output: Json
    expectation: str
    reference: Json = UNSET
    context: Json = UNSET
    name: Json = UNSET
