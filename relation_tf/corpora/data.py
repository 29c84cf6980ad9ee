"""The forms in which a Python caller may hand over data."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from relation_tf.corpora import sources
from relation_tf.corpora.markers import MARKER, parse_marked
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Prediction

Item = Example | Prediction | Mapping[str, Any] | str
"""An example, an earlier prediction, a native record, or text with `<e1>` and `<e2>` markers."""
Data = sources.Source | Iterable[Item]


def examples_of(items: Item | Iterable[Item]) -> list[Example]:
    return [each.example if isinstance(each, Prediction) else each for each in _records(items)]


def labelled_examples(data: Data) -> list[Example]:
    if isinstance(data, str | os.PathLike):
        return sources.read(data, labelled=True)
    examples = examples_of(data)
    if not examples:
        raise RelationError("There are no examples. Pass a list of them, or the name of a file.")
    sources.require_labels(examples)
    return examples


def records_of(data: Data) -> list[Example | Prediction]:
    return [*sources.read(data)] if isinstance(data, str | os.PathLike) else _records(data)


def _records(items: Any) -> list[Example | Prediction]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        return [_record(items)]
    records = []
    for position, item in enumerate(items, start=1):
        with located(f"example {position}"):
            records.append(_record(item))
    return records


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
