"""The `tf.data` input, which reverses examples on the fly."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from relation_tf.examples import Example
from relation_tf.features.arrays import Arrays
from relation_tf.features.featurizers import INVERSE
from relation_tf.labels import LabelSet

_POOL = 8
"""How many batches are drawn together and sorted by length."""


@dataclass(frozen=True)
class Stream:
    batches: tf.data.Dataset
    """Endless shuffled batches of (inputs, label positions)."""
    batches_per_pass: int


def training_stream(
    examples: Sequence[Example],
    arrays: Arrays,
    labels: LabelSet,
    reversing: Collection[str],
    batch_size: int,
    seed: int,
    balance: float = 0.0,
) -> Stream:
    """Each pass holds every example, and again, swapped, those whose label is in `reversing`.

    `arrays` holds both orientations side by side, if any label is reversed.
    """
    position = {name: at for at, name in enumerate(labels.names)}
    forward = np.array([position[str(example.label)] for example in examples], np.int32)
    targets = np.array([forward, np.take(labels.inverse_indices(), forward)])  # [2, examples]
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
    batches_per_pass = -(-len(picks) // batch_size)

    def by_length(picked: tf.Tensor) -> tf.Tensor:
        order = tf.argsort(tf.gather(sizes, picked[:, 1]), stable=True)
        return tf.reshape(tf.gather(picked, order), (-1, batch_size, 2))

    def gather(picked: tf.Tensor) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        inputs = {name: tf.gather_nd(column, picked) for name, column in columns.items()}
        steps = tf.reduce_max(tf.gather(sizes, picked[:, 1]))
        inputs.update({name: inputs[name][:, :steps] for name in inputs if name in arrays.ragged})
        inputs.update({name: tf.gather(table, inputs[name]) for name, table in tables.items()})
        return inputs, tf.gather_nd(targets, picked)

    drawn = _balanced(np.array(picks), targets, balance)
    stream = tf.data.Dataset.from_tensor_slices(drawn).shuffle(len(drawn), seed=seed).repeat()
    if arrays.ragged:
        pool = min(_POOL, batches_per_pass)
        stream = stream.batch(pool * batch_size, drop_remainder=True).map(by_length)
        stream = stream.unbatch().shuffle(2 * pool, seed=seed)
    else:
        stream = stream.batch(batch_size, drop_remainder=True)
    options = tf.data.Options()
    # Closing the stream would wait for the autotuner's thread, which sleeps for up to a minute.
    options.autotune.enabled = False
    return Stream(stream.map(gather).prefetch(2).with_options(options), batches_per_pass)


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
