"""Convolutions of four widths over the words from just before a pair to just after it.

Dligach et al. (2017), "Neural temporal relation extraction", as a baseline of the question
encoder's paper, which gives its widths, its optimizer and its epochs. It departs in these ways:

- Word vectors are spaCy's or the user's, and stay fixed, where Dligach et al. learn them.
- A code on each word says whether it is the head or the tail, in place of tags between the words.
  With `positions`, further marks give its distances to the pair and its place in the parse.
"""

from collections.abc import Sequence
from pathlib import Path

import keras
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.examples import Example
from relation_tf.features.reading_featurizer import ReadingFeaturizer
from relation_tf.features.window_view import WindowView
from relation_tf.models.parts import Embedder, pooled_maps
from relation_tf.models.settings import FINITE, WordConfig, with_default

_WIDTHS = (2, 3, 4, 5)
_LONGEST = 130


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(WordConfig):
    epochs: int = with_default("epochs", 6)
    batch_size: int = with_default("batch_size", 64)
    margin: float = with_default("margin", 0.0)
    margin_words: int = Field(
        2, ge=0, le=512, description="Words read before the first span and after the last."
    )
    positions: bool = Field(
        True,
        description="Mark each word with its distances to the pair and its place in the parse.",
    )
    maps: int = Field(50, ge=1, le=2048, description="Feature maps for each of the four widths.")
    projection: int = Field(
        32, ge=0, le=2048, description="Project word vectors to this width; 0 leaves them whole."
    )
    symbol_units: int = Field(8, ge=1, le=512, description="Embedding width of a mark.")
    hidden_units: int = Field(300, ge=1, le=4096, description="Units in the hidden layer.")
    dropout: float = Field(0.25, ge=0, lt=1, description="Dropout around the hidden layer.")
    word_dropout: float = Field(0.3, ge=0, lt=1, description="Dropout of whole words and marks.")


PRESETS = {
    "paper": {
        "positions": False,
        "maps": 200,
        "projection": 0,
        "word_dropout": 0.0,
        "batch_size": 50,
        "learning_rate": 1e-4,
        "schedule": "constant",
        "weight_decay": 0.01,
        "epochs": 151,
        "patience": 30,
        "reversal": "none",
        "balance": 0.0,
        "negative_bias": False,
    },
}


def fit_featurizer(
    examples: Sequence[Example],
    margin_words: int,
    positions: bool,
    spacy_model: str,
    vectors: Path | None,
) -> ReadingFeaturizer:
    view = WindowView(
        margin_words, _LONGEST, window=0, roles=True, positions=positions, tenses=False
    )
    return ReadingFeaturizer.fit(examples, view, spacy_model, vectors)


def build(config: Config, featurizer: ReadingFeaturizer, label_count: int) -> keras.Model:
    embedder = Embedder(featurizer, config.projection, config.symbol_units, config.word_dropout)
    pooled = ops.relu(pooled_maps(*embedder.sentence(), config.maps, _WIDTHS))
    pooled = layers.Dropout(config.dropout)(pooled)  # [batch, 4 * maps]
    hidden = layers.Dense(config.hidden_units, activation="relu", name="hidden")(pooled)
    return embedder.inputs.model(layers.Dropout(config.dropout)(hidden), label_count, "window_cnn")
