import numpy as np
import pytest
import tensorflow as tf
from scipy.special import log_softmax

from relation_tf.labels import LabelSet
from relation_tf.training.loss import margin_loss


@pytest.mark.parametrize(
    ("names", "margin", "rivals"),
    [
        (["a", "b", "none"], 4, [[0, 4, 2], [4, 0, 2], [2, 2, 0]]),
        (["a", "b", "c"], 4, [[0, 4, 4], [4, 0, 4], [4, 4, 0]]),
        (["a", "b", "none"], 0, 0),
    ],
)
def test_rivals_get_the_margin_and_half_of_it_beside_the_negative_label(names, margin, rivals):
    logits = np.random.default_rng(0).normal(size=(3, 3)).astype(np.float32)
    loss = margin_loss(LabelSet.of(names), margin)(tf.constant([0, 1, 2]), tf.constant(logits))
    np.testing.assert_allclose(loss, -log_softmax(logits + rivals, axis=1).diagonal(), rtol=1e-5)
