"""A suite's variants as a grid of prompts by models, and back."""

from dataclasses import dataclass, field, replace

from workbench.document import edits
from workbench.document.model import Project, Suite, Variant
from workbench.document.targets import PromptTarget, Recorded, Target
from workbench.engine.catalog import Catalog
from workbench.models.names import WRITER
from workbench.runs.own_judge import writer_roles

PROJECTS_MODEL = ""
"""The column of variants that name no model."""

_JOIN = " on "


@dataclass(eq=False)
class Row:
    """A prompt, or a graph that asks a model."""

    name: str
    target: Target
    role: str = WRITER
    """The one that each column's model takes."""
    inherited: bool = False
    """The target is the suite's own, and its variants do not repeat it."""
    left_out: set[str] = field(default_factory=set)
    """The models with which it is not run."""
    names: dict[str, str] = field(default_factory=dict)
    """What the file calls its variants, by model."""

    def rename(self, name: str) -> None:
        """Its variants are named after it from now on."""
        # A pasted name may hold characters that the project file refuses in a name.
        printable = "".join(filter(str.isprintable, " ".join(name.split())))
        self.name, self.names = printable.strip(), {}

    def rewrite(self, target: Target) -> None:
        """Give it a target of its own."""
        self.target, self.inherited = target, False

    def variant(self, model: str) -> Variant:
        """This row with that model."""
        return Variant(None if self.inherited else self.target, {self.role: model} if model else {})


@dataclass
class VariantGrid:
    rows: list[Row] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    others: dict[str, Variant] = field(default_factory=dict)
    """Variants that have no place in a grid, such as two versions of a service."""

    @property
    def columns(self) -> list[str]:
        """With no model named, prompts are compared on the project's."""
        return self.models or [PROJECTS_MODEL]

    def add_prompt(self, prompt: PromptTarget) -> None:
        """A new row, under a name that no other has."""
        name = edits.free_name(f"prompt {len(self.rows) + 1}", [row.name for row in self.rows])
        self.rows.append(Row(name, prompt))

    def add_model(self, model: str) -> None:
        """A new column, unless the model has one."""
        if model not in self.models:
            self.models.append(model)

    def remove_model(self, model: str) -> None:
        """Forget the column, so that it is whole if it comes back."""
        self.models.remove(model)
        for row in self.rows:
            row.left_out.discard(model)

    def cells(self) -> dict[tuple[Row, str], str]:
        """The name of the variant for each row and model that are run together."""
        wanted = [(row, model) for row in self.rows for model in self.columns if model not in row.left_out]
        kept = {(row, model): row.names[model] for row, model in wanted if model in row.names}
        taken, named = {*self.others, *kept.values()}, {}
        for row, model in wanted:
            named[row, model] = kept.get((row, model)) or edits.free_name(self._name(row, model), taken)
            taken.add(named[row, model])
        return named

    def applied(self, project: Project, name: str) -> Project:
        """The project with these as the suite's variants. Those that it had keep their order."""
        suite = project.suites[name]
        variants = {title: row.variant(model) for (row, model), title in self.cells().items()} | self.others
        kept = {title: variants[title] for title in suite.variants if title in variants}
        return edits.put_suite(project, name, replace(suite, variants=kept | variants))

    def _name(self, row: Row, model: str) -> str:
        alike = [other for other in self.models if _short(other) == _short(model)]
        shown = model if len(alike) > 1 else _short(model)
        return _JOIN.join(filter(None, [row.name or "prompt", shown]))


def read_grid(project: Project, name: str) -> VariantGrid:
    """The suite's variants. Where it has none, the grid starts from its own target."""
    suite, catalog = project.suites[name], Catalog(project.graphs)
    if not suite.variants:
        return _first_grid(project, catalog, suite)
    grid = VariantGrid()
    for title, variant in suite.variants.items():
        roles = writer_roles(catalog, replace(suite, target=variant.target or suite.target))
        if roles and len(variant.models) <= 1 and set(variant.models) <= set(roles):
            role, model = next(iter(variant.models.items()), (roles[0], PROJECTS_MODEL))
            row = Row(_row_name(title, model), variant.target or suite.target, role, variant.target is None)
            _place(grid, row, model, title)
        else:
            grid.others[title] = variant
    for row in grid.rows:
        row.left_out = set(grid.models) - set(row.names)
    return grid


def _first_grid(project: Project, catalog: Catalog, suite: Suite) -> VariantGrid:
    grid, roles = VariantGrid(), writer_roles(catalog, suite)
    if roles:
        is_prompt = isinstance(suite.target, PromptTarget)
        role = next((role for role in roles if role not in catalog.roles(suite.validator)), roles[0])
        grid.rows.append(Row("prompt 1" if is_prompt else "current", suite.target, role, inherited=True))
    else:
        role = WRITER
        grid.add_prompt(PromptTarget(""))
        if not isinstance(suite.target, Recorded):
            grid.others["current"] = Variant(None, {})
    if role in project.models:
        grid.add_model(project.models[role])
    return grid


def _place(grid: VariantGrid, new: Row, model: str, title: str) -> None:
    """Put a variant in the row that has its target and room for it, or else in the new row."""
    alike = (row for row in grid.rows if (row.target, row.role, row.inherited) == (new.target, new.role, new.inherited))
    row = next((row for row in alike if model not in row.names), new)
    if row is new:
        grid.rows.append(new)
    row.names[model] = title
    grid.add_model(model)


def _row_name(title: str, model: str) -> str:
    return title.removesuffix(_JOIN + model).removesuffix(_JOIN + _short(model))


def _short(model: str) -> str:
    return model.partition(":")[2] or model
