"""Large values, made and freed in short steps.

No other thread runs during one call into C, such as parsing a file or freeing a list, so a long one stalls the window.
"""

import json
import math
from typing import Any

import msgspec

from workbench.document.values import MAX_NESTING, Json, too_deep

_FREED_AT_ONCE = 1000


def parse_gradually(text: str, *, unique_keys: bool) -> Json:
    """Strict JSON within the nesting limit. Raises ValueError, which may not say where the fault is."""

    def make_object(pairs: list[tuple[str, Json]]) -> Json:
        made = dict(pairs)
        if unique_keys and len(made) < len(pairs):
            raise ValueError("a key is repeated")
        return made

    try:
        # This makes no values, so it is quick. The other parser is less strict, but pauses at each call of a hook.
        msgspec.json.decode(text, type=msgspec.Raw)
        value = json.loads(text, object_pairs_hook=make_object, parse_float=_finite)
    except RecursionError as error:
        raise ValueError(error) from None
    if too_deep(value):
        raise ValueError(f"nested more than {MAX_NESTING} levels deep")
    return value


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise ValueError("a number is out of range")
    return number


def empty_gradually(items: list[Any]) -> None:
    """For a list that is no longer needed."""
    while items:
        del items[-_FREED_AT_ONCE:]
