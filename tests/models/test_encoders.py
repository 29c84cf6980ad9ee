"""Each family's weights, in the Hub's layout, against the formulas in NumPy."""

import json
import os
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from relation_tf import RelationError
from relation_tf.features import encoders
from relation_tf.models.encoder import Block, Dropout, Lookup, Norm, Pretrained

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "ada", "left", "##s", "."]
WIDTH, HEADS = 8, 2
BERT = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}
DISTILBERT = "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
DISTILBERT += "ffn.lin1 ffn.lin2 output_layer_norm"


def tiny_encoder(folder, family):
    """Writes a one-layer encoder, and gives the function that it computes."""
    random, distil = np.random.default_rng(0), family == "distilbert"
    names = dict(zip(BERT, DISTILBERT.split(), strict=True)) if distil else BERT
    layer = "transformer.layer.0" if distil else "encoder.layer.0"
    paths = {part: f"{layer}.{name}" for part, name in names.items()}
    paths |= {"norm": "embeddings.LayerNorm", "pooler": "pooler.dense"}
    shapes = {"word": len(VOCABULARY), "position": 20, "token_type": 1 + (family == "bert")}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in shapes.items()}
    for part, path in paths.items():
        shapes[f"{path}.weight"] = (WIDTH,) * (1 if part.endswith("norm") else 2)
        shapes[f"{path}.bias"] = (WIDTH,)
    weights = {name: random.normal(0, 0.4, shape).astype("f") for name, shape in shapes.items()}
    prefix = family.removeprefix("xlm-")
    save_file({f"{prefix}.{k}": v for k, v in weights.items()}, folder / "model.safetensors")
    sizes = dict.fromkeys(["hidden_size", "intermediate_size", "dim", "hidden_dim"], WIDTH)
    sizes |= {"num_hidden_layers": 1, "n_layers": 1, "num_attention_heads": HEADS, "n_heads": HEADS}
    sizes |= {"vocab_size": len(VOCABULARY), "max_position_embeddings": 20}
    config = {"model_type": family, "dropout": 0.1, "hidden_dropout_prob": 0.1, **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")

    def apply(part, x):
        weight, bias = weights[f"{paths[part]}.weight"], weights[f"{paths[part]}.bias"]
        if weight.ndim == 2:
            return x @ weight.T + bias
        return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True) * weight + bias

    def encode(pieces):
        word, position, segment = (weights[name] for name in list(shapes)[:3])
        places = np.arange(len(pieces)) + 2 * family.endswith("roberta")
        x = apply("norm", word[pieces] + position[places] + segment[0] * (not distil))
        q, k, v = (apply(each, x).reshape(len(x), HEADS, -1) for each in ("query", "key", "value"))
        attention = softmax(np.einsum("qhd,khd->hqk", q, k) / (WIDTH / HEADS) ** 0.5, axis=-1)
        read = np.einsum("hqk,khd->qhd", attention, v).reshape(len(x), -1)
        x = apply("first_norm", x + apply("merge", read))
        wide = apply("widen", x)
        return apply("second_norm", x + apply("narrow", wide * (1 + erf(wide / 2**0.5)) / 2))

    return encode


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_the_layers_compute_the_pretrained_function(family, tmp_path):
    encode, pieces = tiny_encoder(tmp_path, family), np.array([2, 4, 5, 6, 7, 3], np.int32)
    encoder = encoders.find(tmp_path)
    pretrained = Pretrained.of(encoder)
    assert encoder.positions == len(pretrained.positions)
    text = Norm(pretrained.norm, "", "norm")(Lookup(pretrained, 16)(pieces[None])[0])
    for half in (False, True):
        block = Block(pretrained.blocks[0], pretrained.heads, 0.0, half, "block")
        states = block(text, text, tf.zeros((1, 1, 1, 6)), training=True)
        np.testing.assert_allclose(states, encode(pieces), atol=0.03)


def test_the_norms_gradient_by_hand_is_the_automatic_one():
    norm = Norm({"gamma": np.arange(4), "beta": np.ones(4)}, "", "norm")
    states, gradients = tf.random.stateless_normal((3, 4), (0, 0)), []
    for training in (False, True):
        with tf.GradientTape() as tape:
            tape.watch(states)
            loss = norm(states, training=training) ** 3
        gradients.append(tape.gradient(loss, states))
    np.testing.assert_allclose(*gradients, rtol=1e-3, atol=1e-3)


def test_the_gradients_by_hand_are_the_automatic_ones(tmp_path):
    """Training has its own norm and GELU."""
    tiny_encoder(tmp_path, "bert")
    block = Block(Pretrained.of(encoders.find(tmp_path)).blocks[0], HEADS, 0.0, False, "block")
    text, gradients = tf.random.stateless_normal((6, WIDTH), (0, 0)), []
    for training in (False, True):
        with tf.GradientTape() as tape:
            tape.watch(text)
            loss = block(text, text, tf.zeros((1, 1, 1, 6)), training=training) ** 3
        gradients.append(tape.gradient(loss, [text, block.widen.kernel.value]))
    for automatic, by_hand in zip(*gradients, strict=True):
        np.testing.assert_allclose(by_hand, automatic, atol=0.005 * np.abs(automatic).max())


def test_dropout_keeps_each_units_mean_and_acts_only_in_training():
    keras.utils.set_random_seed(0)
    dropout, ones = Dropout(0.2, 16), tf.ones((5000, 16))
    first, second = (dropout(ones, training=True).numpy() for _ in range(2))
    assert set(first.ravel()) == {0, 1.25}
    np.testing.assert_allclose(first.mean(axis=0), 1, atol=0.03)
    assert (first != second).mean() == pytest.approx(2 * 0.2 * 0.8, abs=0.02)
    np.testing.assert_array_equal(dropout(ones), ones)


def test_a_list_of_pieces_serves_as_a_tokenizer(tmp_path):
    tiny_encoder(tmp_path, "bert")
    cutter = encoders.find(tmp_path).cutter()
    assert cutter._tokenizer.encode("Ádas LEFT. x").ids == [2, 4, 6, 5, 7, 1, 3]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", '{"model_type": "gpt2"}', "'gpt2'. Choose .* bert, distilbert"),
        ("config.json", '{"model_type": "bert", "hidden_act": "relu"}', "with gelu"),
        ("config.json", "[1", "no readable config.json"),
        ("model.safetensors", None, "can run code. Save it"),
        ("model.safetensors", "cut", "do not load"),
        ("vocab.txt", None, "no tokenizer.json or vocab.txt"),
        ("tokenizer.json", "{", "tokenizer cannot be read"),
        ("vocab.txt", "a\nb", "tokenizer cannot be read"),
    ],
)
def test_an_unusable_encoder_gets_the_remedy(file, content, cause, tmp_path):
    tiny_encoder(tmp_path, "bert")
    (tmp_path / file).write_text(content) if content else (tmp_path / file).unlink()
    with pytest.raises(RelationError, match=cause):
        (encoder := encoders.find(tmp_path)).cutter(), Pretrained.of(encoder)


def test_without_the_hub_a_fetched_encoder_is_found_and_another_gets_the_remedy(file_server):
    _, address, asked = file_server
    code = "import sys; from relation_tf.features.encoders import find; find(sys.argv[1])"

    def find(name):
        command, hub = [sys.executable, "-c", code, name], {**os.environ, "HF_ENDPOINT": address}
        return subprocess.run(command, env=hub, capture_output=True, text=True)

    assert (find("sentence-transformers/all-MiniLM-L6-v2").returncode, asked) == (0, [])
    assert "and name its folder" in find("nobody/nothing").stderr.splitlines()[-1]
