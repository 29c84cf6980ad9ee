"""A sentence encoder whose output is filtered by a "question": the windows around the two spans.

Seki et al. (2022), "CNN-based framework for classifying temporal relations with question encoder".
`question_cnn` encodes the sentence with a convolution, and `question_lstm` with a Bi-LSTM. Every
preset departs from the paper in these ways:

- Word vectors are spaCy's or the user's, and stay fixed.
- A sentence that is too long keeps the words nearest to the spans, so that neither is cut off.
- The question gives a weight to each position of the sentence, and the product sums the encoded
  words by those weights. The sentence's maps are not pooled before that.

Words from a few dozen documents overfit, so the defaults add what `preset=paper` leaves out: marks
on each word for its place beside the pair and in the parse, and each span's tense, aspect, modality
and syntax, which go to the classifier beside the product. Their question also weighs a word by what
it is, through attention, and not by where it stands.
"""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import keras
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.examples import Example
from relation_tf.features.reading_featurizer import ReadingFeaturizer
from relation_tf.features.window_view import WindowView
from relation_tf.models.layers import (
    BiLSTM,
    Convolution,
    SoftmaxWithinLength,
    Tensor,
    WeightedSum,
)
from relation_tf.models.parts import Embedder
from relation_tf.models.settings import FINITE, WordConfig, with_default

_QUESTION_WIDTHS = (3, 4, 5)


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(WordConfig):
    epochs: int = with_default("epochs", 6)
    batch_size: int = with_default("batch_size", 64)
    margin: float = with_default("margin", 0.0)
    sentence_units: int = Field(
        32, ge=1, le=2048, description="The sentence encoder's maps, or units in each direction."
    )
    question_maps: int = Field(
        32, ge=1, le=2048, description="The question encoder's maps for each of three widths."
    )
    window: int = Field(5, ge=1, le=32, description="The question's words on each side of a span.")
    sentence_words: int = Field(130, ge=2, le=512, description="The most words of a sentence.")
    margin_words: int = Field(
        5, ge=0, le=512, description="Words read before the first span and after the last."
    )
    weights: Literal["attention", "positions"] = Field(
        "attention", description="The question weighs a word by what it is, or by where it stands."
    )
    positions: bool = Field(
        True,
        description="Mark each word with its distances to the pair and its place in the parse.",
    )
    tenses: bool = Field(True, description="Add each span's tense, aspect, modality and syntax.")
    projection: int = Field(
        32, ge=0, le=2048, description="Project word vectors to this width; 0 leaves them whole."
    )
    symbol_units: int = Field(8, ge=1, le=512, description="Embedding width of a mark or a cue.")
    hidden_units: int = Field(200, ge=1, le=4096, description="Units in the hidden layer.")
    activation: Literal["relu", "linear"] = Field(
        "relu", description="The activation of the hidden layer."
    )
    dropout: float = Field(0.3, ge=0, lt=1, description="Dropout on the hidden layer.")
    word_dropout: float = Field(0.5, ge=0, lt=1, description="Dropout of whole words and marks.")
    answer_dropout: float = Field(
        0.5, ge=0, lt=1, description="How often training hides the product, and leaves the tenses."
    )


@dataclass(frozen=True, kw_only=True, config=FINITE)
class LstmConfig(Config):
    """The same settings. The class chooses the sentence encoder."""


_PAPER = {
    "margin_words": 130,
    "weights": "positions",
    "positions": False,
    "tenses": False,
    "projection": 0,
    "hidden_units": 2000,
    "activation": "linear",
    "dropout": 0.2,
    "word_dropout": 0.0,
    "batch_size": 32,
    "learning_rate": 2e-5,
    "schedule": "constant",
    "weight_decay": 0.01,
    "epochs": 112,
    "patience": 30,
    "reversal": "none",
    "negative_bias": False,
}
_PAPER_LSTM = {**_PAPER, "sentence_units": 256, "learning_rate": 0.01, "epochs": 50}


def fit_featurizer(
    examples: Sequence[Example],
    margin_words: int,
    sentence_words: int,
    window: int,
    positions: bool,
    tenses: bool,
    spacy_model: str,
    vectors: Path | None,
) -> ReadingFeaturizer:
    view = WindowView(margin_words, sentence_words, window, False, positions, tenses)
    return ReadingFeaturizer.fit(examples, view, spacy_model, vectors)


def build(config: Config, featurizer: ReadingFeaturizer, label_count: int) -> keras.Model:
    embedder = Embedder(featurizer, config.projection, config.symbol_units, config.word_dropout)
    words, length = embedder.sentence()
    if isinstance(config, LstmConfig):
        name, sentence = "question_lstm", BiLSTM(config.sentence_units)(words, length)
    else:
        maps = Convolution(config.sentence_units, 3, name="sentence_encoder", **_small())(words)
        name, sentence = "question_cnn", ops.relu(maps)  # [batch, steps, units]

    size = 2 * config.window + 1
    phrases = embedder.phrases(2 * size + 2 * config.tenses)
    question = _question_encoder(phrases[:, : 2 * size], config.question_maps)

    if config.weights == "positions":
        weights = layers.Dense(config.sentence_words, name="question", **_small())(question)
    else:
        query = layers.Dense(sentence.shape[-1], name="question", **_small())(question)
        weights = SoftmaxWithinLength()(ops.matmul(sentence, query[:, :, None])[:, :, 0], length)
    features = WeightedSum(name="extractor")(sentence, weights, length)  # [batch, units]

    if config.tenses:
        answer = layers.Dropout(config.answer_dropout, noise_shape=(None, 1))(features)
        mentions = [phrases[:, at] for at in (config.window, size + config.window, -2, -1)]
        features = ops.concatenate([answer, *mentions, layers.Flatten()(embedder.cues())], axis=-1)

    hidden = layers.Dense(config.hidden_units, config.activation, name="hidden", **_small())(
        features
    )
    return embedder.inputs.model(
        layers.Dropout(config.dropout)(hidden), label_count, name, **_small()
    )


def _question_encoder(windows: Tensor, maps: int) -> Tensor:
    """[batch, both windows, size] to [batch, 3 * maps]."""
    encoders = (
        Convolution(maps, width, name=f"width_{width}", **_small()) for width in _QUESTION_WIDTHS
    )
    pools = [ops.max(encoder(windows), axis=1) for encoder in encoders]
    return ops.relu(ops.concatenate(pools, axis=-1))


def _small() -> dict[str, object]:
    """PyTorch's starting weights. The paper's rate is too low to outgrow Keras's larger ones."""
    return {"kernel_initializer": keras.initializers.VarianceScaling(1 / 3, distribution="uniform")}


CNN = SimpleNamespace(
    Config=Config, PRESETS={"paper": _PAPER}, fit_featurizer=fit_featurizer, build=build
)
LSTM = SimpleNamespace(
    Config=LstmConfig, PRESETS={"paper": _PAPER_LSTM}, fit_featurizer=fit_featurizer, build=build
)
