"""The records that travel through the package, and their form as JSON objects."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from relation_tf.errors import RelationError, excerpt, located
from relation_tf.values import check_text, checked_range, name_in, present, split_keys

if TYPE_CHECKING:
    from relation_tf.documents import Document

DCT = "DCT"
"""The type of a span that stands for the document's creation time. It has no offsets."""

ZERO_WIDTH_SPACES = "\u200b\u2060\ufeff"
VISIBLE = rf"[^\s{ZERO_WIDTH_SPACES}]"
_WORDS = re.compile(f"{VISIBLE}(?:.*{VISIBLE})?", re.DOTALL)
ANSWER_KEYS = ("predicted", "score", "scores", "directed")


@dataclass(frozen=True, slots=True)
class Span:
    """A mention. Offsets count code points and `end` is exclusive.

    A discontinuous mention lists its `parts`; `start` and `end` are then their hull.
    `extra` keeps the keys of its record that have no meaning here.
    """

    start: int | None = None
    end: int | None = None
    type: str | None = None
    id: str | None = None
    parts: tuple[tuple[int, int], ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.type == DCT:
            if (self.start, self.end, self.parts) != (None, None, ()):
                raise RelationError(
                    f"a span of type {DCT} is outside the text. Remove its offsets."
                )
            return
        start, end = checked_range(self.start, self.end)
        parts = tuple(sorted(checked_range(*part) for part in self.parts))
        if parts and (parts[0][0], max(stop for _, stop in parts)) != (start, end):
            raise RelationError("start and end must be the first and last offset of the parts.")
        object.__setattr__(self, "start", start)
        object.__setattr__(self, "end", end)
        object.__setattr__(self, "parts", parts)

    @classmethod
    def over(cls, ranges: Sequence[tuple[int, int]], **details: Any) -> Span:
        """The span of one stretch of text, or of several."""
        hull = min(start for start, _ in ranges), max(end for _, end in ranges)
        return cls(*hull, parts=tuple(ranges) if len(ranges) > 1 else (), **details)

    @property
    def ranges(self) -> tuple[tuple[int, int], ...]:
        """The stretches of text that the span covers, in order; none for the creation time."""
        if self.start is None or self.end is None:
            return ()
        return self.parts or ((self.start, self.end),)

    def mention(self, text: str) -> str:
        """The span's words in `text`."""
        return " ".join(text[start:end] for start, end in self.ranges)

    @property
    def hull(self) -> tuple[int, int]:
        return self.start or 0, self.end or 0

    def trimmed_hull(self, text: str) -> tuple[int, int]:
        """Without white space at its edges."""
        words = _WORDS.search(text, *self.hull)
        return words.span() if words else self.hull

    def moved(self, by: int) -> Span:
        if not (by and self.ranges):
            return self
        ranges = [(start + by, end + by) for start, end in self.ranges]
        return Span.over(ranges, type=self.type, id=self.id, extra=self.extra)

    @classmethod
    def from_record(cls, record: object) -> Span:
        if isinstance(record, Span):
            return record
        known, extra = split_keys(record, ("start", "end", "type", "id", "parts"))
        parts = known.get("parts", [])
        if not isinstance(parts, list) or not all(
            isinstance(part, list) and len(part) == 2 for part in parts
        ):
            raise RelationError("parts must be a list of [start, end] pairs.")
        return cls(
            known.get("start"),
            known.get("end"),
            name_in(known, "type"),
            name_in(known, "id"),
            tuple((start, end) for start, end in parts),
            extra,
        )

    def to_record(self) -> dict[str, Any]:
        parts = [list(part) for part in self.parts] or None
        known = present(start=self.start, end=self.end, type=self.type, id=self.id, parts=parts)
        return {**known, **self.extra}


@dataclass(frozen=True, slots=True)
class Example:
    """An ordered pair of spans in a text, with its label where that is known.

    `document` groups examples for splits, and `fields` carries further columns for a model.
    `extra` keeps the keys of its record that have no meaning here. `place` is the file and line
    that it was read from, and `source` the annotated document.
    """

    text: str
    head: Span
    tail: Span
    label: str | None = None
    id: str | None = None
    document: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    place: str = field(default="", compare=False, repr=False, kw_only=True)
    source: Document | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        check_text(self.text)
        if self.label is not None and not (isinstance(self.label, str) and self.label.strip()):
            raise RelationError(f"label must be a name or None, not {excerpt(self.label)}.")
        if not isinstance(self.fields, Mapping) or not all(
            isinstance(value, str) for value in self.fields.values()
        ):
            raise RelationError("fields must be an object whose values are strings.")
        for role, span in (("head", self.head), ("tail", self.tail)):
            with located(role):
                check_within(span, self.text)

    def found_at(self, place: str) -> Example:
        """Notes the place of a new example. A copy would check itself again."""
        object.__setattr__(self, "place", place)
        return self

    def named(self, position: int) -> str:
        """How a message points at it, where it stands at a position in a list."""
        identifier = f" (id {excerpt(self.id)})" if self.id else ""
        return f"{self.place or f'example {position + 1}'}{identifier}"

    @property
    def head_first(self) -> bool | None:
        """Whether the head precedes the tail; None if they coincide. Creation time is last."""
        head, tail = (span.ranges or ((len(self.text), 0),) for span in (self.head, self.tail))
        return None if head == tail else head < tail

    @property
    def given(self) -> dict[str, str]:
        """What the example says beyond its text: its fields, `head_type` and `tail_type`."""
        spans = {"head_type": self.head, "tail_type": self.tail}
        return {**self.fields, **{name: span.type for name, span in spans.items() if span.type}}

    def swapped(self) -> Example:
        """The same pair asked the other way round, without its label.

        Fields named `head_*` and `tail_*` describe a span, and follow it.
        """
        other = {"head_": "tail_", "tail_": "head_"}
        fields = {other.get(key[:5], key[:5]) + key[5:]: self.fields[key] for key in self.fields}
        return replace(self, head=self.tail, tail=self.head, label=None, fields=fields)

    def bare(self) -> Example:
        """The example as plain marked text would give it: with no fields and no types."""
        head, tail = (
            replace(span, type=None) if span.ranges else span for span in (self.head, self.tail)
        )
        return replace(self, head=head, tail=tail, fields={})

    @classmethod
    def from_record(cls, record: object, source: Document | None = None) -> Example:
        """Builds an example from a native JSON object."""
        known, extra = split_keys(
            record, ("text", "head", "tail", "label", "id", "document", "fields")
        )
        for key in ("text", "head", "tail"):
            if key not in known:
                raise RelationError(
                    f"{key!r} is missing. A record needs text, with no markers, and head and tail, "
                    'each as {"start": 0, "end": 7}.'
                )
        with located("head"):
            head = Span.from_record(known["head"])
        with located("tail"):
            tail = Span.from_record(known["tail"])
        names = name_in(known, "label"), name_in(known, "id"), name_in(known, "document")
        return cls(known["text"], head, tail, *names, known.get("fields", {}), extra, source=source)

    def to_record(self) -> dict[str, Any]:
        known = present(
            id=self.id,
            text=self.text,
            head=self.head.to_record(),
            tail=self.tail.to_record(),
            label=self.label,
            document=self.document,
            fields=dict(self.fields) or None,
        )
        return {**known, **self.extra}


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's answer for an example: the likeliest label, and every label's probability.

    `directed` is false where the model cannot tell which way round the relation runs.
    """

    example: Example
    predicted: str
    score: float
    scores: Mapping[str, float] = field(hash=False)
    directed: bool = True

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Prediction:
        """Reads back what `to_record` gave."""
        example = Example.from_record(
            {key: record[key] for key in record if key not in ANSWER_KEYS}
        )
        return cls(example, *(record.get(key, True) for key in ANSWER_KEYS))

    def to_record(self) -> dict[str, Any]:
        record = self.example.to_record()
        for key in ANSWER_KEYS:
            record.pop(key, None)  # An earlier model's answer, when predictions are read back.
        record.update(predicted=self.predicted, score=self.score, scores=dict(self.scores))
        return record if self.directed else {**record, "directed": False}


def example_of(item: Example | Prediction) -> Example:
    return item.example if isinstance(item, Prediction) else item


def answer_of(item: Example | Prediction) -> str | None:
    """The predicted label, also of a prediction read back from a file, and else the true one."""
    answer = item.predicted if isinstance(item, Prediction) else item.extra.get("predicted")
    return str(answer) if answer else example_of(item).label


def made_up_example() -> Example:
    """For warming a model up."""
    return Example("A bright comet followed the long winter.", Span(9, 14), Span(33, 39))


@lru_cache(maxsize=16)  # The pairs of a long text follow each other.
def text_hash(text: str) -> str:
    """Identifies a text, whatever its spacing and letter case, without revealing it."""
    return hashlib.blake2b("".join(text.casefold().split()).encode(), digest_size=8).hexdigest()


def check_within(span: Span, text: str) -> None:
    if not isinstance(span, Span):
        raise RelationError(f"expected a Span(start, end), not {excerpt(span)}.")
    for start, end in span.ranges:
        if end > len(text):
            raise RelationError(
                f"the span from {start} to {end} is outside the text, which has {len(text)} "
                "characters. Count offsets in Unicode code points, from 0."
            )
        if not _WORDS.search(text, start, end):
            raise RelationError(
                f"the span from {start} to {end} is empty but for white space. Move it to a word."
            )
    stated = span.extra.get("text")
    if isinstance(stated, str) and span.ranges and stated.split() != span.mention(text).split():
        raise RelationError(
            f"its offsets select {excerpt(span.mention(text))}, but its text is {excerpt(stated)}. "
            "Count offsets in Unicode code points, from 0, with end exclusive."
        )
