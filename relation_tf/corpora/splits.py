"""Splits that keep a document, and equal texts, on one side."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet

from relation_tf.errors import RelationError
from relation_tf.examples import Example, text_hash

logger = logging.getLogger(__name__)


def groups(examples: Sequence[Example]) -> list[list[int]]:
    """The positions of the examples, grouped where they share a document or a text."""
    linked = DisjointSet(range(len(examples)))
    first: dict[tuple[str, str], int] = {}
    for position, example in enumerate(examples):
        linked.merge(position, first.setdefault(("text", text_hash(example.text)), position))
        if example.document is not None:
            linked.merge(position, first.setdefault(("document", example.document), position))
    members = defaultdict(list)
    for position in range(len(examples)):
        members[linked[position]].append(position)
    return list(members.values())


def hold_out(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """Splits into training and validation data, with about `share` of each label held out.

    Every label keeps at least one training example.
    """
    held = _held_out(examples, share, seed)
    if not held:
        held = _held_out([replace(example, document=None) for example in examples], share, seed)
        if not held:
            raise RelationError(
                "There are too few different texts to set any aside for validation. "
                "Add examples, or name validation data with --dev."
            )
        logger.warning(
            "No whole document can be set aside, so validation uses other texts of the training "
            "documents and will flatter the model. Name new documents with --dev."
        )
    training = [example for position, example in enumerate(examples) if position not in held]
    return training, [examples[position] for position in sorted(held)]


def _held_out(examples: Sequence[Example], share: float, seed: int) -> set[int]:
    """Takes, in random order, each group that brings the labels nearer to their quotas."""
    totals = Counter(example.label for example in examples)
    candidates = [
        (group, Counter(examples[position].label for position in group))
        for group in groups(examples)
    ]
    random.Random(seed).shuffle(candidates)
    held: set[int] = set()
    taken: Counter[str | None] = Counter()

    def can_spare(counts: Counter[str | None]) -> bool:
        return all(taken[label] + count < totals[label] for label, count in counts.items())

    def excess(counts: Counter[str | None]) -> float:
        """How much the squared distance from the quotas would grow."""
        return sum(
            count * (count + 2 * (taken[label] - max(1, share * totals[label])))
            for label, count in counts.items()
        )

    for group, counts in candidates:
        if can_spare(counts) and excess(counts) < 0:
            held.update(group)
            taken += counts
    if held:
        return held
    # Every group overshoots, as with a few long documents: the smallest has to do.
    spare = [group for group, counts in candidates if can_spare(counts)]
    spare.sort(key=len)
    return set(spare[0]) if spare else set()
