"""Assertions as named checks: those that the validator holds once, and those that go with a case."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.checks.jinja import TemplateError, names_in
from workbench.document.names import Names
from workbench.document.values import Json, kind_of, to_json
from workbench.importers.promptfoo.assertions import check_name, convert_assertion
from workbench.importers.promptfoo.context import (
    DIFFERS,
    NOT_CARRIED,
    UNCHECKED,
    ImportContext,
    NotCarriedError,
    OneLineCheck,
    Vars,
    placeholder,
)
from workbench.importers.promptfoo.graded import GRADED
from workbench.importers.promptfoo.source import items_of, unknown_keys
from workbench.importers.promptfoo.tests import Test, read_assertions
from workbench.importers.promptfoo.transforms import transformed
from workbench.nodes.families.check_group import group_threshold, read_members
from workbench.nodes.ports import NodeError

OWN_CHECKS = "own checks"

_RESERVED = (OWN_CHECKS, "input", "output", "metadata")
_AS_PROMPTFOO_ADDS = {"unrounded": True}
"""There, 0.7 and 0.1 have a mean just below 0.4."""
_SET = "assert-set"
_GRADING = ("provider", "rubricPrompt", "factuality")
_ASSERTION_KEYS = (
    *("type", "value", "threshold", "weight", "metric", "provider", "rubricPrompt", "config", "assert"),
    *("transform", "contextTransform", "description", "name"),
)


class Manner(NamedTuple):
    """What a test does to all of its assertions."""

    transforms: list[Json]
    options: dict[str, Json]


def manner_of(test: Test) -> Manner:
    """Its transforms in order, and how it is graded."""
    own = test.options.get("transform") or test.options.get("postprocess")
    transforms = [transform for transform in (test.settings.get("providerTransform"), own) if transform]
    return Manner(transforms, {key: test.options[key] for key in _GRADING if key in test.options})


def spelling(assertion: Json) -> str:
    """Equal for assertions that are written alike."""
    return str(assertion) if isinstance(assertion, NotCarriedError) else to_json(assertion)


def common_assertions(tests: Sequence[Test]) -> list[Json]:
    """Those that every one of the tests has, and that can fail it."""
    if not tests:
        return []
    common = {spelling(assertion): assertion for assertion in tests[0].assertions if _counts(assertion)}
    for test in tests[1:]:
        common = {key: common[key] for key in map(spelling, test.assertions) if key in common}
    return list(common.values())


@dataclass
class Shared:
    """What a validator does for all of its cases."""

    nodes: dict[str, Json] = field(default_factory=dict)
    checks: dict[str, OneLineCheck] = field(default_factory=dict)
    spellings: set[str] = field(default_factory=set)
    """Of the assertions that its checks stand for."""
    transforms_output: bool = False
    """The cases' own checks are given the output as their tests' transforms leave it."""


class Checks:
    """Converts assertions, and counts each one that the config spells out."""

    def __init__(self, context: ImportContext) -> None:
        self.context = context
        # The assertion is kept, so that no other can take its id.
        self._seen: dict[int, Json] = {}
        self._causes: dict[int, str] = {}

    @property
    def count(self) -> int:
        return len(self._seen)

    @property
    def causes(self) -> list[str]:
        """One for each assertion that was not converted."""
        return list(self._causes.values())

    def tally(self, assertion: Json, cause: str = "") -> None:
        """Counts an assertion, once however many tests have it. `cause` is why it was not converted."""
        if not _is_set(assertion):
            self._seen[id(assertion)] = assertion
            if cause:
                self._causes.setdefault(id(assertion), cause)

    def shared(self, tests: Sequence[Test]) -> Shared:
        """The checks that serve all these tests, which have one manner."""
        shared, names = Shared(), Names(_RESERVED)
        variables = tests[0].variables if len(tests) == 1 else None
        for assertion in common_assertions(tests):
            if variables is None and not _reads_plain_vars(assertion, tests):
                continue
            if check := self.check(assertion, variables, manner_of(tests[0]), shared.nodes):
                shared.checks[names.take(_name(assertion))] = check
                shared.spellings.add(spelling(assertion))
        return shared

    def own_group(self, tests: Sequence[Test], shared: Shared) -> tuple[OneLineCheck, dict[str, Json]]:
        """The check that runs each case's own, and the validator's nodes with those that it needs.

        A transform that all the tests have stands here once.
        """
        group: OneLineCheck = {"type": "check_group"}
        if any("threshold" in test.settings for test in tests):
            group |= _AS_PROMPTFOO_ADDS
        nodes = dict(shared.nodes)
        transforms = manner_of(tests[0]).transforms
        if all(manner_of(test).transforms == transforms for test in tests):
            with suppress(NotCarriedError):
                group = transformed(group, transforms, nodes, self.context)
                shared.transforms_output = True
        return group, nodes

    def own(self, test: Test, shared: Shared) -> dict[str, Json]:
        """The case's `expected`, which is empty where the shared checks are all that it needs."""
        assertions = [assertion for assertion in test.assertions if spelling(assertion) not in shared.spellings]
        if shared.checks and assertions and not any(map(_counts, assertions)):
            self.context.note(DIFFERS, "An assertion of weight 0 cannot fail its test, and was left out.")
            assertions = []
        if test.settings.get("assertScoringFunction"):
            return self.error("assertScoringFunction", "The verdict comes from a scoring function, which is not run.")
        if not assertions and shared.checks:
            return {}
        if not assertions:
            return self.error("no assertions", "The test has no assertions. Add one.", UNCHECKED)
        manner, threshold = manner_of(test), test.settings.get("threshold")
        if shared.transforms_output:
            manner = manner._replace(transforms=[])
        try:
            return self.group(assertions, threshold, test.variables, manner)
        except NotCarriedError as error:
            return self.error("the test", str(error), _topic(threshold, assertions))

    def stranded(self, test: Test) -> dict[str, Json]:
        """The `expected` of a test that cannot run: its fault, and then its checks, for when that is mended."""
        expected, names = self.error("the test", test.fault), Names([*_RESERVED, "the test"])
        nodes: dict[str, Json] = {}
        for assertion in test.assertions:
            check = self.check(assertion, None, manner_of(test), nodes)
            if check is None:
                self.tally(assertion, test.fault)
                check = placeholder(str(assertion["type"]), test.fault)
            expected["checks"][names.take(_name(assertion))] = check
        return expected | ({"nodes": nodes} if nodes else {})

    def error(self, original: str, why: str, topic: str = NOT_CARRIED) -> dict[str, Json]:
        """The `expected` of a case that can only be an error."""
        self.context.note(topic, why if topic == NOT_CARRIED else f"{why} Until then it is an error here.")
        return {"checks": {original: placeholder(original, why)}}

    def group(
        self, assertions: Iterable[Json], threshold: Json, variables: Vars | None, manner: Manner
    ) -> dict[str, Json]:
        """The settings of a Check Group. They are empty if its members depend on vars that are not given."""
        checks, names = {}, Names(_RESERVED)
        nodes: dict[str, Json] = {}
        for assertion in assertions:
            if (check := self.check(assertion, variables, manner, nodes)) is None:
                return {}
            weight = _weight(assertion)
            if threshold is None and _is_set(assertion):
                weight = weight or 1
            checks[names.take(_name(assertion))] = check if weight == 1 else check | {"weight": weight}
        group = {"nodes": nodes, "checks": checks} if nodes else {"checks": checks}
        try:
            threshold = group_threshold(threshold)
            read_members(group)
        except NodeError as error:
            raise NotCarriedError(str(error)) from None
        if threshold is None:
            return group
        self.context.note(UNCHECKED, "Under a threshold, a score above 1 counts as 1 here, and no error is outweighed.")
        return {"threshold": threshold, **group}

    def check(
        self, assertion: Json, variables: Vars | None, manner: Manner, nodes: dict[str, Json]
    ) -> OneLineCheck | None:
        """A Placeholder for what cannot be converted, and None if it depends on vars that are not given.

        Its transforms are added to `nodes`.
        """
        topic = NOT_CARRIED
        self.tally(assertion)
        try:
            if isinstance(assertion, NotCarriedError):
                raise NotCarriedError(str(assertion))
            for why in unknown_keys(assertion, _ASSERTION_KEYS, "An assertion", self.context).values():
                raise NotCarriedError(why)
            transforms = manner.transforms
            if _is_set(assertion):
                members, threshold = read_assertions(assertion.get("assert"), self.context), assertion.get("threshold")
                if any(map(_is_set, members)):
                    raise NotCarriedError("An assert-set cannot hold another.")
                topic = _topic(threshold, members)
                group = self.group(members, threshold, variables, manner._replace(transforms=[]))
                check = {"type": "check_group", **group} if group else None
                if check and threshold is not None:
                    check |= _AS_PROMPTFOO_ADDS
            else:
                check = convert_assertion(assertion, variables, self.context, options=manner.options)
                if assertion.get("transform"):
                    transforms = [*transforms, assertion["transform"]]
            return check and transformed(check, transforms, nodes, self.context)
        except NotCarriedError as error:
            original = str(assertion.get("type") or "assertion") if isinstance(assertion, dict) else "assertions"
            self.tally(assertion, str(error))
            self.context.note(topic, f"{original}: {error}")
            return placeholder(original, str(error))


