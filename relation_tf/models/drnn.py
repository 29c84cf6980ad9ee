"""Deep recurrent networks along the shortest dependency path.

Xu et al. (2016), "Improved relation classification by deep recurrent neural networks with data
augmentation". Every preset departs from the paper in these ways:

- Word vectors are spaCy's or the user's, and stay fixed, so that a word first seen in prediction
  has a vector that means the same as those seen in training.
- Parses are spaCy's. A word's hypernym is the WordNet supersense of its commonest sense, where
  the paper runs a supersense tagger.
- The ancestor keeps its own grammatical relation, so all four channels have one length.

The defaults add two things that `preset=paper` leaves out: a convolution over the words around
the pair, which sees what the path skips and what the parser gets wrong, and a comparison of the
two spans' vectors, since the two sub-paths otherwise meet only in the last hidden layer.
"""

from collections.abc import Sequence
from pathlib import Path

import keras
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.examples import Example
from relation_tf.features.path_featurizer import ROLES, PathFeaturizer
from relation_tf.features.vectors import RMS
from relation_tf.models.layers import DeepPathRNN, Tensor, ZeroBeyondLength, windows
from relation_tf.models.parts import Inputs, drop_whole, embedding
from relation_tf.models.settings import FINITE, WordConfig

_ROLE_LENGTH = 4.0
"""Near the length of a word vector, so that a role is not drowned by its word."""


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(WordConfig):
    depth: int = Field(2, ge=1, le=6, description="Recurrent layers in each channel.")
    word_units: int = Field(200, ge=1, le=2048, description="Units in the word channel.")
    symbol_units: int = Field(
        50, ge=1, le=1024, description="Embedding width and units in the other three channels."
    )
    hidden_units: int = Field(300, ge=1, le=4096, description="Units in the last hidden layer.")
    word_dropout: float = Field(0.1, ge=0, lt=1, description="Dropout of whole word vectors.")
    embedding_dropout: float = Field(0.2, ge=0, lt=1, description="Dropout on the embeddings.")
    recurrent_dropout: float = Field(0.0, ge=0, lt=1, description="Dropout between the layers.")
    pooled_dropout: float = Field(0.3, ge=0, lt=1, description="Dropout on the pooled features.")
    hidden_dropout: float = Field(0.3, ge=0, lt=1, description="Dropout on the last hidden layer.")
    compare_spans: bool = Field(
        True, description="Add the product and the difference of the two spans' vectors."
    )
    path_steps: int = Field(
        0, ge=0, le=64, description="Words kept of a sub-path; 0 fits 98% of the training data."
    )
    context_words: int = Field(
        12, ge=0, le=256, description="Words read around the pair; 0 reads the path alone."
    )
    context_maps: int = Field(150, ge=1, le=2048, description="Feature maps over those words.")


PRESETS = {
    "paper": {
        "depth": 4,
        "context_words": 0,
        "compare_spans": False,
        "hidden_units": 100,
        "word_dropout": 0.0,
        "hidden_dropout": 0.0,
        "batch_size": 32,
        "optimizer": "sgd",
        "learning_rate": 0.1,
        "weight_decay": 2e-5,  # Under SGD, the paper's L2 penalty of 1e-5.
        "margin": 0.0,
        "epochs": 15,
        "reversal": "directed",
        "decoding": "paper",
        "balance": 0.0,
        "negative_bias": False,
    },
}


def fit_featurizer(
    examples: Sequence[Example],
    spacy_model: str,
    vectors: Path | None,
    path_steps: int,
    context_words: int,
) -> PathFeaturizer:
    return PathFeaturizer.fit(examples, spacy_model, vectors, path_steps, context_words)


def build(config: Config, featurizer: PathFeaturizer, label_count: int) -> keras.Model:
    steps, width = featurizer.state.path_steps, featurizer.vectors.width
    inputs = Inputs()

    def dropped(embedded: Tensor) -> Tensor:
        return layers.Dropout(config.embedding_dropout)(embedded)

    def word_vectors(name: str, *shape: int) -> Tensor:
        vectors = inputs.take(name, *shape, width, dtype="float32")
        return dropped(drop_whole(vectors, config.word_dropout))

    def deep_rnn(name: str, units: int) -> keras.Layer:
        return DeepPathRNN(units, config.depth, config.recurrent_dropout, name=name)

    lengths = inputs.take("path_lengths", 2)
    words = word_vectors("words", 2, steps)
    embedded = [
        embedding(channel, len(values), config.symbol_units)(inputs.take(channel, 2, steps))
        for channel, values in featurizer.state.symbols.items()
    ]
    symbols = ops.concatenate(embedded, axis=1)  # [batch, channels * 2 sides, steps, units]
    symbol_lengths = ops.tile(lengths, (1, len(embedded)))
    pools = [  # 4 channels * 2 sides * (depth + 1) pools in all
        deep_rnn("word_rnns", config.word_units)(words, lengths),
        deep_rnn("symbol_rnns", config.symbol_units)(dropped(symbols), symbol_lengths),
    ]

    if config.compare_spans:
        head, tail = words[:, 0, 0], words[:, 1, 0]  # [batch, width]
        pools += [head * tail / RMS, head - tail]

    if reach := config.context_words:
        length = inputs.take("context_length")
        context = word_vectors("context", reach)
        # Fixed codes, not embeddings: the convolution then needs no gradient for its input.
        roles = _ROLE_LENGTH * ops.one_hot(inputs.take("context_roles", reach), len(ROLES))
        context = ZeroBeyondLength()(ops.concatenate([context, roles], axis=-1), length)
        convolution = layers.Dense(config.context_maps, activation="relu", name="convolution")
        maps = ZeroBeyondLength()(convolution(windows(context, 3)), length)  # [batch, reach, maps]
        pools.append(ops.max(maps, axis=1))  # [batch, maps]

    pooled = layers.Dropout(config.pooled_dropout)(ops.concatenate(pools, axis=-1))
    hidden = layers.Dense(config.hidden_units, activation="relu", name="hidden")(pooled)
    return inputs.model(layers.Dropout(config.hidden_dropout)(hidden), label_count, "drnn")
