import keras
import numpy as np
import pytest

import relation_tf
from relation_tf import RelationError
from relation_tf.models.layers import BiLSTM
from relation_tf.models.table import architecture, configured, feature_settings


def built(name, examples, **settings):
    module, config = architecture(name), configured(name, settings)
    featurizer = module.fit_featurizer(examples, **feature_settings(name, config))
    return featurizer, module.build(config, featurizer, 5)


def kernels(network):
    return sorted(tuple(each.shape) for each in network.trainable_weights if len(each.shape) > 1)


def test_the_papers_preset_has_the_papers_layers_and_reads_words_alone(events):
    _, network = built("question_cnn", events, preset="paper")
    assert set(network.input) == {"words", "length", "phrases"}
    encoders = [(3, 300, 32), (3, 300, 32), (4, 300, 32), (5, 300, 32)]
    assert kernels(network) == [*encoders, (2 * 3 * 32, 32), (32 * 32, 2000), (2000, 5)]


def test_the_question_alone_tells_the_head_from_the_tail(events):
    featurizer, network = built("question_cnn", events, preset="paper")
    batch = featurizer.featurize([events[0], events[0].swapped()]).batch(slice(None))
    np.testing.assert_array_equal(*batch["words"])
    assert not np.allclose(*np.asarray(network(batch)), atol=1e-3)


def test_the_baselines_have_their_widths_and_depth(events):
    _, window = built("window_cnn", events, preset="paper")
    assert [shape[0] for shape in kernels(window) if len(shape) == 3] == [2, 3, 4, 5]
    featurizer, deep = built("sdp_lstm", events, depth=3)
    assert sum(isinstance(layer, BiLSTM) for layer in deep.layers) == 2 * 3
    assert "wordnet" not in featurizer.resources


@pytest.mark.parametrize("every_step", [True, False])
def test_a_padded_row_gets_the_answer_of_kerass_bidirectional_lstm(every_step):
    sequence = np.random.default_rng(0).normal(size=(1, 8, 3)).astype(np.float32)
    ours = BiLSTM(4, every_step)
    found = np.asarray(ours(sequence, np.int32([5])))
    theirs = keras.layers.Bidirectional(keras.layers.LSTM(4, return_sequences=every_step))
    theirs.build((1, 5, 3))
    theirs.set_weights(ours.get_weights())
    np.testing.assert_allclose(
        found[:, :5] if every_step else found, theirs(sequence[:, :5]), atol=1e-5
    )


def test_a_product_too_large_for_memory_is_refused(events):
    with pytest.raises(RelationError, match="100 million"):
        built("question_cnn", events, sentence_units=512, question_maps=512, hidden_units=2000)


def test_the_default_orders_new_verbs_by_tense_either_way_round(events, tmp_path):
    model = relation_tf.train(events[64:], "question_cnn", out=tmp_path)
    assert model.evaluate(events[:64]).f1 > 90
    inverses = model.manifest.labels.inverses
    assert inverses == {"AFTER": "BEFORE", "BEFORE": "AFTER", "VAGUE": "VAGUE"}
    swapped = model.predict(each.swapped() for each in events[:64])
    assert [inverses[each.predicted] for each in swapped] == [
        each.predicted for each in model.predict(events[:64])
    ]
