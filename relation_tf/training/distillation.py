"""Turns a task into a student's: more examples, each with a teacher's probabilities.

Hinton, Vinyals and Dean (2015), "Distilling the knowledge in a neural network".
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relation_tf.bundles.order import in_order
from relation_tf.bundles.predictor import Predictor
from relation_tf.examples import Example, text_hash
from relation_tf.models.transformer import StudentConfig
from relation_tf.training.mentions import swapped_copies
from relation_tf.training.task import Lessons, Task

logger = logging.getLogger(__name__)

_LEAST_PROBABILITY = 1e-7
"""Predictions are rounded to this."""


def taught(
    task: Task, teacher: Predictor, unlabelled: Sequence[Example], config: StudentConfig, seed: int
) -> Task:
    """The teacher labels all but the validation data. Where a label is known, it counts half."""
    task = task.with_validation(config.validation_share, seed)
    held = {text_hash(each.text) for each in task.validation}
    further = [each for each in unlabelled if text_hash(each.text) not in held]
    further += swapped_copies(task.training, config.copies, seed)
    examples = [*task.training, *in_order(further, task.order, task.labels)[0]]
    logger.info("The teacher labels %d examples", len(examples))
    scores = np.array([list(each.scores.values()) for each in teacher.predict(examples)])

    softened = np.maximum(scores, _LEAST_PROBABILITY) ** (1 / config.temperature)
    softened /= softened.sum(axis=1, keepdims=True)
    names, known = task.labels.names, len(task.training)
    truths = np.eye(len(names))[[names.index(str(each.label)) for each in task.training]]
    softened[:known] = (softened[:known] + truths) / 2
    likeliest = softened.argmax(axis=1)
    seen = {text_hash(each.text) for each in unlabelled} | teacher.bundle.text_hashes()
    return replace(
        task,
        training=[
            replace(each, label=names[at]) for each, at in zip(examples, likeliest, strict=True)
        ],
        lessons=Lessons(softened.astype(np.float32), config.temperature),
        text_hashes=task.text_hashes | seen,
    )
