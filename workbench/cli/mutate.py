"""`workbench mutate`."""

from argparse import ArgumentParser, Namespace
from itertools import zip_longest

from workbench.analysis.mutation.kinds import KINDS
from workbench.analysis.mutation.measure import FATES, MAX_MUTANTS, Mutation, mutate, share
from workbench.cli.measuring import announcing, declare_measuring, suite_job
from workbench.cli.terminal import say, say_columns, say_json, say_rest

_SHOWN = {"errors": ("ERROR", 3), "survived": ("SURVIVED", 20)}
_WIDTH = 160


def declare(parser: ArgumentParser) -> None:
    declare_measuring(parser)
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="N", help="another seed makes other mutants (%(default)s)")
    add("--max-mutants", type=int, default=MAX_MUTANTS, metavar="N", help="try at most this many (%(default)s)")


def main(arguments: Namespace) -> bool:
    found = mutate(suite_job(arguments), announcing(), arguments.seed, arguments.max_mutants)
    ok, message = found.conclusion()
    if arguments.json:
        say_json(found.report())
    else:
        _list(found)
        _summarise(found)
        say(message, "pass" if ok else "fail")
    return ok


def _list(found: Mutation) -> None:
    for fate, (word, most) in _SHOWN.items():
        items = sorted((item for item in found.tried if item.fate == fate), key=lambda item: not item.unexplained)
        for mutant, result, *_ in items[:most]:
            say(f"{word} {mutant.case.id}: {KINDS[mutant.kind]} ({mutant.key})")
            texts = mutant.texts()
            alike = next((at for at, (a, b) in enumerate(zip_longest(*texts)) if a != b), 0)
            start = max(alike - _WIDTH // 2, 0)
            for sign, text in zip("-+", texts, strict=True):
                say(f"  {sign} {'…' * bool(start)}{text[start : start + _WIDTH]}{'…' * (len(text) > start + _WIDTH)}")
            for fault in result.faults()[:1]:
                say(f"  {fault.reason}")
        say_rest(len(items), most)
        if items:
            say("")


def _summarise(found: Mutation) -> None:
    rows: list[list[object]] = [["Kind", "Share", *map(str.capitalize, FATES)]]
    for kind, title in KINDS.items():
        counts = found.counts(kind)
        rows.append([title, share(counts["caught"], counts), *counts.values()])
    say_columns(rows)
    rows = [["Check", "Share", "Caught"]]
    rows += ([name, share(n, found.counts()), n or "never fails"] for name, n in found.by_check().items())
    say_columns(rows)
    say(found.summary)
