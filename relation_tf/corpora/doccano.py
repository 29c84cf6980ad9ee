"""doccano's JSON Lines for relations: a text, its `entities`, and `relations` between their ids."""

from collections.abc import Iterable, Iterator

from relation_tf.corpora import jsonl
from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record, read_each
from relation_tf.corpora.memo import MEMO_KEY
from relation_tf.corpora.offsets import CODE_POINTS, USUAL, UTF_16, Claim, spans_of
from relation_tf.documents import Document, Link, Status, mention_named
from relation_tf.errors import RelationError

# Its editor counts UTF-16 units, or as an option graphemes. Scripts that fill it count code points.
_COUNTINGS = (UTF_16, *USUAL)


def recognises(record: Record) -> bool:
    return any(isinstance(record.get(key), list) for key in ("entities", "label"))


def read(file: File) -> Placed[Document]:
    return read_each(file, document_of)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        text = document.text
        units = {at: offset for offset, at in UTF_16.positions(text).items()}
        entities = [
            {"id": at, "label": span.type, "text": text[start:end]}
            | {"start_offset": units[start], "end_offset": units[end]}
            for at, span in enumerate(document.mentions)
            for start, end in [span.hull]
        ]
        relations = [
            {"id": at, "from_id": link.head, "to_id": link.tail, "type": link.label}
            for at, link in enumerate(document.links)
        ]
        yield jsonl.as_line(
            {"text": text, "entities": entities, "relations": relations, MEMO_KEY: document.memo}
        )


def document_of(record: Record) -> Document:
    if isinstance(record.get("label"), list) and not record.has("entities"):
        raise RelationError("it has spans and no relations. Export it as JSONL (relation).")
    text, entities = record.text("text"), record.records("entities")
    claims = [
        Claim(
            f"entity {each.name('id')}",
            [(each.get("start_offset"), each.get("end_offset"))],
            each.text("text") if each.has("text") else None,
            {"type": each.name("label")},
        )
        for each in entities
    ]
    is_plain = text.isascii() and "\n" not in text
    mentions = spans_of(text, claims, [CODE_POINTS] if is_plain else _COUNTINGS)
    positions = {each.name("id") or "": at for at, each in enumerate(entities)}
    links = [
        Link(
            mention_named(positions, each.name("from_id")),
            mention_named(positions, each.name("to_id")),
            each.name("type"),
        )
        for each in record.records("relations")
    ]
    status: Status = "annotated" if mentions else "never annotated"
    return Document(text, mentions, links, record.name("id"), status, memo=record.get(MEMO_KEY))
