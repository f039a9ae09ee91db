"""The local judge's runtime, on a tiny model with random weights."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor
from hashlib import sha256
from threading import Event

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from workbench.document.folders import HOME_VARIABLE
from workbench.models.base import ModelSetupError
from workbench.models.local import files, graph, model, network, progress
from workbench.models.local.model import LocalModel, TooLong
from workbench.models.local.network import Network
from workbench.models.local_worker import LocalWorker

WIDTH, HEADS, LAYERS, WINDOW, BUCKETS = 128, 2, 2, 48, 16
WORDS = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]", *"abcdefgh"]
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "max_position_embeddings": WINDOW,
    "position_buckets": BUCKETS,
    "layer_norm_eps": 1e-7,
}
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "model": {"type": "WordLevel", "vocab": {word: index for index, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
}
SEQUENCES = [np.random.default_rng(count).integers(len(WORDS), size=count).tolist() for count in (1, 3, 9, 30, WINDOW)]
PAIRS = [("a b c", "d"), ("e " * 30, "f g"), ("h", "a")]


def random_weights():
    random = np.random.default_rng(0)
    weights = {
        "deberta.embeddings.word_embeddings.weight": random.normal(size=(len(WORDS), WIDTH)),
        "deberta.encoder.rel_embeddings.weight": random.normal(size=(2 * BUCKETS, WIDTH)),
    }
    norms = ["deberta.embeddings.LayerNorm", "deberta.encoder.LayerNorm"]
    shapes = {"pooler.dense": (WIDTH, WIDTH), "classifier": (2, WIDTH)}
    for index in range(LAYERS):
        layer = f"deberta.encoder.layer.{index}."
        norms += [layer + "attention.output.LayerNorm", layer + "output.LayerNorm"]
        for name in "self.query_proj", "self.key_proj", "self.value_proj", "output.dense":
            shapes[f"{layer}attention.{name}"] = WIDTH, WIDTH
        shapes |= {layer + "intermediate.dense": (4 * WIDTH, WIDTH), layer + "output.dense": (WIDTH, 4 * WIDTH)}
    for name in norms:
        weights |= {name + ".weight": random.normal(1, 0.2, WIDTH), name + ".bias": random.normal(0, 0.2, WIDTH)}
    for name, (rows, columns) in shapes.items():
        weights[name + ".weight"] = random.normal(0, columns**-0.5, (rows, columns))
        weights[name + ".bias"] = random.normal(0, 0.2, rows)
    return {name: value.astype(np.float16) for name, value in weights.items()}


WEIGHTS = random_weights()


def exact_logits(tokens):
    """The published formulas, in double precision and with no short cut."""
    weights = {name.removeprefix("deberta."): value.astype(float) for name, value in WEIGHTS.items()}

    def dense(x, name):
        return x @ weights[name + ".weight"].T + weights[name + ".bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[name + ".weight"] + weights[name + ".bias"]

    def gelu(x):
        return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2

    def heads(x, layer, part):
        return dense(x, f"{layer}attention.self.{part}_proj").reshape(*x.shape[:-1], HEADS, -1)

    buckets = graph._buckets(WINDOW, BUCKETS)[: len(tokens), : len(tokens)]
    distances = norm(weights["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
    state = norm(weights["embeddings.word_embeddings.weight"][tokens], "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{index}." for index in range(LAYERS)):
        query, key, value = (heads(state, layer, part) for part in ("query", "key", "value"))
        scores = np.einsum("ihd,jhd->hij", query, key)
        scores += np.einsum("ihd,ijhd->hij", query, heads(distances, layer, "key")[buckets])
        scores += np.einsum("jhd,ijhd->hij", key, heads(distances, layer, "query")[buckets])
        shares = np.exp(scores / np.sqrt(3 * WIDTH / HEADS))
        mixed = np.einsum("hij,jhd->ihd", shares / shares.sum(-1, keepdims=True), value).reshape(state.shape)
        state = norm(state + dense(mixed, layer + "attention.output.dense"), layer + "attention.output.LayerNorm")
        wide = gelu(dense(state, layer + "intermediate.dense"))
        state = norm(state + dense(wide, layer + "output.dense"), layer + "output.LayerNorm")
    return dense(gelu(dense(state[0], "pooler.dense")), "classifier")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The tiny model, pinned in place of the real one."""
    folder = tmp_path / "modèle"
    folder.mkdir()
    save_file(WEIGHTS, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    pinned = [files.File(path.name, 0, sha256(path.read_bytes()).hexdigest()) for path in folder.iterdir()]
    monkeypatch.setattr(files, "FILES", pinned)
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "höme"))
    return folder


@pytest.fixture
def built(tmp_path):
    return tmp_path / "höme" / "cache" / "local-judge" / files.BUILD


@pytest.fixture
def said(monkeypatch):
    steps = []
    monkeypatch.setattr(progress.LOADING, "handlers", [])
    progress.show_loading_with(steps.append)
    return steps


def load(folder, threads=None):
    return Network(folder, lambda: None, threads)


def builds(said):
    return sum(step.endswith(": 0%") for step in said)


