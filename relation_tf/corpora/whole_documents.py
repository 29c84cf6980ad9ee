"""Our own JSON for a document: its text, `mentions`, and `relations` between their positions."""

from collections.abc import Mapping

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record, read_each
from relation_tf.documents import Document, Link, mention_named
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Span, check_within
from relation_tf.values import check_text


def recognises(record: Record) -> bool:
    return isinstance(record.get("mentions"), list)


def read(file: File) -> Placed[Document]:
    return read_each(file, document_of)


def document_of(record: Record, text_key: str = "text", id_key: str = "id") -> Document:
    check_text(text := record.text(text_key))
    mentions = []
    for number, each in enumerate(record.values("mentions"), start=1):
        with located(f"mention {number}"):
            mentions.append(span := Span.from_record(each))
            check_within(span, text)
            if not span.ranges:
                raise RelationError("it is outside the text. Remove it.")
    positions = {str(at): at for at in range(len(mentions))}
    links = [
        Link(
            mention_named(positions, each.name("head")),
            mention_named(positions, each.name("tail")),
            each.name("label"),
        )
        for each in (record.records("relations") if mentions else ())
    ]
    return Document(text, mentions, links, record.name(id_key))


def document_in(value: object) -> Document:
    """Of a text, or of a record."""
    if not isinstance(value, str | Mapping):
        raise RelationError(
            f"expected a text or a dict, not {excerpt(value)}. extract_to reads files."
        )
    return document_of(Record({"text": value} if isinstance(value, str) else value))
