"""What a class says about its state fields and its actions."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import UnionType
from typing import Annotated, Any, ClassVar, Final, Union, get_args, get_origin

CONTRACT = "__action_contract__"
STRICT = "__invariants_strict__"


class State:
    """Marks a field, as in `stock: Annotated[int, State("value >= 0")]`. `value` stands for the field."""

    def __init__(self, *invariants: str, description: str = "") -> None:
        self.invariants, self.description = invariants, description


@dataclass(frozen=True)
class Contract:
    description: str = ""
    precondition: str = ""
    postcondition: str = ""
    invariants: tuple[str, ...] = ()


@lru_cache(maxsize=256)
def state_invariants(owner: type) -> tuple[tuple[str, str], ...]:
    """Each with its field. A subclass adds to those of its bases."""
    found: list[tuple[str, str]] = []
    for base in reversed(owner.__mro__):
        if any(isinstance(value, State) for value in vars(base).values()):
            raise TypeError('State belongs in the annotation, as in stock: Annotated[int, State("value >= 0")]')
        for name, hint in inspect.get_annotations(base, eval_str=True).items():
            found += ((name, text) for state in _states(hint) for text in state.invariants)
    return tuple(dict.fromkeys(found))


def _states(hint: Any) -> Iterator[State]:
    if isinstance(hint, State):
        yield hint
    elif get_origin(hint) in (Annotated, Union, UnionType, ClassVar, Final):
        for part in get_args(hint):
            yield from _states(part)
