"""Fine-tunes the tagger's encoder, and converts it for LiteRT."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, count, islice

import keras
import numpy as np
import tensorflow as tf

from relation_tf.extraction.reader import Rows, batch_of
from relation_tf.features.pieces import Cutter
from relation_tf.models import token_tagger
from relation_tf.models.transformer import Config
from relation_tf.progress import progress_bar
from relation_tf.training.export import converted, input_specs
from relation_tf.training.optimizers import optimizer_for
from relation_tf.training.tagging import UNKNOWN, Sentence

logger = logging.getLogger(__name__)

_BATCH, _POOL = 16, 4
_PASSES = 2
_MOST_STEPS = 500


def fit_reader(
    sentences: Sequence[Sentence], tag_count: int, cutter: Cutter, config: Config, seed: int
) -> bytes:
    cut = Rows(cutter, config.max_pieces)
    tagged = [(cut.of(each.words), each.tags) for each in sentences if each.words]
    in_a_pass = -(-len(tagged) // _BATCH)
    steps = min(max(_PASSES * in_a_pass, min(config.enough_steps, 8 * in_a_pass)), _MOST_STEPS)
    keras.utils.set_random_seed(seed)
    network, random = token_tagger.build(config, tag_count), np.random.default_rng(seed)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=UNKNOWN)
    network.compile(
        optimizer_for(network, replace(config, epochs=1), steps), loss, jit_compile=False
    )
    specs = input_specs(network, "forward")
    step = tf.function(
        lambda inputs, tags: network.train_step((inputs, tags)),
        input_signature=[specs, tf.TensorSpec([None], tf.int32)],
        autograph=False,
    )

    def batches() -> Iterator[Sequence[int]]:
        endless = (at for _ in count() for at in random.permutation(len(tagged)).tolist())
        for pool in batched(endless, _POOL * _BATCH, strict=False):
            by_length = sorted(pool, key=lambda at: len(tagged[at][0].pieces))
            yield from random.permutation(np.reshape(by_length, (_POOL, _BATCH))).tolist()

    with progress_bar("Training the tagger", steps) as advance:
        for batch in islice(batches(), steps):
            inputs = batch_of([tagged[at][0] for at in batch])
            targets = np.full(inputs["pieces"].shape, UNKNOWN, np.int32)
            for wanted, (row, tags) in zip(targets, (tagged[at] for at in batch), strict=True):
                wanted[row.firsts] = tags[: len(row.firsts)]
            step(inputs, targets.ravel())
            advance()

    def read(inputs: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        return {"logs": tf.nn.log_softmax(network(inputs, training=False))}

    return converted(tf.function(read, autograph=False).get_concrete_function(specs), int8=True)