def graders_of(test: Test) -> Iterator[Json]:
    """The grading provider of each of its model-graded assertions, which is None where it names none."""
    for written in test.assertions:
        for assertion in items_of(written.get("assert")) if _is_set(written) else [written]:
            if isinstance(assertion, dict) and str(assertion.get("type")).removeprefix("not-") in GRADED:
                yield assertion.get("provider") or test.options.get("provider") or None


def _is_set(assertion: Json) -> bool:
    return isinstance(assertion, dict) and assertion.get("type") == _SET


def _weight(assertion: Json) -> Json:
    weight = assertion.get("weight") if isinstance(assertion, dict) else None
    return 1 if weight is None else weight


def _counts(assertion: Json) -> bool:
    """Without a threshold, a set that fails is a failure whatever its weight."""
    return _weight(assertion) != 0 or _is_set(assertion)


def _topic(threshold: Json, assertions: Iterable[Json]) -> str:
    """That of a group that is refused."""
    cannot_fail = threshold <= 0 if kind_of(threshold) == "number" else not any(map(_weight, assertions))
    return UNCHECKED if cannot_fail else NOT_CARRIED


def _name(assertion: Json) -> str:
    return _plain(check_name(assertion)) if isinstance(assertion, dict) else "unread assertions"


def _plain(name: str) -> str:
    """A check's name is one line, with no dot, and is not that of a transform's node."""
    kept = "".join(mark if mark.isprintable() and mark != "." else " " for mark in name)
    name = " ".join(kept.split()) or "assertion"
    return f"{name} check" if name.startswith("transform") else name


def _reads_plain_vars(assertion: Json, tests: Sequence[Test]) -> bool:
    """Whether each var in its value is text or a number in every test, so that the case holds what would be printed."""
    if not isinstance(assertion, dict):
        return True
    if isinstance(members := assertion.get("assert"), list):
        return all(_reads_plain_vars(member, tests) for member in members)
    try:
        names = names_in(assertion["value"]) if isinstance(assertion.get("value"), str) else []
    except TemplateError:
        return True
    values = (test.variables.get(name) for test in tests for name in names)
    return all(value != "" and kind_of(value) in ("string", "number") for value in values)
