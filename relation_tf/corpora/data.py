"""The forms in which a Python caller may hand over data."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from relation_tf.corpora import sources
from relation_tf.corpora.listing import Name
from relation_tf.corpora.markers import MARKER, parse_marked
from relation_tf.corpora.memo import documents_of
from relation_tf.corpora.negatives import Pairing
from relation_tf.corpora.sources import Source
from relation_tf.documents import Document
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Prediction, example_of

Item = Example | Prediction | Mapping[str, Any] | str
"""An example, an earlier prediction, a native record, or text with `<e1>` and `<e2>` markers."""
Data = Source | Name | Iterable[Item]


def source_of(data: Data) -> Source | None:
    return Source.of(data) if isinstance(data, Source | str | os.PathLike) else None


def examples_of(items: Item | Iterable[Item]) -> list[Example]:
    return [*map(example_of, _records(items))]


def all_examples(data: Data, pairing: Pairing) -> list[Example]:
    """For learning, each has a label."""
    if source := source_of(data):
        return sources.read(source, pairing)
    examples = [*map(example_of, _records(data))]
    if not examples:
        raise RelationError("There are no examples. Pass a list of them, or the name of a file.")
    for position, example in enumerate(examples if pairing.purpose == "learn" else ()):
        sources.require_label(example, position)
    return examples


def examples_and_texts(data: Data, pairing: Pairing) -> tuple[list[Example], list[Document]]:
    """With the annotated texts that gave no pair."""
    if not (source := source_of(data)):
        return all_examples(data, pairing), []
    items = [*sources.stream(source, pairing)]
    texts = [each for each in items if isinstance(each, Document)]
    return [each for each in items if isinstance(each, Example)], texts


def annotated_texts(data: Data, pairing: Pairing) -> list[Document]:
    """Each text once, with its mentions and relations, but for those with the creation time."""
    within: list[Example | Document] = []
    for item in records_of(data, pairing):
        if isinstance(item, Document):
            within.append(item)
        elif (example := example_of(item)).head.ranges and example.tail.ranges:
            # Without a model's earlier answer, which would be drawn in place of the label.
            within.append(replace(example, extra={"offset": example.extra.get("offset", 0)}))
    return [*documents_of(within, pairing.negative, untyped=None)]


def records_of(data: Data, pairing: Pairing) -> Iterator[Example | Prediction | Document]:
    source = source_of(data)
    return sources.stream(source, pairing) if source else _records(data)


def _records(items: Any) -> Iterator[Example | Prediction]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        yield _record(items)
        return
    for position, item in enumerate(items, start=1):
        if not isinstance(item, Example | Prediction):
            with located(f"example {position}"):
                item = _record(item)
        yield item


def _record(item: object) -> Example | Prediction:
    if isinstance(item, Example | Prediction):
        return item
    if isinstance(item, str) and MARKER.search(item):
        return parse_marked(item)
    if isinstance(item, Mapping):
        return Example.from_record(item)
    raise RelationError(
        f"expected an Example, a dict or text with <e1> and <e2> markers, not "
        f"{excerpt(item)}. For a file, pass relation_tf.read(path)."
    )
