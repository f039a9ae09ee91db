"""Which part of the output a clause is about."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from workbench.checks.local_judge.vocabulary import WORDS
from workbench.checks.text.normal import plain
from workbench.checks.text.units import UNITS, Unit
from workbench.checks.text.words import stems, words
from workbench.document.values import Json, parse_json, to_text

_FILLERS = set(stems(" ".join(WORDS["fillers"])))
_LONGEST_BARE_VALUE = 12


class Target(NamedTuple):
    """`how` says what ties `value` to the subject.

    field: the subject names its key. whole: the subject is a word for the output, such as "the reply".
    bare: the output is one short value, which is taken for whatever the subject names. unknown: nothing does.
    """

    value: Json
    how: Literal["field", "whole", "bare", "unknown"]
    key: str = ""
    unit: Unit | None = None

    @property
    def is_text(self) -> bool:
        """Whether it is one text that the subject is known to mean."""
        return self.how in ("field", "whole") and isinstance(self.value, str)

    @property
    def text(self) -> str:
        """The values alone, without keys, in plain typography."""
        return plain(self.written)

    @property
    def written(self) -> str:
        """The values alone, as they were written."""
        return "\n".join(to_text(leaf) for _, leaf in walk(self.value) if not isinstance(leaf, dict | list))


def named(output: Json, name: Json) -> Json:
    """The output under its name, where the name means something."""
    return {name: output} if isinstance(name, str) and name and name.lower() not in WORDS["wrappers"] else output


def find(subject: str, output: Json, name: Json) -> Target:
    data = named(_parsed(output), name)
    if field := find_field(subject, data):
        return field
    if is_whole(subject):
        value, key = output, name if isinstance(name, str) else ""
        # {"answer": "..."} is that answer, unless the subject says it means the object.
        if isinstance(value, dict) and len(value) == 1 and not {"output", "json", "object"} & set(words(subject)):
            ((key, value),) = value.items()
        return Target(value, "whole", key, _key_words(key)[1])
    short = not isinstance(output, str) or (
        len(output.split()) <= _LONGEST_BARE_VALUE and not re.search(r"[.!?:](?:\s|$)|\n", plain(output).strip())
    )
    if data is output and not isinstance(output, dict) and short and subject.lower() != "there":
        return Target(output, "bare")
    return Target(named(output, name), "unknown")


def is_whole(subject: str) -> bool:
    """Whether it is made only of words for the output, its author or its manner: "the tone of the reply"."""
    general = WORDS["texts"] | WORDS["speakers"] | WORDS["manners"]
    return set(words(subject)) <= general | {"the", "your", "of", "s", "whole", "entire", "final"}


def find_field(subject: str, data: Json) -> Target | None:
    found = find_fields(subject, data)
    return found[0] if len(found) == 1 else None


def find_fields(subject: str, data: Json) -> list[Target]:
    """The fields whose key the subject names, where their path accounts for every word of the subject."""
    wanted = _content(re.sub(r"(?i)^(?:the )?(?:number|count) of ", "", subject))
    found = []
    for path, parent in walk(data) if wanted else ():
        for key, value in parent.items() if isinstance(parent, dict) else ():
            own, unit = _key_words(key)
            if own and own <= wanted <= _content(" ".join(step for step in (*path, key) if isinstance(step, str))):
                beside = next((parent[name] for name in sorted(WORDS["unit_keys"]) if name in parent), None)
                if unit is None and isinstance(beside, str):
                    unit = UNITS.get(beside.lower(), Unit(beside, Fraction(1)))
                found.append(Target(value, "field", key, unit))
    return found


def walk(value: Json, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Json]]:
    """Every value within, with its path. Keys come sorted, so that no verdict depends on their order."""
    yield path, value
    if isinstance(value, dict | list):
        for step, item in sorted(value.items()) if isinstance(value, dict) else enumerate(value):
            yield from walk(item, (*path, step))


def spoken(key: str) -> str:
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key)))


def in_prose(value: Json, label: str = "") -> str:
    """The model was trained on sentences, and reads them better than JSON."""
    if isinstance(value, dict) and value:
        return " ".join(in_prose(item, f"{label} {spoken(key) or key}".strip()) for key, item in sorted(value.items()))
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return "\n".join(in_prose(item, label) for item in value)
    text = plain(", ".join(map(to_text, value)) if isinstance(value, list) and value else to_text(value))
    if not label:
        return text
    if isinstance(value, bool):
        return f"{label.capitalize()}: {'yes' if value else 'no'}."
    return f"The {label} {'are' if isinstance(value, list) else 'is'}: {text.removesuffix('.')}."


@lru_cache(maxsize=1000)
def _key_words(key: str) -> tuple[set[str], Unit | None]:
    """What a key such as `latency_ms` names, and its unit."""
    first, *others = spoken(key).split() or [""]
    own = _content(" ".join([first, *(word for word in others if word not in UNITS)]))
    return own - {"count", "num"} or own, next((UNITS[word] for word in others if word in UNITS), None)


def _content(text: str) -> set[str]:
    return set(stems(spoken(text))) - _FILLERS


def _parsed(output: Json) -> Json:
    """A text that spells a JSON object has fields too."""
    try:
        return parse_json(output) if isinstance(output, str) and output.lstrip().startswith("{") else output
    except ValueError:
        return output
