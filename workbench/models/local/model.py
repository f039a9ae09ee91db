"""Scores whether one text follows from another."""

import json
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.document.errors import WorkbenchError
from workbench.models.base import ModelSetupError
from workbench.models.local.files import check_folder
from workbench.models.local.score_cache import ScoreCache

if TYPE_CHECKING:
    from workbench.models.local.network import Network, Progress

# Far more than a window of tokens can hold; it spares the tokenizer a huge text.
_MAX_CHARACTERS = 20_000
_MARKS_IN_A_PAIR = 3


class TooLong(WorkbenchError):
    """The texts do not fit the model's window."""


class LocalModel:
    """The model as one run uses it. The network is loaded for the first score that is not in the cache.

    `cache` is the folder that keeps scores. `progress` is told what loading is doing, and "" when it is over. Once
    `stop` is set, work ends with ModelSetupError.
    """

    def __init__(
        self,
        folder: Path,
        cache: Path | None = None,
        progress: Callable[[str], None] = lambda caption: None,
        stop: threading.Event | None = None,
    ) -> None:
        self._shared = _shared(folder)
        self._cache = ScoreCache(cache) if cache else None
        self._progress, self._stop = progress, stop or threading.Event()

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
        found = {pair: self._score(self._shared.sequence(*pair)) for pair in dict.fromkeys(pairs)}
        return [found[pair] for pair in pairs]

    def close(self) -> None:
        """Closes the cache."""
        if self._cache:
            self._cache.close()

    def _score(self, tokens: list[int]) -> float:
        # One pass already uses every core, so more at once would only take memory.
        with self._shared.turn:
            self._end_if_stopped()
            if self._cache and (kept := self._cache.get(tokens)) is not None:
                return kept
            follows, does_not = self._network.logits(tokens)
            if self._cache:
                self._cache.put(tokens, follows - does_not)
        return follows - does_not

    @cached_property
    def _network(self) -> "Network":
        try:
            return self._shared.network(self._tell)
        finally:
            self._progress("")

    def _tell(self, caption: str) -> None:
        self._end_if_stopped()
        self._progress(caption)

    def _end_if_stopped(self) -> None:
        if self._stop.is_set():
            raise ModelSetupError("The local judge was stopped.")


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

    def network(self, progress: "Progress") -> "Network":
        from workbench.models.local.network import Network

        self._network = self._network or Network(self._folder, progress)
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
