from dataclasses import replace

import numpy as np
import pytest

import relation_tf
from relation_tf.bundles.predictor import _warn_of_missing
from relation_tf.features.arrays import Arrays
from relation_tf.labels import LabelSet
from relation_tf.models import feature_cnn
from relation_tf.models.layers import Convolution
from relation_tf.models.table import configured, feature_settings
from relation_tf.training.inputs import training_stream


def built(examples, **settings):
    config = configured("feature_cnn", settings)
    featurizer = feature_cnn.fit_featurizer(examples, **feature_settings("feature_cnn", config))
    return featurizer, feature_cnn.build(config, featurizer, 3)


def test_the_papers_preset_is_three_convolutions_and_the_output(demo):
    _, network = built(demo[:50], preset="paper")
    kernels = [tuple(each.shape) for each in network.weights if each.name == "kernel"]
    assert [(shape[0], shape[-1]) for shape in kernels] == [(3, 300), (4, 300), (5, 300), (900, 3)]


def test_what_a_server_pads_with_changes_nothing(demo):
    featurizer, network = built(demo[:50], activation="sigmoid")
    batch = featurizer.featurize(demo[:4]).batch(slice(None))
    padding = ((0, 0), (0, 5), (0, 0))
    padded = {name: np.pad(batch[name], padding, constant_values=1) for name in ("words", "marks")}
    np.testing.assert_allclose(network({**batch, **padded}), network(batch), atol=1e-5)


def test_a_model_that_had_a_telling_field_does_without_it_and_says_so(
    demo, demo_test, tmp_path, caplog
):
    def told(examples):
        return [replace(each, fields={"verb": each.label}) for each in examples]

    model = relation_tf.train(told(demo), "feature_cnn", out=tmp_path, settings={"epochs": 6})
    _warn_of_missing.cache_clear()
    assert model.evaluate(told(demo_test)).f1 > 95
    assert "more accurate with them" not in caplog.text
    assert model.evaluate([replace(each, fields={"verb": ""}) for each in demo_test]).f1 > 50
    assert "more accurate with them" in caplog.text


@pytest.mark.parametrize(("balance", "share"), [(0, 0.1), (0.5, 0.25), (1, 0.5)])
def test_balance_draws_a_rare_label_more_often_and_batches_are_cut_to_length(demo, balance, share):
    examples = [replace(demo[0], label="common" if at % 10 else "rare") for at in range(100)]
    lengths = np.arange(100, dtype=np.int32)
    arrays = Arrays({"x": np.ones((100, 104)), "length": lengths}, ragged={"x": "length"})
    stream = training_stream(examples, arrays, LabelSet.of(["common", "rare"]), (), 10, 0, balance)
    batches = list(stream.batches.take(200).as_numpy_iterator())
    assert np.mean([targets for _, targets in batches]) == pytest.approx(share, abs=0.02)
    assert all(0 <= each["x"].shape[1] - each["length"].max() <= 8 for each, _ in batches)
    assert np.mean([each["x"].shape[1] for each, _ in batches]) < 70


def test_the_defaults_answer_every_class_of_bertsrc(public_data, tmp_path):
    model = relation_tf.train("bertsrc:train", "feature_cnn", out=tmp_path)
    scores = model.evaluate("bertsrc:test")
    assert (scores.metric, scores.never_answered) == ("macro_f1", [])
    assert scores.unseen.f1 > 55


@pytest.mark.parametrize("width", [3, 4, 5])
def test_a_convolution_answers_as_it_trains(width):
    sequence = np.random.default_rng(0).normal(size=(2, 8, 6)).astype(np.float32)
    layer = Convolution(4, width, bias_initializer="ones")
    np.testing.assert_allclose(layer(sequence), layer(sequence, training=True), atol=1e-5)
