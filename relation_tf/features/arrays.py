"""A featurizer's output: named, rectangular arrays with a row for each example."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Batch = dict[str, NDArray[Any]]

_BATCH_ROWS = 256


@dataclass(frozen=True)
class Arrays:
    """`columns` that also name one of the `tables` hold row numbers of that table.

    Word vectors travel this way: they are looked up batch by batch, so memory grows with the
    vocabulary and not with the number of words.
    """

    columns: Mapping[str, NDArray[Any]]
    tables: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def batch(self, rows: slice) -> Batch:
        """A model's inputs for some rows."""
        return {
            name: self.tables[name][column[rows]] if name in self.tables else column[rows]
            for name, column in self.columns.items()
        }

    def answers(self, run: Callable[[Batch], NDArray[np.float32]]) -> NDArray[np.float32]:
        """Runs a model batch by batch, and gives its output for each example, in order."""
        starts = range(0, len(self), _BATCH_ROWS)
        return np.concatenate([run(self.batch(slice(at, at + _BATCH_ROWS))) for at in starts])

    def side_by_side(self, prefixes: tuple[str, ...]) -> "Arrays":
        """Cuts the rows into equal blocks, and names each block's columns with its prefix."""
        columns = {
            prefix + name: block
            for name, column in self.columns.items()
            for prefix, block in zip(prefixes, np.split(column, len(prefixes)), strict=True)
        }
        tables = {prefix + name: self.tables[name] for name in self.tables for prefix in prefixes}
        return Arrays(columns, tables)
