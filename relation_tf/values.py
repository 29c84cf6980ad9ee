"""The values of a record, in the forms that files and data frames give them."""

import re
from collections.abc import Mapping
from typing import Any

from relation_tf.errors import RelationError, excerpt

_WHOLE = re.compile(r"\s*(\d{1,15}(?:[.,]00?|(?:\.\d+)?[eE]\+\d\d?)?)\s*")


def whole_number(value: Any) -> int | None:
    """Data frames save 7 as 7.0 and hand it over as a NumPy integer; tables make it "7"."""
    if isinstance(value, str):
        value = float(match[1].replace(",", ".")) if (match := _WHOLE.fullmatch(value)) else None
    whole = hasattr(value, "__index__") or (isinstance(value, float) and value.is_integer())
    return int(value) if whole and not isinstance(value, bool) and value >= 0 else None


def checked_offset(name: str, value: Any) -> int:
    if (offset := value if type(value) is int and value >= 0 else whole_number(value)) is None:
        raise RelationError(
            f"{name} is {excerpt(value)}. Give a character offset: a whole number from 0 up."
        )
    return offset


def checked_range(start: Any, end: Any) -> tuple[int, int]:
    start, end = checked_offset("start", start), checked_offset("end", end)
    if start >= end:
        raise RelationError(
            f"the span from {start} to {end} is empty. end is exclusive: make it larger than start."
        )
    return start, end


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise RelationError(f"text must be a string, not {excerpt(text)}.")
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError as error:
        raise RelationError(
            f"the text holds half a character at offset {error.start}. Export it again, whole."
        ) from None


def split_keys(record: object, keys: tuple[str, ...]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Divides an object into `keys`, in any letter case and unless null, and all the rest."""
    if not isinstance(record, Mapping):
        raise RelationError(
            f"expected an object with {', '.join(keys[:3])} and so on, not {excerpt(record)}."
        )
    known, extra = {}, {}
    for key, value in record.items():
        name = key if key in keys else str(key).strip().lower()
        if name not in keys or (name != key and name in record):
            extra[key] = value
        elif value is not None:
            known[name] = value
    return known, extra


def name_in(record: Mapping[str, Any], key: str) -> str | None:
    """Reads a label or an identifier, which files also give as a number or a boolean."""
    value = record.get(key)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if value is not None and not isinstance(value, str):
        raise RelationError(f"{key} must be one string, not {excerpt(value)}.")
    return (value or "").strip() or None


def present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
