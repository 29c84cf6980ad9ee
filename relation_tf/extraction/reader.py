"""The tagger's second opinion: an encoder that reads each sentence, run by LiteRT."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from relation_tf.features.arrays import Batch
from relation_tf.features.pieces import Cutter

FILE = "tagger.tflite"
SHAPES = 5

_PIECES_OF_A_WORD = 6
_STEP = 8
"""A sentence is padded to a multiple of this, whatever its batch, so that its tags never vary."""
_PIECES_IN_A_BATCH = 512

Words = tuple[str, ...]


@dataclass(frozen=True)
class Row:
    pieces: list[int]
    shapes: list[int]
    firsts: list[int]
    """Where each word starts. Those past the encoder's limit are left out."""


@dataclass(frozen=True)
class Rows:
    cutter: Cutter
    limit: int

    def of(self, words: Sequence[str]) -> Row:
        row = Row([self.cutter.opening], [0], [])
        for own, shape in map(self._cut, words):
            if len(row.pieces) + len(own) >= self.limit // _STEP * _STEP:
                break
            row.firsts.append(len(row.pieces))
            row.pieces.extend(own)
            row.shapes.extend([shape, *[0] * (len(own) - 1)])
        row.pieces.append(self.cutter.closing)
        row.shapes.append(0)
        return row

    @cached_property
    def _cut(self) -> Callable[[str], tuple[Sequence[int], int]]:
        @lru_cache(maxsize=2**16)
        def cut(word: str) -> tuple[Sequence[int], int]:
            own = self.cutter.numbers(word[:100])[1:-1][:_PIECES_OF_A_WORD] or [self.cutter.closing]
            return own, 1 + word.strip()[0].isupper() + 2 * (not word.startswith(" "))

        return cut


def steps_for(rows: Sequence[Row]) -> int:
    return -(-max(len(row.pieces) for row in rows) // _STEP) * _STEP


def batch_of(rows: Sequence[Row]) -> Batch:
    columns = {
        name: np.zeros((len(rows), steps_for(rows)), np.int32) for name in ("pieces", "shapes")
    }
    for at, row in enumerate(rows):
        for name, values in (("pieces", row.pieces), ("shapes", row.shapes)):
            columns[name][at, : len(values)] = values
    return {**columns, "length": np.array([len(row.pieces) for row in rows], np.int32)}


@dataclass(frozen=True)
class Reader:
    rows: Rows
    run: Callable[[Batch], NDArray[np.float32]]

    def read(self, sentences: Sequence[Words]) -> dict[Words, NDArray[np.float32]]:
        """For each sentence, the log-probabilities of [words, tags]."""
        by_steps = defaultdict(list)
        for words in dict.fromkeys(sentences):
            row = self.rows.of(words)
            by_steps[steps_for([row])].append((words, row))
        batches = [
            batch
            for steps, alike in sorted(by_steps.items())
            for batch in batched(alike, max(1, _PIECES_IN_A_BATCH // steps), strict=False)
        ]
        inputs = (batch_of([row for _, row in batch]) for batch in batches)
        with ThreadPoolExecutor(os.process_cpu_count()) as cores:
            return {
                words: logs[row.firsts]
                for batch, found in zip(batches, cores.map(self.run, inputs), strict=True)
                for (words, row), logs in zip(batch, np.split(found, len(batch)), strict=True)
            }
