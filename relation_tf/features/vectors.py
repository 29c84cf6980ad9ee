"""Word vectors: spaCy's own, or those of the user's word2vec or GloVe file."""

import json
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from relation_tf.errors import RelationError, excerpt
from relation_tf.features import spacy_models

logger = logging.getLogger(__name__)

RMS = 0.35
"""The root mean square of every vector that is looked up."""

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
    return _of_words(json.loads((folder / _WORDS).read_text()), table)


def of_file(path: Path) -> Vectors:
    """Reads word2vec's text or binary format, or GloVe's, compressed or not."""
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_compressed

    logger.info("Reading word vectors from %s", path)
    location = str(path.expanduser().absolute())  # gensim would fetch anything like a URL.
    try:
        with open_compressed(location, "rb") as file:
            first, second = file.readline(2**20), file.readline(2**20)
        header = re.fullmatch(rb"\d+\s+\d+", first.strip()) is not None
        binary = header and re.fullmatch(rb"\S+( [-+.\deE]+)+", second.strip()) is None
        loaded = KeyedVectors.load_word2vec_format(
            location, binary=binary, no_header=not header, unicode_errors="replace"
        )
        if not loaded.vectors.size or not np.isfinite(loaded.vectors).all():
            raise ValueError("it holds no vectors, or values that are not numbers")
    except (OSError, ValueError, EOFError, TypeError, MemoryError) as error:
        cause = getattr(error, "strerror", None) or excerpt(str(error))
        raise RelationError(
            f"Cannot read word vectors from {path}: {cause}. Name a whole word2vec file (text or "
            "binary) or GloVe file. Save a gensim model with save_word2vec_format first."
        ) from None
    return _of_words(loaded.index_to_key, loaded.vectors)


def _of_words(words: list[str], table: NDArray[np.float32]) -> Vectors:
    return Vectors(table, {word: row for row, word in enumerate(words)}.get, words)
