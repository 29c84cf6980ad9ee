"""Passes over an encoder's training data, in batches of equal work."""

from collections.abc import Iterator, Sequence

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from relation_tf.examples import Example
from relation_tf.features.arrays import Arrays
from relation_tf.features.packing import PIECES_FOR_A_PAIR, packed, rows_of
from relation_tf.features.passages import crowds

_SHORT = 30
"""Up to this many pieces, a length is common enough to fill a batch with different texts."""
_PAIRS_IN_A_ROW = 48
"""A shared text with more is spread over several rows, so that it does not fill a step alone."""


def by_work(
    picks: NDArray[np.int64],
    examples: Sequence[Example],
    arrays: Arrays,
    batch_size: int,
    seed: int,
) -> tuple[tf.data.Dataset, int]:
    """Endless batches that cost as much as `batch_size` average rows, and their number in a pass.

    Each comes with weights, so that an example counts the same in any batch, and a repeat not at
    all. The pairs of a text err together, so n of them count as the square root of n: by their
    weights if they share a row, and else because a pass draws only so many.
    """
    random, sizes = np.random.default_rng(seed), arrays.sizes[picks[:, 1]]
    worth: NDArray[np.floating] = np.ones(len(picks))
    chance = worth
    if arrays.texts is None:
        texts, chance = None, np.array(crowds(examples))[picks[:, 1]] ** -0.5
        # The pairs of a text are equally long, and would otherwise always fill a batch together.
        blur = np.maximum(sizes - _SHORT, 0) // 3
    else:
        texts, blur = arrays.texts[picks[:, 1]], np.zeros_like(sizes)
        worth = np.bincount(texts)[texts] ** -0.5

    def one_pass() -> list[NDArray[np.intp]]:
        lots = random.random(len(picks)) / chance
        drawn = np.flatnonzero(lots <= max(1, lots.min()))  # Never none.
        rows = rows_of(random.permutation(drawn), texts, _PAIRS_IN_A_ROW)
        work = np.mean([sizes[row[0]] + PIECES_FOR_A_PAIR * len(row) for row in rows])
        blurred = sizes + random.integers(1 + blur) - blur // 2
        return list(packed(rows, blurred, int(batch_size * work), padded=True))

    batches_per_pass = len(one_pass())
    shares = worth * batches_per_pass / (worth @ chance)

    def endless() -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
        while True:
            batches = one_pass()
            for batch in (batches[at] for at in random.permutation(len(batches))):
                counted = (batch != batch[:, :1]) | (np.arange(batch.shape[1]) == 0)
                # Keras divides by the size.
                yield picks[batch], (counted * shares[batch]).ravel() * batch.size

    specs = tf.TensorSpec((None, None, 2), tf.int64), tf.TensorSpec((None,))
    return tf.data.Dataset.from_generator(endless, output_signature=specs), batches_per_pass
