"""Packs examples into batches of equal work, with the pairs of one text in one row."""

from collections.abc import Iterator
from itertools import batched, groupby

import numpy as np
from numpy.typing import NDArray

PIECES_FOR_A_PAIR = 2
"""The work that one more pair adds to a row, in pieces."""

_MOST_PAIRS = 256

Numbers = NDArray[np.intp] | NDArray[np.int32]


def rows_of(
    order: Numbers, texts: Numbers | None, most_pairs: int = _MOST_PAIRS
) -> list[list[int]]:
    """The examples in `order`, gathered by their text. With no `texts`, each has its own row."""
    if texts is None:
        return [[example] for example in order.tolist()]
    gathered: dict[int, list[int]] = {}
    for example, text in zip(order.tolist(), texts[order].tolist(), strict=True):
        gathered.setdefault(text, []).append(example)
    return [
        list(row)
        for pairs in gathered.values()
        for row in batched(pairs, _evenly(len(pairs), most_pairs), strict=False)
    ]


def packed(
    rows: list[list[int]], sizes: Numbers, pieces: int, padded: bool
) -> Iterator[NDArray[np.intp]]:
    """Batches of [rows, pairs] that cost about `pieces`. A short row repeats its first example.

    Unless `padded`, the texts in a batch are equally long.
    """
    steps = sizes.tolist()

    def kind(row: list[int]) -> tuple[int, int]:
        return (len(row) ** 2).bit_length(), 0 if padded else steps[row[0]]

    for _, alike in groupby(sorted(rows, key=lambda row: (kind(row), steps[row[0]])), kind):
        batch: list[list[int]] = []
        for row in alike:
            work = steps[row[0]] + PIECES_FOR_A_PAIR * len(row)
            if batch and (len(batch) + 0.5) * work > pieces:
                yield _filled(batch)
                batch = []
            batch.append(row)
        yield _filled(batch)


def _evenly(count: int, most: int) -> int:
    """The size of the fewest equal parts that hold at most `most` each."""
    return -(-count // -(-count // most))


def _filled(rows: list[list[int]]) -> NDArray[np.intp]:
    width = max(map(len, rows))
    return np.array([row + row[:1] * (width - len(row)) for row in rows])
