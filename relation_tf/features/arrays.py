"""A featurizer's output: named, rectangular arrays with a row for each example."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relation_tf.features.packing import packed, rows_of

Batch = dict[str, NDArray[Any]]
Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or that of a pool of threads."""

_BATCH_ROWS = 256
_BATCH_PIECES = 256


def padded_size(length: Any) -> Any:
    """The steps that hold a sequence. oneDNN prepares each new shape, so there are only a few."""
    return -(-np.maximum(length, 1) // 8) * 8


@dataclass(frozen=True)
class Arrays:
    """`columns` that also name one of the `tables` hold row numbers of that table.

    Word vectors travel this way: they are looked up batch by batch, so memory grows with the
    vocabulary and not with the number of words.
    """

    columns: Mapping[str, NDArray[Any]]
    tables: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)
    ragged: Mapping[str, str] = field(default_factory=dict)
    """The columns whose axis 1 is cut to a batch's longest row, each with its column of lengths."""
    packed: bool = False
    """Whether batches go by work, not by rows, and answer without padding, as an encoder's do."""
    texts: NDArray[np.int32] | None = None
    """Packed examples with one number here have the same text, and a batch holds it once."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @cached_property
    def sizes(self) -> NDArray[np.int32]:
        """The steps that each row needs in every ragged column."""
        lengths = [self.columns[name] for name in set(self.ragged.values())]
        longest = np.max([np.zeros(len(self), np.int32), *lengths], axis=0)
        return np.asarray(longest if self.packed else padded_size(longest), np.int32)

    @cached_property
    def of_text(self) -> frozenset[str]:
        """The columns that describe the text and not the pair."""
        return frozenset([*self.ragged, *self.ragged.values()])

    def batch(self, examples: slice | NDArray[np.intp]) -> Batch:
        """A model's inputs for some examples, or for [rows, pairs] that share each row's text."""
        numbers = np.arange(len(self))[examples] if isinstance(examples, slice) else examples
        rows, pairs = numbers.reshape(len(numbers), -1)[:, 0], numbers.ravel()
        steps = self.sizes[rows].max()
        picked = {
            name: column[rows, :steps]
            if name in self.ragged
            else column[rows if name in self.of_text else pairs]
            for name, column in self.columns.items()
        }
        return {**picked, **{name: table[picked[name]] for name, table in self.tables.items()}}

    def answers(
        self, run: Callable[[Batch], NDArray[np.float32]], spread: Spread = map
    ) -> NDArray[np.float32]:
        """Runs a model on batches of like length, and gives its output for each row, in order."""
        order = np.argsort(self.sizes, kind="stable")
        batches = (
            # Padding changes a sum's last bit, and int8 rounding would make much of that.
            list(packed(rows_of(order, self.texts), self.sizes, _BATCH_PIECES, padded=False))
            if self.packed
            else np.split(order, range(_BATCH_ROWS, len(self), _BATCH_ROWS))
        )
        _, places = np.unique(np.concatenate(batches, axis=None), return_index=True)
        return np.concatenate(list(spread(lambda batch: run(self.batch(batch)), batches)))[places]

    def side_by_side(self, prefixes: tuple[str, ...]) -> Arrays:
        """Cuts the rows into equal blocks, and names each block's columns with its prefix."""
        columns = {
            prefix + name: block
            for name, column in self.columns.items()
            for prefix, block in zip(prefixes, np.split(column, len(prefixes)), strict=True)
        }
        tables = {prefix + name: self.tables[name] for name in self.tables for prefix in prefixes}
        ragged = {
            prefix + name: prefix + self.ragged[name] for name in self.ragged for prefix in prefixes
        }
        texts = None if self.texts is None else np.split(self.texts, len(prefixes))[0]
        return Arrays(columns, tables, ragged, self.packed, texts)
