"""How both peers turn records into batches of word pieces."""

from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

Record = dict[str, Any]
Row = tuple[list[int], list[int]]
"""The pieces, and the places of the two opening markers."""

MARKERS = ("[E1]", "[/E1]", "[E2]", "[/E2]")


class Cutter:
    def __init__(self, folder: Path) -> None:
        library: Any = tokenizers  # transformers needs an older release than the one here.
        self.tokenizer = library.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(512)
        self.tokenizer.add_special_tokens(list(MARKERS))
        self.openers = [self.tokenizer.token_to_id(marker) for marker in MARKERS[::2]]

    def cut(self, records: Sequence[Record]) -> list[Row]:
        encodings = self.tokenizer.encode_batch_fast([_marked(record) for record in records])
        rows = [encoding.ids for encoding in encodings]
        return [(row, [row.index(opener) for opener in self.openers]) for row in rows]


def _marked(record: Record) -> str:
    text: str = record["text"]
    offsets = [record[span][edge] for span in ("head", "tail") for edge in ("start", "end")]
    for offset, marker in sorted(zip(offsets, MARKERS, strict=True), reverse=True):
        text = text[:offset] + marker + text[offset:]
    return text


def by_length(rows: Sequence[Row], order: Iterable[int], size: int) -> list[list[int]]:
    ranked = sorted(order, key=lambda at: len(rows[at][0]))
    return [list(batch) for batch in batched(ranked, size, strict=False)]


def padded(rows: Sequence[Row]) -> list[Any]:
    """The pieces, their lengths and the markers' places."""
    longest = max(len(pieces) for pieces, _ in rows)
    pieces = [pieces + [0] * (longest - len(pieces)) for pieces, _ in rows]
    columns = (pieces, [len(pieces) for pieces, _ in rows], [places for _, places in rows])
    return [np.array(column, np.int32) for column in columns]
