"""The scores of a cross-validation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from relation_tf.evaluation import metrics
from relation_tf.evaluation.metrics import METRICS, Tally


@dataclass(frozen=True)
class FoldScores:
    """Means over the folds. `f1` is the headline, and `folds` holds its value in each."""

    f1: float
    best: float
    worst: float
    folds: list[float]
    accuracy: float
    micro_f1: float
    macro_f1: float
    weighted_f1: float
    macro_precision: float
    macro_recall: float
    collapsed_folds: int
    """In how many folds every example got the same answer."""
    never_answered: list[str]
    """The labels that were no answer in any fold."""
    seconds: float

    @classmethod
    def of(cls, tallies: Sequence[Tally], metric: str, seconds: float) -> FoldScores:
        folds = [METRICS[metric](tally) for tally in tallies]
        others = (
            *(metrics.accuracy, metrics.micro_f1, metrics.macro_f1, metrics.weighted_f1),
            *(metrics.macro_precision, metrics.macro_recall),
        )
        answered = np.sum([tally.answered for tally in tallies], axis=0)
        actual = np.sum([tally.actual for tally in tallies], axis=0)
        return cls(
            fmean(folds),
            max(folds),
            min(folds),
            folds,
            **{score.__name__: fmean(map(score, tallies)) for score in others},
            collapsed_folds=sum(tally.collapsed for tally in tallies),
            never_answered=replace(tallies[0], actual=actual, answered=answered).never_answered,
            seconds=seconds,
        )


@dataclass(frozen=True)
class Comparison:
    metric: str
    folds: int
    by_row: bool
    examples: int
    models: dict[str, FoldScores]
    majority: FoldScores
    """The scores of always answering the commonest label of each fold's training data."""

    def to_record(self) -> dict[str, Any]:
        return asdict(self)
