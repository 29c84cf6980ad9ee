"""What the transformer reads: word pieces, where the two spans lie in them, and their types."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from relation_tf.errors import listed
from relation_tf.examples import DCT, Example
from relation_tf.features import languages
from relation_tf.features.arrays import Arrays
from relation_tf.features.passages import passage_of
from relation_tf.features.pieces import Cutter

_STATE = "pieces.json"
_TOKENIZER = "tokenizer.json"
_FEWEST_OF_A_TYPE = 2


@dataclass(frozen=True)
class Layout:
    shared: bool
    """Whether the pairs of a text share one row of pieces, which then holds no markers."""
    markers: Sequence[int]
    """The pieces that `Pieces.marked` puts in."""
    max_pieces: int
    types: Sequence[str]
    """Numbered from 1, where 0 is any other or none."""
    expected: Sequence[str]
    """Those of `head_type` and `tail_type` that most training examples gave."""


@dataclass(frozen=True)
class PieceFeaturizer:
    name: ClassVar[str] = "pieces"
    cutter: Cutter
    layout: Layout

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        cutter: Cutter,
        shared: bool,
        markers: Sequence[int],
        max_pieces: int,
        typed: bool,
    ) -> Self:
        languages.warn_of_language([each.text for each in examples], cutter)
        spans = [span for each in examples for span in (each.head, each.tail)]
        counts = Counter(_folded(span.type) for span in spans if typed and span.type)
        types = sorted(name for name, count in counts.items() if count >= _FEWEST_OF_A_TYPE)
        expected = [
            name
            for name, side in (("head_type", spans[::2]), ("tail_type", spans[1::2]))
            if 2 * sum(_folded(span.type) in types for span in side if span.ranges) > len(side)
        ]
        return cls(cutter, Layout(shared, markers, max_pieces, types, expected))

    @classmethod
    def load(cls, folder: Path, resources: Mapping[str, str]) -> Self:
        cutter = Cutter((folder / _TOKENIZER).read_text("utf-8"))
        return cls(cutter, Layout(**json.loads((folder / _STATE).read_bytes())))

    def save(self, folder: Path) -> None:
        (folder / _TOKENIZER).write_text(self.cutter.description, "utf-8")
        (folder / _STATE).write_text(json.dumps(asdict(self.layout)))

    @property
    def resources(self) -> dict[str, str]:
        return {}

    def missing(self, example: Example) -> set[str]:
        given, types = example.given, self.layout.types
        return {
            f"a {name} among {listed(types)}" if name in given else name
            for name in self.layout.expected
            if (kind := given.get(name)) != DCT and _folded(kind) not in types
        }

    def unreadable(self, text: str) -> str | None:
        return languages.beyond_encoder(text, self.cutter)

    def featurize(self, examples: Sequence[Example]) -> Arrays:
        layout = self.layout
        cut = self.cutter.cut([passage_of(example) for example in examples])
        room = layout.max_pieces - len(layout.markers)
        cut = [each.within(room).marked(layout.markers) for each in cut]
        rows: dict[tuple[int, ...], int] = {}
        texts = np.array([rows.setdefault(each.numbers, len(rows)) for each in cut], np.int32)
        lengths = np.array([len(numbers) for numbers in rows], np.int32)
        pieces = np.zeros((len(rows), lengths.max()), np.int32)
        for row, numbers in zip(pieces, rows, strict=True):
            row[: len(numbers)] = numbers
        number = {name: at for at, name in enumerate(layout.types, start=1)}
        types = [
            [number.get(_folded(span.type), 0) for span in (each.head, each.tail)]
            for each in examples
        ]
        columns = {
            "pieces": pieces[texts],
            "length": lengths[texts],
            "spans": np.array([(*each.head, *each.tail) for each in cut], np.int32),
            "types": np.array(types, np.int32),
        }
        shared = texts if layout.shared else None
        return Arrays(columns, ragged={"pieces": "length"}, packed=True, texts=shared)


def _folded(type_name: str | None) -> str:
    return (type_name or "").casefold()
