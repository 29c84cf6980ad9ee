"""Word vectors: spaCy's own, or those of the user's word2vec or GloVe file."""

import json
import logging
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from relation_tf.errors import RelationError
from relation_tf.features import spacy_models

logger = logging.getLogger(__name__)

RMS = 0.35
"""The root mean square of every vector that is looked up."""

_WORD = re.compile(r"[^\W_]+")
_WORDS, _TABLE = "vector_words.json", "vectors.npy"


@dataclass(frozen=True)
class Vectors:
    table: NDArray[np.float32]
    row_of: Callable[[str], int | None]
    words: Sequence[str] | None = None
    """The word of each row, for vectors that a bundle must carry because they are not spaCy's."""

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def look_up(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A row for each word, trying it as written, in lower case and capitalised, else zeros."""
        found = np.zeros((len(words), self.width), np.float32)
        for position, word in enumerate(words):
            for spelling in (word, word.lower(), word.title()):
                if word and (row := self.row_of(spelling)) is not None:
                    found[position] = self.table[row]
                    break
        # One length for all, so that the same settings suit vectors of any origin and width.
        lengths = np.linalg.norm(found, axis=1, keepdims=True)
        found *= RMS * np.sqrt(self.width) / np.maximum(lengths, 1e-12)
        return found

    def look_up_phrases(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """As `look_up`, with the mean of its known words for a phrase that has no vector."""
        found = self.look_up(phrases)
        for position in np.flatnonzero(~found.any(axis=1)).tolist():
            if len(words := _WORD.findall(phrases[position])) > 1:
                parts = self.look_up(words)
                found[position] = parts.sum(axis=0) / max(1, int(parts.any(axis=1).sum()))
        return found

    def check_coverage(self, words: Collection[str]) -> None:
        """Speaks up if most of the training words would be read as zeros."""
        known = int(self.look_up(list(words)).any(axis=1).sum())
        remedy = "Name vectors for the data's language and field with --set vectors=FILE."
        if words and not known and self.words is not None:
            raise RelationError(f"The word vectors hold none of the data's words. {remedy}")
        if 2 * known < len(words):
            logger.warning("Only %d of %d words have a vector. %s", known, len(words), remedy)

    def save(self, folder: Path) -> None:
        if self.words is not None:
            (folder / _WORDS).write_text(json.dumps(self.words))
            np.save(folder / _TABLE, self.table, allow_pickle=False)


def of_spacy(model: spacy_models.SpacyModel) -> Vectors:
    from spacy.strings import get_string_id

    vectors = spacy_models.load(model).vocab.vectors
    if not vectors.key2row:
        raise RelationError(
            f"The spaCy model {model.name} has no table of word vectors. Choose a large model, "
            "or name a word2vec or GloVe file with --set vectors=FILE."
        )
    return Vectors(vectors.data, lambda word: vectors.key2row.get(get_string_id(word)))


def of_bundle(folder: Path) -> Vectors:
    table = np.load(folder / _TABLE, mmap_mode="r", allow_pickle=False)
    return of_words(json.loads((folder / _WORDS).read_text()), table)


def of_words(words: list[str], table: NDArray[np.float32]) -> Vectors:
    return Vectors(table, {word: row for row, word in enumerate(words)}.get, words)
