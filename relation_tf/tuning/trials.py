"""Runs the trials that a chief hands out."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Protocol

import keras
import tensorflow as tf
from keras_tuner.engine.trial import Trial, TrialStatus

from relation_tf.errors import RelationError
from relation_tf.training.features import FeatureStore
from relation_tf.training.fit import DivergedError, Fitted, fit_network
from relation_tf.tuning.chief import LEASE_SECONDS, LOSS
from relation_tf.tuning.oracles import SCORE, point_of
from relation_tf.tuning.space import Point, Space

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.2


class TrialSource(Protocol):
    """A `Chief`, or a connection to one."""

    def create_trial(self, tuner_id: str) -> Trial: ...

    def get_trial(self, trial_id: str) -> Trial: ...

    def update_trial(self, trial_id: str, metrics: Mapping[str, float]) -> Trial: ...

    def end_trial(self, trial: Trial) -> None: ...


def run_trials(
    chief: TrialSource, store: FeatureStore, space: Space, is_done: Callable[[], bool]
) -> Iterator[tuple[Point, Fitted | None]]:
    """Yields each trial's point and, unless it failed, its network."""
    while (trial := chief.create_trial("")).status != TrialStatus.STOPPED and not is_done():
        if trial.status == TrialStatus.IDLE:
            time.sleep(IDLE_SECONDS)
            continue
        point, fitted = point_of(space, trial.hyperparameters.values), None
        report = _Report(chief, trial.trial_id, store.task.metric)
        try:
            with _signs_of_life(chief, trial.trial_id):
                fitted = fit_network(store, space.config(point), [report])
        except DivergedError:
            logger.warning("A trial diverged. Its learning rate may be too high.")
        except tf.errors.ResourceExhaustedError:
            logger.warning("A trial ran out of memory.")
        trial.status = TrialStatus.COMPLETED if fitted else TrialStatus.FAILED
        chief.end_trial(trial)
        yield point, fitted


class _Report(keras.callbacks.Callback):
    """Sends each epoch's result to the chief, and stops when it says so."""

    def __init__(self, chief: TrialSource, trial_id: str, metric: str) -> None:
        super().__init__()
        self.chief, self.trial_id, self.key = chief, trial_id, f"val_{metric}"

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        if self.key not in logs:
            raise DivergedError
        result = {SCORE: logs[self.key], LOSS: logs["val_loss"]}
        if self.chief.update_trial(self.trial_id, result).status == TrialStatus.STOPPED:
            self.model.stop_training = True


@contextmanager
def _signs_of_life(chief: TrialSource, trial_id: str) -> Iterator[None]:
    """An epoch may outlast a lease, so a thread renews it."""
    ended = threading.Event()

    def renew() -> None:
        with suppress(RelationError):  # The next report will find that the chief is gone.
            while not ended.wait(LEASE_SECONDS / 6):
                chief.get_trial(trial_id)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
