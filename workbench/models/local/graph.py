"""Writes a DeBERTa-v3 sequence classifier as an ONNX graph with 8-bit weights.

The graph reads one sequence a pass. Padding would let a score depend on the other texts of its batch.

A few channels of DeBERTa's states are far larger than the rest, and would leave those no precision in a byte. So state
and weights are both turned by one rotation before rounding, which spreads such a channel out and cancels in
their product.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Array = NDArray[np.float32]

_PAGE = 2**16
_BLOCK = 64
"""How many neighbouring channels are mixed before rounding."""
_ONE, _MIDDLE = np.array(1, np.float32), np.array(128, np.uint8)
_TINY = np.array(1e-20, np.float32)


class _Rounded(NamedTuple):
    """A state as bytes, with the scale of each row."""

    values: str
    scales: str


def write_graph(source: Path, config: dict[str, Any], graph: Path, weights: Path, step: Callable[[int], None]) -> None:
    """Converts the safetensors file `source`. `step` is told the percentage done, and may raise to stop the work."""
    with weights.open("wb") as stream:
        writer = _GraphWriter(stream, weights.name)
        _Deberta(writer, source, config).write(step)
    graph.write_bytes(writer.serialized())


class _GraphWriter:
    """Collects nodes. Large constants go straight to the weights file, so that few are in memory at once."""

    def __init__(self, stream: BinaryIO, location: str) -> None:
        self._stream, self._location = stream, location
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | NDArray[Any], output: str = "", **attributes: Any) -> str:
        """Adds a node and gives the name of its result. An input is such a name, or a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = output or f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        """Adds a constant and gives its name."""
        name = f"c{len(self._constants)}"
        if value.nbytes < _PAGE:
            self._constants.append(numpy_helper.from_array(value, name))
            return name
        # onnxruntime maps the file into memory, which needs each constant to start a page.
        self._stream.write(bytes(-self._stream.tell() % _PAGE))
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(name=name, dims=value.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, entry in ("location", self._location), ("offset", self._stream.tell()), ("length", value.nbytes):
            tensor.external_data.add(key=key, value=str(entry))
        self._stream.write(np.ascontiguousarray(value).data)
        self._constants.append(tensor)
        return name

    def serialized(self) -> bytes:
        """The graph from `tokens` to `logits`."""
        tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, ["count"])
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "labels"])
        graph = helper.make_graph(self._nodes, "deberta", [tokens], [logits], self._constants)
        operators = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=10).SerializeToString())