def test_the_graph_gives_the_exact_logits_at_every_length(folder):
    loaded = load(folder)
    for tokens in SEQUENCES:
        assert loaded.logits(tokens) == pytest.approx(exact_logits(tokens), abs=0.03)


def test_logits_depend_neither_on_threads_nor_on_order(folder):
    one, three = load(folder, 1), load(folder, 3)
    assert [one.logits(tokens) for tokens in SEQUENCES] == [three.logits(tokens) for tokens in SEQUENCES[::-1]][::-1]


def test_a_changed_graph_has_a_new_build_number(folder, built):
    load(folder)
    nodes = onnx.load(built / "graph.onnx", load_external_data=False).graph.node
    wiring = str([(node.op_type, list(node.input)) for node in nodes])
    assert (files.BUILD, sha256(wiring.encode()).hexdigest()[:8]) == ("cf44676c28ba-1", "3e73cc15")


def test_the_graph_is_built_once_though_several_want_it_at_once(folder, said):
    with ThreadPoolExecutor(3) as threads:
        networks = list(threads.map(load, [folder] * 3))
    assert len({tuple(each.logits([1, 5, 2])) for each in [*networks, load(folder)]}) == 1
    assert builds(said) == 1
    assert sorted(path.name for path in folder.iterdir()) == ["config.json", "model.safetensors", "tokenizer.json"]


@pytest.mark.parametrize("name", ["graph.onnx", "weights.bin", "checksum"])
@pytest.mark.parametrize("damage", ["deleted", "cut", "altered"])
def test_a_damaged_graph_is_built_again(folder, built, said, name, damage):
    before = load(folder).logits(SEQUENCES[2])
    content = (built / name).read_bytes()
    (built / name).unlink()
    if damage != "deleted":
        (built / name).write_bytes(content[:-1] + (b"" if damage == "cut" else bytes([content[-1] ^ 1])))
    assert load(folder).logits(SEQUENCES[2]) == before
    assert builds(said) == 2


def test_another_build_number_reuses_neither_graph_nor_scores(folder, tmp_path, said, monkeypatch):
    LocalModel(folder, tmp_path / "store").scores(PAIRS)
    model._shared.cache_clear()
    monkeypatch.setattr(network, "BUILD", "next")
    monkeypatch.setattr("workbench.models.local.score_cache.BUILD", "next")
    LocalModel(folder, tmp_path / "store").scores(PAIRS)
    assert builds(said) == 2


def test_a_stopped_build_leaves_no_weights(folder, built, said):
    with pytest.raises(CancelledError):
        LocalModel(folder, stopped=lambda: builds(said) > 0).scores(PAIRS)
    assert not (built / "weights.bin").exists()
    assert len(LocalModel(folder).scores(PAIRS)) == 3


def test_a_cache_folder_that_cannot_be_written_is_named(folder, tmp_path):
    (tmp_path / "höme").write_text("a file")
    with pytest.raises(ModelSetupError, match=r"cannot be prepared in .*höme.*WORKBENCH_HOME"):
        load(folder)


def test_kept_scores_equal_fresh_ones_and_need_no_network(folder, tmp_path, said):
    fresh = [LocalModel(folder).score(*pair) for pair in PAIRS]
    assert len(set(fresh)) == 3
    assert LocalModel(folder, tmp_path / "store").scores(PAIRS * 2) == fresh * 2
    model._shared.cache_clear()
    said.clear()
    assert LocalModel(folder, tmp_path / "store").scores(PAIRS) == fresh
    assert said == []


def test_a_pair_fits_up_to_the_last_token_of_the_window(folder):
    local = LocalModel(folder)
    full = "a " * (local.room - 1)
    assert local.count_tokens(full) == WINDOW - 4
    assert np.isfinite(local.score(full, "b"))
    with pytest.raises(TooLong):
        local.scores([("a", "b"), (full, "b b")])


@pytest.mark.parametrize("closed", [False, True])
def test_work_ends_at_its_next_score_once_cancelled_or_closed(folder, closed):
    scoring, stopped, scores = Event(), Event(), []

    def work(load_model):
        for pair in PAIRS:
            scores.append(load_model().score(*pair))
            scoring.set()
            stopped.wait(10)

    async def run():
        worker = LocalWorker(folder, None)
        task = asyncio.create_task(worker.run(work))
        await asyncio.to_thread(scoring.wait, 10)
        if closed:
            worker.close()
        else:
            task.cancel()
            await asyncio.wait([task])
        stopped.set()
        await asyncio.wait([task])
        worker._thread.shutdown()

    asyncio.run(run())
    assert len(scores) == 1


def test_onnxruntime_keeps_no_device_id_for_telemetry(folder, tmp_path):
    user = tmp_path / "user"
    user.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    environment |= {"HOME": str(user), "XDG_CACHE_HOME": str(user)}
    program = f"import pathlib, {network.__name__} as n; n.Network(pathlib.Path({str(folder)!a}), print).logits([1])"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True, capture_output=True)
    assert list(user.iterdir()) == []
