"""The native format: one JSON object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from relation_tf.corpora.files import File, Placed, parsed
from relation_tf.corpora.json_records import Record, records
from relation_tf.examples import Example, Prediction

_ENCODER = json.JSONEncoder(ensure_ascii=False)


def recognises(record: Record) -> bool:
    return isinstance(record.get("head"), dict) or isinstance(record.get("tail"), dict)


def read(file: File) -> Placed[Example]:
    return parsed(records(file), _example)


def _example(record: object) -> Example:
    example = Example.from_record(record)
    if example.label is None and isinstance(label := example.extra.get("relation"), str):
        return replace(example, label=label.strip() or None)
    return example


def write(items: Iterable[Example | Prediction]) -> Iterator[str]:
    return (as_line(item.to_record()) for item in items)


def as_line(record: Mapping[str, Any]) -> str:
    text = _ENCODER.encode(record)
    # JSON allows these in a string, but many readers of lines would split at them.
    for separator in "" if text.isascii() else "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text + "\n"
