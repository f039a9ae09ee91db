"""promptfoo's providers as targets."""

from dataclasses import dataclass, field

from workbench.document.model import Graph, Node, Variant, Wire
from workbench.document.targets import GraphTarget, Recorded, Target
from workbench.document.values import Json
from workbench.importers.promptfoo.report import Context, is_file


@dataclass
class Targets:
    """What makes a suite's outputs."""

    target: Target = field(default_factory=Recorded)
    variants: dict[str, Variant] = field(default_factory=dict)
    graphs: dict[str, Graph] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)


def convert_targets(config: dict[str, Json], context: Context, prefix: str = "", suffix: str = "") -> Targets:
    """The config's prompts by its providers."""
    prompt = (config.get("prompts") or ["{{prompt}}"])[0]
    text = context.text(prompt).strip() if is_file(prompt) else prompt
    nodes = {
        "vars": Node("input", {"name": "$"}),
        "prompt": Node("jinja", {"template": prefix + text + suffix}, {"values": Wire("vars")}),
        "value": Node("output", {"kind": "string"}, {"value": Wire("prompt")}),
    }
    name = f"echo {len(prefix)} {len(suffix)}"
    return Targets(GraphTarget(name), graphs={name: Graph(nodes)})


def convert_judge(provider: Json, context: Context) -> str:
    """The grading provider's model."""
    return ""
