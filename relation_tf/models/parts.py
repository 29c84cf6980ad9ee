"""Pieces of graph that several models build from a featurizer's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import keras
from keras import layers, ops
from keras.initializers import RandomNormal

from relation_tf.features.reading_featurizer import ReadingFeaturizer
from relation_tf.models.layers import Convolution, MaxWithinLength, Tensor, ZeroBeyondLength


class Inputs(dict[str, Tensor]):
    """A model's named inputs, declared where they are first used."""

    def take(self, name: str, *shape: int | None, dtype: str = "int32") -> Tensor:
        self[name] = keras.Input(shape, dtype=dtype, name=name)
        return self[name]

    def model(
        self, features: Tensor, label_count: int, name: str, **options: object
    ) -> keras.Model:
        """The finished network, with a last layer that gives the logits."""
        logits = layers.Dense(label_count, name="logits", **options)(features)
        return keras.Model(dict(self), logits, name=name)


def embedding(name: str, values: int, units: int) -> keras.Layer:
    """For symbols numbered from 1, where 0 is any other."""
    return layers.Embedding(1 + values, units, RandomNormal(stddev=0.2), name=f"{name}_embedding")


def drop_whole(items: Tensor, rate: float) -> Tensor:
    """Drops whole vectors of the last axis."""
    return layers.Dropout(rate, noise_shape=(*[None] * (len(items.shape) - 1), 1))(items)


def pooled_maps(
    sequence: Tensor, length: Tensor, maps: int, widths: Iterable[int], **options: object
) -> Tensor:
    """[batch, steps, size] to [batch, widths * maps], before any activation.

    Every activation rises with its input, so it can follow the pooling, where it costs less.
    """
    convolutions = (Convolution(maps, width, name=f"width_{width}", **options) for width in widths)
    pools = [MaxWithinLength()(convolution(sequence), length) for convolution in convolutions]
    return ops.concatenate(pools, axis=-1)


@dataclass(frozen=True)
class Embedder:
    """Turns the columns of a `ReadingFeaturizer` into vectors."""

    featurizer: ReadingFeaturizer
    projection: int
    symbol_units: int
    dropout: float
    inputs: Inputs = field(default_factory=Inputs)

    def sentence(self) -> tuple[Tensor, Tensor]:
        """Each word beside its marks, as [batch, steps, size], and the lengths."""
        length, numbers = self.inputs.take("length"), self.featurizer.mark_numbers
        marked = []
        if numbers:
            marks = self._symbols(self.inputs.take("marks", None, len(numbers)), numbers)
            marked.append(layers.Reshape((-1, len(numbers) * self.symbol_units))(marks))
        sequence = ops.concatenate([self._vectors("words", None), *marked], axis=-1)
        return ZeroBeyondLength()(sequence, length), length

    def phrases(self, count: int) -> Tensor:
        """[batch, count, size]"""
        return self._vectors("phrases", count)

    def cues(self) -> Tensor:
        """[batch, cues, symbol units]"""
        numbers = self.featurizer.cue_numbers
        return self._symbols(self.inputs.take("cues", len(numbers)), numbers)

    def _vectors(self, name: str, steps: int | None) -> Tensor:
        vectors = self.inputs.take(name, steps, self.featurizer.vectors.width, dtype="float32")
        if self.projection:
            project = layers.Dense(self.projection, use_bias=False, name=f"{name}_projection")
            vectors = project(vectors)
        return drop_whole(vectors, self.dropout)

    def _symbols(self, symbols: Tensor, numbers: Sequence[dict[str, int]]) -> Tensor:
        table = embedding(symbols.name, sum(map(len, numbers)), self.symbol_units)
        return drop_whole(table(symbols), self.dropout)
