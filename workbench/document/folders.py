"""Where the user's own files are kept, apart from any project."""

import os
from pathlib import Path
from typing import Literal

HOME_VARIABLE = "WORKBENCH_HOME"


def user_folder(kind: Literal["cache", "config", "data", "state"]) -> Path:
    """The system's usual folder for this kind of file, or one under WORKBENCH_HOME. It may not exist yet."""
    if home := os.environ.get(HOME_VARIABLE):
        return Path(home, kind).expanduser().absolute()
    from platformdirs import PlatformDirs

    usual = PlatformDirs("validation-workbench", appauthor=False)
    folder: Path = getattr(usual, f"user_{kind}_path")
    return folder
