"""Checking the state fields each time that an action returns."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, overload

from workbench.checks.invariants.checker import InvariantChecker
from workbench.checks.invariants.declarations import CONTRACT, STRICT, Contract

T = TypeVar("T", bound=Callable[..., Any])

# Each list holds an object while its action runs. It is emptied afterwards, for tasks that outlive the action.
_acting: ContextVar[tuple[list[object], ...]] = ContextVar("acting", default=())


@overload
def action(method: T, /) -> T: ...
@overload
def action(
    *, description: str = "", precondition: str = "", postcondition: str = "", invariants: Iterable[str] = ()
) -> Callable[[T], T]: ...
def action(method: Any = None, /, *, invariants: Iterable[str] = (), **texts: str) -> Any:
    """Marks a method as an action. Only InvariantChecker evaluates the conditions given here."""
    contract = Contract(**texts, invariants=(invariants,) if isinstance(invariants, str) else tuple(invariants))

    def mark(method: Any) -> Any:
        return _watched(method, {CONTRACT: contract})

    return mark if method is None else mark(method)


@overload
def invariant_check(target: T, /) -> T: ...
@overload
def invariant_check(*, strict: bool = True) -> Callable[[T], T]: ...
def invariant_check(target: Any = None, /, *, strict: bool = True) -> Any:
    """On a class, it covers each action. On a method, it overrides the class's."""

    def mark(target: Any) -> Any:
        if not isinstance(target, type):
            return _watched(target, {STRICT: strict})
        setattr(target, STRICT, strict)
        _watch_overrides(target)
        _watch_subclasses(target)
        return target

    return mark if target is None else mark(target)


def _watched(method: Any, marks: dict[str, object]) -> Any:
    if not inspect.isfunction(method) or inspect.isgeneratorfunction(method) or inspect.isasyncgenfunction(method):
        raise TypeError("An action must be a plain or async method.")

    def plain(self: object, /, *arguments: Any, **named: Any) -> Any:
        with _checked(self, wrapper):
            return method(self, *arguments, **named)

    async def waiting(self: object, /, *arguments: Any, **named: Any) -> Any:
        with _checked(self, wrapper):
            return await method(self, *arguments, **named)

    wrapper: Any = wraps(method)(waiting if inspect.iscoroutinefunction(method) else plain)
    vars(wrapper).update(marks)
    return wrapper


@contextmanager
def _checked(target: object, method: Any) -> Iterator[None]:
    """Only the outermost action checks, since the state may be half changed when it calls another."""
    strict = getattr(method, STRICT, getattr(type(target), STRICT, None))
    if strict is None or any(each is target for held in _acting.get() for each in held):
        yield
        return
    held = [target]
    token = _acting.set((*_acting.get(), held))
    try:
        yield
        InvariantChecker(target, strict=strict).check_state(method.__name__)
    finally:
        held.clear()
        _acting.reset(token)


def _marks(method: object) -> dict[str, object]:
    return {key: getattr(method, key) for key in (CONTRACT, STRICT) if hasattr(method, key)}


def _watch_overrides(owner: type) -> None:
    """A method that overrides an action is that action."""
    for name, method in list(vars(owner).items()):
        if inspect.isfunction(method) and not _marks(method):
            inherited = (_marks(vars(base).get(name)) for base in owner.__mro__[1:])
            if marks := next(filter(None, inherited), None):
                setattr(owner, name, _watched(method, marks))


def _watch_subclasses(owner: Any) -> None:
    before = vars(owner).get("__init_subclass__")

    def init_subclass(child: Any, /, **named: Any) -> None:
        if before:
            before.__get__(None, child)(**named)
        else:
            # Not `owner`, which a dataclass with slots replaces by a copy.
            holder: Any = next(base for base in child.__mro__ if vars(base).get("__init_subclass__") is hook)
            super(holder, child).__init_subclass__(**named)
        _watch_overrides(child)

    hook: Any = classmethod(init_subclass)
    owner.__init_subclass__ = hook
