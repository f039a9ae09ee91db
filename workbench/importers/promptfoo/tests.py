"""Every test of a config, from wherever it is written, with the defaults and scenarios merged in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from workbench.cases.files import SUFFIXES, is_table, read_rows
from workbench.cases.source import Source
from workbench.document.errors import FileError
from workbench.document.fields import Fields
from workbench.document.values import Json, brief, to_text
from workbench.importers.promptfoo.context import FILE, NOT_CARRIED, ImportContext, NotCarriedError, is_file
from workbench.importers.promptfoo.rows import row_test, table_rows
from workbench.importers.promptfoo.source import as_object, follow_references, items_of, unknown_keys
from workbench.importers.promptfoo.variables import (
    CODE_FILE,
    choices_of,
    combinations,
    count_runs,
    filled_vars,
    written_vars,
)

MAX_TESTS = 20_000
MAX_FILE_DEPTH = 5

_SETTINGS = ("threshold", "provider", "providers", "prompts", "providerOutput", "assertScoringFunction")
_KEYS = ("description", "vars", "assert", "options", "metadata", *_SETTINGS)
_OPTIONS = (
    *("transform", "postprocess", "provider", "rubricPrompt", "factuality", "prefix", "suffix"),
    *("disableDefaultAsserts", "disableVarExpansion", "transformVars"),
)
_HERE = PurePath()


@dataclass(frozen=True)
class Test:
    """One test, or something that stands for tests which could not be read."""

    description: str = ""
    variables: dict[str, Json] = field(default_factory=dict)
    assertions: tuple[Json, ...] = ()
    """A NotCarriedError stands for those that could not be read."""
    options: dict[str, Json] = field(default_factory=dict)
    metadata: dict[str, Json] = field(default_factory=dict)
    settings: dict[str, Json] = field(default_factory=dict)
    """Its other keys, such as `threshold`."""
    chosen: dict[str, Json] = field(default_factory=dict)
    """The items of its list vars that this run of it has, as they were written."""
    fault: str = ""
    """Why it cannot run at all."""

    def under(self, base: "Test") -> "Test":
        """With what another gives it. That one's assertions come first, and otherwise this one wins."""
        return Test(
            self.description or base.description,
            base.variables | self.variables,
            base.assertions + self.assertions,
            base.options | self.options,
            base.metadata | self.metadata,
            base.settings | self.settings,
            fault=self.fault or base.fault,
        )


def read_tests(config: dict[str, Json], context: ImportContext) -> list[Test]:
    """One for each run that promptfoo would make of a prompt and a provider. Raises FileError past a limit."""
    reader = _Reader(context)
    default = reader.default(config.get("defaultTest"))
    written = [*reader.tests(config.get("tests")), *reader.scenarios(config.get("scenarios"))]
    runs: list[Test] = []
    for test in written or [Test()]:
        base = replace(default, assertions=()) if test.options.get("disableDefaultAsserts") else default
        runs += reader.runs(test.under(base), len(runs))
    return runs


def with_vars_filled(test: Test, context: ImportContext) -> Test:
    """With its files read and its templates filled in, or else with the fault."""
    if test.fault:
        return test
    try:
        if test.options.get("transformVars"):
            raise NotCarriedError("transformVars is code that makes the vars, and importing runs nothing.")
        return replace(test, variables=filled_vars(test.variables, context))
    except NotCarriedError as error:
        return replace(test, fault=str(error))


def read_assertions(value: Json, context: ImportContext, depth: int = 0) -> tuple[Json, ...]:
    """What `assert` lists, with any file's in its place."""
    assertions: list[Json] = []
    for item in items_of(value):
        try:
            if is_file(item) and not depth:
                assertions += read_assertions(follow_references(context.data(item), context), context, depth + 1)
            else:
                assertions.append(as_object(item, "An assertion"))
        except NotCarriedError as error:
            assertions.append(error)
    return tuple(assertions)


