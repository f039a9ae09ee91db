"""Writing to the terminal. Users' text stays text: its control characters are shown, not obeyed."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import TextIO
from unicodedata import combining, east_asian_width

import msgspec

from workbench.document.control_characters import visible

_COLORS = {"pass": 32, "fail": 31, "error": 33, "warning": 33}


def say(text: str, tone: str = "", stream: TextIO | None = None, end: str = "\n") -> None:
    stream = stream or sys.stdout
    text = visible(text)
    if tone and stream.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_COLORS[tone]}m{text}\x1b[0m"
    print(text, file=stream, end=end)


def say_json(data: object) -> None:
    """On one line."""
    sys.stdout.buffer.write(msgspec.json.encode(data) + b"\n")


def say_rest(count: int, shown: int, end: str = "\n") -> None:
    """After a list that may have been cut short."""
    if count > shown:
        say(f"… and {count - shown:,} more. --json lists them all.", end=end)


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """A line for each row. Its first and last cells are text, and those between are figures, set to the right."""
    _say_aligned([[" ".join(visible(cell).split()) for cell in row] for row in rows], has_figures=True)


def say_columns(rows: Sequence[Sequence[object]]) -> None:
    """A table that is all set to the left, and a blank line."""
    _say_aligned([[visible(str(cell)) for cell in row] for row in rows], has_figures=False)
    say("")


def _say_aligned(rows: list[list[str]], *, has_figures: bool) -> None:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for at, cell in enumerate(row):
            gap = " " * (widths[at] - _width(cell))
            cells.append(gap + cell if has_figures and 0 < at < len(row) - 1 else cell + gap)
        say("  ".join(cells).rstrip())


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text if not combining(letter))


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int, str], None]]:
    """Yields a function of the count done and a caption. Only a terminal gets the bar."""
    if not sys.stderr.isatty():
        yield lambda done, caption: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, caption: bar.update(task, completed=done, description=caption)


def download_with_progress(stop: Event) -> Path:
    from workbench.models.local.files import DOWNLOAD_BYTES, download
    from workbench.models.local_worker import DOWNLOAD_NOTICE

    say(f"{DOWNLOAD_NOTICE} Downloading; Ctrl+C cancels.", stream=sys.stderr)
    told = 0

    def tell(done: int) -> None:
        nonlocal told
        if (tenths := done * 10 // DOWNLOAD_BYTES) > told:
            told = tenths
            say(f"Downloaded {tenths * 10}%", stream=sys.stderr)

    return download(tell, stop)
