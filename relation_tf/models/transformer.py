"""A pretrained encoder, fine-tuned to read a pair.

Soares et al. (2019), "Matching the blanks", mark each span and read the states at the opening
markers. Wu and He (2019), "Enriching pre-trained language model with entity information for
relation classification", read the mean of each span and the first piece. It departs in these ways:

- Markers are pieces that the encoder knows, with learnt vectors added to them and to the span.
  Those vectors show where a span ends, so by default no marker closes it.
- The states are pooled before the last layer, which then runs on these few readers alone.
- In the shared pass the text has no markers. A narrow convolution reads it again for each pair.
- Lower layers learn more slowly, and the tables of pieces and positions stay fixed.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal, Self

import keras
import numpy as np
from keras import layers, ops
from pydantic import Field
from pydantic.dataclasses import dataclass

from relation_tf.errors import RelationError
from relation_tf.examples import Example
from relation_tf.features import encoders
from relation_tf.features.passages import crowds
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.models.encoder import Block, Dropout, Lookup, Norm, Pretrained
from relation_tf.models.markers import Mark, Padding, Places, Pool, Roles, Scan
from relation_tf.models.parts import Inputs
from relation_tf.models.settings import FINITE, TrainingConfig, with_default

_PAIRS_TO_SHARE = 5
"""The pairs in an average passage from which `shared=auto` shares."""
_MARKERS = {"none": 0, "before": 2, "around": 4}
_RATE = 4e-4
_SHARED_RATE = 2.5e-4
_PLENTY = 6000
"""With fewer examples, `_RATE` falls. A passage with n pairs counts as the square root of n."""
_SHARED_DEFAULTS = {"enough_steps": 75, "batch_size": 16, "margin": 0.0, "lowest_rate": 0.6}
_PACES = {"roles": 10, "mark": 10, "logits": 10}
"""How much faster than the encoder's last layer the new layers learn."""
_SHARED_PACES = {"roles": 10, "scan": 10, "logits": 8}


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(TrainingConfig):
    reverses_one_order: ClassVar[bool] = False

    epochs: int = with_default("epochs", 3)
    enough_steps: int = Field(
        225, ge=1, description="Small data is repeated in an epoch, for at most this many steps."
    )
    batch_size: int = Field(
        32, ge=1, le=4096, description="Texts of average length in each step; more if shorter."
    )
    learning_rate: float = Field(
        0.0, ge=0, description="The last layer's peak rate; 0 suits it to the encoder and data."
    )
    weight_decay: float = with_default("weight_decay", 0.0)
    margin: float = with_default("margin", 2.0)
    encoder: str | Path = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A name on the Hugging Face Hub, or a folder.",
    )
    layers: int = Field(0, ge=0, description="Keep this many layers, evenly spaced; 0 keeps all.")
    reader_layers: int = Field(
        1, ge=1, description="How many of the last layers run on the pooled states alone."
    )
    markers: Literal["none", "before", "around"] = Field(
        "before", description="Where a span gets a marker piece; with none, its first piece serves."
    )
    pooling: Literal["spans", "markers"] = Field(
        "markers", description="Read the pair over its spans, or at its markers."
    )
    shared: Literal["auto", "on", "off"] = Field(
        "auto", description="Encode a text once for all its pairs. That changes some defaults."
    )
    scan_units: int = Field(
        128, ge=1, le=2048, description="The width at which the shared pass reads for each pair."
    )
    typed: bool = Field(True, description="Use the spans' types.")
    max_pieces: int = Field(512, ge=16, description="The most word pieces read for a pair.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout in each layer.")
    lowest_rate: float = Field(
        0.4, gt=0, le=1, description="The first layer's share of the rate, under `adamw`."
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="Of training's matrix products; `auto` asks the processor."
    )

    def __post_init__(self) -> None:
        folder = Path(self.encoder).expanduser()
        is_folder = self.encoder and folder.is_dir()
        object.__setattr__(self, "encoder", folder if is_folder else str(self.encoder))
        encoder = encoders.find(self.encoder)
        if self.layers > encoder.depth:
            raise RelationError(f"The encoder has {encoder.depth} layers. Set layers no higher.")
        if self.reader_layers > (kept := self.layers or encoder.depth):
            raise RelationError(f"The model has {kept} layers. Set reader_layers no higher.")
        object.__setattr__(self, "max_pieces", min(self.max_pieces, encoder.positions))

    def suited_to(self, examples: Sequence[Example]) -> Self:
        shares = 1 / np.array(crowds(examples))  # Each example's share of its passage.
        crowded = len(shares) >= _PAIRS_TO_SHARE * round(shares.sum())
        shared = self.shared == "on" or (self.shared == "auto" and crowded)
        smallness = min(1, np.sqrt(shares).sum() / _PLENTY) ** (1 / 3)
        rate = (_SHARED_RATE if shared else _RATE * smallness) / _bulk(encoders.find(self.encoder))
        return replace(
            TrainingConfig.suited_to(self, examples).with_defaults(
                **_SHARED_DEFAULTS if shared else {}
            ),
            shared="on" if shared else "off",
            learning_rate=self.learning_rate or float(f"{rate:.2g}"),
        )

    def steps_in_epoch(self, steps_in_pass: int) -> int:
        return max(steps_in_pass, min(2 * steps_in_pass + 30, self.enough_steps))


