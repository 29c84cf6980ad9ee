"""Mentions from the user's list of terms, each with its concept and type."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from relation_tf.corpora import delimited, workbook
from relation_tf.corpora.columns import plain_heading
from relation_tf.corpora.files import File
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import DCT, Span
from relation_tf.extraction.tagger import Stretch, tokens_of

_HEADINGS = {
    **dict.fromkeys(("term", "name", "text", "mention", "synonym", "pattern"), "term"),
    **dict.fromkeys(("id", "concept", "conceptid", "identifier", "cui"), "id"),
    **dict.fromkeys(("type", "entitytype", "label", "category"), "type"),
}
_LONGEST_ACRONYM = 5

_Words = tuple[str, ...]


@dataclass(frozen=True)
class Terms:
    concepts: dict[_Words, tuple[str | None, str | None]]
    """Type and id, by a term's words. Only an acronym keeps its letter case."""
    lengths: dict[str, list[int]]
    """Of the terms that start with a word, in folded case; the longest first."""

    @classmethod
    def read(cls, path: Path, types: Collection[str]) -> Terms:
        """Where the id would stand, one of a model's `types`, in folded case, is the type."""
        concepts: dict[_Words, tuple[str | None, str | None]] = {}
        lengths = defaultdict(set)
        with located(str(path)):
            for place, row in _rows(File(str(path), path)):
                term = row.get("term", "")
                if not (words := _words(term, (0, len(term)))[1]) or row.get("type") == DCT:
                    raise RelationError(f"{place}: cannot use {excerpt(row)}. Give it a term.")
                is_acronym = term.isupper() and len(term) <= _LONGEST_ACRONYM
                key = words if is_acronym else _folded(words)
                if "type" not in row and row.get("id", "").casefold() in types:
                    row["type"] = row.pop("id")
                concepts.setdefault(key, (row.get("type"), row.get("id")))
                lengths[words[0].casefold()].add(len(words))
            if not concepts:
                raise RelationError("it holds no term. Write one a line.")
        return cls(concepts, {word: sorted(each)[::-1] for word, each in lengths.items()})

    def find(self, text: str, sentences: Sequence[Stretch]) -> list[Span]:
        """Whole words, from the left, and the longest term first. A term may hold a full stop."""
        places, words = _words(text, (sentences[0][0], sentences[-1][1]))
        mentions, free = [], 0
        for at, word in enumerate(words):
            for length in self.lengths.get(word.casefold(), ()) if at >= free else ():
                run = words[at : at + length]
                if concept := self.concepts.get(run) or self.concepts.get(_folded(run)):
                    free = at + len(run)
                    mentions.append(Span(places[at][0], places[free - 1][1], *concept))
                    break
        return mentions


def _words(text: str, stretch: Stretch) -> tuple[list[Stretch], _Words]:
    places, words = tokens_of(text, stretch)
    return places, tuple(unicodedata.normalize("NFC", word.strip()) for word in words)


def _folded(words: _Words) -> _Words:
    return tuple(map(str.casefold, words))


def _roles(cells: Sequence[str]) -> list[str | None]:
    return [_HEADINGS.get(plain_heading(cell)) for cell in cells]


def _merit(cells: list[str]) -> int:
    return len({*_roles(cells)} - {None}) * ("term" in _roles(cells))


def _rows(file: File) -> Iterator[tuple[str, dict[str, str]]]:
    """With no header, the columns are term, id and type; only a .csv file has commas between."""
    if file.is_workbook:
        rows = workbook.rows(file, _merit)
    else:
        plain = delimited.Start(0, "," if file.path.suffix.lower() == ".csv" else "\t", False)
        rows = delimited.rows(file, delimited.start_of(file.opening, _merit)[1] or plain)
    for first in rows:
        has_header = _merit(first[1]) > 0
        roles = _roles(first[1]) if has_header else ["term", "id", "type"]
        for place, cells in chain([first] * (not has_header), rows):
            pairs = [*zip(roles, map(str.strip, cells), strict=False)][::-1]  # The first counts.
            yield place, {role: cell for role, cell in pairs if role and cell}