class _Reader:
    def __init__(self, context: ImportContext) -> None:
        self.context = context
        self.entries = 0

    def refuse_over_limit(self, count: int) -> None:
        if count > MAX_TESTS:
            cause = f"A config can have {MAX_TESTS:,} tests, counting each run that its lists and scenarios make."
            raise FileError(self.context.path, cause)

    def default(self, value: Json) -> Test:
        try:
            if isinstance(value, str):
                value = follow_references(self.context.data(value), self.context)
            default = self.test(as_object(value, '"defaultTest"'), _HERE)
        except NotCarriedError as error:
            return Test(fault=f"defaultTest could not be read. {error}")
        inherited = {key: item for key, item in default.settings.items() if key != "providerOutput"}
        return replace(default, description="", settings=inherited)

    def tests(self, value: Json, folder: PurePath = _HERE, depth: int = 0) -> Iterator[Test]:
        for item in items_of(value):
            self.entries += 1
            self.refuse_over_limit(self.entries // 2)
            if isinstance(item, dict) and isinstance(item.get("path"), str) and item.keys() <= {"path", "config"}:
                yield from self.files(item["path"], depth)
            elif isinstance(item, str):
                yield from self.files(item, depth)
            else:
                yield self.test(item, folder)

    def test(self, value: Json, folder: PurePath) -> Test:
        context = self.context
        description = to_text(value.get("description") or "") if isinstance(value, dict) else ""
        context.place = " ".join(description.split())
        try:
            fields = as_object(value, "A test")
            options = as_object(fields.get("options"), '"options"')
            for key in options:
                if key not in _OPTIONS:
                    context.note(NOT_CARRIED, f"The option {brief(key)} was left out.")
            lost = unknown_keys(fields, _KEYS, "A test", context, like=("expected", "expect", "checks"))
            misspelt = map(NotCarriedError, lost.values())
            return Test(
                description,
                written_vars(fields.get("vars"), context, folder),
                (*read_assertions(fields.get("assert"), context), *misspelt),
                options,
                as_object(fields.get("metadata"), '"metadata"'),
                {key: fields[key] for key in _SETTINGS if fields.get(key) is not None},
            )
        except NotCarriedError as error:
            return Test(description, fault=str(error))
        finally:
            context.place = ""

    def files(self, reference: str, depth: int) -> Iterator[Test]:
        name = reference.removeprefix(FILE)
        try:
            if "://" in name:
                scheme = name.partition(":")[0]
                name = f"tests at a {scheme} address"
                raise NotCarriedError("Importing fetches nothing. Save the tests as a file beside the config.")
            if CODE_FILE.fullmatch(name):
                raise NotCarriedError(f"{name} generates tests, and importing runs nothing. Save them as a file.")
            if depth >= MAX_FILE_DEPTH:
                raise NotCarriedError(f"Files of tests can name each other {MAX_FILE_DEPTH} levels deep.")
            matches = self.context.matches(name)
        except NotCarriedError as error:
            yield Test(name, fault=str(error))
            return
        for match in matches:
            yield from self.file(match.removeprefix(FILE), depth)

    def file(self, name: str, depth: int) -> list[Test]:
        """A file is read whole or not at all, and one with no test is a fault too."""
        try:
            tests = list(self.contents(name, depth))
        except NotCarriedError as error:
            return [Test(name, fault=str(error))]
        except FileError as error:
            if error.path == self.context.path:
                raise
            where = f"{name}, line {error.line}" if error.line else name
            return [Test(name, fault=f"{where}: {error.cause}")]
        return tests or [Test(name, fault=f"{name} holds no tests.")]

    def contents(self, reference: str, depth: int) -> Iterator[Test]:
        name, _, sheet = reference.partition("#") if ".xls" in reference.lower() else (reference, "", "")
        file, folder = self.context.file(name), PurePath(name).parent
        kind = SUFFIXES.get(file.suffix.lower())
        if kind is None or file.suffix.lower() == ".txt":
            raise NotCarriedError(f"{name} is not a YAML, JSON, JSON Lines, CSV or .xlsx file.")
        self.context.count_read(file.stat().st_size)
        if is_table(file):
            for line, row in table_rows(file, sheet):
                try:
                    yield from self.tests([row_test(row)])
                except NotCarriedError as error:
                    yield Test(row.get("__description", ""), fault=f"{name}, line {line}: {error}")
        elif kind == "jsonl":
            for _, item in read_rows(Source(file), Fields()):
                yield from self.tests([item], folder, depth + 1)
        else:
            yield from self.tests(follow_references(self.context.data(name), self.context), folder, depth + 1)

    def scenarios(self, value: Json) -> Iterator[Test]:
        count = 0
        for number, item in enumerate(items_of(value), 1):
            try:
                scenarios = list(self.scenarios_in(item))
            except NotCarriedError as error:
                yield Test(f"scenario {number}", fault=str(error))
                continue
            for scenario in scenarios:
                lost = unknown_keys(scenario, ("description", "config", "tests"), "A scenario", self.context)
                yield from (Test(key, fault=why) for key, why in lost.items())
                named = Test(to_text(scenario.get("description") or ""))
                settings = list(self.tests(scenario.get("config"))) or [Test()]
                tests = list(self.tests(scenario.get("tests"))) or [Test()]
                count += len(settings) * len(tests)
                self.refuse_over_limit(count)
                for setting in settings:
                    yield from (test.under(setting).under(named) for test in tests)

    def scenarios_in(self, item: Json) -> Iterable[dict[str, Json]]:
        if not isinstance(item, str):
            return [as_object(item, "A scenario")]
        held = (follow_references(self.context.data(file), self.context) for file in self.context.matches(item))
        return [as_object(scenario, "A scenario") for data in held for scenario in items_of(data) or [None]]

    def runs(self, test: Test, so_far: int) -> list[Test]:
        choices = {}
        if not test.fault and not test.options.get("disableVarExpansion"):
            try:
                choices = choices_of(test.variables, self.context)
            except NotCarriedError as error:
                test = replace(test, fault=str(error))
        self.refuse_over_limit(so_far + count_runs(choices))
        return [replace(test, variables=test.variables | chosen, chosen=chosen) for chosen in combinations(choices)]
