"""Where the examples and resources are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

EXAMPLES = _ROOT / "graphs"
RESOURCES = _ROOT / "resources"
