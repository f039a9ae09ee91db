"""The forward pass of a DeBERTa-v3 sequence classifier, in numpy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Array = NDArray[np.float32]

_WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    """Holds no state between calls, so threads can share one."""

    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        with safe_open(weights, framework="numpy") as file:
            # Few rows of the vocabulary are ever read, so it stays in half precision.
            self._words = file.get_tensor(_WORDS)
            names = set(file.keys()) - {_WORDS}
            self._weights: dict[str, Array] = {
                name.removeprefix("deberta."): file.get_tensor(name).astype(np.float32) for name in names
            }
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._layers = [f"encoder.layer.{index}." for index in range(config["num_hidden_layers"])]
        self._buckets = _buckets(config["max_position_embeddings"], config["position_buckets"])
        distances = self._norm(self._weights["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        self._distances = {
            layer: (self._project(distances, layer, "query"), self._project(distances, layer, "key"))
            for layer in self._layers
        }

    def logits(self, tokens: Sequence[int]) -> list[float]:
        state = self._norm(self._words[list(tokens)].astype(np.float32), "embeddings.LayerNorm")
        for layer in self._layers:
            attended = self._linear(self._attend(state, layer), layer + "attention.output.dense")
            state = self._norm(state + attended, layer + "attention.output.LayerNorm")
            wide = _gelu(self._linear(state, layer + "intermediate.dense"))
            state = self._norm(state + self._linear(wide, layer + "output.dense"), layer + "output.LayerNorm")
        pooled = _gelu(self._linear(state[:1], "pooler.dense"))
        return [float(logit) for logit in self._linear(pooled, "classifier")[0]]

    def _attend(self, state: Array, layer: str) -> Array:
        count = len(state)
        query, key, value = (self._project(state, layer, part) for part in ("query", "key", "value"))
        buckets = self._buckets[:count, :count]
        first, last = buckets.min(), buckets.max() + 1
        far_query, far_key = (part[:, first:last].swapaxes(1, 2) for part in self._distances[layer])
        rows = np.arange(count)
        scores = query @ key.swapaxes(1, 2)
        scores += (query @ far_key)[:, rows[:, None], buckets - first]
        scores += (key @ far_query)[:, rows[None, :], buckets - first]
        scores *= (3 * query.shape[-1]) ** -0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Array = (shares / shares.sum(-1, keepdims=True)) @ value
        return mixed.swapaxes(0, 1).reshape(count, -1)

    def _project(self, state: Array, layer: str, part: str) -> Array:
        flat = self._linear(state, f"{layer}attention.self.{part}_proj")
        return np.ascontiguousarray(flat.reshape(len(state), self._heads, -1).swapaxes(0, 1))

    def _linear(self, state: Array, name: str) -> Array:
        return (self._weights[name + ".weight"] @ state.T).T + self._weights[name + ".bias"]

    def _norm(self, state: Array, name: str) -> Array:
        scaled: Array = (state - state.mean(-1, keepdims=True)) / np.sqrt(state.var(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[name + ".weight"] + self._weights[name + ".bias"]


def _gelu(x: Array) -> Array:
    """By the tanh approximation, as numpy has no erf."""
    result: Array = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    return result


def _buckets(window: int, buckets: int) -> NDArray[np.intp]:
    """For each pair of positions, the row that embeds their distance: exact when near, logarithmic when far."""
    distance = np.arange(window)[:, None] - np.arange(window)
    near = buckets // 2
    far = np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((window - 1) / near) * (near - 1)) + near
    signed = np.where(abs(distance) <= near, distance, far * np.sign(distance))
    return np.asarray(np.clip(signed + buckets, 0, 2 * buckets - 1), np.intp)
