"""A pretrained encoder's layers, laid out for a CPU.

keras-hub loads the weights. These layers then use them as plain two-dimensional matrix products,
which TensorFlow trains fastest and LiteRT runs in int8.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from safetensors import safe_open

from relation_tf.errors import RelationError, excerpt
from relation_tf.features.encoders import Encoder
from relation_tf.models.layers import Tensor

Weights = Mapping[str, NDArray[np.float32]]

_EPSILON = 1e-7
_MASKS = 500


@dataclass(frozen=True)
class Pretrained:
    pieces: NDArray[np.float32]
    positions: NDArray[np.float32]
    norm: Weights
    blocks: list[Weights]
    heads: int

    @classmethod
    def of(cls, encoder: Encoder) -> Pretrained:
        import keras_hub

        try:
            backbone = keras_hub.models.Backbone.from_preset(str(encoder.folder))
        except Exception as error:  # safetensors raises a class that derives from nothing else.
            raise RelationError(
                f"The weights in {encoder.folder} do not load ({excerpt(str(error))}). Fetch or "
                "save the encoder again."
            ) from None
        every = {weight.path: weight for weight in backbone.weights}

        def under(pattern: str) -> Weights:
            found = ((re.search(pattern, path), weight) for path, weight in every.items())
            return {match.string[match.end() :]: weight.numpy() for match, weight in found if match}

        (positions,) = under("(^|/)position_embedding/").values()
        for segments in under("segment_embedding/").values():
            positions = positions + segments[0]
        if encoder.config["model_type"] == "roberta":  # keras-hub leaves its one segment out.
            with safe_open(encoder.weights, "np") as file:
                for name in file.keys():  # noqa: SIM118
                    if name.endswith("token_type_embeddings.weight"):
                        positions = positions + file.get_tensor(name)[0]
        return cls(
            backbone.token_embedding.embeddings.numpy(),
            positions,
            under("embeddings_layer_norm/"),
            [under(f"transformer_layer_{at}/") for at in range(backbone.num_layers)],
            backbone.num_heads,
        )


class Seeded(keras.Layer):
    """A layer whose weights start from given values."""

    def weight(self, name: str, values: Any, trainable: bool = True) -> keras.Variable:
        start = np.asarray(values, np.float32)
        return self.add_weight(
            start.shape, lambda shape, dtype: start, trainable=trainable, name=name
        )


class Lookup(Seeded):
    """[rows, steps] to [rows, steps, width]. The tables, half of all weights, stay fixed."""

    def __init__(self, pretrained: Pretrained, max_pieces: int) -> None:
        super().__init__(name="lookup")
        self.pieces = self.weight("pieces", pretrained.pieces, trainable=False)
        self.positions = self.weight("positions", pretrained.positions[:max_pieces], False)

    def call(self, pieces: Tensor) -> Tensor:
        places = tf.range(tf.shape(pieces)[1])
        return tf.gather(self.pieces.value, pieces) + tf.gather(self.positions.value, places)


class Norm(Seeded):
    def __init__(self, weights: Weights, prefix: str, name: str) -> None:
        super().__init__(name=name)
        self.scale = self.weight("scale", weights[f"{prefix}gamma"])
        self.shift = self.weight("shift", weights[f"{prefix}beta"])

    def call(self, states: Tensor, training: bool = False) -> Tensor:
        unit = _standardized_with_gradient(states) if training else _standardized(states)[0]
        return tf.nn.bias_add(unit * self.scale, self.shift)


def _standardized(states: Tensor) -> tuple[Tensor, Tensor]:
    centred = states - tf.reduce_mean(states, -1, keepdims=True)
    factor = tf.math.rsqrt(tf.reduce_mean(centred * centred, -1, keepdims=True) + _EPSILON)
    return centred * factor, factor


@tf.custom_gradient  # type: ignore[untyped-decorator]
def _standardized_with_gradient(states: Tensor) -> tuple[Tensor, Any]:
    """The gradient by hand takes half the passes of the automatic one."""
    unit, factor = _standardized(states)

    def gradient(upstream: Tensor) -> Tensor:
        along = tf.reduce_mean(upstream * unit, -1, keepdims=True)
        return (upstream - tf.reduce_mean(upstream, -1, keepdims=True) - unit * along) * factor

    return unit, gradient


@tf.custom_gradient  # type: ignore[untyped-decorator]
def _gelu_with_gradient(states: Tensor) -> tuple[Tensor, Any]:
    """GELU in its tanh form, which is within 0.0005 of it, written as a sigmoid."""
    cubic = states * states * 0.0713548
    gate = tf.sigmoid(states * (cubic + 1.5957691))

    def gradient(upstream: Tensor) -> Tensor:
        slope = tf.raw_ops.SigmoidGrad(y=gate, dy=states * (cubic * 3 + 1.5957691))
        return upstream * (gate + slope)

    return states * gate, gradient


class Dropout(keras.Layer):
    """Each row of [rows, width] draws a mask from a stock, since random numbers are slow."""

    def __init__(self, rate: float, width: int) -> None:
        super().__init__()
        kept = np.arange(_MASKS) >= int(rate * _MASKS)
        units = [np.random.permutation(kept) / kept.mean() for _ in range(width)]
        self.masks, self.seeds = np.stack(units, 1, dtype=np.float32), keras.random.SeedGenerator()

    def call(self, states: Tensor, training: bool = False) -> Tensor:
        if not training:
            return states
        drawn = keras.random.randint((tf.shape(states)[0],), 0, _MASKS, seed=self.seeds)
        return states * tf.gather(self.masks, drawn)


class Linear(Seeded):
    """With `half`, training multiplies in bfloat16. The weights and all else stay in float32."""

    def __init__(self, kernel: Any, bias: Any, half: bool, name: str) -> None:
        super().__init__(name=name)
        self.half = half
        self.kernel = self.weight("kernel", kernel.reshape(-1, bias.size))
        self.bias = self.weight("bias", bias.ravel())

    def call(self, states: Tensor, training: bool = False) -> Tensor:
        kind = tf.bfloat16 if training and self.half else tf.float32
        product = tf.matmul(tf.cast(states, kind), tf.cast(self.kernel, kind))
        return tf.nn.bias_add(tf.cast(product, tf.float32), self.bias)


class Block(keras.Layer):
    """One layer of the encoder, in which `states` attend to `text`, which may be the same.

    Both are [rows * count, width]. `padding` is added to the attention scores.
    """

    def __init__(self, weights: Weights, heads: int, dropout: float, half: bool, name: str) -> None:
        super().__init__(name=name)
        self.heads = heads
        self.size = weights["self_attention_layer_norm/beta"].size // heads

        def linear(name: str, path: str) -> Linear:
            return Linear(weights[f"{path}/kernel"], weights[f"{path}/bias"], half, name)

        self.query, self.key, self.value, self.merge = (
            linear(name, f"self_attention_layer/{name}")
            for name in ("query", "key", "value", "attention_output")
        )
        self.widen = linear("widen", "feedforward_intermediate_dense")
        self.narrow = linear("narrow", "feedforward_output_dense")
        self.first_norm = Norm(weights, "self_attention_layer_norm/", "first_norm")
        self.second_norm = Norm(weights, "feedforward_layer_norm/", "second_norm")
        self.dropout = Dropout(dropout, heads * self.size)
        self.built = True

    def compute_output_spec(self, states: Tensor, text: Tensor, padding: Tensor) -> Tensor:
        return keras.KerasTensor(states.shape)

    def call(self, states: Tensor, text: Tensor, padding: Tensor, training: bool = False) -> Tensor:
        rows = tf.shape(padding)[0]

        def by_head(flat: Tensor) -> Tensor:  # [rows, heads, count, size]
            return tf.transpose(tf.reshape(flat, (rows, -1, self.heads, self.size)), (0, 2, 1, 3))

        queries = by_head(self.query(states) * self.size**-0.5)
        scores = tf.matmul(queries, by_head(self.key(text)), transpose_b=True)
        read = tf.matmul(tf.nn.softmax(scores + padding), by_head(self.value(text)))
        read = tf.reshape(tf.transpose(read, (0, 2, 1, 3)), (-1, self.heads * self.size))
        states = self.first_norm(states + self.dropout(self.merge(read)))
        wide = (_gelu_with_gradient if training else tf.nn.gelu)(self.widen(states))
        return self.second_norm(states + self.dropout(self.narrow(wide)))
