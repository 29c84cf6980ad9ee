"""The examples of one annotated document."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from relation_tf.corpora.memo import Restored
from relation_tf.documents import Document, Link
from relation_tf.errors import RelationError
from relation_tf.examples import ANSWER_KEYS, Example, text_hash
from relation_tf.reach import Reach
from relation_tf.sentences import sentence_end, sentence_start

MAX_PAIRS = 200_000

_UNNAMED = "related"
_LONGEST_KEPT_WHOLE = 20_000
"""Of a longer text an example has only its sentences, or cost would grow as the square."""

_Ends = tuple[int, int]
_Record = Mapping[str, Any]


@dataclass(frozen=True)
class Rules:
    """What the whole source shows."""

    labelled: bool
    """Whether anyone has annotated relations in it. If not, no pair is a negative."""
    named: bool
    """Whether any arrow has a label."""
    answered: bool
    """Whether `convert` wrote any label. If so, a pair that it wrote without one stays so."""
    negative: str
    two_way: Collection[str]
    """The labels whose reverse is no negative."""
    reach: Reach


@dataclass
class Tally:
    relations: int = 0
    made: int = 0
    reversed: int = 0
    unnamed: int = 0
    far: list[str] = field(default_factory=list)


def examples_in(restored: Restored, number: int, rules: Rules, tally: Tally) -> Iterator[Example]:
    """The pairs that `convert` asked, then new arrows, then the other pairs within the reach."""
    document = restored.document
    checked = rules.labelled and document.status == "annotated"
    negative = {"label": rules.negative} if checked and rules.negative else {}
    is_long = len(document.text) > _LONGEST_KEPT_WHOLE
    group = document.id or (text_hash(document.text) if is_long else None)

    def named(ends: _Ends, rank: int = 0) -> dict[str, Any]:
        name = f"{document.id or number}:{ends[0] + 1}:{ends[1] + 1}"
        return {"id": name + f":{rank + 1}" * (rank > 0), "document": group}

    def answer(link: Link, label: str) -> dict[str, Any]:
        if link.negated:
            return {**link.extra, **negative, "negated": label}
        tally.relations += label != rules.negative
        return {**link.extra, "label" if checked else "predicted": label}

    arrows = _arrows(document, rules, tally)
    unclaimed = {ends: dict(drawn) for ends, drawn in arrows.items()}
    for asked in restored.asked:
        unclaimed.get(asked.ends, {}).pop(asked.answer or "", None)
    for asked in restored.asked:
        record, drawn = dict(asked.record), arrows.get(asked.ends, {})
        if checked:  # The arrows overrule the memo, since the user may have corrected them.
            record = {key: record[key] for key in record if key not in ("label", *ANSWER_KEYS)}
            if asked.answer in drawn:
                record |= answer(drawn[asked.answer], asked.answer)
            elif unclaimed.get(asked.ends):
                label, link = unclaimed[asked.ends].popitem()
                record |= answer(link, label)
            elif asked.answer or not rules.answered:
                record |= negative
            earlier = asked.record.get("label")
            if earlier not in (None, asked.answer, record.get("label")):
                record["earlier_label"] = earlier
        yield _example(document, asked.ends, record)
    for ends, drawn in unclaimed.items():
        for rank, (label, link) in enumerate(drawn.items()):
            if not rules.reach.spans(document.text, *(document.mentions[at] for at in ends)):
                tally.far.append(named(ends)["id"])
            yield _example(document, ends, named(ends, rank) | answer(link, label))
    for ends in _others(restored, rules):
        tally.made += bool(negative)
        tally.reversed += bool(negative and arrows.get(ends[::-1], {}).keys() - {rules.negative})
        yield _example(document, ends, named(ends) | negative)


def _arrows(document: Document, rules: Rules, tally: Tally) -> dict[_Ends, dict[str, Link]]:
    arrows: dict[_Ends, dict[str, Link]] = defaultdict(dict)
    for link in document.links:
        if link.label is None and rules.named:
            tally.unnamed += 1
        else:
            arrows[link.ends(document)].setdefault(link.label or _UNNAMED, link)
    return dict(arrows)


def _others(restored: Restored, rules: Rules) -> Iterator[_Ends]:
    """They are told apart by their words, since the same words may be marked twice."""
    document = restored.document
    ranges = [span.ranges for span in document.mentions]
    one_way, two_way = list[_Ends](), [*document.undecided]
    for link in document.links:
        is_unnamed = link.label is None and rules.named
        is_open = link.symmetric or is_unnamed or link.label in rules.two_way
        (two_way if is_open else one_way).append((link.head, link.tail))
    taken = {(ranges[head], ranges[tail]) for head, tail in one_way + two_way}
    taken.update((ranges[tail], ranges[head]) for head, tail in two_way)
    within = [*islice(rules.reach.pairs(document.text, document.mentions), MAX_PAIRS + 1)]
    if len(within) > MAX_PAIRS:
        raise RelationError(f"it has more than the limit of {MAX_PAIRS:,} pairs. Split it.")
    for head, tail in within:
        if (ranges[head], ranges[tail]) not in taken and not restored.known >= {head, tail}:
            taken.add((ranges[head], ranges[tail]))
            yield head, tail


def _example(document: Document, ends: _Ends, record: _Record) -> Example:
    text, (head, tail) = document.text, (document.mentions[at] for at in ends)
    if len(text) > _LONGEST_KEPT_WHOLE:
        hulls = head.trimmed_hull(text), tail.trimmed_hull(text)
        first = min(hulls)[0]
        low = max(0, first - _LONGEST_KEPT_WHOLE)  # `sentence_start` copies all that comes before.
        start = low + sentence_start(text[low : first + 1], first - low)
        start = min(start, head.hull[0], tail.hull[0])
        end = max(sentence_end(text, max(end for _, end in hulls)), head.hull[1], tail.hull[1])
        text, head, tail = text[start:end], head.moved(-start), tail.moved(-start)
        record = {**record, "offset": start}
    return Example.from_record({**record, "text": text, "head": head, "tail": tail}, document)
