"""The `workbench` command: a subcommand runs headless, and anything else opens the window."""

import sys

from workbench.cli import main as cli


def main() -> int:
    arguments = sys.argv[1:]
    if cli.is_command(arguments):
        return cli.run(arguments)
    project = cli.window_parser().parse_args(arguments).project

    from workbench.gui.preflight import hasten_start, qt_fault

    if fault := qt_fault():
        print(fault, file=sys.stderr)
        return cli.COULD_NOT_START
    hasten_start()

    from workbench.gui.app import open_window

    return open_window(project)


if __name__ == "__main__":
    sys.exit(main())