class _Deberta:
    """The network's steps. A state has a row for each token."""

    def __init__(self, writer: _GraphWriter, source: Path, config: dict[str, Any]) -> None:
        self._node, self._source, self._config = writer.node, source, config
        self._heads: int = config["num_attention_heads"]
        self._head_width: int = config["hidden_size"] // self._heads
        self._query_scale: float = (3 * self._head_width) ** -0.5
        self._distances = self._embedded_distances()
        self._write_positions()

    def write(self, step: Callable[[int], None]) -> None:
        """Writes the whole network."""
        words = self._node("Gather", self._stored("deberta.embeddings.word_embeddings.weight"), "tokens")
        state = self._norm(self._node("Cast", words, to=TensorProto.FLOAT), "deberta.embeddings.LayerNorm")
        layers = self._config["num_hidden_layers"]
        for index in range(layers):
            step(100 * index // layers)
            state = self._layer(state, f"deberta.encoder.layer.{index}.", is_last=index == layers - 1)
        pooled = self._node("Gelu", self._node("Gemm", state, *self._parameters("pooler.dense"), transB=1))
        self._node("Gemm", pooled, *self._parameters("classifier"), transB=1, output="logits")

    def _layer(self, state: str, layer: str, is_last: bool) -> str:
        """The classifier reads the first token alone, so the last layer works out no other row."""
        attended = self._attention(state, layer + "attention.self.", is_last)
        if is_last:
            state = self._first(state, axis=0)
        attended = self._dense(attended, layer + "attention.output.dense")
        state = self._norm(self._node("Add", state, attended), layer + "attention.output.LayerNorm")
        wide = self._node("Gelu", self._dense(state, layer + "intermediate.dense"))
        narrow = self._dense(wide, layer + "output.dense")
        return self._norm(self._node("Add", state, narrow), layer + "output.LayerNorm")

    def _attention(self, state: str, prefix: str, is_last: bool) -> str:
        node = self._node
        of_query = [part * self._query_scale for part in self._parameters(prefix + "query_proj")]
        of_key, of_value = self._parameters(prefix + "key_proj"), self._parameters(prefix + "value_proj")
        rounded = self._rounded(state, self._config["hidden_size"])
        query, key, value = (self._by_head(self._product(rounded, *parts)) for parts in (of_query, of_key, of_value))
        by_query, by_key = self._by_query, self._by_key
        if is_last:
            query, by_query, by_key = (self._first(part, axis=1) for part in (query, by_query, by_key))
        scores = node("FusedMatMul", query, key, transB=1, domain="com.microsoft")
        scores = node("Add", scores, self._distance_scores(query, of_key, by_query))
        scores = node("Add", scores, self._distance_scores(key, of_query, by_key))
        mixed = node("MatMul", node("Softmax", scores, axis=-1), value)
        return node("Reshape", node("Transpose", mixed, perm=[1, 0, 2]), _integers(0, -1))

    def _distance_scores(self, content: str, projection: list[Array], picks: str) -> str:
        """How well each token's content suits its distance from each other token."""
        node = self._node
        weight, bias = projection
        projected = (self._distances @ weight.T + bias).reshape(-1, self._heads, self._head_width).swapaxes(0, 1)
        needed = node("Slice", projected, self._first_bucket, self._end_bucket, _integers(1))
        scores = node("FusedMatMul", content, needed, transB=1, domain="com.microsoft")
        flat_scores, flat_picks = (node("Reshape", part, _integers(0, -1)) for part in (scores, picks))
        return node("Reshape", node("GatherElements", flat_scores, flat_picks, axis=1), node("Shape", picks))

    def _write_positions(self) -> None:
        """Which buckets of distance the sequence needs, and where each pair of tokens finds its score among them."""
        node = self._node
        window = self._config["max_position_embeddings"]
        count = node("Shape", "tokens")
        square = node("Concat", count, count, axis=0)
        buckets = node("Slice", _buckets(window, self._config["position_buckets"]), _integers(0, 0), square)
        first = node("Reshape", node("ReduceMin", buckets), _integers(1))
        end = node("Add", node("Reshape", node("ReduceMax", buckets), _integers(1)), _integers(1))
        self._first_bucket, self._end_bucket = first, end
        columns = node("Sub", buckets, first)
        row_starts = node("Mul", node("Slice", np.arange(window), _integers(0), count), node("Sub", end, first))
        shape = node("Concat", _integers(self._heads), square, axis=0)
        self._by_query, self._by_key = (
            node("Expand", node("Cast", node("Add", columns, starts), to=TensorProto.INT32), shape)
            for starts in (node("Unsqueeze", row_starts, _integers(1)), row_starts)
        )

    def _embedded_distances(self) -> Array:
        rows = self._stored("deberta.encoder.rel_embeddings.weight").astype(np.float32)
        weight, bias = self._parameters("deberta.encoder.LayerNorm")
        spread = np.sqrt(rows.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray((rows - rows.mean(-1, keepdims=True)) / spread * weight + bias, np.float32)

    def _dense(self, state: str, name: str) -> str:
        weight, bias = self._parameters(name)
        return self._product(self._rounded(state, weight.shape[1]), weight, bias)

    def _rounded(self, state: str, width: int) -> _Rounded:
        node = self._node
        blocks = node("MatMul", node("Reshape", state, _integers(-1, _BLOCK)), _rotation())
        turned = node("Reshape", blocks, _integers(-1, width))
        highest, lowest = (node(reduce, turned, _integers(1)) for reduce in ("ReduceMax", "ReduceMin"))
        scales = node("Div", node("Max", highest, node("Neg", lowest), _TINY), np.array(127, np.float32))
        return _Rounded(node("QuantizeLinear", node("Div", turned, scales), _ONE, _MIDDLE), scales)

    def _product(self, state: _Rounded, weight: Array, bias: Array) -> str:
        node = self._node
        turned = (weight.reshape(-1, _BLOCK) @ _rotation()).reshape(weight.shape)
        # AVX2 adds two neighbouring products in 16 bits, which overflow unless the two weights' sum fits a byte too.
        largest = np.maximum(abs(turned).max(1), abs(turned[:, ::2] + turned[:, 1::2]).max(1))
        scales = np.maximum(largest, _TINY) / 127
        integers = np.rint(turned / scales[:, None]).astype(np.int8).T
        product = node("MatMulIntegerToFloat", state.values, integers, _ONE, scales, _MIDDLE, domain="com.microsoft")
        return node("Add", node("Mul", product, state.scales), bias)

    def _by_head(self, state: str) -> str:
        return self._node("Transpose", self._node("Reshape", state, _integers(0, self._heads, -1)), perm=[1, 0, 2])

    def _first(self, value: str, axis: int) -> str:
        return self._node("Slice", value, _integers(0), _integers(1), _integers(axis))

    def _norm(self, state: str, name: str) -> str:
        return self._node("LayerNormalization", state, *self._parameters(name), epsilon=self._config["layer_norm_eps"])

    def _parameters(self, name: str) -> list[Array]:
        return [self._stored(f"{name}.{part}").astype(np.float32) for part in ("weight", "bias")]

    def _stored(self, name: str) -> NDArray[Any]:
        # An open file keeps in memory every page that was read from it.
        with safe_open(self._source, framework="numpy") as file:
            return np.asarray(file.get_tensor(name))


def _integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


def _rotation() -> Array:
    """Hadamard's matrix, which spreads each value of a block evenly over all."""
    rows = np.arange(_BLOCK)
    return np.asarray((-1.0) ** np.bitwise_count(rows[:, None] & rows) / np.sqrt(_BLOCK), np.float32)


def _buckets(window: int, buckets: int) -> NDArray[np.int64]:
    """For each pair of positions, the row that embeds their distance: exact when near, logarithmic when far."""
    distance = np.arange(window)[:, None] - np.arange(window)
    near = buckets // 2
    far = np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((window - 1) / near) * (near - 1)) + near
    signed = np.where(abs(distance) <= near, distance, far * np.sign(distance))
    return np.asarray(np.clip(signed + buckets, 0, 2 * buckets - 1), np.int64)
