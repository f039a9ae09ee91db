"""`workbench rules`."""

from argparse import ArgumentParser, Namespace

from workbench.checks.expressions import read_states
from workbench.checks.rules import check_rules
from workbench.cli.invariants import declare_states, tell


def declare(parser: ArgumentParser) -> None:
    declare_states(parser, "--rule", "RULE", 'a rule, such as "DEAD if neighbors < 2"')
    parser.add_argument("--field", default="state", help="the state field, for rules that name none (default: state)")


def main(arguments: Namespace) -> bool:
    states = read_states(arguments.states)
    return tell(check_rules(states, arguments.rule, arguments.field, data_only=True), arguments.json)
