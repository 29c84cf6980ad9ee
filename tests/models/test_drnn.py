import keras
import numpy as np
import pytest

import relation_tf
from relation_tf.models import drnn
from relation_tf.models.layers import DeepPathRNN
from relation_tf.models.table import feature_settings


def papers_pools(layer, network, path):
    """Equations of the paper, one step at a time, for one unpadded path."""
    below, pools = path, [path.max(axis=0)]
    for level in range(layer.depth):
        kernel, recurrent, bias = (
            weights[level].numpy()[network]
            for weights in (layer.input_kernels, layer.recurrent_kernels, layer.biases)
        )
        w_in, w_cross = kernel[: below.shape[1]], kernel[below.shape[1] :]
        states = []
        for t in range(len(path)):
            total = below[t] @ w_in + bias[0]
            if t:
                total += states[t - 1] @ recurrent + (below[t - 1] @ w_cross if level else 0)
            states.append(np.maximum(total, 0))
        below = np.array(states)
        pools.append(below.max(axis=0))
    return np.concatenate(pools)


@pytest.mark.parametrize("depth", range(1, 7))
def test_the_layer_computes_the_papers_equations_whatever_the_padding(depth):
    random = np.random.default_rng(depth)
    paths = random.normal(size=(3, 2, 5, 7)).astype(np.float32)
    lengths = np.int32([[1, 5], [3, 2], [4, 4]])
    layer = DeepPathRNN(units=4, depth=depth, dropout=0.5)
    layer.build(paths.shape)
    layer.set_weights([random.normal(0, 0.5, size=weight.shape) for weight in layer.weights])
    expected = [
        np.concatenate([papers_pools(layer, side, row[side, : length[side]]) for side in (0, 1)])
        for row, length in zip(paths, lengths, strict=True)
    ]
    np.testing.assert_allclose(layer(paths, lengths), expected, rtol=1e-4, atol=1e-5)


def test_the_papers_network_has_forty_pools(demo):
    config = drnn.Config(**drnn.PRESETS["paper"])
    featurizer = drnn.fit_featurizer(demo, **feature_settings("drnn", config))
    network = drnn.build(config, featurizer, 19)
    assert isinstance(network, keras.Function)
    assert set(network.input) == {"words", "tags", "relations", "hypernyms", "path_lengths"}
    assert network.get_layer("hidden").input.shape[1] == 2 * (300 + 4 * 200) + 6 * 5 * 50


def test_the_papers_preset_trains_and_decodes_the_inverse(directed, train_quickly):
    model = train_quickly(directed, {"preset": "paper", "depth": 6, "recurrent_dropout": 0.1})
    assert (model.manifest.decoding, model.manifest.calibration.negative_bias) == ("inverse", 0)
    assert model.manifest.scores["f1"] > 15


@pytest.mark.filterwarnings("error:Gradients do not exist")
def test_a_users_vectors_are_copied_into_the_bundle(demo, train_quickly, tmp_path):
    random = np.random.default_rng(0)
    words = sorted({word for example in demo for word in example.text.split()} | {"zorblax"})
    lines = (" ".join([word, *map(str, random.normal(size=8))]) + "\n" for word in words)
    (tmp_path / "glove.txt").write_text("".join(lines))
    trained = train_quickly(demo, {"vectors": tmp_path / "glove.txt", "depth": 1, "path_steps": 1})
    (tmp_path / "glove.txt").unlink()
    model = relation_tf.load(trained.path)
    assert model.manifest.settings["vectors"] == "glove.txt"
    new, unknown, also_unknown = (
        model.predict(f"<e1>Ada</e1> joined the <e2>{word}</e2>.")[0].scores
        for word in ("zorblax", "zorblux", "zorblex")
    )
    assert new != unknown == also_unknown
