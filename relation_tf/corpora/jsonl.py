"""The native format: one JSON object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from relation_tf.errors import RelationError, located
from relation_tf.examples import Example, Prediction


def recognises(line: str) -> bool:
    return line.lstrip("[ ").startswith("{")


def read(lines: Sequence[str]) -> Iterator[Example]:
    for place, record in records(lines):
        with located(place):
            example = Example.from_record(record)
        yield example


def write(items: Iterable[Example | Prediction]) -> Iterator[str]:
    return (as_line(item.to_record()) for item in items)


def as_line(record: Mapping[str, Any]) -> str:
    text = json.dumps(record, ensure_ascii=False)
    # JSON allows these in a string, but many readers of lines would split at them.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text + "\n"


def records(lines: Sequence[str]) -> Iterator[tuple[str, object]]:
    """Each JSON value of a file, with its place."""
    first = next(filter(str.strip, lines)).strip()
    if first == "{":
        raise RelationError(
            "a record spans several lines. Write each on one line, or put them all in a JSON list."
        )
    if first.startswith("["):  # The same records, as one list.
        for number, record in enumerate(_decode("".join(lines), 1), start=1):
            yield f"record {number}", record
        return
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield f"line {number}", _decode(line.rstrip(), number)


def _decode(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise RelationError(
            f"line {first_line + error.lineno - 1}: not valid JSON ({cause}). Each line must hold "
            "one whole object; if the file was cut short, copy it again."
        ) from None
    except RecursionError, ValueError:
        raise RelationError(
            f"line {first_line}: the JSON nests too deeply or holds an endless number. "
            "Keep to the native record."
        ) from None
