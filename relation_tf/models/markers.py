"""The layers that tell an encoder which pair is asked about, and read its answer there.

`spans` is [pairs, 4]: the first piece of the head and the one after its last, then the tail's.
The pairs of a row of text follow each other, and every row has as many.
"""

from itertools import batched
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from relation_tf.features.pieces import OPENING
from relation_tf.models.encoder import Seeded
from relation_tf.models.layers import Tensor

_DISTANCES = np.array([1, 2, 4, 8, 16], np.float32)


def _offsets(edges: Tensor, pieces: Tensor) -> list[Tensor]:
    """For each edge of a span, how far each step lies after it: [pairs, steps]."""
    steps = tf.cast(tf.range(tf.shape(pieces)[1]), tf.float32)
    return [steps - edge for edge in tf.split(tf.cast(edges, tf.float32), edges.shape[1], axis=1)]


def _from(offset: Tensor) -> Tensor:
    """1 from an edge on, and 0 before it."""
    return tf.clip_by_value(offset + 1, 0, 1)


def _firsts(spans: Tensor, pieces: Tensor) -> list[Tensor]:
    """For each span, 1 at its first step: [pairs, steps]."""
    return [_from(start) - _from(start - 1) for start in _offsets(spans, pieces)[::2]]


def _wholes(spans: Tensor, pieces: Tensor) -> list[Tensor]:
    """For each span, 1 at all its steps: [pairs, steps]."""
    edges = batched(_offsets(spans, pieces), 2, strict=True)
    return [_from(start) - _from(end) for start, end in edges]


class Padding(keras.Layer):
    """The attention bias that hides the steps beyond a text: [rows, 1, 1, steps]."""

    def call(self, pieces: Tensor, length: Tensor) -> Tensor:
        beyond = tf.range(tf.shape(pieces)[1]) >= tf.reshape(length, (-1, 1, 1, 1))
        return tf.cast(beyond, tf.float32) * -1e9


class Roles(Seeded):
    """A vector for the head and one for the tail, by their types: [pairs, 2, width]."""

    def __init__(self, types: int, width: int, spread: float) -> None:
        super().__init__(name="roles")
        self.sides = self.weight("sides", np.random.normal(0, spread, (2, width)))
        self.types = self.weight("types", np.zeros((2 * (1 + types), width)))

    def call(self, types: Tensor) -> Tensor:
        return self.sides + tf.gather(self.types.value, 2 * types + tf.range(2))


class Mark(Seeded):
    """Adds each span's role to its marker, and a vector for its side to all its pieces."""

    def __init__(self, width: int, spread: float) -> None:
        super().__init__(name="mark")
        self.inside = self.weight("inside", np.random.normal(0, spread, (2, width)))

    def call(self, text: Tensor, pieces: Tensor, spans: Tensor, roles: Tensor) -> Tensor:
        markers = tf.matmul(tf.stack(_firsts(spans, pieces), axis=2), roles)
        sides = tf.reshape(tf.stack(_wholes(spans, pieces), axis=2), (-1, 2))
        return text + tf.reshape(markers, (-1, text.shape[-1])) + tf.matmul(sides, self.inside)


class Pool(keras.Layer):
    """A pair's readers, as [pairs * readers, width], from the states of its text.

    They are the states at the two markers, or the mean of each span and the opening piece.
    """

    def __init__(self, over_spans: bool) -> None:
        super().__init__(name="pool")
        self.over_spans = over_spans

    def call(self, states: Tensor, pieces: Tensor, spans: Tensor) -> Tensor:
        rows, steps, width = tf.shape(pieces)[0], tf.shape(pieces)[1], states.shape[-1]
        if self.over_spans:
            with_opening = tf.pad(spans, ((0, 0), (0, 2))) + np.array([0, 0, 0, 0, *OPENING])
            weights = tf.stack(_wholes(with_opening, pieces), axis=1)  # [pairs, readers, steps]
            weights /= tf.maximum(tf.reduce_sum(weights, axis=2, keepdims=True), 1)
        else:
            weights = tf.stack(_firsts(spans, pieces), axis=1)
        weights = tf.reshape(weights, (rows, -1, steps))
        return tf.reshape(tf.matmul(weights, tf.reshape(states, (rows, steps, width))), (-1, width))


class Places(keras.Layer):
    """Where each piece lies as seen from each pair: [pairs, steps, cues], each 0 or 1."""

    def call(self, pieces: Tensor, spans: Tensor) -> Tensor:
        offsets = [tf.expand_dims(offset, 2) for offset in _offsets(spans, pieces)]
        started, ended = ([_from(offset) for offset in offsets[at::2]] for at in (0, 1))
        cues = []
        for side, (start, end) in enumerate((offsets[:2], offsets[2:])):
            cues += [
                started[side] - ended[side],
                ended[side],
                ended[side] * (1 - started[1 - side]),  # Between the two.
                _from(start + _DISTANCES) - started[side],
                ended[side] - _from(end - _DISTANCES),
            ]
        return tf.concat(cues, axis=2)


class Scan(keras.Layer):
    """Reads a shared text from the place of each pair, and keeps the strongest signs.

    It is so narrow that a pair costs about as much here as one more piece costs in the encoder.
    """

    def __init__(self, units: int) -> None:
        super().__init__(name="scan")
        self.units, spread = units, keras.initializers.RandomNormal(stddev=0.3)
        self.of_text = keras.layers.Dense(units)
        self.of_pair = keras.layers.Dense(units, use_bias=False, kernel_initializer="zeros")
        self.of_place = keras.layers.Dense(units, use_bias=False, kernel_initializer=spread)
        self.of_trigram = keras.layers.Dense(2 * units)

    def build(self, text_shape: Any, pair_shape: Any, places_shape: Any) -> None:
        self.of_text.build(text_shape)
        self.of_pair.build(pair_shape)
        self.of_place.build((None, places_shape[-1]))
        self.of_trigram.build((None, 3 * self.units))

    def call(self, text: Tensor, pair: Tensor, places: Tensor, padding: Tensor) -> Tensor:
        rows, steps, units = tf.shape(padding)[0], tf.shape(padding)[3], self.units
        padding = tf.reshape(padding, (rows, 1, steps, 1))
        placed = self.of_place(tf.reshape(places, (-1, places.shape[-1])))
        seen = tf.nn.relu(
            tf.reshape(placed, (rows, -1, steps, units))
            + (tf.reshape(self.of_text(text), (rows, 1, steps, units)) + padding)
            + tf.reshape(self.of_pair(pair), (rows, -1, 1, units))
        )
        seen = tf.reshape(seen, (-1, steps, units))  # [pairs, steps, units]
        wide = tf.pad(seen, ((0, 0), (1, 1), (0, 0)))
        trigrams = tf.reshape(tf.concat([wide[:, :-2], seen, wide[:, 2:]], axis=2), (-1, 3 * units))
        signs = tf.reshape(self.of_trigram(trigrams), (rows, -1, steps, 2 * units))
        return tf.nn.relu(tf.reshape(tf.reduce_max(signs + padding, axis=2), (-1, 2 * units)))
