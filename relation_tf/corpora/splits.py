"""Splits that keep a document, and equal texts, on one side."""

import logging
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from relation_tf.errors import RelationError, listed
from relation_tf.examples import Example, text_hash

logger = logging.getLogger(__name__)

MAX_FOLDS = 100


def groups(examples: Sequence[Example]) -> list[list[int]]:
    """The positions of the examples, grouped where they share a document or a text."""
    from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and `predict` needs none.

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


@dataclass(frozen=True)
class Fold:
    """The positions of the examples on each side."""

    training: list[int]
    held_out: list[int]

    def of[Item](self, items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
        return [items[at] for at in self.training], [items[at] for at in self.held_out]


def stratified_folds(
    examples: Sequence[Example], count: int, by_row: bool, seed: int
) -> list[Fold]:
    """Folds with like shares of each label. Unless `by_row`, a group stays in one fold."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    if not isinstance(count, int) or not 2 <= count <= MAX_FOLDS:
        raise RelationError(
            f"There cannot be {count!r} folds. Choose a whole number from 2 to {MAX_FOLDS}."
        )
    grouping = [[position] for position in range(len(examples))] if by_row else groups(examples)
    if len(grouping) < count:
        raise RelationError(
            f"{count} folds need as many {'examples' if by_row else 'separate documents or texts'}"
            f", and the data has {len(grouping)}. Add data, or lower --folds."
        )
    labels = [str(example.label) for example in examples]
    totals = Counter(labels)
    if rare := sorted(label for label, total in totals.items() if total < count):
        logger.warning(
            "There are fewer examples than folds of %s, so the folds' scores will differ more. "
            "Add examples, or lower --folds.",
            listed(rare),
        )

    def split(kind: type) -> list[Fold]:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of rare labels.
            splitter = kind(count, shuffle=True, random_state=seed)
            sides = splitter.split(labels, labels, group_numbers(grouping))
            return [Fold(training.tolist(), held_out.tolist()) for training, held_out in sides]

    # With very little data, scikit-learn refuses to stratify, or leaves a fold empty.
    folds = split(StratifiedGroupKFold) if len(rare) < len(totals) else []
    return folds if folds and all(fold.held_out for fold in folds) else split(GroupKFold)


def group_numbers(grouping: Sequence[Sequence[int]]) -> NDArray[np.intp]:
    """For each example, the number of its group."""
    numbers = np.zeros(sum(map(len, grouping)), np.intp)
    for number, members in enumerate(grouping):
        numbers[members] = number
    return numbers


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
