"""Scores a network in memory on validation data, as its bundle would answer."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from relation_tf.bundles.manifest import Calibration
from relation_tf.bundles.order import in_order
from relation_tf.evaluation.metrics import METRICS, Tally
from relation_tf.features.arrays import Arrays
from relation_tf.features.featurizers import Decoding, Featurizer
from relation_tf.training.calibration import calibrated, fit_calibration
from relation_tf.training.export import decoded_logits, input_specs
from relation_tf.training.features import validation_inputs
from relation_tf.training.task import Task


@dataclass(frozen=True)
class Verdict:
    score: float
    loss: float
    calibration: Calibration
    tally: Tally
    answers: NDArray[np.intp]


class Validation:
    def __init__(
        self, network: keras.Model, task: Task, decoding: Decoding, inputs: Arrays
    ) -> None:
        self.task, self._inputs = task, inputs
        _, self._restore = in_order(task.validation, task.order, task.labels)
        true_labels = [str(example.label) for example in task.validation]
        self._names = list(dict.fromkeys([*task.labels.names, *true_labels]))
        self._truths = np.array([self._names.index(label) for label in true_labels])
        self._run = tf.function(
            lambda inputs: decoded_logits(network, inputs, decoding, task.labels), autograph=False
        ).get_concrete_function(input_specs(network, decoding))

    @classmethod
    def of(
        cls, network: keras.Model, featurizer: Featurizer, task: Task, decoding: Decoding
    ) -> Validation:
        return cls(network, task, decoding, validation_inputs(task, featurizer, decoding))

    def logits(self) -> NDArray[np.float32]:
        """What the network says now: [examples, labels]."""
        return self._restore(self._inputs.answers(self._run))

    def answers(self, logits: NDArray[np.float32], calibration: Calibration) -> NDArray[np.intp]:
        return np.asarray(calibrated(logits, calibration, self.task.labels).argmax(axis=1))

    def judge(self, logits: NDArray[np.float32], negative_bias: bool) -> Verdict:
        """Calibrates logits, and scores them by the task's metric."""
        labels, metric = self.task.labels, METRICS[self.task.metric]

        def tally(calibration: Calibration) -> Tally:
            answers = self.answers(logits, calibration)
            return Tally.of(self._names, labels.negative, self._truths, answers)

        score = (lambda each: metric(tally(each))) if negative_bias else None
        calibration, loss = fit_calibration(logits, self._truths, labels, score)
        found, answers = tally(calibration), self.answers(logits, calibration)
        return Verdict(metric(found), loss, calibration, found, answers)
