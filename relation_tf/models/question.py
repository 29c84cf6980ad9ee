"""A sentence encoder whose output is filtered by a "question": the windows around the two spans.

Seki et al. (2022), "CNN-based framework for classifying temporal relations with question encoder".
`question_cnn` encodes the sentence with a convolution, and `question_lstm` with a Bi-LSTM. Every
preset departs from the paper in these ways:

- Word vectors are spaCy's or the user's, and stay fixed.
- A sentence that is too long keeps the words nearest to the spans, so that neither is cut off.
- The paper leaves two things open. Each span's window is pooled apart, since one pool over both
  could not tell the head from the tail. The product is of the question, as a column, with the
  pooled sentence, as a row.

Words from a few dozen documents overfit, so the defaults add what `preset=paper` leaves out: marks
on each word for its place beside the pair and in the parse, and each span's tense, aspect, modality
and syntax, which go to the classifier beside the product.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import keras
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.errors import RelationError
from relation_tf.examples import Example
from relation_tf.features.reading_featurizer import ReadingFeaturizer
from relation_tf.features.window_view import WindowView
from relation_tf.models.layers import BiLSTM, Convolution, MaxWithinLength, Tensor
from relation_tf.models.parts import Embedder, drop_whole, pooled_maps
from relation_tf.models.settings import FINITE, WordConfig, with_default

_QUESTION_WIDTHS = (3, 4, 5)
_MOST_WEIGHTS = 10**8


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(WordConfig):
    epochs: int = with_default("epochs", 8)
    batch_size: int = with_default("batch_size", 64)
    margin: float = with_default("margin", 0.0)
    sentence_units: int = Field(
        32, ge=1, le=512, description="The sentence encoder's maps, or units in each direction."
    )
    question_maps: int = Field(
        32, ge=1, le=512, description="The question's size, and its maps for each of three widths."
    )
    window: int = Field(5, ge=1, le=32, description="The question's words on each side of a span.")
    sentence_words: int = Field(130, ge=2, le=512, description="The most words of a sentence.")
    margin_words: int = Field(
        5, ge=0, le=512, description="Words read before the first span and after the last."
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
    hidden_units: int = Field(200, ge=1, le=2048, description="Units in the hidden layer.")
    activation: Literal["relu", "linear"] = Field(
        "relu", description="The activation of the hidden layer."
    )
    dropout: float = Field(0.3, ge=0, lt=1, description="Dropout on the hidden layer.")
    word_dropout: float = Field(0.65, ge=0, lt=1, description="Dropout of whole words and marks.")
    product_dropout: float = Field(
        0.5, ge=0, lt=1, description="How often training hides the product, and leaves the tenses."
    )


_PAPER = {
    "margin_words": 130,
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
    "patience": 10,
    "reversal": "none",
    "balance": 0.0,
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


def build(
    name: str, config: Config, featurizer: ReadingFeaturizer, label_count: int
) -> keras.Model:
    embedder = Embedder(featurizer, config.projection, config.symbol_units, config.word_dropout)
    words, length = embedder.sentence()  # [batch, steps, size]
    if name == "question_lstm":
        sentence = MaxWithinLength()(BiLSTM(config.sentence_units)(words, length), length)
    else:
        sentence = ops.relu(pooled_maps(words, length, config.sentence_units, [3], **_small()))

    size = 2 * config.window + 1
    phrases = embedder.phrases(2 * size + 2 * config.tenses)
    windows = [phrases[:, :size], phrases[:, size : 2 * size]]
    question = _question_encoder(windows, config.question_maps)  # [batch, maps]

    product = ops.matmul(question[:, :, None], sentence[:, None, :])  # [batch, maps, units]
    features = layers.Flatten(name="extractor")(product)

    if config.tenses:
        features = drop_whole(features, config.product_dropout)
        mentions = [phrases[:, at] for at in (config.window, size + config.window, -2, -1)]
        cues = layers.Flatten()(embedder.cues())
        features = ops.concatenate([features, *mentions, cues], axis=-1)

    if features.shape[-1] * config.hidden_units > _MOST_WEIGHTS:
        raise RelationError(
            "The hidden layer would pass the limit of 100 million weights. Lower sentence_units, "
            "question_maps or hidden_units."
        )
    classifier = layers.Dense(config.hidden_units, config.activation, name="hidden", **_small())
    hidden = layers.Dropout(config.dropout)(classifier(features))
    return embedder.inputs.model(hidden, label_count, name, **_small())


def _question_encoder(windows: Sequence[Tensor], maps: int) -> Tensor:
    pools = []
    for width in _QUESTION_WIDTHS:
        encoder = Convolution(maps, width, name=f"question_width_{width}", **_small())
        pools += [ops.max(encoder(window), axis=1) for window in windows]
    merged = ops.relu(ops.concatenate(pools, axis=-1))  # [batch, 3 widths * 2 windows * maps]
    return layers.Dense(maps, name="question", **_small())(merged)


def _small() -> dict[str, object]:
    """Starts the weights as PyTorch does: at the paper's low rate, much of the start remains."""
    return {"kernel_initializer": keras.initializers.VarianceScaling(1 / 3, distribution="uniform")}


def _architecture(name: str, paper: Mapping[str, object]) -> SimpleNamespace:
    return SimpleNamespace(
        Config=Config,
        PRESETS={"paper": paper},
        fit_featurizer=fit_featurizer,
        build=partial(build, name),
    )


CNN = _architecture("question_cnn", _PAPER)
LSTM = _architecture("question_lstm", _PAPER_LSTM)
