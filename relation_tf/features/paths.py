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
    head, tail = (
        lineage(parse, highest(parse, covered(parse, span)))
        for span in (passage.head, passage.tail)
    )
    shared = set(head) & set(tail)

    def climb(span: Ranges, line: list[int]) -> list[Step]:
        steps = [] if line else [CREATION_TIME]
        for position in line:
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


def highest(parse: Parse, positions: list[int]) -> int | None:
    """The token that stands for a span: its highest word in the tree, and of equals the last."""
    return min(
        positions,
        key=lambda at: (parse[at].relation == "punct", len(lineage(parse, at)), -at),
        default=None,
    )


def lineage(parse: Parse, position: int | None) -> list[int]:
    """A token and its ancestors, up to the root of its sentence."""
    line = [] if position is None else [position]
    while line and (parent := parse[line[-1]].parent) != line[-1]:
        line.append(parent)
    return line


def ends[Item](items: list[Item], limit: int) -> list[Item]:
    """Drops the middle of a list that is too long, since its ends say the most."""
    if len(items) <= limit:
        return items
    return items[: (limit + 1) // 2] + items[len(items) - limit // 2 :]
