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
from relation_tf.bundles.order import in_order
from relation_tf.errors import RelationError
from relation_tf.evaluation.metrics import METRICS, Tally
from relation_tf.features.featurizers import Decoding, Featurizer, inputs_for
from relation_tf.models.settings import TrainingConfig
from relation_tf.progress import progress_bar
from relation_tf.training.calibration import calibrated, fit_calibration
from relation_tf.training.export import decoded_logits, input_specs
from relation_tf.training.inputs import training_stream
from relation_tf.training.reversal import reversed_labels
from relation_tf.training.task import Task

logger = logging.getLogger(__name__)

_FEWEST_STEPS = 40
"""Small data is passed over several times in an epoch, so that one schedule suits any size."""


def fit(
    network: keras.Model,
    featurizer: Featurizer,
    task: Task,
    config: TrainingConfig,
    decoding: Decoding,
    seed: int,
    log_dir: Path,
) -> Calibration:
    """Leaves the best epoch's weights in `network`, and gives that epoch's calibration."""
    stream = training_stream(
        task.training,
        inputs_for("both", featurizer, task.training),
        task.labels,
        reversed_labels(config.reversal, task.labels),
        config.batch_size,
        seed,
    )
    steps = max(stream.batches_per_pass, _FEWEST_STEPS)
    network.compile(
        _optimizer(config, steps),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        jit_compile=False,
    )
    validation = _Validation(network, featurizer, task, config, decoding)
    tensorboard = keras.callbacks.TensorBoard(str(log_dir), write_graph=False)
    with ExitStack() as bars:
        network.fit(
            stream.batches,
            epochs=config.epochs,
            steps_per_epoch=steps,
            shuffle=False,
            verbose=0,
            callbacks=[validation, tensorboard, _Progress(task.metric, bars)],
        )
    if validation.best is None:
        raise RelationError("Training diverged. Lower --set learning_rate and train again.")
    logger.info("Keeping epoch %d", validation.best.number)
    network.set_weights(validation.best.weights)
    return validation.best.calibration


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


class _Validation(keras.callbacks.Callback):
    """Scores each epoch as its bundle would answer, and stops once the score stops rising."""

    def __init__(
        self,
        network: keras.Model,
        featurizer: Featurizer,
        task: Task,
        config: TrainingConfig,
        decoding: Decoding,
    ) -> None:
        super().__init__()
        self.task, self.config = task, config
        asked, self.restore = in_order(task.validation, task.order, task.labels)
        self.inputs = inputs_for(decoding, featurizer, asked)
        self.names = list(
            dict.fromkeys([*task.labels.names, *(str(each.label) for each in task.validation)])
        )
        self.truths = np.array([self.names.index(str(each.label)) for each in task.validation])
        self.logits = tf.function(
            lambda inputs: decoded_logits(network, inputs, decoding, task.labels),
            input_signature=[input_specs(network, decoding)],
            autograph=False,
        )
        self.best: _Epoch | None = None

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        labels, number = self.task.labels, epoch + 1
        logits = self.restore(self.inputs.answers(self.logits))
        if not np.isfinite(logits).all():
            self.model.stop_training = True
            return
        calibration, loss = fit_calibration(logits, self.truths, labels, self.config.negative_bias)
        answers = calibrated(logits, calibration, labels).argmax(axis=1)
        tally = Tally.of(self.names, labels.negative, self.truths, answers)
        score = METRICS[self.task.metric](tally)
        logs.update({"val_loss": loss, f"val_{self.task.metric}": score})
        if self.best is None or (score, -loss) > self.best.merit:
            self.best = _Epoch(number, (score, -loss), calibration, self.model.get_weights())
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