@dataclass(frozen=True, kw_only=True, config=FINITE)
class StudentConfig(Config):
    """For `distill`."""

    epochs: int = with_default("epochs", 2)
    copies: int = Field(5, ge=0, le=100, description="Copies of each text, with other mentions.")
    temperature: float = Field(2.0, ge=1, le=20, description="Softens the teacher's probabilities.")


PRESETS = {
    "paper": {
        "shared": "off",
        "markers": "around",
        "typed": False,
        "reversal": "none",
        "learning_rate": 3e-5,
        "lowest_rate": 1.0,
        "batch_size": 64,
        "epochs": 10,
        "margin": 0.0,
        "enough_steps": 1,
        "balance": 0.0,
        "negative_bias": False,
    },
}


def fit_featurizer(
    examples: Sequence[Example],
    encoder: str | Path,
    shared: str,
    markers: str,
    typed: bool,
    max_pieces: int,
) -> PieceFeaturizer:
    cutter = encoders.find(encoder).cutter()
    inserted = [] if shared == "on" else cutter.markers()[: _MARKERS[markers]]
    return PieceFeaturizer.fit(examples, cutter, shared == "on", inserted, max_pieces, typed)


def build(config: Config, featurizer: PieceFeaturizer, label_count: int) -> keras.Model:
    encoder, layout = encoders.find(config.encoder), featurizer.layout
    pretrained, width = Pretrained.of(encoder), encoder.width
    spread = float(pretrained.pieces.std())
    blocks, dropout = blocks_of(config, pretrained), layers.Dropout(config.dropout)
    inputs = Inputs()
    pieces, length = inputs.take("pieces", None), inputs.take("length")
    spans, types = inputs.take("spans", 4), inputs.take("types", 2)
    padding = Padding()(pieces, length)

    roles = Roles(len(layout.types), width, spread / 2)(types)  # [pairs, 2, width]
    text = ops.reshape(Lookup(pretrained, layout.max_pieces)(pieces), (-1, width))
    if not layout.shared:
        text = Mark(width, spread / 4)(text, pieces, spans, roles)
    text = Norm(pretrained.norm, "", "norm")(text)  # [rows * steps, width]
    text = words = Dropout(config.dropout, width)(text)
    for block in blocks[: -config.reader_layers]:
        text = block(text, text, padding)

    readers = 3 if config.pooling == "spans" else 2
    read = Pool(config.pooling == "spans")(text, pieces, spans)  # [pairs * readers, width]
    if layout.shared:
        roles = ops.pad(roles, ((0, 0), (0, readers - 2), (0, 0)))
        read += ops.reshape(roles, (-1, width)) / (2 * spread)  # To the scale of the states.
    for block in blocks[-config.reader_layers :]:
        read = block(read, text, padding)
    pair = dropout(ops.reshape(read, (-1, readers * width)))
    if layout.shared:
        seen, places = ops.concatenate([text, words], axis=-1), Places()(pieces, spans)
        signs = Scan(config.scan_units)(seen, pair, places, padding)
        pair = ops.concatenate([pair, dropout(signs)], axis=-1)

    network = inputs.model(pair, label_count, "transformer", kernel_initializer="zeros")
    for name, pace in (_SHARED_PACES if layout.shared else _PACES).items():
        network.get_layer(name).pace = pace * _bulk(encoder) ** 0.5
    return network


def _bulk(encoder: encoders.Encoder) -> float:
    """How many times lower than the default encoder's its rate should be."""
    return float(max(1, (encoder.width / 384) ** 2) * max(1, encoder.depth / 6) ** 0.5)


def blocks_of(config: Config, pretrained: Pretrained) -> list[Block]:
    depth = len(pretrained.blocks)
    kept = np.linspace(0, depth, config.layers or depth, endpoint=False).astype(int)
    paces = np.geomspace(1, config.lowest_rate, len(kept))[::-1]
    half = config.precision == "bfloat16" or (config.precision == "auto" and _has_bfloat16())
    blocks = []
    for at, pace in zip(kept, paces, strict=True):
        block = Block(pretrained.blocks[at], pretrained.heads, config.dropout, half, f"block_{at}")
        block.pace = float(pace)
        blocks.append(block)
    return blocks


def _has_bfloat16() -> bool:
    """Without instructions for it, bfloat16 is far slower than float32."""
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "avx512_bf16" in processor.read_text()
