"""Layers that read padded sequences. Each takes lengths, since a server may pad with anything."""

from typing import Any

import keras
import tensorflow as tf
from keras import ops

Tensor = Any
Shape = tuple[int | None, ...]

_NEVER_THE_MAXIMUM = -1e9


class DeepPathRNN(keras.layers.Layer):
    """Several deep recurrent networks side by side, max-pooled over their inputs and every layer.

    Layer i at step t computes, with no cross term in the first layer,

        h[i, t] = relu(W_in h[i-1, t] + W_cross h[i-1, t-1] + W_rec h[i, t-1] + b)

    The networks share no weights. They run as one batched product, unrolled, because paths are so
    short that separate `SimpleRNN` layers would spend their time starting operations.
    """

    def __init__(self, units: int, depth: int, dropout: float, **options: Any) -> None:
        super().__init__(**options)
        self.units, self.depth = units, depth
        self.dropout = keras.layers.Dropout(dropout)

    def build(self, paths_shape: Shape) -> None:
        _, networks, steps, width = paths_shape

        def kernel(name: str, inputs: Any, variance: float) -> keras.Variable:
            # Keras counts the leading axis into the fan-in, so scale that back out.
            initializer = keras.initializers.VarianceScaling(variance * (networks or 1))
            return self.add_weight((networks, inputs, self.units), initializer, name=name)

        self.input_kernels = [
            kernel(f"input_and_cross_kernel_{layer}", 2 * self.units, 1.0)
            if layer
            else kernel("input_kernel", width, 1.0)
            for layer in range(self.depth)
        ]
        self.recurrent_kernels = [
            kernel(f"recurrent_kernel_{layer}", self.units, 0.25)
            for layer in range(self.depth)
            if steps != 1  # Keras warns of a weight that gets no gradient.
        ]
        self.biases = [
            self.add_weight((networks, 1, self.units), "zeros", name=f"bias_{layer}")
            for layer in range(self.depth)
        ]

    def call(self, paths: Tensor, lengths: Tensor, training: bool = False) -> Tensor:
        """`paths` is [batch, networks, steps, width], and `lengths` is [batch, networks]."""
        _, networks, steps, _ = paths.shape
        below = ops.transpose(paths, (1, 2, 0, 3))  # [networks, steps, batch, width]
        beyond = ops.arange(steps)[:, None, None] >= ops.transpose(lengths)[:, None, :, None]
        padding = ops.cast(beyond, below.dtype) * _NEVER_THE_MAXIMUM
        pools = [ops.max(below + padding, axis=1)]
        states: list[Tensor] = []
        for layer in range(self.depth):
            if layer:
                states = [self.dropout(state, training=training) for state in states]
                crossed = zip(states, [ops.zeros_like(states[0]), *states[:-1]], strict=True)
                below = ops.stack([ops.concatenate(pair, axis=-1) for pair in crossed], axis=1)
            flat = ops.reshape(below, (networks, -1, below.shape[-1]))
            driven = ops.matmul(flat, self.input_kernels[layer]) + self.biases[layer]
            states = []
            for drive in ops.split(driven, steps, axis=1):  # [networks, batch, units]
                if states:
                    drive += ops.matmul(states[-1], self.recurrent_kernels[layer])
                states.append(ops.relu(drive))
            pools.append(ops.max(ops.stack(states, axis=1) + padding, axis=1))
        pooled = ops.transpose(ops.concatenate(pools, axis=-1), (1, 0, 2))
        return ops.reshape(pooled, (-1, networks * pooled.shape[-1]))

    def compute_output_shape(self, paths_shape: Any) -> Shape:
        batch, networks, _, width = paths_shape
        return batch, networks * (width + self.depth * self.units)


