"""A pretrained encoder, fine-tuned with a marker at each span."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import keras
import numpy as np
from keras import layers, ops
from pydantic import AfterValidator, Field
from pydantic.dataclasses import dataclass

from relation_tf.errors import RelationError
from relation_tf.examples import Example
from relation_tf.features import encoders
from relation_tf.features.passages import passage_of
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.models.encoder import Block, Lookup, Norm, Pretrained
from relation_tf.models.markers import Focus, Mark, Padding, Places, Pool, Roles, Scan
from relation_tf.models.parts import Inputs
from relation_tf.models.settings import FINITE, TrainingConfig, with_default

_PAIRS_TO_SHARE = 5


def _folder_or_name(encoder: str | Path) -> str | Path:
    folder = Path(encoder).expanduser()
    return folder if folder.is_dir() else str(encoder)


@dataclass(frozen=True, kw_only=True, config=FINITE)
class Config(TrainingConfig):
    reverses_one_order: ClassVar[bool] = False

    epochs: int = with_default("epochs", 3)
    batch_size: int = with_default("batch_size", 32)
    learning_rate: float = with_default("learning_rate", 2e-4)
    weight_decay: float = with_default("weight_decay", 0.0)
    margin: float = with_default("margin", 0.0)
    encoder: Annotated[str | Path, AfterValidator(_folder_or_name)] = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A name on the Hugging Face Hub, or a folder.",
    )
    layers: int = Field(0, ge=0, description="Keep this many layers, evenly spaced; 0 keeps all.")
    reader_layers: int = Field(1, ge=1, description="The top layers that run only at the pair.")
    pooling: Literal["markers", "spans"] = Field(
        "spans", description="Read the pair at its markers, or over its spans."
    )
    shared: Literal["auto", "on", "off"] = Field(
        "auto", description="Encode a text once for all its pairs."
    )
    typed: bool = Field(True, description="Give the spans' types to the markers.")
    max_pieces: int = Field(512, ge=16, description="The most word pieces read for a pair.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout in each layer.")
    layer_decay: float = Field(0.9, gt=0, le=1, description="Each layer's rate against the next.")
    fresh_rate: float = 10.0
    dense_rate: float = 2.0
    levitate: bool = False
    scan: int = 128
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="Of training's matrix products."
    )


@dataclass(frozen=True, kw_only=True, config=FINITE)
class StudentConfig(Config):
    """For `distill`."""

    copies: int = Field(5, ge=0, le=100, description="Copies of each text, with other mentions.")
    temperature: float = Field(2.0, ge=1, le=20, description="Softens the teacher's probabilities.")


PRESETS = {"paper": {"pooling": "markers"}}


def fit_featurizer(
    examples: Sequence[Example], encoder: str | Path, shared: str, typed: bool, max_pieces: int
) -> PieceFeaturizer:
    found = encoders.find(encoder)
    if shared == "auto":
        passages = {passage_of(example).text for example in examples}
        shared = "on" if len(examples) >= _PAIRS_TO_SHARE * len(passages) else "off"
    limit = min(max_pieces, found.positions)
    return PieceFeaturizer.fit(examples, found.cutter, shared == "on", limit, typed)


def build(config: Config, featurizer: PieceFeaturizer, label_count: int) -> keras.Model:
    pretrained, layout = Pretrained.of(encoders.find(config.encoder)), featurizer.layout
    width, spread = pretrained.pieces.shape[1], float(pretrained.pieces[:30000].std())
    readers = 3 if config.pooling == "spans" else 2
    blocks = _blocks(config, pretrained)
    inputs = Inputs()
    pieces, length = inputs.take("pieces", None), inputs.take("length")
    spans, types = inputs.take("spans", 4), inputs.take("types", 2)

    padding, pool = Padding()(pieces, length), Pool(config.pooling == "spans")
    roles = Roles(len(layout.types), width, spread / 2)(types)
    text = Lookup(pretrained, layout.max_pieces)(pieces)
    text = ops.reshape(text, (-1, width))  # [rows * steps, width]
    if not layout.shared:
        text = Mark(width, spread / 4)(text, pieces, spans, roles)
    norm, dropout = Norm(pretrained.norm, "", "norm"), layers.Dropout(config.dropout)
    read = None
    if layout.shared:
        roles = ops.pad(roles, ((0, 0), (0, readers - 2), (0, 0)))
        roles = ops.reshape(roles, (-1, width))
        if config.levitate:
            read = dropout(norm(pool(text, pieces, spans) + roles))
        places = Places()(pieces, spans)
    text = dropout(norm(text))

    for at, block in enumerate(blocks):
        bias = padding
        if layout.shared and (config.levitate or at >= len(blocks) - config.reader_layers):
            focus = Focus(places.shape[-1], readers, pretrained.heads, f"focus_{at}")
            focus.pace = 10 * config.fresh_rate
            bias = focus(places, padding)
        if at >= len(blocks) - config.reader_layers:
            if read is None:
                read = pool(text, pieces, spans)
                read = read + 10 * roles if layout.shared else read
            (read,) = block(text, [read], [bias])
        elif read is None:
            (text,) = block(text, [text], [padding])
        else:
            text, read = block(text, [text, read], [padding, bias])

    pair = dropout(ops.reshape(read, (-1, readers * width)))
    if layout.shared:
        if config.scan:
            scanned = Scan(config.scan, name="scan")(text, pair, places, padding)
            pair = ops.concatenate([pair, dropout(scanned)], axis=-1)
        pair = dropout(layers.Dense(width, activation="relu", name="hidden")(pair))
    network = inputs.model(pair, label_count, "transformer", kernel_initializer="zeros")
    for layer in network.layers:
        if layer.name in ("roles", "mark"):
            layer.pace = config.fresh_rate
        if layer.name in ("hidden", "scan", "logits"):
            layer.pace = config.dense_rate
    return network


def _blocks(config: Config, pretrained: Pretrained) -> list[Block]:
    depth = len(pretrained.blocks)
    if config.layers > depth:
        raise RelationError(f"The encoder has {depth} layers. Set layers to {depth} or fewer.")
    kept = np.linspace(0, depth, config.layers or depth, endpoint=False).astype(int)
    half = config.precision == "bfloat16" or (config.precision == "auto" and _has_bfloat16())
    blocks = []
    for at, source in enumerate(kept):
        weights = pretrained.blocks[source]
        block = Block(weights, pretrained.heads, config.dropout, half, f"block_{at}")
        block.pace = config.layer_decay ** (len(kept) - 1 - at)
        blocks.append(block)
    return blocks


def _has_bfloat16() -> bool:
    """Without instructions for it, bfloat16 is far slower than float32."""
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "avx512_bf16" in processor.read_text()
