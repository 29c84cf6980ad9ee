"""Where a pair of spans stands in the parse of its passage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from relation_tf.examples import Example
from relation_tf.features import paths
from relation_tf.features.parses import Parse, Parser
from relation_tf.features.passages import Passage, passage_of


@dataclass(frozen=True)
class ParsedPair:
    """A passage with its parse, and where the pair stands in it."""

    passage: Passage
    parse: Parse

    @cached_property
    def words(self) -> list[str]:
        return [self.passage.text[token.start : token.end] for token in self.parse]

    @cached_property
    def spans(self) -> list[list[int]]:
        """The positions of the head's tokens, and of the tail's."""
        return [paths.covered(self.parse, span) for span in (self.passage.head, self.passage.tail)]

    @cached_property
    def mentions(self) -> list[str]:
        """The head's words as they are written, and the tail's."""
        text, spans = self.passage.text, (self.passage.head, self.passage.tail)
        return [" ".join(text[start:end] for start, end in span) for span in spans]

    @cached_property
    def hull(self) -> tuple[int, int]:
        """The positions of the first and the last token of either span."""
        both = self.spans[0] + self.spans[1]
        return min(both, default=0), max(both, default=0)

    @cached_property
    def lineages(self) -> list[list[int]]:
        """For head and tail, its anchor and that word's ancestors."""
        return [paths.lineage(self.parse, paths.highest(self.parse, span)) for span in self.spans]

    @cached_property
    def shared(self) -> list[int]:
        """The common ancestors, from the lowest up."""
        return [at for at in self.lineages[0] if at in self.lineages[1]]

    @cached_property
    def path(self) -> set[int]:
        return {*self.shared[:1], *(set(self.lineages[0]) ^ set(self.lineages[1]))}

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parse]
        for at, token in enumerate(self.parse):
            if token.parent != at:
                children[token.parent].append(at)
        return children

    def children(self, parent: int) -> list[int]:
        return self._children[parent]


def parsed_pairs(examples: Sequence[Example], parser: Parser) -> Iterator[ParsedPair]:
    passages = [passage_of(example) for example in examples]
    parses = parser.parse(passage.text for passage in passages)
    return (ParsedPair(passage, parses[passage.text]) for passage in passages)
