"""A Bi-LSTM along each of the two sub-paths of the shortest dependency path.

Cheng and Miyao (2017), "Classifying temporal relations by bidirectional LSTM over dependency
paths", and with a `depth` above 1 the deep Bi-LSTM of Zhang et al. Both are baselines of the
question encoder's paper, which gives no settings for them, so `preset=paper` only turns reversal
off. It departs in these ways:

- Word vectors are spaCy's or the user's, and stay fixed. Parses are spaCy's.
- One network answers for every kind of pair: the creation time is a path of one special step.
"""

from collections.abc import Sequence
from pathlib import Path

import keras
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.examples import Example
from relation_tf.features.path_featurizer import PathFeaturizer
from relation_tf.models.layers import BiLSTM
from relation_tf.models.parts import Inputs, drop_whole, embedding
from relation_tf.models.settings import FINITE, WordConfig, with_default


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(WordConfig):
    epochs: int = with_default("epochs", 6)
    batch_size: int = with_default("batch_size", 64)
    margin: float = with_default("margin", 0.0)
    depth: int = Field(1, ge=1, le=6, description="Bi-LSTM layers on each sub-path.")
    units: int = Field(64, ge=1, le=2048, description="Units in each direction.")
    symbol_units: int = Field(
        50, ge=1, le=1024, description="Embedding width of a part of speech or a relation."
    )
    hidden_units: int = Field(200, ge=1, le=4096, description="Units in the hidden layer.")
    dropout: float = Field(0.3, ge=0, lt=1, description="Dropout before each layer.")
    word_dropout: float = Field(0.3, ge=0, lt=1, description="Dropout of whole word vectors.")
    path_steps: int = Field(
        0, ge=0, le=64, description="Words kept of a sub-path; 0 fits 98% of the training data."
    )


PRESETS = {"paper": {"reversal": "none", "balance": 0.0, "negative_bias": False}}


def fit_featurizer(
    examples: Sequence[Example], spacy_model: str, vectors: Path | None, path_steps: int
) -> PathFeaturizer:
    return PathFeaturizer.fit(examples, spacy_model, vectors, path_steps, 0, hypernyms=False)


def build(config: Config, featurizer: PathFeaturizer, label_count: int) -> keras.Model:
    inputs, steps = Inputs(), featurizer.state.path_steps
    lengths = inputs.take("path_lengths", 2)
    words = inputs.take("words", 2, steps, featurizer.vectors.width, dtype="float32")
    symbols = [
        embedding(channel, len(values), config.symbol_units)(inputs.take(channel, 2, steps))
        for channel, values in featurizer.state.symbols.items()
    ]
    paths = ops.concatenate([drop_whole(words, config.word_dropout), *symbols], axis=-1)

    ends = []
    for side in (0, 1):
        path = paths[:, side]  # [batch, steps, size]
        for layer in range(1, config.depth + 1):
            lstm = BiLSTM(config.units, every_step=layer < config.depth)
            path = lstm(layers.Dropout(config.dropout)(path), lengths[:, side])
        ends.append(path)  # [batch, 2 * units]

    joined = layers.Dropout(config.dropout)(ops.concatenate(ends, axis=-1))
    hidden = layers.Dense(config.hidden_units, activation="relu", name="hidden")(joined)
    return inputs.model(layers.Dropout(config.dropout)(hidden), label_count, "sdp_lstm")
