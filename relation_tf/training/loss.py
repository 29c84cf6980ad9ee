"""The losses: for true labels, and for a teacher's probabilities."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from relation_tf.labels import LabelSet


def margin_loss(labels: LabelSet, margin: float) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor]:
    """Two relations are held `margin` apart, and a relation and the negative label half as far.

    The negative label gathers near misses of every relation, and the full margin there would
    make the network learn them by heart. Margins are symmetric, so they favour no label.
    """
    halves = np.array([margin / 2 * (name != labels.negative) for name in labels.names])
    margins = np.add.outer(halves, halves).astype(np.float32)  # [true label, rival]
    np.fill_diagonal(margins, 0)

    def loss(targets: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        handicapped = logits + tf.gather(margins, tf.cast(targets, tf.int32))
        return keras.losses.sparse_categorical_crossentropy(targets, handicapped, from_logits=True)

    return loss


def student_loss(temperature: float) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor]:
    """Cross-entropy with a teacher's probabilities, which are softened by the same temperature."""
    return lambda lessons, logits: tf.nn.softmax_cross_entropy_with_logits(
        lessons, logits / temperature
    )
