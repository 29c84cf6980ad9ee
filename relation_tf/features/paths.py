"""The shortest dependency path between two spans, cut at their common ancestor."""

from typing import NamedTuple

from relation_tf.features.parses import Parse
from relation_tf.features.passages import Passage, Ranges


class Step(NamedTuple):
    """A word on a path, with its part of speech and its grammatical relation to its parent."""

    word: str
    tag: str
    relation: str


ROOT = Step("", "<root>", "<root>")
"""The common ancestor of spans that share no sentence."""
CREATION_TIME = Step("", "<dct>", "<dct>")


def sub_paths(passage: Passage, parse: Parse) -> tuple[list[Step], list[Step]]:
    """The steps from the head up to the common ancestor, and those from the tail."""
    head, tail = (_lineage(parse, anchor(parse, span)) for span in (passage.head, passage.tail))
    shared = set(head) & set(tail)

    def climb(span: Ranges, lineage: list[int]) -> list[Step]:
        steps = [] if lineage else [CREATION_TIME]
        for position in lineage:
            start, end, tag, relation, _ = parse[position]
            if not steps:  # A span may cover only part of its token, as in "water/ice".
                start, end = max(start, span[0][0]), min(end, span[-1][1])
            steps.append(Step(passage.text[start:end], tag, relation))
            if position in shared:
                return steps
        return [*steps, ROOT]

    return climb(passage.head, head), climb(passage.tail, tail)


def covered(parse: Parse, span: Ranges) -> list[int]:
    """The positions of the tokens that a span touches."""
    return sorted(
        {
            position
            for start, end in span
            for position, token in enumerate(parse)
            if token.start < end and start < token.end
        }
    )


def anchor(parse: Parse, span: Ranges) -> int | None:
    """The token that stands for a span: its highest word in the tree, and of equals the last."""
    return min(
        covered(parse, span),
        key=lambda at: (parse[at].relation == "punct", len(_lineage(parse, at)), -at),
        default=None,
    )


def _lineage(parse: Parse, position: int | None) -> list[int]:
    """A token and its ancestors, up to the root of its sentence."""
    lineage = [] if position is None else [position]
    while lineage and (parent := parse[lineage[-1]].parent) != lineage[-1]:
        lineage.append(parent)
    return lineage
