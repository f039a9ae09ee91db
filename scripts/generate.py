"""Write the files that are made from the node declarations: `uv run scripts/generate.py`."""

from pathlib import Path

from workbench.document.values import to_json
from workbench.nodes.json_schema import project_schema
from workbench.nodes.reference import node_reference
from workbench.nodes.registry import built_in

ROOT = Path(__file__).resolve().parent.parent


def generated() -> dict[Path, str]:
    return {
        ROOT / "resources" / "project.schema.json": to_json(project_schema(built_in()), indent=2) + "\n",
        ROOT / "docs" / "reference" / "nodes.md": node_reference(built_in()),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
