"""Putting a project together from a config: its suites, their validators and their cases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.document.errors import FileError
from workbench.document.model import Graph, Project, Record, Suite
from workbench.document.names import Names
from workbench.document.project_data import DataError, from_data, graph_from_data, to_data
from workbench.document.values import Json, parse_json, to_json, to_text
from workbench.document.yaml_reader import MAX_BYTES
from workbench.importers import Imported, Note
from workbench.importers.promptfoo.checks import OWN_CHECKS, Checks, Shared, common_assertions, graders_of, manner_of
from workbench.importers.promptfoo.context import ImportContext, NotCarriedError, is_file
from workbench.importers.promptfoo.keys import ConfigKeys
from workbench.importers.promptfoo.providers import convert_judge, convert_targets
from workbench.importers.promptfoo.source import items_of, lost_parts, read_config
from workbench.importers.promptfoo.tests import Test, read_tests, with_vars_filled

MAX_SUITES = 200

_NOT_CARRIED = "not carried over"
_LONGEST_ID = 60
_HOLDS_KEY = "The test holds one of the config's keys, and a project holds none. Take the key out of the test."


class _Route(NamedTuple):
    """How a test comes by its output. Tests with one route and one validator make a suite."""

    recorded: bool = False
    prefix: str = ""
    suffix: str = ""
    provider: Json = None
    providers: Json = None
    prompts: Json = None

    @property
    def traits(self) -> list[str]:
        """What sets it apart, for a suite's name."""
        traits = {
            "recorded": self.recorded,
            "with a prefix": self.prefix,
            "with a suffix": self.suffix and not self.prefix,
            "with own provider": self.provider,
            "for some providers": self.providers is not None,
            "for some prompts": self.prompts is not None,
        }
        return [trait for trait, holds in traits.items() if holds]


def import_promptfoo(path: Path) -> Imported:
    """Raises FileError."""
    context = ImportContext(path)
    context.config = config = read_config(context)
    tests = read_tests(config, context)
    tests += [Test(key, fault=why) for key, why in lost_parts(config, context).items()]
    keys = ConfigKeys(config, *context.documents, [[test.variables, test.options, test.settings] for test in tests])
    builder = _ProjectBuilder(context, keys)
    try:
        project = from_data(keys.removed_from(to_data(builder.project(tests))))
    except DataError as error:
        raise FileError(path, f"This config cannot become a project. {keys.removed_from(error.cause)}") from None
    notes = [Note(*keys.removed_from(list(note))) for note in context.notes]
    causes = keys.removed_from(builder.checks.causes)
    return Imported(project, notes, builder.checks.count, len(causes), "assertions", causes)


class _ProjectBuilder:
    def __init__(self, context: ImportContext, keys: ConfigKeys) -> None:
        self.context, self.config, self.keys = context, context.config, keys
        self.checks = Checks(context)
        self.graphs: dict[str, Graph] = {}
        self.suites: dict[str, Suite] = {}
        self.models: dict[str, str] = {}
        self.suite_names = Names()
        self.size = 0

    def project(self, written: Iterable[Test]) -> Project:
        ids = Names()
        tests = [self.ready(test, ids, number) for number, test in enumerate(written, 1)]
        sound = [test for test in tests if not test.fault]
        self.name_the_judge(tests)
        sharing = _sharing(sound)
        self.context.place = "Shared checks"
        shared = self.checks.shared(sharing) if sharing else Shared()
        if shared.checks:
            taken = {test.description for test in sharing}
            self.add_suites("tests", sharing, shared)
            self.add_suites("tests on their own", [test for test in sound if test.description not in taken], Shared())
        else:
            self.add_suites("tests", sound, shared)
        self.add_faults([test for test in tests if test.fault])
        description = to_text(self.config.get("description") or "").strip()
        return Project(self.graphs, self.suites, self.models | self.context.judges, description)

    def ready(self, test: Test, ids: Names, number: int) -> Test:
        """With its vars filled in, and its case's id as its description."""
        named = replace(test, description=ids.take(_case_id(test, number, self.keys)))
        test = _with_provider_transform(with_vars_filled(named, self.context), self.context)
        held = [test.variables, test.metadata, test.settings.get("providerOutput")]
        self.count_size(held)
        values = [assertion.get("value") for assertion in test.assertions if isinstance(assertion, dict)]
        return Test(test.description, fault=_HOLDS_KEY) if self.keys.are_in([held, values]) else test

    def count_size(self, value: Json) -> None:
        self.size += len(to_json(value))
        if self.size > MAX_BYTES:
            cause = f"A config's tests can hold {MAX_BYTES // 10**6} MB, with their files and defaults. Split it."
            raise FileError(self.context.path, cause)

    def name_the_judge(self, tests: Sequence[Test]) -> None:
        """`judge` grades the assertions that name no grader. Where all name one, it is the commonest."""
        graders = Counter(to_json(grader) for test in tests for grader in graders_of(test))
        if graders:
            grader = None if "null" in graders else parse_json(graders.most_common(1)[0][0])
            self.context.role_for(convert_judge(grader, self.context, self.config))

    def add_suites(self, name: str, tests: Sequence[Test], shared: Shared) -> None:
        """One validator, and a suite of it for each route."""
        if not tests:
            return
        routes: dict[str, list[Test]] = {}
        for test in tests:
            routes.setdefault(to_json(_route(test)), []).append(test)
        if len(self.suites) + len(routes) > MAX_SUITES:
            cause = f"Tests can have {MAX_SUITES} different prefixes, suffixes or providers. Use a var in the prompt."
            raise FileError(self.context.path, cause)
        own_group, all_nodes = self.checks.own_group(tests, shared)
        cases = {test.description: self.case(test, shared) for test in tests}
        graph = {"nodes": shared.nodes, "checks": shared.checks}
        if any("expected" in case for case in cases.values()):
            graph = {"nodes": all_nodes, "checks": shared.checks | {OWN_CHECKS: own_group}}
        validator = Names(self.graphs).take(name)
        self.graphs[validator] = graph_from_data(graph)
        for members in routes.values():
            route = _route(members[0])
            traits = route.traits if len(routes) > 1 else []
            self.context.place = suite_name = self.suite_names.take(" ".join([name, *traits]))
            self.context.suites |= {test.description: suite_name for test in members}
            suite = Suite(validator, cases=tuple(cases[test.description] for test in members))
            self.suites[suite_name] = suite if route.recorded else self.with_targets(suite, route, members)

    def with_targets(self, suite: Suite, route: _Route, tests: Sequence[Test]) -> Suite:
        config = self.config | {"providers": [route.provider]} if route.provider else self.config
        targets = convert_targets(
            config,
            self.context,
            route.prefix,
            route.suffix,
            tests=[test.variables for test in tests],
            prompts=route.prompts,
            providers=route.providers,
            graphs=self.graphs,
            own=bool(route.provider),
        )
        self.graphs |= targets.graphs
        self.models |= targets.models
        return replace(suite, target=targets.target, variants=targets.variants)

    def case(self, test: Test, shared: Shared) -> Record:
        self.context.place = test.description
        case: dict[str, Json] = {"id": test.description, "input": test.variables}
        if _route(test).recorded:
            case["output"] = test.settings["providerOutput"]
            if not test.variables:
                del case["input"]
        if expected := self.checks.own(test, shared):
            self.count_size(expected)
            case["expected"] = expected
        return case | ({"metadata": test.metadata} if test.metadata else {})

    def add_faults(self, tests: Sequence[Test]) -> None:
        """What could not be read stays in every run as an error. It has no output, so no model is asked."""
        cases = []
        for test in tests:
            self.context.place = test.description
            self.context.suites[test.description] = _NOT_CARRIED
            case = {"id": test.description, "input": test.variables, "expected": self.checks.stranded(test)}
            self.count_size(case)
            cases.append({key: value for key, value in case.items() if value})
        if cases:
            validator = Names(self.graphs).take(_NOT_CARRIED)
            self.graphs[validator] = graph_from_data({"checks": {OWN_CHECKS: {"type": "check_group"}}})
            description = "Each case stands for a part of the config that was not imported, and is an error."
            self.suites[_NOT_CARRIED] = Suite(validator, cases=tuple(cases), description=description)


