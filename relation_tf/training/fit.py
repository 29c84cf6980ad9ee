"""Fits a network, and keeps the epoch with the best validation score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from relation_tf.errors import RelationError
from relation_tf.features.featurizers import Decoding, Featurizer
from relation_tf.models.settings import TrainingConfig
from relation_tf.models.table import architecture
from relation_tf.startup import keep_freed_memory
from relation_tf.training.features import FeatureStore
from relation_tf.training.inputs import training_stream
from relation_tf.training.loss import margin_loss, student_loss
from relation_tf.training.optimizers import optimizer_for
from relation_tf.training.reversal import reversed_in
from relation_tf.training.validation import Validation, Verdict

_DIVERGED = 1e6
"""No sane logit is this large. Under Adam, weights can explode and yet stay finite."""


class DivergedError(RelationError):
    """No epoch gave sane answers."""


@dataclass(frozen=True)
class Fitted:
    """A network with the weights of its best epoch, and that epoch's verdict."""

    network: keras.Model
    config: TrainingConfig
    featurizer: Featurizer
    decoding: Decoding
    epoch: int
    verdict: Verdict


def fit_network(
    store: FeatureStore, config: TrainingConfig, callbacks: Sequence[keras.callbacks.Callback] = ()
) -> Fitted:
    """`callbacks` find each epoch's score in the logs, under `val_` and the metric's name."""
    if keras.backend.backend() != "tensorflow":
        raise RelationError("Keras runs on another backend here. Set KERAS_BACKEND=tensorflow.")
    config = config.suited_to(store.task.training)
    task, features = store.task, store.features(config)
    keras.utils.set_random_seed(store.seed)
    tf.config.experimental.enable_op_determinism()
    keep_freed_memory()
    network = architecture(store.model).build(config, features.featurizer, len(task.labels.names))
    stream = training_stream(
        features.examples,
        features.training,
        task.labels,
        reversed_in(config, task),
        config.batch_size,
        store.seed,
        config.balance,
        features.lessons,
    )
    steps = config.steps_in_epoch(stream.batches_per_pass)
    lessons = task.lessons
    loss = student_loss(lessons.temperature) if lessons else margin_loss(task.labels, config.margin)
    network.compile(optimizer_for(network, config, steps), loss, jit_compile=False)
    # Keras would trace the step for the first batch's shape, and again each time that one differs.
    step = tf.function(lambda batches: network.train_step(next(batches)), autograph=False)
    network.train_function = step
    validation = Validation(network, task, features.decoding, features.validation)
    stopping = _EarlyStopping(validation, config)
    network.fit(
        stream.batches,
        epochs=config.epochs,
        steps_per_epoch=steps,
        shuffle=False,
        verbose=0,
        callbacks=[stopping, *callbacks],
    )
    if (best := stopping.best) is None:
        raise DivergedError("Training diverged. Lower --set learning_rate and train again.")
    network.set_weights(best.weights)
    return Fitted(
        network, config, features.featurizer, features.decoding, best.number, best.verdict
    )


@dataclass(frozen=True)
class _Epoch:
    number: int
    merit: tuple[float, float]
    """The score, then the loss negated: small validation sets often tie on the score."""
    verdict: Verdict
    weights: list[Any]


class _EarlyStopping(keras.callbacks.Callback):
    """Scores each epoch, remembers the best, and stops once the score stops rising."""

    def __init__(self, validation: Validation, config: TrainingConfig) -> None:
        super().__init__()
        self.validation, self.config = validation, config
        self.best: _Epoch | None = None

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        number, logits = epoch + 1, self.validation.logits()
        if not (np.abs(logits) < _DIVERGED).all():
            self.model.stop_training = True
            return
        verdict = self.validation.judge(logits, self.config.negative_bias)
        logs.update({"val_loss": verdict.loss, f"val_{self.validation.task.metric}": verdict.score})
        merit = (verdict.score, -verdict.loss)
        if self.best is None or merit > self.best.merit:
            self.best = _Epoch(number, merit, verdict, self.model.get_weights())
        self.model.stop_training = number - self.best.number >= self.config.patience
