"""Fuzzes our parsers with atheris. Usage: python -m benchmarks.stress.fuzz [PARSER ...] [--seconds N] [--seed N]

Only a WorkbenchError may come out, and no input may take over five seconds of CPU. An input that fails is kept.
"""

import argparse
import copy
import json
import os
import random
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from time import process_time

import atheris

# What is imported later, on first use, is instrumented too.
atheris.instrument_imports(include=["workbench"], enable_loader_override=False).__enter__()

from benchmarks.stress.parsers import PARSERS  # noqa: E402
from tests.private import isolate  # noqa: E402
from workbench.document.errors import WorkbenchError  # noqa: E402
from workbench.document.yaml_reader import read_yaml  # noqa: E402

SLOW_SECONDS = 5
ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, 1e308, "", " ", "a.b", "{{", "é\n", [], [None], [[]], {}, {"a": None}]
ODD_WORDS = ["0", "-0", "1e999", "9" * 400, "1/0", "²", "٣", "½", "İ", "ß", "\u2028", "\u0301", "\0", "😀", "\n", "\\"]


class TooSlow(BaseException):
    """No handler in the product may take it for an error of its own."""


def too_slow(*_: object) -> None:
    raise TooSlow


def places(value: object) -> Iterator[tuple[dict | list, object]]:
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def reshaped(document: object, chance: random.Random) -> str:
    """The document as JSON, with a few values changed or gone. JSON within a text is reshaped in turn."""
    found = list(places(document))
    for holder, key in chance.sample(found, k=min(len(found), chance.randint(1, 4))):
        other, other_key = chance.choice(found)
        value, way = holder[key], chance.random()
        if way < 0.15 and isinstance(holder, dict):
            del holder[key]
            break
        if way < 0.6 and isinstance(value, str) and value.startswith(('{"', "[{")):
            holder[key] = reshaped(json.loads(value), chance)
        elif way < 0.3 and isinstance(value, str):
            holder[key] = atheris.Mutate(value.encode(), len(value.encode()) + 20).decode(errors="replace")
        else:
            holder[key] = copy.deepcopy(chance.choice([other[other_key], chance.choice(ODD_VALUES)]))
    return json.dumps(document)


def reworded(text: str, seeds: list[str], chance: random.Random) -> str:
    """The text with a few words replaced: by those of a seed, by an odd one, or by themselves many times over."""
    words, others = (re.findall(r"\w+ ?|.", each, re.DOTALL) for each in (text, chance.choice(seeds)))
    # Half are near the end, since a narrative follows its data.
    at = chance.randint(chance.choice([0, max(0, len(words) - 20)]), len(words))
    start = chance.randint(chance.choice([0, max(0, len(others) - 20)]), len(others))
    old = slice(at, at + chance.randint(0, 3))
    choices = [others[start : start + chance.randint(1, 6)], [chance.choice(ODD_WORDS)], words[old] * 1200]
    (words[old],) = chance.choices(choices, [75, 24.7, 0.3])
    return "".join(words)


def fuzz(name: str, seconds: int, kept: Path, flags: list[str]) -> None:
    """Goes on after a fault, and keeps the first input for each place where one arose."""
    parser = PARSERS[name]
    seeds = [seed.encode(errors="replace").decode() for seed in parser.seeds()]
    usual_length = max(len(seed.encode()) for seed in seeds) + 200

    tried = count()

    def attempt(data: bytes) -> None:
        # libFuzzer's own limit goes by the clock, which would give a busy machine a shallower search.
        inputs, spent = next(tried), process_time() - began
        if spent > seconds:
            print(f"Done: {inputs:,} inputs in {spent:.0f} s of CPU", file=sys.stderr, flush=True)
            os._exit(0)
        signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
        try:
            with suppress(WorkbenchError):
                parser.read(data.decode(errors="replace"))
        except (Exception, TooSlow) as error:  # noqa: BLE001 - every other error is what is looked for
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "workbench" in Path(frame.filename).parts] or frames
            path = kept / f"{type(error).__name__}-{Path(last[-1].filename).stem}-{last[-1].lineno}"
            if not path.exists():
                path.write_bytes(data)
                path.with_suffix(".txt").write_text("".join(traceback.format_exception(error, limit=-8)), "utf-8")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def changed(data: bytes, size: int, seed: int) -> bytes:
        """Changed bytes seldom get far into a parser, so most changes are made to values and words."""
        chance = random.Random(seed)
        # An input that has been made very long is tried once, since its offspring would take all the time.
        if len(data) > usual_length:
            data = chance.choice(seeds).encode()
        text = data.decode(errors="replace")
        with suppress(WorkbenchError, ValueError, RecursionError):
            if parser.document and chance.random() < 0.8:
                document = json.loads(text) if text.startswith(("{", "[")) else read_yaml(text).value
                return reshaped(document, chance).encode()[:size]
            if chance.random() < 0.6:
                return reworded(text, seeds, chance).encode()[:size]
        return atheris.Mutate(data, min(size, len(data) + 20))

    corpus = Path("corpus")
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed.encode())
        # The first use imports, which is not the input's time.
        with suppress(Exception):
            parser.read(seed)
    signal.signal(signal.SIGPROF, too_slow)
    began = process_time()
    atheris.Setup([name, *flags, f"-max_len={usual_length + 6000}", str(corpus)], attempt, custom_mutator=changed)
    atheris.Fuzz()


def survives(name: str, seconds: int, seed: int, kept: Path) -> bool:
    """libFuzzer ends its process, so each parser has its own."""
    kept.mkdir(parents=True)
    flags = [f"-seed={seed}", "-timeout=120", "-rss_limit_mb=1024"]
    with TemporaryDirectory() as folder, chdir(folder):
        if not (child := os.fork()):
            os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
            try:
                fuzz(name, seconds, kept, [*flags, f"-artifact_prefix={kept}/"])
            finally:
                traceback.print_exc()
                os._exit(1)
        _, status = os.waitpid(child, 0)
        log = Path("log").read_text(encoding="utf-8", errors="replace")
    if status:
        print(f"{name}: FAILED\n{log[-2000:]}", flush=True)
        return False
    done = re.search(r"Done: (.*)", log)[1]
    faults = sorted(kept.glob("*.txt"))
    print(f"{name}: {done}, {len(faults) or 'no'} faults", *faults, flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", default=list(PARSERS), help=", ".join(PARSERS))
    parser.add_argument("--seconds", type=int, default=120, help="of CPU time, for each parser")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    isolate()
    kept = Path(gettempdir(), f"fuzz-{os.getpid()}")
    return sum(not survives(name, given.seconds, given.seed, kept / name) for name in given.parsers)


if __name__ == "__main__":
    sys.exit(main())
