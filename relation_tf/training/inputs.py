"""The `tf.data` input, which reverses examples on the fly."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from relation_tf.examples import Example
from relation_tf.features.arrays import Arrays
from relation_tf.features.featurizers import INVERSE
from relation_tf.labels import LabelSet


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
) -> Stream:
    """Each pass holds every example, and again, swapped, those whose label is in `reversing`.

    `arrays` holds both orientations side by side.
    """
    position = {name: at for at, name in enumerate(labels.names)}
    targets = np.array([position[str(example.label)] for example in examples], np.int32)
    targets = tf.constant([targets, np.take(labels.inverse_indices(), targets)])  # [2, examples]
    columns = {
        name: tf.stack([column, arrays.columns[INVERSE + name]])  # [2, examples, ...]
        for name, column in arrays.columns.items()
        if not name.startswith(INVERSE)
    }
    tables = {name: tf.constant(arrays.tables[name]) for name in columns if name in arrays.tables}
    picks = [(0, row) for row in range(len(examples))]  # (orientation, example)
    picks += [(1, row) for row, example in enumerate(examples) if example.label in reversing]

    def gather(picked: tf.Tensor) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        inputs = {name: tf.gather_nd(column, picked) for name, column in columns.items()}
        inputs.update({name: tf.gather(table, inputs[name]) for name, table in tables.items()})
        return inputs, tf.gather_nd(targets, picked)

    batches = (
        tf.data.Dataset.from_tensor_slices(np.array(picks))
        .shuffle(len(picks), seed=seed)
        .repeat()
        .batch(batch_size, drop_remainder=True)
        .map(gather)
        .prefetch(2)
    )
    return Stream(batches, -(-len(picks) // batch_size))
