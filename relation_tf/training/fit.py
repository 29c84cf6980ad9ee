"""Fits a network, and keeps the epoch with the best validation score."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from relation_tf.bundles.manifest import Calibration
from relation_tf.errors import RelationError
from relation_tf.features.featurizers import Decoding, Featurizer, inputs_for
from relation_tf.models.settings import TrainingConfig
from relation_tf.models.table import architecture
from relation_tf.progress import progress_bar
from relation_tf.training.inputs import training_stream
from relation_tf.training.loss import margin_loss
from relation_tf.training.reversal import decoding_for, reversed_labels
from relation_tf.training.task import Task
from relation_tf.training.validation import Validation

logger = logging.getLogger(__name__)

_FEWEST_TO_VALIDATE = 30
_FEWEST_STEPS = 40
"""Small data is passed over several times in an epoch, so that one schedule suits any size."""


@dataclass(frozen=True)
class Fitted:
    """A network with the weights and the calibration of its best epoch."""

    network: keras.Model
    featurizer: Featurizer
    decoding: Decoding
    calibration: Calibration


def fit_network(task: Task, model: str, config: TrainingConfig, seed: int, log_dir: Path) -> Fitted:
    if keras.backend.backend() != "tensorflow":
        raise RelationError("Keras runs on another backend here. Set KERAS_BACKEND=tensorflow.")
    decoding = decoding_for(config, task)
    logger.info(
        "Training %s on %d examples with %d labels (negative: %s); validating on %d",
        *(model, len(task.training), len(task.labels.names), task.labels.negative or "none"),
        len(task.validation),
    )
    if len(task.validation) < _FEWEST_TO_VALIDATE:
        logger.warning(
            "With only %d validation examples, the validation score and the model's probabilities "
            "are rough. Add data, or name more with --dev.",
            len(task.validation),
        )
    featurizer = architecture(model).fit_featurizer(config, task.training)
    keras.utils.set_random_seed(seed)
    tf.config.experimental.enable_op_determinism()
    network = architecture(model).build(config, featurizer, len(task.labels.names))
    stream = training_stream(
        task.training,
        inputs_for("both", featurizer, task.training),
        task.labels,
        reversed_labels(config.reversal, task.labels),
        config.batch_size,
        seed,
    )
    steps = max(stream.batches_per_pass, _FEWEST_STEPS)
    loss = margin_loss(task.labels, config.margin)
    network.compile(_optimizer(config, steps), loss, jit_compile=False)
    stopping = _EarlyStopping(Validation(network, featurizer, task, decoding), config)
    tensorboard = keras.callbacks.TensorBoard(str(log_dir), write_graph=False)
    with ExitStack() as bars:
        network.fit(
            stream.batches,
            epochs=config.epochs,
            steps_per_epoch=steps,
            shuffle=False,
            verbose=0,
            callbacks=[stopping, tensorboard, _Progress(task.metric, bars)],
        )
    if stopping.best is None:
        raise RelationError("Training diverged. Lower --set learning_rate and train again.")
    logger.info("Keeping epoch %d", stopping.best.number)
    network.set_weights(stopping.best.weights)
    return Fitted(network, featurizer, decoding, stopping.best.calibration)


def _optimizer(config: TrainingConfig, steps: int) -> keras.optimizers.Optimizer:
    warmup = steps // 2
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, config.epochs * steps - warmup, warmup_target=config.learning_rate, warmup_steps=warmup
    )
    kind = keras.optimizers.AdamW if config.optimizer == "adamw" else keras.optimizers.SGD
    return kind(rate, weight_decay=config.weight_decay)


@dataclass(frozen=True)
class _Epoch:
    number: int
    merit: tuple[float, float]
    """The score, then the loss negated: small validation sets often tie on the score."""
    calibration: Calibration
    weights: list[Any]


class _EarlyStopping(keras.callbacks.Callback):
    """Scores each epoch, remembers the best, and stops once the score stops rising."""

    def __init__(self, validation: Validation, config: TrainingConfig) -> None:
        super().__init__()
        self.validation, self.config = validation, config
        self.best: _Epoch | None = None

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        number, logits = epoch + 1, self.validation.logits()
        if not np.isfinite(logits).all():
            self.model.stop_training = True
            return
        verdict = self.validation.judge(logits, self.config.negative_bias)
        logs.update({"val_loss": verdict.loss, f"val_{self.validation.task.metric}": verdict.score})
        merit = (verdict.score, -verdict.loss)
        if self.best is None or merit > self.best.merit:
            self.best = _Epoch(number, merit, verdict.calibration, self.model.get_weights())
        self.model.stop_training = number - self.best.number >= self.config.patience


class _Progress(keras.callbacks.Callback):
    """A bar during each epoch, and a line of log after it."""

    def __init__(self, metric: str, bars: ExitStack) -> None:
        super().__init__()
        self.metric, self.bars = metric, bars

    def on_epoch_begin(self, epoch: int, logs: object) -> None:
        self.title = f"Epoch {epoch + 1}/{self.params['epochs']}"
        self.advance = self.bars.enter_context(progress_bar(self.title, self.params["steps"]))

    def on_train_batch_end(self, batch: int, logs: object) -> None:
        self.advance()

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        self.bars.close()
        score = logs.get(f"val_{self.metric}", float("nan"))
        logger.info(
            "%s: loss %.3f, validation %s %.1f", self.title, logs["loss"], self.metric, score
        )
