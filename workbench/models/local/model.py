"""Scores whether one text follows from another."""

import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.document.errors import WorkbenchError
from workbench.models.local.files import check_folder
from workbench.models.local.score_cache import ScoreCache

if TYPE_CHECKING:
    from workbench.models.local.network import Network

# Far more than a window of tokens can hold; it spares the tokenizer a huge text.
_MAX_CHARACTERS = 20_000
_MARKS_IN_A_PAIR = 3


class TooLong(WorkbenchError):
    """The texts do not fit the model's window."""


class LocalModel:
    """The network is loaded for the first score that is not in `cache`, the folder that keeps scores.

    Once `stopped` says so, loading and scoring end with CancelledError.
    """

    def __init__(self, folder: Path, cache: Path | None = None, stopped: Callable[[], bool] = lambda: False) -> None:
        self._shared = _shared(folder)
        self._cache, self._stopped = cache, stopped

    @property
    def room(self) -> int:
        """How many tokens a premise and a hypothesis may have together."""
        return self._shared.window - _MARKS_IN_A_PAIR

    def count_tokens(self, text: str) -> int:
        """How much of the room a text takes."""
        return len(self._shared.tokens(text))

    def fits(self, premise: str, hypothesis: str) -> bool:
        """Whether the pair can be scored."""
        if len(premise) + len(hypothesis) > _MAX_CHARACTERS:
            return False
        return self.count_tokens(premise) + self.count_tokens(hypothesis) <= self.room

    def score(self, premise: str, hypothesis: str) -> float:
        """The log-odds that the hypothesis follows from the premise. Raises TooLong rather than read only a part."""
        return self.scores([(premise, hypothesis)])[0]

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """As `score`, for each premise and hypothesis. If any pair is too long, none is scored."""
        if not all(self.fits(*pair) for pair in pairs):
            raise TooLong(f"The text is longer than the {self._shared.window} tokens that the model can read.")
        with ScoreCache(self._cache) if self._cache else nullcontext() as cache:
            found = {pair: self._score(self._shared.sequence(*pair), cache) for pair in dict.fromkeys(pairs)}
        return [found[pair] for pair in pairs]

    def _score(self, tokens: list[int], cache: ScoreCache | None) -> float:
        self._end_if_stopped()
        if cache and (kept := cache.get(tokens)) is not None:
            return kept
        # One pass already uses every core, so more at once would only take memory.
        with self._shared.turn:
            follows, does_not = self._shared.network(self._end_if_stopped).logits(tokens)
        score = follows - does_not
        if cache:
            cache.put(tokens, score)
        return score

    def _end_if_stopped(self) -> None:
        if self._stopped():
            raise CancelledError


class _Shared:
    """The parts that are slow to load, and so are kept from one run to the next."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        check_folder(folder)
        self.window: int = json.loads((folder / "config.json").read_bytes())["max_position_embeddings"]
        self.turn = threading.Lock()
        self._folder = folder
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._marks = {name: self._encode(f"[{name}]")[0] for name in ("CLS", "SEP", "PAD", "MASK")}
        self._spelled = {token: self._encode(f"[ {name} ]") for name, token in self._marks.items()}
        self._network: Network | None = None

    def network(self, end_if_stopped: Callable[[], None]) -> "Network":
        from workbench.models.local.network import Network

        self._network = self._network or Network(self._folder, end_if_stopped)
        return self._network

    def sequence(self, premise: str, hypothesis: str) -> list[int]:
        start, end = self._marks["CLS"], self._marks["SEP"]
        return [start, *self.tokens(premise), end, *self.tokens(hypothesis), end]

    def tokens(self, text: str) -> list[int]:
        """The vocabulary itself holds the marks, so no option of the tokenizer stops a text from making one."""
        return [piece for token in self._encode(text) for piece in self._spelled.get(token, [token])]

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)


_shared = lru_cache(maxsize=1)(_Shared)
