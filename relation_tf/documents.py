"""A whole text with its mentions, and the relations that an annotator drew between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from relation_tf.errors import RelationError, excerpt
from relation_tf.examples import Span

Status = Literal["annotated", "rejected", "skipped", "never annotated"]


@dataclass(frozen=True, slots=True)
class Link:
    """An arrow between two mentions, which it names by their positions in the document's list."""

    head: int
    tail: int
    label: str | None
    symmetric: bool = False
    negated: bool = False
    """Whether the text says that the relation does not hold."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    roles: tuple[str, ...] = ()
    """What the file calls its head and its tail, if it may list them in either order."""

    def ends(self, document: Document) -> tuple[int, int]:
        """Its head and tail. Those of a symmetric link come in the order of the text."""
        head, tail = (document.mentions[at].ranges for at in (self.head, self.tail))
        return (self.tail, self.head) if self.symmetric and tail < head else (self.head, self.tail)


@dataclass(frozen=True, eq=False)
class Document:
    text: str
    mentions: Sequence[Span] = ()
    links: Sequence[Link] = ()
    id: str | None = None
    status: Status = "annotated"
    undecided: Sequence[tuple[int, int]] = ()
    """Pairs with no link that may be related all the same, and so are no negatives."""
    is_paired: bool = False
    """Whether its file lists every pair itself, so that none is to be made."""
    memo: object = None
    """What `convert` noted in the file, beyond what its format holds."""


def mention_named(positions: Mapping[str, int], identifier: str | None) -> int:
    """The position of the mention that a relation names by its id."""
    if identifier is None or identifier not in positions:
        raise RelationError(
            f"a relation names {excerpt(identifier)}, and no mention has that id. Add the "
            "mention, or remove the relation."
        )
    return positions[identifier]
