"""The exceptions that users are meant to see."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class RelationError(ValueError):
    """Something that the user can put right. The message gives the cause, then the remedy."""


class Unavailable(RelationError):
    """A server that the model needs does not answer, and may later."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefixes any `RelationError` with where it happened, such as a file and line."""
    try:
        yield
    except RelationError as error:
        raise type(error)(f"{place}: {error}") from None


def unknown(kind: str, name: str, known: Iterable[str]) -> RelationError:
    """The error for a name that is not one of `known`."""
    choices = list(known)
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return RelationError(
        f"Unknown {kind} {excerpt(name)}.{hint} Choose from: {', '.join(choices)}."
    )


def excerpt(value: object) -> str:
    """Quotes a user's value in one short line, with control characters escaped."""
    quoted = repr(value)
    return quoted if len(quoted) <= 60 else f"{quoted[:57]}..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(values: Sequence[object]) -> str:
    """Quotes the first few of a user's values."""
    return ", ".join(map(excerpt, values[:5])) + (
        f" and {len(values) - 5} more" * (len(values) > 5)
    )
