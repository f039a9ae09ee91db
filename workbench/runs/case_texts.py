"""The inputs and outputs of a stored run, for a table to show and to search."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from threading import Event

from workbench.results.descriptions import part_text
from workbench.results.listing import Texts
from workbench.results.overview import place_of, row_key
from workbench.runs.store import Store

_PREVIEW_LENGTH = 200


def whole_texts(
    folder: Path, run: str, stop: Event, starts: Mapping[int, int] | None = None
) -> Iterator[tuple[int, Texts]]:
    """Each case's, with its `row_key`, until `stop` is set. `starts` are the suites to read, each with a position."""
    with Store(folder) as store:
        if starts is None:
            starts = dict.fromkeys(range(len(store.run(run).snapshot.suites)), 0)
        for suite, start in starts.items():
            for result, evidence in store.judged(run, suite, start):
                if stop.is_set():
                    return
                texts = Texts(part_text(evidence.case.shown_input), part_text(evidence.output))
                yield row_key(suite, result.position), texts


def previews(folder: Path, run: str, stop: Event, wanted: Iterable[int] | None = None) -> dict[int, Texts]:
    """The start of each text, so that memory does not grow with their lengths.

    With `wanted`, which are row keys, each suite is read only from the first of those on.
    """
    starts = None if wanted is None else _first_positions(wanted)
    return {key: Texts(*map(_start, texts)) for key, texts in whole_texts(folder, run, stop, starts)}


def _first_positions(keys: Iterable[int]) -> dict[int, int]:
    firsts: dict[int, int] = {}
    for suite, position in map(place_of, keys):
        firsts[suite] = min(position, firsts.get(suite, position))
    return firsts


def _start(text: str) -> str:
    return text if len(text) <= _PREVIEW_LENGTH else text[:_PREVIEW_LENGTH] + "…"
