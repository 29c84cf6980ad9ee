"""The pairs of a document that are worth asking about."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from relation_tf.documents import Document
from relation_tf.errors import RelationError, counted
from relation_tf.examples import Example, Span
from relation_tf.extraction.mentions import Mentions
from relation_tf.extraction.sieve import Sieve
from relation_tf.extraction.syntax import Syntax
from relation_tf.extraction.tagger import Stretch
from relation_tf.sentences import sentences_of

MAX_MENTIONS = 64
"""In a sentence. Its pairs grow as the square, and a table or a list of authors relates none."""

_BLOCK = 256
"""In sentences. A document is searched a block at a time, so that memory does not grow with it."""


@dataclass(frozen=True, slots=True)
class Candidate:
    example: Example
    """Its text is the pair's sentences, and its types are the model's."""
    offset: int
    head: Span
    tail: Span
    """As they were found, in the document."""


@dataclass
class Search:
    """Of one document. `found` and `notes` are whole once the candidates have been given."""

    document: Document
    mentions: Mentions
    sieve: tuple[Sieve, Syntax] | None
    found: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        text, unreadable = self.document.text, self.mentions.predictor.featurizer.unreadable
        trimmed = (
            Span(*each).trimmed_hull(text) for each in sentences_of(text) if each[0] < each[1]
        )
        every = [(start, end) for start, end in trimmed if text[start:end].strip()]
        reasons = {each: why for each in every if (why := unreadable(text[each[0] : each[1]]))}
        if 2 * len(reasons) > len(every):
            raise RelationError(next(iter(reasons.values())))
        if reasons:
            first = next(iter(reasons.values()))
            self.notes.append(f"passed over {counted(len(reasons), 'sentence')}: {first}")
        self._sentences, self._unreadable = every, reasons.keys()
        self._given = sorted(self.document.mentions, key=lambda span: span.ranges)
        if self.mentions.source == "input" and every and not self._given:
            self.notes.append("it carries no mentions.")

    @property
    def first_block(self) -> list[tuple[str, Sequence[Stretch]]]:
        """To be prepared; none if the document brings its own mentions."""
        return [] if self._takes_given else [(self.document.text, self._sentences[:_BLOCK])]

    @property
    def _takes_given(self) -> bool:
        return bool(self._given) and self.mentions.source in (None, "input")

    def candidates(self) -> Iterator[Candidate]:
        reach = self.mentions.predictor.bundle.manifest.reach
        carried: list[Span] = []
        for first in range(0, len(self._sentences), _BLOCK):
            new = self._within(self._sentences[first : first + _BLOCK])
            self.found += new
            start = self._sentences[max(0, first - reach.sentences)][0]
            carried = [span for span in carried if span.hull[0] >= start]
            yield from self._sifted(self._pairs([*carried, *new], len(carried)))
            carried += new

    def _within(self, sentences: Sequence[Stretch]) -> list[Span]:
        if self._takes_given:
            ends = (sentences[0][0] - 1, sentences[-1][1] - 1)
            low, high = (bisect_right(self._given, at, key=self._start) for at in ends)
            spans = self._given[low:high]
        else:
            spans = self.mentions.find(self.document.text, sentences)
        by_sentence = defaultdict(list)
        for span in spans:
            by_sentence[self._sentence(self._start(span))].append(span)
        for (start, _), own in by_sentence.items():
            if len(own) > MAX_MENTIONS:
                self.notes.append(
                    f"passed over the sentence at offset {start}, whose {len(own)} mentions are "
                    f"past the limit of {MAX_MENTIONS}."
                )
        return [
            span
            for sentence, own in sorted(by_sentence.items())
            if len(own) <= MAX_MENTIONS and sentence not in self._unreadable
            for span in sorted(own, key=lambda span: span.ranges)
        ]

    def _pairs(self, spans: Sequence[Span], carried: int) -> list[Candidate]:
        """Two of the first `carried` were paired in the block before."""
        if not spans:
            return []
        whole, reach = self.document.text, self.mentions.predictor.bundle.manifest.reach
        asked = [*map(self.mentions.as_asked, spans)]
        edges = [
            (min(self._sentence(start)[0], start), max(self._sentence(end - 1)[1], end))
            for start, end in (span.hull for span in spans)
        ]
        low, high = edges[0][0], max(end for _, end in edges)
        sentences = cache(lambda start, end: whole[start:end])
        moved = cache(lambda at, offset: asked[at].moved(-offset))
        candidates = []
        for head, tail in reach.pairs(whole[low:high], [each.moved(-low) for each in asked]):
            if max(head, tail) >= carried:
                start, end = (
                    min(edges[head][0], edges[tail][0]),
                    max(edges[head][1], edges[tail][1]),
                )
                example = Example(sentences(start, end), moved(head, start), moved(tail, start))
                candidates.append(Candidate(example, start, spans[head], spans[tail]))
        return candidates

    def _sifted(self, candidates: list[Candidate]) -> Iterator[Candidate]:
        if self.sieve is None:
            return iter(candidates)
        sieve, syntax = self.sieve
        parsed = zip(
            candidates, syntax.parses([each.example.text for each in candidates]), strict=True
        )
        return (each for each, parse in parsed if sieve.passes(each.example, parse))

    def _start(self, span: Span) -> int:
        return span.trimmed_hull(self.document.text)[0]

    def _sentence(self, offset: int) -> Stretch:
        return self._sentences[max(0, bisect_right(self._sentences, offset, key=min) - 1)]
