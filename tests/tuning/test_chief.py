"""The real oracles, with a formula for a trial's score. `test_search.py` trains networks."""

import math

import pytest

from relation_tf.tuning import chief as chief_module
from relation_tf.tuning.chief import Chief, is_hopeless
from relation_tf.tuning.oracles import ORACLES, point_of
from relation_tf.tuning.records import TunerRecord
from relation_tf.tuning.space import Space


@pytest.fixture(scope="module")
def space(root):
    return Space.read(root / "tuners/biomedical.toml")


def begun(space, tuner, record, limit=math.inf, seed=0):
    chief = Chief(space, seed, lambda: None)
    chief.begin(tuner, record, limit)
    return chief


def finish(chief, space, trial):
    point = point_of(space, trial.hyperparameters.values)
    score = 80 - 5 * abs(math.log10(point["learning_rate"]) + 3) - 50 * point["l2"]
    chief.update_trial(
        trial.trial_id, {"score": score + (point["activation"] == "tanh"), "loss": 1}
    )
    trial.status = "FAILED" if point["learning_rate"] == 0.1 else "COMPLETED"
    chief.end_trial(trial)


def searched(space, tuner, record=None, **options):
    record = record or TunerRecord()
    chief = begun(space, tuner, record, **options)
    while (trial := chief.create_trial("")).status == "RUNNING":
        finish(chief, space, trial)
    assert chief.tuner_is_done
    return record


def points(record):
    return [tuple(trial.settings.values()) for trial in record.trials]


@pytest.mark.parametrize("tuner", ["grid", "random", "bayesian"])
def test_a_tuner_tries_each_point_once_past_any_number_of_failures(space, tuner):
    record = searched(space, tuner)
    assert sorted(points(record)) == sorted(tuple(point.values()) for point in space.points())
    assert sum(trial.status == "failed" for trial in record.trials) == 12
    assert points(record)[record.best] == (1e-3, 1e-5, "tanh")


@pytest.mark.parametrize("tuner", ORACLES)
def test_a_resumed_search_goes_on_as_if_it_had_never_stopped(space, tuner):
    first = searched(space, tuner, limit=3)
    assert len(first.trials) == 3
    assert points(searched(space, tuner, first, limit=18)) == points(
        searched(space, tuner, limit=18)
    )


def test_bayesian_search_finds_the_top_sooner_than_random(space):
    def trials_to_top(tuner):
        records = (searched(space, tuner, seed=seed) for seed in range(20))
        return sum(
            next(at for at, each in enumerate(r.trials) if each.score > 80.9) for r in records
        )

    assert trials_to_top("bayesian") < 0.8 * trials_to_top("random")


def test_hyperband_gives_the_best_of_even_a_small_space_all_its_epochs(space):
    small = Space(
        space.model,
        {"epochs": 9},
        {**space.search, "l2": [0.0], "activation": ["relu"]},
        True,
        space.folder,
    )
    assert points(searched(small, "hyperband"))[-1] == (1e-3, 0.0, "relu", 9)


@pytest.mark.parametrize("tuner", ORACLES)
def test_a_silent_workers_trial_is_handed_out_again_and_counts_once(space, tuner, monkeypatch):
    record = TunerRecord()
    chief = begun(space, tuner, record, limit=2)
    lost, other = chief.create_trial("a"), chief.create_trial("b")
    assert lost.hyperparameters.values != other.hyperparameters.values
    finish(chief, space, other)
    assert (chief.create_trial("b").status, chief.tuner_is_done) == ("IDLE", False)
    monkeypatch.setattr(chief_module, "LEASE_SECONDS", -1)
    again = chief.create_trial("b")
    assert again.hyperparameters.values == lost.hyperparameters.values
    for trial in (lost, again):
        finish(chief, space, trial)
    assert len(record.trials) == 2


@pytest.mark.parametrize(
    ("scores", "hopeless"),
    [
        ([40], False),
        ([40, 41], True),
        ([40, 50], False),
        ([69, 45, 73], False),
        ([73, 73, 73], False),
        ([40] * 10, False),
    ],
)
def test_only_a_trial_that_trails_and_has_stalled_is_hopeless(scores, hopeless):
    rivals = [[60, 70, 80]] * 3
    assert is_hopeless(scores, rivals, 10) is hopeless
    assert not is_hopeless(scores, rivals[:2], 10)
