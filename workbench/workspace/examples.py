"""The example projects, and the user's own copies of them."""

import shutil
from pathlib import Path

from workbench.document.errors import FileError
from workbench.document.folders import user_folder
from workbench.document.model import SUFFIX
from workbench.shipped import EXAMPLES

FIRST_EXAMPLE = "support"


def example_names() -> list[str]:
    return sorted(path.name.removesuffix(SUFFIX) for path in EXAMPLES.glob(f"*{SUFFIX}"))


def example_copy(name: str) -> Path:
    """The user's own copy of an example. Files that they already have are left alone."""
    folder = user_folder("data") / "examples"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in EXAMPLES.iterdir():
            if file.is_file() and not (folder / file.name).exists():
                shutil.copyfile(file, folder / file.name)
    except OSError as error:
        raise FileError(folder, f"Cannot copy the examples here: {error.strerror}.") from None
    return folder / f"{name}{SUFFIX}"
