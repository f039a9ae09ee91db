"""Finding the subcommand, and turning its errors into messages and exit statuses."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from workbench.cli.terminal import say
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.models.local.progress import show_loading_with

PASSED, FAILED, COULD_NOT_START = 0, 1, 2

# Each is a module here with `declare(parser)` and `main(arguments) -> bool`. Only the one in use is imported.
COMMANDS = {
    "run": "run a project's suites",
    "check": "list the problems that can be found without running",
    "runs": "list, delete or prune a project's stored runs",
    "compare": "say what changed between two runs, or which variant or run won",
    "pairwise": "have a judge say which of two variants or runs has the better outputs",
    "calibrate": "measure a validator against labelled cases",
    "draft": "draft a validator from labelled cases",
    "mutate": "spoil outputs that pass, and see whether the validator notices",
    "import": "convert another tool's project, or turn transcripts and traces into cases",
    "crosscheck": "put one prompt to several models, and compare their answers",
    "invariants": "check a state, or each of a sequence, against invariants",
    "rules": "check a state, or each of a sequence, against rules",
    "narrative": "check the claims in narratives against their data",
}

_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def is_command(arguments: Sequence[str]) -> bool:
    return bool(arguments) and arguments[0] in COMMANDS


def run(arguments: Sequence[str]) -> int:
    # Imports and batches of traces make many objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(500_000)
    # Calls to targets and models have deadlines, and their thread would wait this long for each turn beside a node.
    sys.setswitchinterval(0.0001)
    for number in _ENDING_SIGNALS:
        # `nohup` has SIGHUP ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    name, summary = arguments[0], COMMANDS[arguments[0]]
    command = import_module(f"workbench.cli.{name}")
    parser = argparse.ArgumentParser(f"workbench {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    command.declare(parser)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    show_loading_with(lambda step: say(step, stream=sys.stderr))
    try:
        return PASSED if command.main(parser.parse_args(arguments[1:])) else FAILED
    except WorkbenchError as error:
        say(str(error), stream=sys.stderr)
        return COULD_NOT_START
    except (KeyboardInterrupt, BrokenPipeError):
        return FAILED
    finally:
        # The process is about to end, and the last collection of an SDK's classes would take a while.
        gc.freeze()


def _interrupt(number: int, frame: object) -> None:
    """End as on Ctrl+C. These signals often come twice, and the second must not cut the reports short."""
    for ending in _ENDING_SIGNALS:
        signal.signal(ending, lambda number, frame: None)
    for stream in 1, 2:
        try:
            os.write(stream, b"")
        except OSError:
            # The terminal has hung up, and each line written to it would be an error.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    raise KeyboardInterrupt


def window_parser() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "workbench",
        usage="workbench [PROJECT]\n       workbench COMMAND ...",
        description="Draw validator graphs, run them against stored cases, and see why each passed or failed.",
        epilog=f"commands, which need no display (each takes --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "project", nargs="?", type=_existing, metavar="PROJECT", help="the project to open in the window"
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f'"{text}" is neither a file nor a command.{did_you_mean(text, COMMANDS)}')
    return Path(text)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *given: object) -> None:
        from importlib.metadata import version

        say(f"workbench {version('validation-workbench')}")
        parser.exit()
