"""The `tf.data` input, which reverses examples on the fly."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from relation_tf.examples import Example
from relation_tf.features.arrays import Arrays
from relation_tf.features.featurizers import INVERSE
from relation_tf.labels import LabelSet
from relation_tf.training.passes import by_work

_POOL = 8
"""How many batches are drawn together and sorted by length."""


@dataclass(frozen=True)
class Stream:
    batches: tf.data.Dataset
    """Endless shuffled batches of (inputs, targets), with weights where the arrays are packed."""
    batches_per_pass: int


def training_stream(
    examples: Sequence[Example],
    arrays: Arrays,
    labels: LabelSet,
    reversing: Collection[str],
    batch_size: int,
    seed: int,
    balance: float = 0.0,
    lessons: NDArray[np.float32] | None = None,
) -> Stream:
    """Each pass holds every example, and again, swapped, those whose label is in `reversing`.

    `arrays` holds both orientations side by side, if any label is reversed. `lessons` are
    probabilities for each example, to be learnt in place of its label.
    """
    position = {name: at for at, name in enumerate(labels.names)}
    forward = np.array([position[str(example.label)] for example in examples], np.int32)
    targets = np.array([forward, np.take(labels.inverse_indices(), forward)])  # [2, examples]
    learnt = (
        targets if lessons is None else np.stack([lessons, lessons[:, labels.inverse_indices()]])
    )
    prefixes = ("", INVERSE) if reversing else ("",)
    columns = {  # [orientations, examples, ...]
        name: tf.stack([arrays.columns[prefix + name] for prefix in prefixes])
        for name in arrays.columns
        if not name.startswith(INVERSE)
    }
    tables = {name: tf.constant(arrays.tables[name]) for name in columns if name in arrays.tables}
    sizes = tf.constant(arrays.sizes)
    picks = [(0, row) for row in range(len(examples))]  # (orientation, example)
    picks += [(1, row) for row, example in enumerate(examples) if example.label in reversing]

    def gather(picked: tf.Tensor, *weights: tf.Tensor) -> tuple[Any, ...]:
        """`picked` is [rows, pairs, 2]."""
        rows, pairs = picked[:, 0], tf.reshape(picked, (-1, 2))
        inputs = {
            name: tf.gather_nd(column, rows if name in arrays.of_text else pairs)
            for name, column in columns.items()
        }
        steps = tf.reduce_max(tf.gather(sizes, rows[:, 1]))
        inputs.update({name: inputs[name][:, :steps] for name in inputs if name in arrays.ragged})
        inputs.update({name: tf.gather(table, inputs[name]) for name, table in tables.items()})
        return inputs, tf.gather_nd(learnt, pairs), *weights

    drawn = _balanced(np.array(picks), targets, balance)
    if arrays.packed:
        stream, batches_per_pass = by_work(drawn, examples, arrays, batch_size, seed)
        batches_per_pass = -(-batches_per_pass * len(picks) // len(drawn))
    else:
        batches_per_pass = -(-len(picks) // batch_size)
        pool = min(_POOL, batches_per_pass) if arrays.ragged else 0
        stream = _by_count(drawn, sizes, batch_size, pool, seed)
    options = tf.data.Options()
    # Closing the stream would wait for the autotuner's thread, which sleeps for up to a minute.
    options.autotune.enabled = False
    return Stream(stream.map(gather).prefetch(2).with_options(options), batches_per_pass)


def _by_count(
    picks: NDArray[np.int64], sizes: tf.Tensor, batch_size: int, pool: int, seed: int
) -> tf.data.Dataset:
    """Batches of one size, from each `pool` batches sorted by length."""

    def by_length(picked: tf.Tensor) -> tf.Tensor:
        order = tf.argsort(tf.gather(sizes, picked[:, 0, 1]), stable=True)
        return tf.reshape(tf.gather(picked, order), (-1, batch_size, 1, 2))

    stream = tf.data.Dataset.from_tensor_slices(picks[:, None])
    stream = stream.shuffle(len(picks), seed=seed).repeat()
    if not pool:
        return stream.batch(batch_size, drop_remainder=True)
    stream = stream.batch(pool * batch_size, drop_remainder=True).map(by_length)
    return stream.unbatch().shuffle(2 * pool, seed=seed)


def _balanced(
    picks: NDArray[np.int64], targets: NDArray[np.int64], balance: float
) -> NDArray[np.int64]:
    """Repeats the picks of rarer labels. With a balance of 1, every label has as many."""
    if not balance:
        return picks
    labels = targets[picks[:, 0], picks[:, 1]]
    counts = np.bincount(labels)
    wanted = np.rint(counts.max() ** balance * counts ** (1 - balance)).astype(int)
    return np.concatenate(
        [np.resize(picks[labels == label], (wanted[label], 2)) for label in np.unique(labels)]
    )
