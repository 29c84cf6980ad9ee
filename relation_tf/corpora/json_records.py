"""The records of a JSON file, however they are laid out, and checked access to their keys."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from relation_tf.corpora.files import MAX_RECORD, File, Placed, parsed, too_long
from relation_tf.errors import RelationError, excerpt, listed
from relation_tf.values import name_in

MAX_DEPTH = 100

_OPENING = re.compile(r"\s*(\{|\[\s*(\{|\]|$))")
_SPACE = re.compile(r"\s*")
_OF_A_RECORD = {"text", "token", "tokens", "sentence", "annotations", "predictions", "spans"}
_DECODER = json.JSONDecoder()


class Record:
    """A JSON object whose keys may be in any letter case."""

    def __init__(self, value: object) -> None:
        if not isinstance(value, Mapping):
            raise RelationError(f"expected an object, not {excerpt(value)}. Export the file again.")
        self.raw: Mapping[str, Any] = value
        self._values = {key.strip().lower(): each for key, each in value.items()}

    def has(self, *keys: str) -> bool:
        """Whether it has any of them."""
        return any(self.get(key) is not None for key in keys)

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def name(self, key: str) -> str | None:
        return name_in(self._values, key)

    def text(self, key: str) -> str:
        return self.required(key, str, "a string")

    def record(self, key: str) -> Record:
        return Record(self.required(key, dict, "an object"))

    def values(self, key: str) -> list[Any]:
        """A list that may be absent."""
        return self.required(key, list, "a list") if self.has(key) else []

    def records(self, key: str) -> list[Record]:
        return [Record(each) for each in self.values(key)]

    def required[Value](self, key: str, kind: type[Value], described: str) -> Value:
        if not isinstance(value := self.get(key), kind):
            found = "missing" if value is None else excerpt(value)
            raise RelationError(f"{key} is {found}. Give {described}.")
        return value


def is_json(file: File) -> bool:
    """Also below a stray line, so that the error names that line."""
    lines = [*filter(str.strip, file.opening)]
    return bool(_OPENING.match("".join(lines)) or re.match(r'\[?\{"', "".join(lines[1:])))


def read_each[Item](file: File, parse: Callable[[Record], Item]) -> Placed[Item]:
    return parsed(records(file), lambda value: parse(Record(value)))


def records(file: File, go_on: bool = False) -> Placed[object]:
    """JSON Lines stream. A list, indented objects, or an object around a list are read whole.

    With `go_on`, a bad line gives its error in place of a record.
    """
    if not _has_a_record_a_line(file):
        yield from _laid_out(file.text())
        return
    for number, line in enumerate(file.lines(), start=1):
        if line := line.rstrip():
            try:
                value = _on_one_line(line, number)
            except RelationError as error:
                if not go_on:
                    raise
                value = error
            yield f"line {number}", value


def _on_one_line(line: str, number: int) -> object:
    value, end = _decoded(line, len(line) - len(line.lstrip()), number)
    if end < len(line):
        raise _invalid(number, f"Extra data at column {end + 1}")
    return _shallow(value, line, number)


def _has_a_record_a_line(file: File) -> bool:
    """By the first line that is a whole object, since the very first may be damaged."""
    if not "".join(file.opening).lstrip().startswith("["):
        with suppress(RelationError):  # A line past the limit may hold many records.
            for line in islice(filter(str.strip, file.lines()), 2):
                with suppress(ValueError, RecursionError):
                    return isinstance(value := json.loads(line), dict) and not _lists_in(value)
    return False


def _laid_out(text: str) -> Placed[object]:
    at = _after_space(text, 0)
    in_list = text.startswith("[", at)
    at = _after_space(text, at + in_list)
    line, counted, number = 1, 0, 0
    while at < len(text) and not (in_list and text[at] == "]"):
        line, counted, number = line + text.count("\n", counted, at), at, number + 1
        value, end = _decoded(text, at, 1)
        if lists := {} if in_list else _lists_in(value):
            yield from _unwrapped(_shallow(lists, text[at:end], line))
        elif end - at > MAX_RECORD:
            raise too_long(line)
        else:
            place = f"line {line}" + f", record {number}" * in_list
            yield place, _shallow(value, text[at:end], line)
        at = _after_space(text, end)
        if in_list and text.startswith(",", at):
            at = _after_space(text, at + 1)
    if in_list and text[at:].rstrip() != "]":
        raise _invalid(1 + text.count("\n", 0, at), "the list does not end with the file")


def _lists_in(value: object) -> dict[str, list[Any]]:
    """The lists of records in an object that only wraps them."""
    if not isinstance(value, dict) or not _OF_A_RECORD.isdisjoint(map(str.lower, value)):
        return {}
    lists = {key: each for key, each in value.items() if isinstance(each, list) and each}
    return {key: each for key, each in lists.items() if isinstance(each[0], dict)}


def _unwrapped(lists: Mapping[str, list[Any]]) -> Placed[object]:
    """In FewRel, each list's key is its relation."""
    are_relations = all(isinstance(Record(each[0]).get("h"), list) for each in lists.values())
    if len(lists) > 1 and not are_relations:
        raise RelationError(
            f"it holds several lists: {listed([*lists])}. Save each list of records in a file."
        )
    for key, values in lists.items():
        for number, value in enumerate(values, start=1):
            named = are_relations and isinstance(value, dict)
            yield f"{excerpt(key)}, record {number}", {"relation": key, **value} if named else value


def _after_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    assert match is not None
    return match.end()


def _decoded(text: str, at: int, first_line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise _invalid(first_line + error.lineno - 1, cause) from None
    except RecursionError:
        raise _too_deep(first_line + text.count("\n", 0, at)) from None
    except ValueError:
        raise _invalid(first_line + text.count("\n", 0, at), "an endless number") from None


def _shallow[Value](value: Value, text: str, line: int) -> Value:
    level: list[Any] = [value] if text.count("[") + text.count("{") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        if not (level := [each for each in level if isinstance(each, dict | list)]):
            return value
        level = [child for each in level for child in _children(each)]
    raise _too_deep(line)


def _children(value: dict[str, Any] | list[Any]) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value


def _invalid(line: int, cause: str) -> RelationError:
    return RelationError(
        f"line {line}: not valid JSON ({cause}). Correct it there; if the file was cut short, "
        "copy it again."
    )


def _too_deep(line: int) -> RelationError:
    return RelationError(
        f"line {line}: the JSON nests too deeply, past the limit of {MAX_DEPTH}. Flatten it."
    )
