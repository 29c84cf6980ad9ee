"""Examples and predictions as the rows of a table that `tables` reads back."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from relation_tf.corpora import delimited, workbook
from relation_tf.corpora.columns import SIDES, field_heading
from relation_tf.corpora.tables import OWN_HEADINGS
from relation_tf.examples import Example, Prediction, example_of

_ORDER = (
    *("id", "text", "head", "tail", "label", "predicted", "score", "document"),
    *(f"{side}_{key}" for key in ("type", "id") for side in SIDES),
    *(f"{side}_{key}" for side in SIDES for key in ("start", "end", "parts")),
)
_PLAIN = ["id", "text", "label", "document"]
_FIELD = "."


def write(items: Iterable[Example | Prediction], separator: str) -> Iterator[str]:
    lines = delimited.write(_table(items), separator)
    yield "\ufeff" + next(lines)  # Without the mark, Excel does not take it for UTF-8.
    yield from lines


def save_workbook(items: Iterable[Example | Prediction], path: Path) -> None:
    workbook.save(_table(items), path)


def _table(items: Iterable[Example | Prediction]) -> Iterator[Sequence[object]]:
    """The rows wait on the disk, since the last one may bring a new column."""
    seen = dict.fromkeys(("text", "label", *OWN_HEADINGS))
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for row in map(_row, items):
            seen |= row
            spool.write(json.dumps(row) + "\n")
        fields = [key for key in seen if key.startswith(_FIELD)]
        keys = [key for key in (*_ORDER, *fields, "extra") if key in seen]
        yield [field_heading(key[1:]) if key.startswith(_FIELD) else key for key in keys]
        spool.seek(0)
        for row in map(json.loads, spool):
            yield [*map(row.get, keys)]


def _row(item: Example | Prediction) -> dict[str, Any]:
    example, rest = example_of(item), item.to_record()
    row = {key: rest.pop(key) for key in _PLAIN if key in rest}
    for key, kind in (("predicted", str), ("score", float)):
        if isinstance(rest.get(key), kind):
            row[key] = rest.pop(key)
    for side, span in zip(SIDES, (example.head, example.tail), strict=True):
        row[side] = span.mention(example.text) or None
        for key in rest[side].keys() & {"type", "id", "start", "end", "parts"}:
            row[f"{side}_{key}"] = rest[side].pop(key)
        if span.parts:
            row[f"{side}_parts"] = ";".join(f"{start}-{end}" for start, end in span.parts)
    for name, value in example.fields.items():
        if value and value == value.strip() and name == name.strip():  # A cell would lose these.
            row[_FIELD + name] = rest["fields"].pop(name)
    if rest := {key: each for key, each in rest.items() if each or key not in (*SIDES, "fields")}:
        row["extra"] = json.dumps(rest, ensure_ascii=False)
    return row
