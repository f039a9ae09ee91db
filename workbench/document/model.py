"""A project as immutable data. An edit makes a new project that shares what did not change."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from workbench.document.targets import Recorded, Target
from workbench.document.values import Json, same
from workbench.document.yaml_reader import CutText

FORMAT = 1
SUFFIX = ".workbench.yaml"
FIRST_INPUT = ""

Position: TypeAlias = tuple[int, int]
Record: TypeAlias = Mapping[str, Json]
"""A case exactly as its author wrote it. `workbench.document.case` reads one."""


class Wire(NamedTuple):
    """Where an input's value comes from. An empty port means the node's first output."""

    node: str
    port: str = ""

    @classmethod
    def parse(cls, text: str) -> "Wire":
        node, _, port = text.partition(".")
        return cls(node, port)

    def __str__(self) -> str:
        return f"{self.node}.{self.port}" if self.port else self.node


@dataclass(frozen=True)
class Check:
    """What makes a node a check: it reads the case itself, and is its own Output."""

    sources: Mapping[str, str] = field(default_factory=dict)
    """A path into the case, by input. A `from` that names no input is under FIRST_INPUT."""
    negated: bool = False
    min_pass_rate: float | None = None
    threshold: float | None = None
    message: str = ""
    optional: bool = False
    every_reply: bool = False
    """It judges each reply of a conversation, and not only the last."""


@dataclass(frozen=True)
class Node:
    type: str
    settings: Mapping[str, Json] = field(default_factory=dict)
    wires: Mapping[str, Wire] = field(default_factory=dict)
    """By the name of the input that takes each."""
    check: Check | None = None

    @property
    def is_output(self) -> bool:
        """Whether the graph gives a result under this node's name."""
        return self.check is not None or self.type == "output"


@dataclass(frozen=True)
class Graph:
    nodes: Mapping[str, Node] = field(default_factory=dict)
    description: str = ""
    positions: Mapping[str, Position] = field(default_factory=dict)

    @property
    def checks(self) -> list[str]:
        return [name for name, node in self.nodes.items() if node.check]

    @property
    def outputs(self) -> list[str]:
        """Its Output nodes and then its checks, which is the order that they have in a file."""
        return [name for name, node in self.nodes.items() if node.is_output and not node.check] + self.checks


@dataclass(frozen=True)
class Variant:
    """One way to make a suite's outputs, to be compared with the others."""

    target: Target | None = None
    """None takes the suite's."""
    models: Mapping[str, str] = field(default_factory=dict)
    """Model by role, for its target alone."""


@dataclass(frozen=True)
class Suite:
    validator: str = ""
    target: Target = field(default_factory=Recorded)
    cases: tuple[Record, ...] | str = ()
    """The cases themselves, or the path of their file from the project's folder."""
    description: str = ""
    min_pass_rate: float = 1
    columns: Mapping[str, str] = field(default_factory=dict)
    """The field that each column or key of its cases stands for, where the name does not say."""
    min_kappa: float | None = None
    harmless: Mapping[str, str] = field(default_factory=dict)
    """Mutants that may survive: what each changed, by its key."""
    encoding: str = ""
    """That of its case file, where this is not UTF-8 and has no byte order mark."""
    variants: Mapping[str, Variant] = field(default_factory=dict)
    """Where there are any, these are run in place of the suite's own target."""
    random_sample: bool = False
    """Its labelled cases were chosen at random, so all their labels count towards the true pass rate."""
    fitted_to_labels: bool = False
    """Its validator learned from labels of the sample, so agreeing with them shows nothing about other outputs."""

    def as_variant(self, name: str) -> "Suite":
        """The suite with that variant's target, and no variants. The empty name keeps the suite's own target."""
        target = self.variants[name].target if name else None
        return replace(self, target=self.target if target is None else target, variants={})

    @property
    def targets(self) -> list[Target]:
        """Those that a run of it calls."""
        return [self.as_variant(name).target for name in self.variants] or [self.target]


@dataclass(frozen=True)
class Panel:
    """The settings of a node of this type, with data to try them on."""

    type: str
    settings: Mapping[str, Json] = field(default_factory=dict)
    sample: Mapping[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Project:
    graphs: Mapping[str, Graph] = field(default_factory=dict)
    suites: Mapping[str, Suite] = field(default_factory=dict)
    models: Mapping[str, str] = field(default_factory=dict)
    """Model by role."""
    description: str = ""
    case_files: Mapping[str, tuple[Record, ...]] = field(default_factory=dict)
    """Case files held in memory for editing, by `Suite.cases`. Any other is read from disk when it runs."""
    panels: Mapping[str, Panel] = field(default_factory=dict)
    path: Path | None = field(default=None, compare=False)
    cut_texts: tuple[CutText, ...] = field(default=(), compare=False)
    """Those of the file that it was read from."""

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SUFFIX) if self.path else "Untitled"

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    def file(self, name: str) -> Path:
        """The real file behind a name in the project. Several names may lead to one."""
        return Path(os.path.realpath(self.folder / name))


def same_project(a: Project, b: Project) -> bool:
    """Equality that tells `true` from `1` in settings and cases."""

    def values(project: Project) -> list[Json]:
        graphs = project.graphs.items()
        settings = {name: {key: node.settings for key, node in graph.nodes.items()} for name, graph in graphs}
        panels = {name: vars(panel) for name, panel in project.panels.items()}
        return [settings, panels, {name: suite.cases for name, suite in project.suites.items()}, project.case_files]

    return a == b and same(values(a), values(b))


def name_fault(name: str, *, node: bool = False) -> str | None:
    """Why the text cannot name a graph, suite or node."""
    if not name.strip():
        return "A name cannot be empty."
    if name != name.strip() or not name.isprintable():
        return "A name must be one line, with no space at either end."
    if node and "." in name:
        return "A node's name cannot hold a dot, because wires are written as node.port."
    return None
