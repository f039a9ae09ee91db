"""One case's trace, made ready to draw over a graph."""

from collections.abc import Mapping
from typing import NamedTuple

from workbench.engine.trace import NodeTrace


class Overlay(NamedTuple):
    graph: str
    nodes: Mapping[str, NodeTrace]
    """Only the nodes that are still as they ran, with all that feeds them."""
    verdicts: Mapping[str, str]
    """`pass`, `fail`, `error` or `skipped` for the Output nodes that are checks."""
    path: Mapping[str, str]
    """`fail` or `error` for each node on the way to a check that did not pass, that check included."""
