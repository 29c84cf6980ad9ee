"""Which pairs of mentions may be related at all: the types and distances that relations show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import NamedTuple

from relation_tf.examples import Example, Span
from relation_tf.sentences import REACH_WORDS, sentence_ends_within, words_in

Pair = tuple[str, Span, Span]
"""A text, a head and a tail."""

_SENTENCE_SHARE, _WORD_SHARE = 0.97, 0.99
"""Of the relations, the shares that a reach covers. One stray arrow must not set it."""
_FEWEST_WORDS = 20
"""A handful of close relations does not show that no pair further along the sentence is one."""


class Distance(NamedTuple):
    """What lies between two spans, which is nothing if they overlap."""

    sentences: int
    words: int

    @classmethod
    def between(cls, text: str, one: Span, other: Span) -> Distance:
        start = min(one.ranges[-1][1], other.ranges[-1][1])
        end = max(one.ranges[0][0], other.ranges[0][0])
        return cls(sentence_ends_within(text, start, end), words_in(text[start:end]))

    @classmethod
    def of(cls, example: Example) -> Distance | None:
        """None for a pair with the creation time."""
        head, tail = example.head, example.tail
        return cls.between(example.text, head, tail) if head.ranges and tail.ranges else None


@dataclass(frozen=True)
class Reach:
    types: tuple[tuple[str, str], ...] = (("", ""),)
    """Of head and tail, in folded case. A missing type is "", and fits any."""
    sentences: int = 0
    words: int = REACH_WORDS
    head_first: tuple[bool, ...] = (True,)
    """The orders in which head and tail come."""

    @classmethod
    def of(cls, relations: Iterable[Pair]) -> Reach:
        """With no relations to go by: any two mentions in a sentence, in their order."""
        pairs = [pair for pair in relations if pair[1].ranges and pair[2].ranges]
        if not pairs:
            return cls()
        sentences, words = zip(*(Distance.between(*pair) for pair in pairs), strict=True)
        orders = {head.ranges < tail.ranges for _, head, tail in pairs if head.start != tail.start}
        return cls(
            tuple(sorted({_types(head, tail) for _, head, tail in pairs})),
            _covering(sentences, _SENTENCE_SHARE),
            max(_covering(words, _WORD_SHARE), _FEWEST_WORDS),
            tuple(sorted(orders or {True})),
        )

    @classmethod
    def of_examples(cls, examples: Iterable[Example], negative: str | None) -> Reach:
        relations = (each for each in examples if each.label not in (None, negative))
        return cls.of((each.text, each.head, each.tail) for each in relations)

    def widened(self, other: Reach) -> Reach:
        typed = [types for types in other.types if all(types)]
        return replace(
            self,
            types=tuple(sorted({*self.types, *typed})),
            sentences=max(self.sentences, other.sentences),
            words=max(self.words, other.words),
            head_first=tuple(sorted({*self.head_first, *other.head_first})),
        )

    def spans(self, text: str, one: Span, other: Span) -> bool:
        apart = Distance.between(text, one, other)
        return apart.sentences <= self.sentences and apart.words <= self.words

    def pairs(self, text: str, mentions: Sequence[Span]) -> Iterator[tuple[int, int]]:
        """The positions of each head and tail within the reach, in the order of the text."""
        ordered = sorted(range(len(mentions)), key=lambda at: mentions[at].ranges)
        for rank, first in enumerate(ordered):
            for second in (ordered[later] for later in range(rank + 1, len(ordered))):
                if not self.spans(text, mentions[first], mentions[second]):
                    break
                for forward in self.head_first[::-1]:
                    head, tail = (first, second) if forward else (second, first)
                    if self._fits(mentions[head], mentions[tail]):
                        yield head, tail

    def _fits(self, head: Span, tail: Span) -> bool:
        one, other = _types(head, tail)
        shown = {(one, other), (one, ""), ("", other), ("", "")}
        return head.ranges != tail.ranges and not (one and other and self._known.isdisjoint(shown))

    @cached_property
    def _known(self) -> frozenset[tuple[str, str]]:
        return frozenset(self.types)


def _types(head: Span, tail: Span) -> tuple[str, str]:
    return (head.type or "").casefold(), (tail.type or "").casefold()


def _covering(values: Sequence[int], share: float) -> int:
    return sorted(values)[ceil(share * len(values)) - 1]
