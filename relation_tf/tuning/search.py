"""Runs tuners, one after another, over one space and one split."""

import logging
import math
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from relation_tf.addresses import checked_address
from relation_tf.bundles import versions
from relation_tf.errors import RelationError, excerpt, unknown
from relation_tf.training.features import FeatureStore
from relation_tf.training.fit import Fitted, fit_network
from relation_tf.training.reversal import decoding_for
from relation_tf.training.run import bundled
from relation_tf.training.task import Task
from relation_tf.tuning import connection, records
from relation_tf.tuning.chief import Chief
from relation_tf.tuning.oracles import ORACLES
from relation_tf.tuning.records import TunerRecord
from relation_tf.tuning.results import SearchResult, TunerResult, plot_progress
from relation_tf.tuning.space import Space, described
from relation_tf.tuning.trials import run_trials

logger = logging.getLogger(__name__)

_USUAL_TRIALS = {"random": 20, "bayesian": 20}
_POINTS_TO_CHECK = 10_000


def search(
    task: Task,
    space: Space,
    tuners: Sequence[str],
    max_trials: int | None,
    seed: int,
    out: Path,
    listen: str | int | None,
) -> SearchResult:
    _check(space, tuners, max_trials, out)
    address = None if listen is None else checked_address(listen)
    store = _store(task, space, seed)
    identity = records.identity_of(store.task, space, seed)
    with records.opened(out, identity) as record:
        chief = Chief(space, seed, lambda: record.save(out))
        with connection.listening(chief, address, identity) if address else nullcontext():
            _prepare_features(store, space)
            for name in tuners:
                trials = record.tuners.setdefault(name, TunerRecord())
                if trials.trials:
                    logger.info("Resuming %s after %d trials", name, len(trials.trials))
                chief.begin(name, trials, max_trials or _USUAL_TRIALS.get(name, math.inf))
                _run_tuner(chief, store, space, trials, out / name)
                record.save(out)
        results = {name: TunerResult.of(record.tuners[name], out / name) for name in tuners}
        if not any(result.model_dir for result in results.values()):
            raise RelationError(
                "Every trial failed. Search lower learning rates or smaller models, with another "
                "--out."
            )
        plot_progress(record.tuners, task.metric, out / "search.png")
    return SearchResult(task.metric, len(store.task.validation), results, str(out / "search.png"))


def work(task: Task, space: Space, seed: int, address: str | int) -> int:
    """Runs trials for a chief until its search ends, and gives their number."""
    address, store = checked_address(address), _store(task, space, seed)
    chief = connection.RemoteChief(address, records.identity_of(store.task, space, seed))
    _prepare_features(store, space)
    count = 0
    for count, (point, _) in enumerate(run_trials(chief, store, space, lambda: False), start=1):
        logger.info("Ran trial %d: %s", count, described(point))
    return count


def _check(space: Space, tuners: Sequence[str], max_trials: int | None, out: Path) -> None:
    if max_trials is not None and not (isinstance(max_trials, int) and max_trials > 0):
        raise RelationError(f"max_trials is {excerpt(max_trials)}. Choose a number from 1 up.")
    for name in tuners:
        if name not in ORACLES:
            raise unknown("tuner", name, ORACLES)
        versions.check_destination(out / name)
    if "hyperband" in tuners and "epochs" in space.search:
        raise RelationError("Hyperband chooses each trial's epochs. Move epochs to [fixed].")


def _store(task: Task, space: Space, seed: int) -> FeatureStore:
    for point in islice(space.points(), _POINTS_TO_CHECK):
        decoding_for(space.config(point), task)
    task = task.with_validation(space.config(next(space.points())).validation_share, seed)
    task.warn_of_small_validation()
    return FeatureStore(task, space.model, seed)


def _prepare_features(store: FeatureStore, space: Space) -> None:
    """Before the clock starts, so that no tuner pays for them and a bad resource shows at once."""
    for point in space.axes():
        store.features(space.config(point).suited_to(store.task.training))


def _run_tuner(
    chief: Chief, store: FeatureStore, space: Space, record: TunerRecord, folder: Path
) -> None:
    """Runs the trials, and saves the best as a bundle unless it already is one."""
    kept: dict[int, Fitted] = {}
    for point, fitted in run_trials(chief, store, space, lambda: chief.tuner_is_done):
        if fitted and (best := record.best) is not None and record.trials[best].settings == point:
            kept = {best: fitted}
    best = record.best
    if best is None or (best in record.bundles and (folder / record.bundles[best]).exists()):
        return
    config = space.config(record.trials[best].settings)
    if best not in kept:
        logger.info("Training trial %d again, to save it", best + 1)
        kept[best] = fit_network(store, config)
    record.bundles[best] = bundled(kept[best], store, folder).bundle.folder.name
