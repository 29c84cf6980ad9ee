"""Reads a source, one example at a time."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, replace
from itertools import batched, chain
from pathlib import Path

from relation_tf.corpora import formats, listing, negatives
from relation_tf.corpora.columns import parse_columns
from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.negatives import Pairing
from relation_tf.documents import Document
from relation_tf.errors import RelationError, excerpt, listed, located
from relation_tf.examples import Example

logger = logging.getLogger(__name__)

AHEAD = 8192
"""How many examples are read before any is used, so that a usual file fails before it gives any."""

_LAST_LETTER = re.compile(r"(?<=\w)\w\b")


@dataclass(frozen=True)
class Source:
    """A file, a folder, `-` or a corpus, and how to read it where that does not show."""

    name: listing.Name
    _: KW_ONLY
    format: str | None = None
    columns: str | Mapping[str, str] = ""
    """The heading of each column whose name is not a usual one, as in `text=Satz,head=Von`."""

    def __str__(self) -> str:
        return str(self.name)

    @classmethod
    def of(cls, source: Source | listing.Name) -> Source:
        if not isinstance(source, Source | str | os.PathLike):
            raise RelationError(f"The source is {excerpt(source)}. Give a path or a corpus's name.")
        return source if isinstance(source, Source) else cls(source)


def read(source: Source, pairing: Pairing | None = None) -> list[Example]:
    return [each for each in stream(source, pairing) if isinstance(each, Example)]


def stream(source: Source, pairing: Pairing | None = None) -> Iterator[Example | Document]:
    """The examples in order, and any document that has no pair."""
    return chain.from_iterable(batched(_items(source, pairing or Pairing()), AHEAD, strict=False))


def require_label(example: Example, position: int) -> None:
    if example.label is None:
        remedy = "Use predict for unlabelled data."
        if "predicted" in example.extra:
            remedy = "For a table's corrected answers, add --columns label=predicted."
        raise RelationError(
            f"{example.named(position)} has no label. Training and scoring need one on every "
            f'example: under the key or in the column "label", or as a TLINK\'s relType. {remedy}'
        )


def _items(source: Source, pairing: Pairing) -> Iterator[Example | Document]:
    chosen = source.format and formats.named(source.format, formats.READERS)
    columns, count = parse_columns(source.columns), 0
    documents: list[tuple[str, Document]] = []
    without_pairs = []
    with ExitStack() as stack:
        for file, part in listing.files_of(source.name, stack):
            reader, before = (part and part.read) or chosen or None, count + len(documents)
            for place, item in _placed(replace(file, columns=columns), reader):
                if isinstance(item, Document):
                    if item.is_paired:
                        yield item
                    else:
                        documents.append((place, item))
                    continue
                example = item.found_at(place)
                if pairing.purpose == "learn":
                    require_label(example, count)
                count += 1
                yield example
            if before == count + len(documents) and not part:
                without_pairs.append(Path(file.name).name)
    for item in negatives.paired(str(source), documents, pairing) if documents else ():
        count += isinstance(item, Example)
        yield item
    if not count:
        raise RelationError(f"{source}: it holds no pair of mentions. {_remedy(documents)}")
    if without_pairs:
        logger.warning("There is no pair of mentions in %s.", listed(without_pairs))


def _placed(file: File, reader: formats.Read | None) -> Placed[Example | Document]:
    short: list[bool] = []
    with located(file.name):
        for place, item in (reader or formats.recognise(file))(file):
            if isinstance(item, Example) and len(short) < AHEAD:
                ends = (span.end for span in (item.head, item.tail) if span.end)
                short += (_LAST_LETTER.match(item.text, end) is not None for end in ends)
            yield f"{file.name}: {place}" if place else file.name, item
    if sum(short) > max(3, len(short) * 0.75):
        logger.warning(
            "%s: most spans stop one letter before the end of a word. If end is the offset of "
            "the last character, add 1 to it: end is exclusive.",
            file.name,
        )


def _remedy(documents: list[tuple[str, Document]]) -> str:
    if documents:
        return "Mark two mentions in a sentence, of the types that the relations join."
    return (
        "Check that it is whole. In TimeML, add a TLINK for each pair, with no relType if the "
        "order is to be predicted."
    )
