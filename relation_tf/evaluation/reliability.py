"""Whether a model's probabilities are as high as it is often right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_BINS = 10


@dataclass(frozen=True)
class Bin:
    """The answers whose probability lies in one tenth of the range. Figures run from 0 to 100."""

    confidence: float
    accuracy: float
    examples: int


def bins_of(scores: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    confidence, hits = np.array(scores), np.array(right)
    number = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    members = (number == each for each in np.unique(number))
    return [
        Bin(100 * float(confidence[at].mean()), 100 * float(hits[at].mean()), int(at.sum()))
        for at in members
    ]


def expected_error(bins: Sequence[Bin]) -> float:
    """The mean gap between confidence and accuracy, from 0 to 1."""
    gaps = [abs(each.confidence - each.accuracy) / 100 for each in bins]
    return float(np.average(gaps, weights=[each.examples for each in bins]))
