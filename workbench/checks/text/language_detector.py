"""py3langid's model of languages, put to many texts at once.

The library reads one text at a time, a byte at a time. The same steps on arrays give the same chances several times
as fast.
"""

import lzma
from collections.abc import Collection, Sequence
from itertools import pairwise
from shutil import copyfileobj
from tempfile import TemporaryFile

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE  # type: ignore[import-untyped]

from workbench.checks.text.normal import canonical

_Integers = NDArray[np.integer]


class LanguageDetector:
    """An automaton finds short runs of bytes, the features, and naive Bayes weighs how often each comes."""

    def __init__(self, codes: Collection[str]) -> None:
        # The library's own loader copies the largest table and keeps every language, which takes twice the memory.
        with lzma.open(MODEL_DIR / MODEL_FILE) as packed, TemporaryFile() as file:
            copyfileobj(packed, file)
            file.seek(0)
            model = np.load(file)
            kept = np.isin(model["classes"], list(codes))
            self._codes = model["classes"][kept].tolist()
            self._priors = model["pc"][kept]
            self._weights = model["ptc"].compress(kept, axis=1)
            self._moves = model["nextmove"]
            self._first_move_of_state = model["nextmove_row"].astype(np.int32) * 256
            self._feature_of_state = model["out_feat"]

    def chances(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each text, the chance of each language by its code. No text may be empty."""
        if not texts:
            return []
        encoded = [canonical(text.lower() if text.isupper() else text).encode(errors="surrogatepass") for text in texts]
        lengths = np.array([len(text) for text in encoded])
        states = self._states(b"".join(encoded), starts=lengths.cumsum() - lengths)
        scores = self._scores(self._feature_of_state.take(states), lengths) / np.sqrt(lengths)[:, None]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances = odds / odds.sum(axis=1, keepdims=True)
        return [dict(zip(self._codes, row, strict=True)) for row in chances.tolist()]

    def _states(self, joined: bytes, starts: _Integers) -> _Integers:
        """The automaton's state after each byte, beginning afresh at each start.

        Each round moves on from the states that the round before found. A state remembers only as many bytes as the
        longest feature has, so they settle in that many rounds.
        """
        letters = np.frombuffer(joined, np.uint8)
        states = np.zeros(len(letters), self._moves.dtype)
        before = np.zeros_like(states)
        while True:
            before[1:] = states[:-1]
            before[starts] = 0
            moved = self._moves.take(self._first_move_of_state.take(before) + letters)
            if np.array_equal(moved, states):
                return states
            states = moved

    def _scores(self, features: _Integers, lengths: _Integers) -> NDArray[np.float32]:
        """A row for each text. `features` has an item for each byte, which is negative where none ends."""
        known, texts = len(self._weights), np.arange(len(lengths) + 1)
        numbered = np.repeat(texts[:-1] * known, lengths) + features
        distinct, counts = np.unique(numbered[features >= 0], return_counts=True)
        found, strengths = distinct % known, np.log1p(counts.astype(np.float32))
        scores = np.zeros((len(lengths), len(self._codes)), np.float32)
        for text, (start, end) in enumerate(pairwise(distinct.searchsorted(texts * known).tolist())):
            if start < end:
                scores[text] = strengths[start:end] @ self._weights.take(found[start:end], axis=0) + self._priors
        return scores
