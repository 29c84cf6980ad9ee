"""KerasTuner's oracles, which choose the next point to try, fitted to a finite space.

They see each setting as the position of its value. `records.py` keeps a search, so they save
nothing themselves.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import keras_tuner
import numpy as np
from keras_tuner import oracles
from keras_tuner.engine.trial import TrialStatus
from scipy.stats import rankdata

from relation_tf.tuning.space import Point, Space

SCORE = "score"
EPOCHS = "tuner/epochs"

_CANDIDATES = 1000


def point_of(space: Space, positions: Mapping[str, Any]) -> Point:
    point = {name: values[positions[name]] for name, values in space.search.items()}
    return {**point, "epochs": positions[EPOCHS]} if EPOCHS in positions else point


def _positions(space: Space, point: Point) -> dict[str, int]:
    return {name: values.index(point[name]) for name, values in space.search.items()}


def _proposal(space: Space, point: Point | None) -> dict[str, Any]:
    if point is None:
        return {"status": TrialStatus.STOPPED}
    return {"status": TrialStatus.RUNNING, "values": _positions(space, point)}


class _OverSpace(keras_tuner.Oracle):
    def __init__(self, space: Space, seed: int, tried: Sequence[Point], **options: Any) -> None:
        """`tried` holds the points of a search that is resumed, in order."""
        self.space, self.tried = space, tried
        choices = keras_tuner.HyperParameters()
        for name, values in space.search.items():
            choices.Choice(name, list(range(len(values))))
        # KerasTuner takes 0 for no seed, and draws for one seed what it draws next for the last.
        spread = 1 + int(np.random.default_rng(seed).integers(2**31))
        objective = keras_tuner.Objective(SCORE, "max")
        super().__init__(objective=objective, hyperparameters=choices, seed=spread, **options)
        self.max_trials, self.verbose = None, 0
        # Its 20 draws for an untried point would often end a small search before its last.
        self._max_collisions = 20 * min(space.size, 1000)

    def save(self) -> None:
        pass

    def _save_trial(self, trial: object) -> None:
        pass


class Random(_OverSpace, oracles.RandomSearchOracle):
    pass


class Grid(_OverSpace):
    """KerasTuner's own grid cannot resume, and gives several workers one trial at a time."""

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        later = itertools.islice(self.space.points(), len(self.trials), None)
        return _proposal(self.space, next(later, None))


class Bayesian(_OverSpace, oracles.BayesianOptimizationOracle):
    """Picks among untried points. KerasTuner's rounds a real vector, often to a tried point."""

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        if len(self.trials) < len(self.tried):
            return _proposal(self.space, self.tried[len(self.trials)])
        done = [trial for trial in self.trials.values() if trial.score is not None]
        if len(done) <= len(self.space.search) or not (untried := self._untried()):
            return dict(self._random_populate_space())
        seen = [point_of(self.space, trial.hyperparameters.values) for trial in done]
        # Scores are noisy, and ranks keep a failed trial from flattening all the others.
        self.gpr.set_params(alpha=0.05, optimizer=None)
        self.gpr.fit(self._vectors(seen), rankdata([trial.score for trial in done]))
        mean, spread = self.gpr.predict(self._vectors(untried), return_std=True)
        return _proposal(self.space, untried[np.argmax(mean + spread)])

    def _untried(self) -> list[Point]:
        draws = (
            {
                name: int(self._random_state.randint(len(values)))
                for name, values in self.space.search.items()
            }
            for _ in range(_CANDIDATES)
        )
        return [point_of(self.space, draw) for draw in draws if not self._duplicate(draw)]

    def _vectors(self, points: Sequence[Point]) -> Any:
        """Numbers lie along an axis by rank. Other values are all equally far apart."""
        columns = []
        for name, values in self.space.search.items():
            if all(isinstance(value, int | float) for value in values):
                ranks = {
                    value: rank / max(1, len(values) - 1)
                    for rank, value in enumerate(sorted(values))
                }
                columns.append([ranks[point[name]] for point in points])
            else:
                columns += [[(point[name] == value) / 2 for point in points] for value in values]
        return np.array(columns).T


class Hyperband(_OverSpace, oracles.HyperbandOracle):
    """A promoted trial starts afresh, since the learning rate's schedule spans its epochs."""

    def __init__(self, space: Space, seed: int, tried: Sequence[Point]) -> None:
        super().__init__(space, seed, tried, max_epochs=space.config(next(space.points())).epochs)

    def _get_size(self, bracket_num: int, round_num: int) -> int:
        """Fits a bracket to the points that are left, or it would never fill and promote."""
        usual = super()._get_size
        earlier = range(bracket_num + 1, self._get_num_brackets())
        left = max(0, self.space.size - sum(usual(bracket, 0) for bracket in earlier))
        return int(min(usual(bracket_num, round_num), math.ceil(left / self.factor**round_num)))


ORACLES = {"random": Random, "grid": Grid, "bayesian": Bayesian, "hyperband": Hyperband}
