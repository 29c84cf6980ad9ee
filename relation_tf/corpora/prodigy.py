"""Prodigy's JSON Lines, as `rel.manual` reads them and `db-out` writes them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from relation_tf.corpora import jsonl
from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record, read_each
from relation_tf.corpora.memo import MEMO_KEY
from relation_tf.corpora.offsets import CODE_POINTS, USUAL, Claim, spans_of
from relation_tf.documents import Document, Link, Status
from relation_tf.errors import RelationError, excerpt, unknown
from relation_tf.values import whole_number

_STATUSES: dict[str, Status] = {"accept": "annotated", "reject": "rejected", "ignore": "skipped"}
_NUMBER = "mention"
"""Tells apart mentions with the same hull. Prodigy may drop it."""
_TOKEN = re.compile(r"\w+|\S")


def recognises(record: Record) -> bool:
    return record.has("text") and record.has("spans", "relations", "_task_hash", "answer")


def read(file: File) -> Placed[Document]:
    """A file with no answer at all counts as accepted, as in `db-in`, unless `convert` wrote it."""
    found = list(read_each(file, document_of))
    answered = any(each.status != "never annotated" or each.memo for _, each in found)
    for place, document in found:
        yield place, document if answered else replace(document, status="annotated")


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        tokens = _tokens(document)
        first = {each["start"]: each["id"] for each in tokens}
        last = {each["end"]: each["id"] for each in tokens}
        spans = [
            {"start": start, "end": end, "token_start": first[start], "token_end": last[end]}
            | {"label": span.type, _NUMBER: number}
            for number, span in enumerate(document.mentions)
            for start, end in [span.trimmed_hull(document.text)]
        ]
        relations = [
            {"head": spans[link.head]["token_end"], "child": spans[link.tail]["token_end"]}
            | {"head_span": spans[link.head], "child_span": spans[link.tail], "label": link.label}
            for link in document.links
        ]
        record = {"text": document.text, "tokens": tokens, "spans": spans, "relations": relations}
        answer = {"answer": "accept"} if document.status == "annotated" else {}
        yield jsonl.as_line({**record, **answer, MEMO_KEY: document.memo})


def _tokens(document: Document) -> list[dict[str, Any]]:
    text = document.text
    edges = {0, len(text), *(at for span in document.mentions for at in span.trimmed_hull(text))}
    words = (word for part in pairwise(sorted(edges)) for word in _TOKEN.finditer(text, *part))
    return [
        {"text": word[0], "start": word.start(), "end": word.end(), "id": number}
        | {"ws": text[word.end() : word.end() + 1].isspace()}
        for number, word in enumerate(words)
    ]


def document_of(record: Record) -> Document:
    text, answer = record.text("text"), (record.name("answer") or "").lower()
    if answer and answer not in _STATUSES:
        raise unknown("answer", answer, _STATUSES)
    if (status := _STATUSES.get(answer, "never annotated")) in ("rejected", "skipped"):
        return Document(text, status=status)
    claims: list[Claim] = []
    positions: dict[object, int] = {}

    def position(span: Record) -> int:
        """A relation repeats its spans, or names a bare token."""
        edges = span.get("start"), span.get("end")
        hull = tuple(map(whole_number, edges))
        if (key := (hull, span.name(_NUMBER))) not in positions:
            positions[key] = len(claims)
            positions.setdefault((hull, None), len(claims))
            words = span.text("text") if span.has("text") else None
            details = {"type": span.name("label")}
            claims.append(Claim(f"span {len(claims) + 1}", [edges], words, details))
        return positions[key]

    for span in record.records("spans"):
        position(span)
    links = [
        Link(
            position(_end(record, each, "head")),
            position(_end(record, each, "child")),
            each.name("label"),
        )
        for each in record.records("relations")
        if (each.name("answer") or "accept").lower() == "accept"
    ]
    mentions = spans_of(
        text, claims, USUAL if any(each.words for each in claims) else [CODE_POINTS]
    )
    return Document(text, mentions, links, status=status, memo=record.get(MEMO_KEY))


def _end(record: Record, relation: Record, end: str) -> Record:
    if relation.has(f"{end}_span"):
        return relation.record(f"{end}_span")
    number, tokens = whole_number(relation.get(end)), record.values("tokens")
    for span in record.records("spans"):
        first, last = (whole_number(span.get(key)) for key in ("token_start", "token_end"))
        if first is not None and last is not None and number in range(first, last + 1):
            return span
    if number is None or number >= len(tokens):
        raise RelationError(
            f"a relation's {end} is {excerpt(relation.get(end))}, which is no token. Give it a "
            f"{end}_span with start and end."
        )
    return Record(tokens[number])
