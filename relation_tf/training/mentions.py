"""Copies of examples with other mentions in them, for a teacher to label."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from relation_tf.examples import Example, Span

_Stretch = tuple[int, int]
_SWAPPED = 0.7
"""The share of the mentions that a copy replaces."""
_ALIKE = 0.5
"""The share of the new mentions that had the same role under the same label."""


def swapped_copies(examples: Sequence[Example], copies: int, seed: int) -> list[Example]:
    """Each new mention has the old one's type. The pairs of one text stay in one text."""
    chance = random.Random(seed)
    mentions: dict[tuple[object, ...], list[str]] = defaultdict(list)
    by_text: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_text[example.text].append(example)
        for span, kinds in _spans(example):
            for kind in kinds:
                mentions[kind].append(span.mention(example.text))

    made: list[Example] = []
    for text, pairs in by_text.items():
        spans = {span.ranges: kinds for pair in pairs for span, kinds in _spans(pair)}
        free = _apart(sorted(stretch for ranges in spans for stretch in ranges))
        for _ in range(copies):
            new = {
                ranges[0]: chance.choice(mentions[kinds[chance.random() < _ALIKE]])
                for ranges, kinds in spans.items()
                if len(ranges) == 1 and ranges[0] in free and chance.random() < _SWAPPED
            }
            made += _rewritten(text, pairs, new) if new else ()
    return made


def _spans(example: Example) -> Iterator[tuple[Span, tuple[tuple[object, ...], ...]]]:
    """The spans in the text, each with its wide and its narrow kind."""
    for role, span in enumerate((example.head, example.tail)):
        if span.ranges:
            yield span, ((span.type,), (span.type, role, example.label))


def _apart(stretches: Sequence[_Stretch]) -> set[_Stretch]:
    """Those of the sorted stretches that overlap no other."""
    apart, reached = set(), 0
    for at, (start, end) in enumerate(stretches):
        if start >= reached and (at + 1 == len(stretches) or end <= stretches[at + 1][0]):
            apart.add((start, end))
        reached = max(reached, end)
    return apart


def _rewritten(text: str, pairs: Sequence[Example], new: Mapping[_Stretch, str]) -> list[Example]:
    changes = sorted(new.items())
    for (start, end), mention in reversed(changes):
        text = text[:start] + mention + text[end:]

    def shifted(offset: int) -> int:
        return offset + sum(
            len(each) - end + start for (start, end), each in changes if end <= offset
        )

    def moved(span: Span) -> Span:
        if not span.ranges:
            return span
        ranges = [(shifted(start), shifted(end)) for start, end in span.ranges]
        return Span.over(ranges, type=span.type)

    return [Example(text, moved(pair.head), moved(pair.tail)) for pair in pairs]
