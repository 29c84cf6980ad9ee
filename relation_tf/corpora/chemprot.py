"""ChemProt as SciBERT gives it: JSON Lines whose text marks `<< one >>` and `[[ the other ]]`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from relation_tf.corpora import jsonl
from relation_tf.errors import RelationError, located
from relation_tf.examples import Example

_MARKS = {"head": ("<< ", " >>"), "tail": ("[[ ", " ]]")}
_HEAD_KEY = re.compile(r'"\s*head\s*"\s*:', re.IGNORECASE)


def recognises(line: str) -> bool:
    is_marked = "<< " in line or "[[ " in line or ("<<" in line and "[[" in line)
    return jsonl.recognises(line) and is_marked and not _HEAD_KEY.search(line)


def read(lines: Sequence[str]) -> Iterator[Example]:
    for place, record in jsonl.records(lines):
        with located(place):
            example = Example.from_record(_native(record))
        yield example


def _native(record: object) -> dict[str, object]:
    items = record.items() if isinstance(record, Mapping) else ()
    rest = {key: value for key, value in items if key.strip().lower() != "text"}
    marked = next((value for key, value in items if key not in rest), None)
    if not isinstance(marked, str):
        raise RelationError('expected an object with a "text".')
    cuts = []  # (position, length, span, which of its offsets)
    for role, (opening, closing) in _MARKS.items():
        # Texts rank potencies with " >> ", so only the first after the opening closes a span.
        start = marked.find(opening)
        end = marked.find(closing, start + len(opening))
        if start < 0 or end < 0:
            raise RelationError(
                f"the text must mark one mention as {opening}this{closing}, with the spaces."
            )
        if marked.count(opening) > 1:
            raise RelationError(
                f"the text holds {opening!r} twice. Where it is no marker, remove its space."
            )
        cuts += [(start, len(opening), role, "start"), (end, len(closing), role, "end")]
    text, done = "", 0
    spans: dict[str, dict[str, int]] = {role: {} for role in _MARKS}
    for position, length, role, edge in sorted(cuts):
        text += marked[done:position]
        spans[role][edge], done = len(text), position + length
    return {**rest, "text": text + marked[done:], **spans}
