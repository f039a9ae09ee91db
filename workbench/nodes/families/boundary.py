"""Where values enter and leave a graph."""

from typing import Annotated

import msgspec

from workbench.document.values import Json, Kind, as_share, brief
from workbench.nodes.base import NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.scores import Threshold, check_threshold, judge_score


class Input(NodeType, frozen=True):
    """A value given to the graph under this node's name.

    A validator is given the objects `input`, `output` and `expectedOutput`. Where the case has a plain text,
    number or list, checks and prompts are given that itself; Field, scripts and expressions find it under `value`.
    A target graph is given each property of
    the case's input; a plain text input is named `value`, and the whole input is named `$`.
    """

    spec = Spec("input", "Input", "Graph", "import")

    kind: Annotated[Kind, setting("The kind of value expected. Another kind is an error.")] = "any"
    default: Annotated[Json, setting("Used when no value is given. Without it, a missing value is an error.")] = (
        msgspec.UNSET
    )

    name: Annotated[str, setting("The name to be given under, if the node cannot have it, as when an Output does.")] = (
        ""
    )

    as_is: Annotated[bool, setting("It is no part of a case, so an object whose one key is `value` stays whole.")] = (
        False
    )

    @property
    def has_default(self) -> bool:
        return self.default is not msgspec.UNSET

    def ports(self, site: Site) -> Ports:
        return Ports(outputs=(Port("value", self.kind, "What was given."),))


class Output(NodeType, frozen=True):
    """A result of the graph under this node's name. In a validator it is a check.

    A Boolean check passes on true. A String check passes on `true` or `yes` and fails on `false` or `no`, trimmed and
    in any letter case; other text is an error. A failed check shows the reason of the nodes that made it fail.

    With a threshold it takes a number, which is the check's score, and gives whether that is at least the threshold.
    """

    spec = Spec("output", "Output", "Graph", "flag-checkered")

    kind: Annotated[Kind, setting("A check is boolean or string, unless it has a threshold.")] = "boolean"
    message: Annotated[str, setting("Shown before the reason when the check fails.")] = ""
    optional: Annotated[bool, setting("On a branch that was not taken, leave the check out instead of failing.")] = (
        False
    )
    threshold: Threshold = None
    min_pass_rate: Annotated[
        float | str | None, setting("The share of cases that must pass this check, such as 0.8 or 80%.")
    ] = None

    @property
    def gives(self) -> Kind:
        """The kind of value that leaves the graph."""
        return self.kind if self.threshold is None else "boolean"

    @property
    def rate(self) -> float | None:
        return as_share(self.min_pass_rate)

    def ports(self, site: Site) -> Ports:
        reason = Port("reason", "string", "Replaces the reason found upstream.", required=False, takes_skipped=True)
        return Ports((Port("value", self.kind if self.threshold is None else "number", "The result."), reason))

    def check(self) -> None:
        check_threshold(self.threshold)
        if self.threshold is not None and self.kind in ("object", "list"):
            raise NodeError(f"A threshold needs a number, but the kind is {self.kind}.")
        if self.min_pass_rate is not None and self.rate is None:
            given = brief(self.min_pass_rate)
            raise NodeError(f"min_pass_rate must be above 0 and at most 1, such as 0.8 or 80%, but this is {given}.")

    def run(self, value: Json, reason: Json) -> Json:
        return value if self.threshold is None else judge_score(value, self.threshold)[0]


class Comment(NodeType, frozen=True):
    """A note on the canvas. It has no effect on a run."""

    spec = Spec("comment", "Comment", "Graph", "comment-text-outline")

    text: Annotated[str, setting("The note.", "text")] = ""
    width: Annotated[int, setting("Its width on the canvas.", ge=100, le=2000)] = 280