def _sharing(tests: Sequence[Test]) -> list[Test]:
    """The tests that can leave their common assertions to the validator."""
    plain = [test for test in tests if test.settings.keys().isdisjoint(("threshold", "assertScoringFunction"))]
    if not common_assertions(plain):
        plain = [test for test in plain if not test.options.get("disableDefaultAsserts")]
    manners = [to_json(manner_of(test)) for test in plain]
    usual = [manner for manner, _ in Counter(manners).most_common(1)]
    sharing = [test for test, manner in zip(plain, manners, strict=True) if manner in usual]
    # One test among many has nothing to share.
    return sharing if len(sharing) > 1 or len(tests) == 1 else []


def _route(test: Test) -> _Route:
    if test.settings.get("providerOutput") not in (None, "", 0):
        return _Route(recorded=True)
    prefix, suffix = (to_text(test.options.get(key) or "") for key in ("prefix", "suffix"))
    return _Route(False, prefix, suffix, *map(test.settings.get, ("provider", "providers", "prompts")))


def _with_provider_transform(test: Test, context: ImportContext) -> Test:
    """A provider's transform is applied to a recorded output too, though the provider is not called."""
    if test.fault or not _route(test).recorded:
        return test
    transforms = {}
    try:
        for listed in items_of(context.config.get("providers")):
            in_file = is_file(listed) and listed.endswith((".yaml", ".yml", ".json"))
            for provider in items_of(context.data(listed)) if in_file else [listed]:
                transform = provider.get("transform") if isinstance(provider, dict) else None
                transforms[to_json(transform)] = transform
    except NotCarriedError as error:
        return replace(test, fault=f"Its provider may transform its recorded output, and cannot be read. {error}")
    if len(transforms) > 1:
        return replace(test, fault="The providers transform its recorded output in different ways. Keep one.")
    return replace(test, settings=test.settings | {"providerTransform": next(iter(transforms.values()), None)})


def _case_id(test: Test, number: int, keys: ConfigKeys) -> str:
    """Its description and the list items that it runs with. With no description, the start of its first var."""
    description, chosen, variables = keys.removed_from([test.description.strip(), test.chosen, test.variables])
    if not description:
        return _shortened(list(chosen.values()) or list(variables.values())[:1]) or f"test {number}"
    return f"{description} ({_shortened(chosen.values())})" if chosen else str(description)


def _shortened(values: Iterable[Json]) -> str:
    texts = (to_text(value)[: 4 * _LONGEST_ID].removeprefix("file://") for value in values)
    text = " ".join(", ".join(texts).split())
    return text if len(text) <= _LONGEST_ID else text[:_LONGEST_ID].rsplit(" ", 1)[0] + "…"
