"""Hands out an oracle's trials, to this process and to workers, and records their results."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Literal

import keras_tuner
from keras_tuner.engine.trial import Trial, TrialStatus

from relation_tf.tuning.oracles import ORACLES, SCORE, point_of
from relation_tf.tuning.records import TrialRecord, TunerRecord
from relation_tf.tuning.space import Point, Space, described

logger = logging.getLogger(__name__)

LOSS = "loss"
LEASE_SECONDS = 30.0
"""A trial is handed out again if its worker is silent for this long."""

_FEWEST_RIVALS = 3
_NEAR = 0.9
"""A trial that has stalled can still gain a tenth of its score, as its learning rate falls."""


@dataclass
class _Running:
    proposal: Trial
    point: Point
    heard: float = field(default_factory=time.monotonic)
    scores: list[float] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    stopped: bool = False


class Chief:
    """Stands where KerasTuner expects an oracle, for one tuner after another.

    A search resumes by replay: where a fresh oracle proposes a recorded trial, it is told the
    recorded score at once. That restores any oracle, and stores nothing of KerasTuner's.
    """

    def __init__(self, space: Space, seed: int, save: Callable[[], None]) -> None:
        self._space, self._seed, self._save = space, seed, save
        self._lock = threading.Lock()
        self._running: dict[str, _Running] = {}
        self.tuner_is_done = True
        self.search_is_done = False

    def begin(self, tuner: str, record: TunerRecord, limit: float) -> None:
        with self._lock:
            self._tuner, self._record, self._limit = tuner, record, limit
            self._replay = list(record.trials)
            tried = [trial.settings for trial in record.trials]
            self._oracle = ORACLES[tuner](self._space, self._seed, tried)
            self._start = time.monotonic() - record.seconds
            self.tuner_is_done = False

    def get_space(self) -> keras_tuner.HyperParameters:
        return keras_tuner.HyperParameters()  # Workers read the space from their own file.

    def create_trial(self, tuner_id: str) -> Trial:
        with self._lock:
            proposal = None if self.tuner_is_done else self._abandoned() or self._proposed()
            if proposal is None:
                self.tuner_is_done = not self._running
                return _message(TrialStatus.STOPPED if self.search_is_done else TrialStatus.IDLE)
            # An id of its own, so that a worker that was given up on cannot report for another.
            trial_id, positions = uuid.uuid4().hex, proposal.hyperparameters.values
            self._running[trial_id] = _Running(proposal, point_of(self._space, positions))
            return Trial(proposal.hyperparameters.copy(), trial_id)

    def get_trial(self, trial_id: str) -> Trial:
        """A worker's sign of life."""
        with self._lock:
            if running := self._running.get(trial_id):
                running.heard = time.monotonic()
        return _message(TrialStatus.RUNNING)

    def update_trial(self, trial_id: str, metrics: Mapping[str, float], step: int = 0) -> Trial:
        """Takes an epoch's result. The answer's status says whether to go on."""
        with self._lock:
            if not (running := self._running.get(trial_id)):
                return _message(TrialStatus.STOPPED)
            running.scores.append(round(metrics[SCORE], 4))  # gRPC carries 32 bits.
            running.losses.append(round(metrics[LOSS], 4))
            running.stopped = self._space.stop_early and self._is_hopeless(running)
            return _message(TrialStatus.STOPPED if running.stopped else TrialStatus.RUNNING)

    def end_trial(self, trial: Trial) -> None:
        with self._lock:
            if not (running := self._running.pop(trial.trial_id, None)):
                return
            status: Literal["completed", "stopped", "failed"] = (
                "stopped" if running.stopped else "completed"
            )
            if trial.status == TrialStatus.FAILED or not running.scores:
                status = "failed"
            ended = round(time.monotonic() - self._start, 3)
            done = TrialRecord(dict(running.point), status, running.scores, running.losses, ended)
            self._record.trials.append(done)
            self._tell(running.proposal, done)
            self._save()
            outcome = (
                "failed"
                if status == "failed"
                else f"{done.score:.1f}, {status} at epoch {len(done.scores)}"
            )
            logger.info(
                "%s, trial %d: %s (%s)",
                *(self._tuner, len(self._record.trials), outcome, described(done.settings)),
            )

    def _abandoned(self) -> Trial | None:
        for trial_id, running in self._running.items():
            if time.monotonic() - running.heard > LEASE_SECONDS:
                logger.warning("A worker has gone silent. Its trial starts again.")
                return self._running.pop(trial_id).proposal
        return None

    def _proposed(self) -> Trial | None:
        while len(self._record.trials) + len(self._running) < self._limit:
            proposal = self._oracle.create_trial(uuid.uuid4().hex)
            if proposal.status != TrialStatus.RUNNING:
                break
            point = point_of(self._space, proposal.hyperparameters.values)
            recorded = next((each for each in self._replay if each.settings == point), None)
            if recorded is None:
                return proposal
            self._replay.remove(recorded)
            self._tell(proposal, recorded)
        return None

    def _tell(self, proposal: Trial, result: TrialRecord) -> None:
        """To the oracle a failure is a score of 0: Hyperband promotes nothing beside failures."""
        self._oracle.update_trial(proposal.trial_id, {SCORE: result.score})
        proposal.status = TrialStatus.COMPLETED
        self._oracle.end_trial(proposal)

    def _is_hopeless(self, running: _Running) -> bool:
        rivals = [
            trial.scores
            for trial in self._record.trials
            if trial.status == "completed"
            and trial.settings.get("epochs") == running.point.get("epochs")
        ]
        return is_hopeless(running.scores, rivals, self._space.config(running.point).epochs)


def is_hopeless(scores: Sequence[float], rivals: Sequence[Sequence[float]], epochs: int) -> bool:
    """Whether a trial trails the median rival, and at its pace would never come near the best."""
    done = len(scores)
    if len(rivals) < _FEWEST_RIVALS or not 2 <= done < epochs:
        return False
    trails = max(scores) < median(max(rival[:done]) for rival in rivals)
    span = min(2, done - 1)
    pace = (max(scores) - max(scores[:-span])) / span
    return trails and max(scores) + pace * (epochs - done) < _NEAR * max(map(max, rivals))


def _message(status: Any) -> Trial:
    return Trial(keras_tuner.HyperParameters(), "", status)
