"""A featurizer's output: named, rectangular arrays with a row for each example."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Batch = dict[str, NDArray[Any]]

_BATCH_ROWS = 256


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

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @cached_property
    def sizes(self) -> NDArray[np.int32]:
        """The steps that each row needs in every ragged column."""
        lengths = [self.columns[name] for name in set(self.ragged.values())]
        longest = np.max([np.zeros(len(self), np.int32), *lengths], axis=0)
        return np.asarray(padded_size(longest), np.int32)

    def batch(self, rows: slice | NDArray[np.intp]) -> Batch:
        """A model's inputs for some rows."""
        steps = self.sizes[rows].max()
        picked = {
            name: column[rows, :steps] if name in self.ragged else column[rows]
            for name, column in self.columns.items()
        }
        return {**picked, **{name: table[picked[name]] for name, table in self.tables.items()}}

    def answers(self, run: Callable[[Batch], NDArray[np.float32]]) -> NDArray[np.float32]:
        """Runs a model on batches of like length, and gives its output for each row, in order."""
        order = np.argsort(self.sizes, kind="stable")
        batches = np.split(order, range(_BATCH_ROWS, len(self), _BATCH_ROWS))
        return np.concatenate([run(self.batch(rows)) for rows in batches])[np.argsort(order)]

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
        return Arrays(columns, tables, ragged)
