"""Dependency parses, as plain records, with a cache on disk."""

import hashlib
import importlib.metadata
import json
import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from relation_tf.errors import RelationError
from relation_tf.features import spacy_models
from relation_tf.progress import progress_bar
from relation_tf.storage import cache_folder

logger = logging.getLogger(__name__)

_BATCH = 32
_ONE_ZONE = threading.Lock()
"""The end of one thread's memory zone would free the words of another's."""


class Token(NamedTuple):
    """A word of a text. `parent` is its own position if it is the root of a sentence."""

    start: int
    end: int
    tag: str
    relation: str
    parent: int


Parse = list[Token]


@dataclass(frozen=True)
class Parser:
    model: spacy_models.SpacyModel
    cached: bool = False
    """Whether parses are kept on disk. The cache holds offsets and tags under a hash, no text."""

    def parse(self, texts: Iterable[str]) -> dict[str, Parse]:
        """The parse of each text. A text that occurs several times is parsed once."""
        distinct = list(dict.fromkeys(texts))
        if not self.cached:
            return dict(self._parsed(distinct))
        identity = f"{self.model.name} {self.model.version} {importlib.metadata.version('spacy')}"
        keys = {text: hashlib.sha256(f"{identity} {text}".encode()).digest() for text in distinct}
        parses: dict[str, Parse] = {}
        with _cache() as cache:
            for text, key in keys.items():
                if row := cache.execute("SELECT tokens FROM parses WHERE key=?", (key,)).fetchone():
                    parses[text] = [Token(*token) for token in json.loads(row[0])]
        missing = [text for text in distinct if text not in parses]
        if missing:
            logger.info("Parsing %d texts", len(missing))
            with progress_bar("Parsing", len(missing)) as advance:
                for text, parse in self._parsed(missing):
                    parses[text] = parse
                    advance()
            with _cache() as cache:
                rows = ((keys[text], json.dumps(parses[text])) for text in missing)
                cache.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)
        return parses

    def _parsed(self, texts: list[str]) -> Iterator[tuple[str, Parse]]:
        nlp = spacy_models.load(self.model)
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            # Without the zone, spaCy would remember every new word for the life of the process.
            with _ONE_ZONE, nlp.memory_zone():
                parses = [
                    [
                        Token(word.idx, word.idx + len(word), word.tag_, word.dep_, word.head.i)
                        for word in document
                    ]
                    for document in nlp.pipe(batch, batch_size=_BATCH)
                ]
            yield from zip(batch, parses, strict=True)


def entities_in(
    model: spacy_models.SpacyModel, texts: Sequence[str]
) -> list[list[tuple[int, int, str]]]:
    """The start, end and type of the named entities in each text."""
    nlp = spacy_models.load(model, for_entities=True)
    with _ONE_ZONE, nlp.memory_zone():
        documents = nlp.pipe(texts, batch_size=_BATCH)
        return [[(e.start_char, e.end_char, e.label_) for e in each.ents] for each in documents]


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    """One transaction on the cache."""
    path = cache_folder() / "parses.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, tokens)")
            yield connection
    except (sqlite3.Error, OSError) as error:
        raise RelationError(
            f"Cannot use the parse cache {path} ({error}). Delete that file, or set "
            "RELATION_TF_CACHE to a folder that you can write to."
        ) from None
