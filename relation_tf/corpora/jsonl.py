"""The native format: one JSON object a line."""

import json
from collections.abc import Iterable, Iterator

from relation_tf.errors import RelationError, located
from relation_tf.examples import Example, Prediction


def recognises(line: str) -> bool:
    return line.startswith(("{", "[{"))


def read(lines: Iterable[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            with located(f"line {number}"):
                example = Example.from_record(_decode(line))
            yield example


def write(records: Iterable[Example | Prediction]) -> Iterator[str]:
    for record in records:
        line = json.dumps(record.to_record(), ensure_ascii=False)
        # JSON allows these in a string, but many readers of lines would split at them.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield line + "\n"


def _decode(line: str) -> object:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise RelationError(
            f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.pos + 1}). Each "
            "line must hold one whole object; if the file was cut short, copy it again."
        ) from None
    except (RecursionError, ValueError):
        raise RelationError(
            "the JSON nests too deeply or holds an endless number. Keep to the native record."
        ) from None
    if isinstance(record, list):
        raise RelationError("this is a JSON list. Write one object on each line, with no brackets.")
    return record
