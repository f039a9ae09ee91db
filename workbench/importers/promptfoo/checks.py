"""Assertions as named checks: those that the validator holds once, and those that go with a case."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.checks.jinja import TemplateError, names_in
from workbench.document.values import Json, kind_of, to_json
from workbench.importers.promptfoo.assertions import check_name, convert_assertion
from workbench.importers.promptfoo.report import (
    DIFFERS,
    NOT_CARRIED,
    UNCHECKED,
    Context,
    Names,
    NotCarriedError,
    OneLineCheck,
    Vars,
    placeholder,
)
from workbench.importers.promptfoo.source import unknown_keys
from workbench.importers.promptfoo.tests import Test, read_assertions
from workbench.nodes.families.check_group import check_threshold, read_members
from workbench.nodes.ports import NodeError

OWN_CHECKS = "own checks"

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


class Checks:
    """Converts assertions, and counts them."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.count = 0
        self.placeholders = 0

    def shared(self, tests: Sequence[Test]) -> tuple[dict[str, OneLineCheck], set[str]]:
        """The checks that serve all these tests, which have one manner, and the spellings of their assertions."""
        checks, spellings, names = {}, set(), Names([OWN_CHECKS])
        variables = tests[0].variables if len(tests) == 1 else None
        for assertion in common_assertions(tests):
            if variables is None and not _reads_plain_vars(assertion, tests):
                continue
            before = self.count, self.placeholders
            if (check := self.check(assertion, variables, manner_of(tests[0]))) is None:
                self.count, self.placeholders = before
                continue
            checks[names.take(_name(assertion))] = check
            spellings.add(spelling(assertion))
        return checks, spellings

    def own(self, test: Test, shared: set[str]) -> dict[str, Json]:
        """The case's `expected`, which is empty where the shared checks are all that it needs."""
        assertions = [assertion for assertion in test.assertions if spelling(assertion) not in shared]
        if shared and assertions and not any(map(_counts, assertions)):
            self.context.note(DIFFERS, "An assertion of weight 0 cannot fail its test, and was left out.")
            assertions = []
        if test.settings.get("assertScoringFunction"):
            return self.error("assertScoringFunction", "The verdict comes from a scoring function, which is not run.")
        if not assertions:
            return {} if shared else self.error("no assertions", "The test has no assertions. Add one.", UNCHECKED)
        try:
            group = self.group(assertions, test.settings.get("threshold"), test.variables, manner_of(test))
        except NotCarriedError as error:
            return self.error("the test", str(error), _topic(test.settings.get("threshold"), assertions))
        assert group is not None
        return group

    def error(self, original: str, why: str, topic: str = NOT_CARRIED) -> dict[str, Json]:
        """The `expected` of a case that can only be an error."""
        self.context.note(topic, why if topic == NOT_CARRIED else f"{why} Until then it is an error here.")
        return {"checks": {Names().take(_plain(original)): placeholder(original, why)}}

    def group(
        self, assertions: Iterable[Json], threshold: Json, variables: Vars | None, manner: Manner
    ) -> dict[str, Json] | None:
        """The members and threshold of a Check Group. None if they depend on vars that are not given."""
        checks, names = {}, Names()
        for assertion in assertions:
            if (check := self.check(assertion, variables, manner)) is None:
                return None
            weight = _weight(assertion) if threshold is not None or not _is_set(assertion) else _weight(assertion) or 1
            checks[names.take(_name(assertion))] = check if weight == 1 else check | {"weight": weight}
        try:
            threshold = check_threshold(threshold)
            read_members({"checks": checks})
        except NodeError as error:
            raise NotCarriedError(str(error)) from None
        if threshold is None:
            return {"checks": checks}
        self.context.note(UNCHECKED, "Under a threshold, a score above 1 counts as 1, and no error is outweighed.")
        return {"threshold": threshold, "checks": checks}

    def check(self, assertion: Json, variables: Vars | None, manner: Manner) -> OneLineCheck | None:
        """A Placeholder for what cannot be converted. None if it depends on vars that are not given."""
        topic, members = NOT_CARRIED, ()
        self.count += not _is_set(assertion)
        try:
            if isinstance(assertion, NotCarriedError):
                raise NotCarriedError(str(assertion))
            for why in unknown_keys(assertion, _ASSERTION_KEYS, "An assertion", self.context).values():
                raise NotCarriedError(why)
            if not _is_set(assertion):
                return convert_assertion(
                    assertion, variables, self.context, transforms=manner.transforms, options=manner.options
                )
            members = read_assertions(assertion.get("assert"), self.context)
            if any(map(_is_set, members)):
                raise NotCarriedError("An assert-set cannot hold another.")
            topic = _topic(assertion.get("threshold"), members)
            group = self.group(members, assertion.get("threshold"), variables, manner)
            return group and {"type": "check_group", **group}
        except NotCarriedError as error:
            original = str(assertion.get("type") or "assertion") if isinstance(assertion, dict) else "assertions"
            self.placeholders += not _is_set(assertion)
            self.context.note(topic, f"{original}: {error}")
            return placeholder(original, str(error))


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
    """A check's name is one line, with no dot."""
    kept = "".join(mark if mark.isprintable() and mark != "." else " " for mark in name)
    return " ".join(kept.split()) or "assertion"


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
