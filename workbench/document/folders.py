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


def home_of(folder: Path) -> Path:
    """A folder's repository, or else itself. A repository that holds all of the user's files is not its own."""
    folder, users = folder.resolve(), Path.home().resolve()
    for parent in folder, *folder.parents:
        if users.is_relative_to(parent):
            break
        if (parent / ".git").exists():
            return parent
    return folder
