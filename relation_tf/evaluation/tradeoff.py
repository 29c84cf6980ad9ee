"""Precision and recall at each threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relation_tf.bundles.threshold import likeliest_relation
from relation_tf.evaluation.metrics import percent
from relation_tf.examples import Prediction
from relation_tf.labels import LabelSet

_THRESHOLDS = (0.01, *(step / 20 for step in range(1, 20)), 0.99)


@dataclass(frozen=True)
class Point:
    """Over all relations together, from 0 to 100."""

    threshold: float
    precision: float
    recall: float
    f1: float
    answers: int


def curve(predictions: Sequence[Prediction], labels: LabelSet) -> list[Point]:
    """Empty for a model with no negative label, and it ends where no relation is answered."""
    truths = [labels.spell(str(each.example.label)) for each in predictions]
    guesses = [likeliest_relation(each, labels) for each in predictions]
    scores = np.array([each.scores[name] for each, name in zip(predictions, guesses, strict=True)])
    right = np.array(truths) == np.array(guesses)
    actual = np.float64(sum(truth != labels.negative for truth in truths))
    points = []
    for threshold in _THRESHOLDS if labels.negative and actual else ():
        if answers := np.float64((scores >= threshold).sum()):
            hits = np.float64(right[scores >= threshold].sum())
            shares = (
                percent(hits, answers),
                percent(hits, actual),
                percent(2 * hits, answers + actual),
            )
            precision, recall, f1 = map(float, shares)
            points.append(Point(threshold, precision, recall, f1, int(answers)))
    return points
