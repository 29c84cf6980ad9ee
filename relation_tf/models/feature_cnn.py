"""A convolutional network over a sentence, or over the fields that PKDE4J extracts from it.

"An application of convolutional neural networks with salient features for relation classification"
(2019). Every preset departs from the paper in these ways:

- Word vectors are spaCy's or the user's, and stay fixed. Frequent words also get a small
  embedding that is learnt.
- Fields that the data lacks are derived from spaCy's parse.
- Classes are balanced by drawing rare ones more often, so no example is thrown away.

The defaults read the sentence with the two names blinded, and mark each word with its distance to
both and its place in the parse. The verb, negation, voice, triggers and types go through a dense
layer beside the pooled maps, and a hidden layer joins the two. `preset=paper` has none of that.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import keras
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.examples import Example
from relation_tf.features.field_view import PHRASES, FieldView
from relation_tf.features.reading_featurizer import ReadingFeaturizer
from relation_tf.models.parts import Embedder, pooled_maps
from relation_tf.models.settings import FINITE, WordConfig, with_default

_WIDTHS = (3, 4, 5)


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(WordConfig):
    epochs: int = with_default("epochs", 8)
    batch_size: int = with_default("batch_size", 64)
    margin: float = with_default("margin", 0.0)
    balance: float = with_default("balance", 0.5)
    group: int = Field(
        0, ge=0, le=5, description="The paper's feature group; 0 is the sentence with cues."
    )
    blind: bool = Field(True, description="Hide the two names in the sentence.")
    positions: bool = Field(
        True,
        description="Mark each word with its distances to the pair and its place in the parse.",
    )
    characters: int = Field(0, ge=0, description="Cut the input to this length; 0 does not cut.")
    maps: int = Field(64, ge=1, le=4096, description="Feature maps for each of the three widths.")
    activation: Literal["relu", "leaky_relu", "sigmoid", "tanh"] = Field(
        "relu", description="The activation of the maps."
    )
    projection: int = Field(
        64, ge=0, le=2048, description="Project word vectors to this width; 0 leaves them whole."
    )
    symbol_units: int = Field(16, ge=1, le=512, description="Embedding width of a mark or a cue.")
    hidden_units: int = Field(
        200, ge=0, le=4096, description="Units in the hidden layer; 0 leaves it out."
    )
    dropout: float = Field(0.5, ge=0, lt=1, description="Dropout on the pooled maps and the cues.")
    word_dropout: float = Field(0.2, ge=0, lt=1, description="Dropout of whole words and marks.")
    l2: float = Field(0.0, ge=0, description="The L2 penalty on the maps' and outputs' weights.")


PRESETS = {
    "paper": {
        "group": 2,
        "blind": False,
        "positions": False,
        "characters": 256,
        "maps": 300,
        "projection": 0,
        "hidden_units": 0,
        "word_dropout": 0.0,
        "l2": 1e-4,
        "batch_size": 32,
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "weight_decay": 0.0,
        "epochs": 500,
        "balance": 1.0,
        "reversal": "none",
        "negative_bias": False,
    },
}


def fit_featurizer(
    examples: Sequence[Example],
    group: int,
    blind: bool,
    positions: bool,
    characters: int,
    spacy_model: str,
    vectors: Path | None,
) -> ReadingFeaturizer:
    view = FieldView(group, blind, positions, characters)
    return ReadingFeaturizer.fit(examples, view, spacy_model, vectors)


def build(config: Config, featurizer: ReadingFeaturizer, label_count: int) -> keras.Model:
    penalty = keras.regularizers.L2(config.l2) if config.l2 else None
    embedder = Embedder(featurizer, config.projection, config.symbol_units, config.word_dropout)
    pools = pooled_maps(*embedder.sentence(), config.maps, _WIDTHS, kernel_regularizer=penalty)
    features = layers.Activation(config.activation)(pools)

    if not config.group:
        cues = [embedder.phrases(len(PHRASES)), embedder.cues()]
        flat = ops.concatenate([layers.Flatten()(each) for each in cues], axis=-1)
        dense = layers.Dense(2 * config.maps, activation="relu", name="cue_layer")(flat)
        features = ops.concatenate([features, dense], axis=-1)  # [batch, 5 * maps]

    features = layers.Dropout(config.dropout)(features)
    if config.hidden_units:
        features = layers.Dense(config.hidden_units, activation="relu", name="hidden")(features)
    return embedder.inputs.model(features, label_count, "feature_cnn", kernel_regularizer=penalty)
