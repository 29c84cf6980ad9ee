"""Fits a temperature, so that scores are probabilities, and a bias for the negative label."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize
from scipy.special import log_softmax, logit

from relation_tf.bundles.manifest import Calibration
from relation_tf.labels import LabelSet

_SHIFTS = np.arange(-30, 31) / 5
_BLUR = 2
"""Over so many shifts, since a few examples make a metric jump."""
_PRICE = 40
"""The points that a shift of 1 must gain, over the square root of the number of relations."""
_GOOD = 0.75
"""From this score up, the likeliest bias is as good as any."""


def calibrated(logits: Any, calibration: Calibration, labels: LabelSet) -> Any:
    """Applies a calibration to an array or a tensor of [examples, labels]."""
    bias = [calibration.negative_bias * (name == labels.negative) for name in labels.names]
    return logits / calibration.temperature + bias


def fit_calibration(
    logits: NDArray[np.float32],
    truths: NDArray[np.int64],
    labels: LabelSet,
    score: Callable[[Calibration], float] | None,
) -> tuple[Calibration, float]:
    """A calibration and its mean loss. With `score`, the headline metric, it has a bias.

    The likeliest bias suits a good model. A weak one on skewed data would then answer "no
    relation" to everything, so the bias moves to where the metric is best, as far as it can tell.
    """
    known = np.flatnonzero(truths < len(labels.names))
    precise = logits[known].astype(np.float64)

    def loss(calibration: Calibration) -> float:
        logs = log_softmax(calibrated(precise, calibration, labels), axis=1)
        return -float(logs[np.arange(len(known)), truths[known]].mean())

    def likeliest(at: Callable[..., Calibration], size: int) -> Calibration:
        # A prior at "no change": a handful of right answers must not make the model certain.
        best = minimize(
            lambda point: loss(at(*point.tolist())) + 2 * (point @ point) / len(known),
            np.zeros(size),
            bounds=[(-5, 5)] * size,
        )
        return at(*best.x.tolist())

    if score is None or labels.negative is None:
        plain = likeliest(lambda heat: _heated(Calibration(), heat), 1)
        return plain, loss(plain)
    start = likeliest(lambda heat, bias: Calibration(float(np.exp(heat)), bias), 2)
    moved = [Calibration(start.temperature, start.negative_bias + by) for by in _SHIFTS.tolist()]
    relations = int((truths != labels.names.index(labels.negative)).sum())
    scores = gaussian_filter1d([score(each) for each in moved], _BLUR, mode="nearest")
    price = _PRICE / max(relations, 1) ** 0.5
    chosen = moved[np.argmax(scores - price * np.abs(_SHIFTS - _expected(scores.max(), relations)))]
    final = start if chosen == start else likeliest(lambda heat: _heated(chosen, heat), 1)
    return final, loss(final)


def _expected(score: float, relations: int) -> float:
    """The shift to expect, since F1 is best where a relation is answered from half that F1 up.

    Lipton, Elkan and Narayanaswamy (2014), "Thresholding classifiers to maximize F1 score".
    """
    f1 = (score / 100 * relations + _GOOD) / (relations + 1)  # With no relations, none is expected.
    return min(0.0, float(logit(f1 / 2) - logit(_GOOD / 2)))


def _heated(calibration: Calibration, heat: float) -> Calibration:
    """The same answers, with flatter probabilities as `heat` rises from 0."""
    factor = float(np.exp(heat))
    return Calibration(calibration.temperature * factor, calibration.negative_bias / factor)