class ZeroBeyondLength(keras.layers.Layer):
    """Sets the steps of [batch, steps, width] past each row's length to zero."""

    def call(self, sequence: Tensor, length: Tensor) -> Tensor:
        return sequence * _within(sequence, length)

    def compute_output_shape(self, sequence_shape: Any) -> Shape:
        return tuple(sequence_shape)


class Convolution(keras.layers.Conv1D):
    """`Conv1D` with an output for each step, computed as one product whose parts are then shifted.

    oneDNN's convolution takes forty times as long for a single short row. It does train faster,
    unless the input is wider than the product.
    """

    def __init__(self, maps: int, width: int, **options: Any) -> None:
        super().__init__(maps, width, padding="same", **options)

    def call(self, sequence: Tensor, training: bool = False) -> Tensor:
        width, size, maps = self.kernel.shape
        if training and size <= width * maps:
            return super().call(sequence)
        kernel = ops.reshape(ops.transpose(self.kernel, (1, 0, 2)), (size, width * maps))
        parts = ops.split(ops.matmul(sequence, kernel), width, axis=-1)  # [batch, steps, maps] each
        shifted = [
            ops.pad(part, ((0, 0), (width - 1 - at, at), (0, 0))) for at, part in enumerate(parts)
        ]
        total = sum(shifted[1:], shifted[0])
        return total[:, width // 2 : -((width - 1) // 2) or None] + self.bias


class MaxWithinLength(keras.layers.Layer):
    """[batch, steps, width] to [batch, width]: the maximum over each row's own steps, or 0."""

    def call(self, sequence: Tensor, length: Tensor) -> Tensor:
        within = _within(sequence, length)
        return ops.max(sequence + (1 - within) * _NEVER_THE_MAXIMUM, axis=1) * within[:, 0]

    def compute_output_shape(self, sequence_shape: Any) -> Shape:
        return sequence_shape[0], sequence_shape[2]


class BiLSTM(keras.layers.Layer):
    """Reads each row's own steps both ways, and gives every step's output or the two last.

    Each row is turned round within its length, so padding always comes last and needs no mask.
    """

    def __init__(self, units: int, every_step: bool = True) -> None:
        super().__init__()
        self.units, self.every_step = units, every_step
        # cuDNN's operation would not run on a server without a GPU.
        self.onward, self.backward = (
            keras.layers.LSTM(units, return_sequences=True, use_cudnn=False) for _ in range(2)
        )

    def build(self, sequence_shape: Shape) -> None:
        self.onward.build(sequence_shape)
        self.backward.build(sequence_shape)

    def call(self, sequence: Tensor, length: Tensor) -> Tensor:
        def turned(steps: Tensor) -> Tensor:
            return tf.reverse_sequence(steps, length, seq_axis=1, batch_axis=0)

        onward, backward = self.onward(sequence), self.backward(turned(sequence))
        if self.every_step:
            return ops.concatenate([onward, turned(backward)], axis=-1)
        return turned(ops.concatenate([onward, backward], axis=-1))[:, 0]

    def compute_output_shape(self, sequence_shape: Any) -> Shape:
        return (*sequence_shape[: 1 + self.every_step], 2 * self.units)


def _within(sequence: Tensor, length: Tensor) -> Tensor:
    """[batch, steps, 1]: 1 up to each row's length, then 0."""
    steps = ops.arange(ops.shape(sequence)[1])
    return ops.cast(steps[None, :, None] < length[:, None, None], sequence.dtype)


def windows(sequence: Tensor, width: int) -> Tensor:
    """[batch, steps, size] to [batch, steps, width * size]: each step beside its neighbours.

    A `Dense` layer over this is a convolution. On a CPU it trains twice as fast as `Conv1D` if the
    sequence needs no gradient, and half as fast if it does.
    """
    padded = ops.pad(sequence, ((0, 0), ((width - 1) // 2, width // 2), (0, 0)))
    shifted = [padded[:, at : at + 1 - width or None] for at in range(width)]
    return ops.concatenate(shifted, axis=-1)
