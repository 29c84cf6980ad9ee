"""What is found in one document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from relation_tf.examples import Prediction, Span


@dataclass(frozen=True)
class Fault:
    """Stands for a document that cannot be read."""

    message: str


@dataclass(frozen=True)
class Extracted:
    """`mentions` count from the document's start, and a relation's spans from its `offset`."""

    id: str | None
    text: str
    mentions: Sequence[Span]
    relations: Sequence[Prediction]
    notes: Sequence[str] = ()
    """What was passed over in it."""

    def to_record(self) -> dict[str, Any]:
        return {
            "relations": [each.to_record() for each in self.relations],
            "mentions": [each.to_record() for each in self.mentions],
            "notes": [*self.notes],
        }

    @classmethod
    def from_record(cls, identifier: str | None, text: str, record: Mapping[str, Any]) -> Extracted:
        mentions = [*map(Span.from_record, record["mentions"])]
        relations = [*map(Prediction.from_record, record["relations"])]
        return cls(identifier, text, mentions, relations, record["notes"])


def ends_of(relation: Prediction) -> tuple[Span, Span]:
    """Its head and tail, counted from the document's start."""
    example = relation.example
    offset = example.extra.get("offset", 0)
    return example.head.moved(offset), example.tail.moved(offset)
