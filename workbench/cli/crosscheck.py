"""`workbench crosscheck`."""

import json
from argparse import ArgumentParser, Namespace
from textwrap import indent

from workbench.checks.crosscheck import CrossCheck, Result, Strategy
from workbench.cli.terminal import say
from workbench.models.usage import dollars


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("prompt", metavar="PROMPT")
    add("--model", action="append", required=True, metavar="M", help="a participant; ties go to the earlier one")
    add(
        "--strategy",
        type=lambda text: text.lower().replace("-", "_"),
        choices=[strategy.value for strategy in Strategy],
        default=CrossCheck.strategy,
        help="how the answer is picked or built (%(default)s)",
    )
    add("--synthesis", metavar="M", help="the model that writes a consensus or ensemble answer")
    add("--comparison", choices=["answers", "lexical"], default=CrossCheck.comparison, help="(%(default)s)")
    add("--threshold", type=float, default=CrossCheck.threshold, help="the overlap of words that agrees (%(default)s)")
    add("--timeout", type=float, default=CrossCheck.timeout, metavar="SECONDS", help="(%(default)s)")
    add("--json", action="store_true", help="print the result as JSON")


def main(arguments: Namespace) -> bool:
    result = CrossCheck(
        arguments.model,
        strategy=arguments.strategy,
        synthesis=arguments.synthesis,
        comparison=arguments.comparison,
        threshold=arguments.threshold,
        timeout=arguments.timeout,
    ).run(arguments.prompt)
    if arguments.json:
        print(json.dumps(result.to_data(), indent=2))
    else:
        _show(result)
    return result.best_solution is not None


def _show(result: Result) -> None:
    for response in result.responses:
        answer = f": {response.answer.text}" if response.answer else "" if response.ok else ": failed"
        heading = f"{response.agent}{answer} ({response.seconds:.1f} s, {dollars(response.usage.cost)})"
        say(heading, "" if response.ok else "error")
        say(indent(response.error or response.text, "    "), end="\n\n")
    for divergence in result.divergences:
        say(f"Differs: {divergence}", "warning")
    say(result.summary())
    if result.best_solution is None:
        say(result.reason, "fail")
    else:
        say(f"Chosen: {result.best_agent}. {result.reason}", "pass")
        say(indent(result.best_solution, "    "))
