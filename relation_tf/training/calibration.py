"""Fits a temperature and a bias for the negative label, so that scores are probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from relation_tf.bundles.manifest import Calibration
from relation_tf.labels import LabelSet


def calibrated(logits: Any, calibration: Calibration, labels: LabelSet) -> Any:
    """Applies a calibration to an array or a tensor of [examples, labels]."""
    bias = [calibration.negative_bias * (name == labels.negative) for name in labels.names]
    return logits / calibration.temperature + bias


def fit_calibration(
    logits: NDArray[np.float32], truths: NDArray[np.int64], labels: LabelSet, with_bias: bool
) -> tuple[Calibration, float]:
    """The calibration under which the true labels are likeliest, and its mean loss."""
    known = np.flatnonzero(truths < len(labels.names))
    precise = logits[known].astype(np.float64)

    def calibration(point: NDArray[np.float64]) -> Calibration:
        return Calibration(float(np.exp(point[0])), float(point[1]) if with_bias else 0.0)

    def loss(point: NDArray[np.float64]) -> float:
        logs = log_softmax(calibrated(precise, calibration(point), labels), axis=1)
        return -float(logs[np.arange(len(known)), truths[known]].mean())

    # A prior at "no change": a handful of right answers must not make the model certain.
    best = minimize(
        lambda point: loss(point) + 2 * (point @ point) / len(known),
        np.zeros(2),
        bounds=[(-5, 5)] * 2,
    )
    return calibration(best.x), loss(best.x)
