"""Examples as documents for an annotation tool, and back again.

A tool holds mentions and arrows. The rest of each record, and which pairs were asked at all,
travels beside them as a memo, which the tool passes on untouched.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from relation_tf.corpora.json_records import Record
from relation_tf.documents import Document, Link, mention_named
from relation_tf.errors import RelationError, counted, located
from relation_tf.examples import Example, Prediction, Span, answer_of, example_of
from relation_tf.labels import is_usual_negative

logger = logging.getLogger(__name__)

MEMO_KEY = "relation_tf"

_UNTYPED = "Entity"
"""Every tool needs a type."""

Item = Example | Prediction | Document


@dataclass(frozen=True)
class Asked:
    """A pair that `convert` wrote, by its mentions' positions."""

    ends: tuple[int, int]
    record: Mapping[str, Any]
    """Without its text and spans."""

    @property
    def answer(self) -> str | None:
        return Record(self.record).name("predicted") or Record(self.record).name("label")


@dataclass(frozen=True)
class Restored:
    """A document with what its memo adds. Mentions and arrows are as the user left them."""

    document: Document
    asked: Sequence[Asked] = ()
    known: frozenset[int] = frozenset()
    """The mentions that `convert` wrote."""
    negative: str | None = None


@dataclass
class _Draft:
    source: Document
    mentions: dict[Span, int] = field(default_factory=dict)
    items: list[tuple[int, int, Example | Prediction]] = field(default_factory=list)

    def position(self, span: Span) -> int:
        return self.mentions.setdefault(span, len(self.mentions))


def documents_of(
    items: Iterable[Item], negative: str | None, untyped: str | None = _UNTYPED
) -> Iterator[Document]:
    """The pairs of one text make one document, in which a negative pair has no arrow."""
    drafts: dict[object, _Draft] = {}
    overruled = 0

    def draft_of(key: object, source: Document) -> _Draft:
        if key not in drafts:
            drafts[key] = _Draft(source)
            for span in source.mentions:
                drafts[key].position(span)
        return drafts[key]

    for position, item in enumerate(items):
        if isinstance(item, Document):
            draft_of(item, item)
            continue
        example = example_of(item)
        if not (example.head.ranges and example.tail.ranges):
            raise RelationError(
                f"{example.named(position)}: an annotation tool cannot show the creation time, "
                "which is outside the text. Write CSV or JSON Lines instead."
            )
        overruled += example.label not in (None, answer_of(item))
        source, offset = example.source, example.extra.get("offset", 0)
        if source and isinstance(offset, int) and source.text.startswith(example.text, offset):
            draft = draft_of(source, source)
        else:
            key = example.document, example.text
            draft, offset = draft_of(key, Document(example.text, id=example.document)), 0
        head, tail = (draft.position(span.moved(offset)) for span in (example.head, example.tail))
        draft.items.append((head, tail, item))
    if overruled:
        logger.warning(
            "The arrows show the model's answers. Read back, they replace the label of %s, which "
            "is then kept as earlier_label.",
            counted(overruled, "pair"),
        )
    return (_drawn(draft, negative, untyped) for draft in drafts.values())


def _drawn(draft: _Draft, negative: str | None, untyped: str | None) -> Document:
    def is_negative(label: str) -> bool:
        return is_usual_negative(label) if negative is None else label == negative

    links: dict[tuple[int, int, str], Link] = {}
    memo: dict[str, Any] = {"mentions": [span.to_record() for span in draft.mentions], "pairs": []}
    for head, tail, item in draft.items:
        record = item.to_record() | {"head": head, "tail": tail}
        del record["text"]
        memo["pairs"].append(record)
        if (label := answer_of(item)) and is_negative(label):
            memo["negative"] = label
        elif label:
            links[head, tail, label] = Link(head, tail, label, extra=example_of(item).extra)
    keys = {key for record in memo["pairs"] for key in record}
    checked = "predicted" not in keys and ("label" in keys or not keys)
    return replace(
        draft.source,
        mentions=[replace(span, type=span.type or untyped) for span in draft.mentions],
        links=[*links.values()],
        status=draft.source.status if checked else "never annotated",
        memo=memo,
    )


def restored(document: Document) -> Restored:
    if document.memo is None:
        return Restored(document)
    with located(f"the memo {MEMO_KEY}"):
        memo = Record(document.memo)
        originals = memo.record("names").raw if memo.has("names") else {}
        names = {safe: name for safe, name in originals.items() if isinstance(name, str)}
        written = [Span.from_record(each) for each in memo.values("mentions")]
        mentions = [
            replace(span, type=names.get(span.type or "", span.type)) for span in document.mentions
        ]
        positions = _matched(document.text, written, mentions)
        for before, now in positions.items():
            old, new = written[before], mentions[now]
            kind = None if old.type is None and new.type == _UNTYPED else new.type
            mentions[now] = replace(
                old, type=kind, id=new.id or old.id, extra={**old.extra, **new.extra}
            )
        asked, numbers = [], {str(at): at for at in range(len(written))}
        for pair in memo.records("pairs"):
            head, tail = (mention_named(numbers, pair.name(side)) for side in ("head", "tail"))
            if head in positions and tail in positions:
                rest = {key: each for key, each in pair.raw.items() if key not in ("head", "tail")}
                asked.append(Asked((positions[head], positions[tail]), rest))
        links = [
            replace(each, label=names.get(each.label or "", each.label)) for each in document.links
        ]
        named = next((Record(each.record).name("document") for each in asked), document.id)
        whole = replace(document, mentions=mentions, links=links, id=named)
        return Restored(whole, asked, frozenset(positions.values()), memo.name("negative"))


def _matched(text: str, written: Sequence[Span], found: Sequence[Span]) -> dict[int, int]:
    """Where each written mention is now. Most tools show only the hull of a discontinuous one."""
    at_hull = defaultdict(list)
    for at, span in enumerate(found):
        at_hull[span.trimmed_hull(text)].append(at)
    positions = {}
    for before, span in enumerate(written):
        if span.ranges and (free := at_hull[span.trimmed_hull(text)]):
            alike = (at for at in free if found[at].type == (span.type or _UNTYPED))
            positions[before] = next(alike, free[0])
            free.remove(positions[before])
    return positions
