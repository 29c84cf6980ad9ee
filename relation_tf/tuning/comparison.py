"""Cross-validates models and baselines on the same folds."""

import dataclasses
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from relation_tf.bundles.order import order_of
from relation_tf.corpora.splits import Fold, stratified_folds
from relation_tf.errors import RelationError, excerpt, located, unknown
from relation_tf.evaluation.folds import Comparison, FoldScores
from relation_tf.evaluation.metrics import METRICS, Tally
from relation_tf.models.table import MODELS, configured, setting_names
from relation_tf.training.reversal import decoding_for
from relation_tf.training.task import Task
from relation_tf.tuning import baselines
from relation_tf.tuning.baselines import BASELINES, Setup

if TYPE_CHECKING:
    from relation_tf.models.settings import TrainingConfig

logger = logging.getLogger(__name__)


def compare(
    task: Task,
    names: Sequence[str],
    settings: Mapping[str, Any],
    fold_count: int,
    by_row: bool,
    seed: int,
) -> Comparison:
    """`task.training` holds all the examples."""
    for name in names:
        if name not in (*MODELS, *BASELINES):
            raise unknown("model", name, (*MODELS, *BASELINES))
    folds = stratified_folds(task.training, fold_count, by_row, seed)
    configs = _configs(names, settings, task)
    labels = [str(example.label) for example in task.training]
    terms = cache(partial(baselines.terms_of, task.training))

    def answers(name: str, fold: Fold) -> list[str]:
        config = configs[name]
        if not isinstance(config, Setup):
            return _network_answers(task, name, config, seed, fold)
        training, asked = fold.of(terms(config))
        return baselines.answers(name, config, training, fold.of(labels)[0], asked, seed)

    def majority(fold: Fold) -> list[str]:
        return [Counter(fold.of(labels)[0]).most_common(1)[0][0]] * len(fold.held_out)

    def scored(answer: Callable[[Fold], list[str]], name: str | None = None) -> FoldScores:
        start, tallies = time.perf_counter(), []
        position = {label: at for at, label in enumerate(task.labels.names)}
        for number, fold in enumerate(folds, start=1):
            with located(f"{name}, fold {number}"):
                sides = (fold.of(labels)[1], answer(fold))
            truths, given = (np.array([position[label] for label in side]) for side in sides)
            tallies.append(Tally.of(task.labels.names, task.labels.negative, truths, given))
            if name:
                score = METRICS[task.metric](tallies[-1])
                logger.info("%s, fold %d/%d: %s %.1f", name, number, fold_count, task.metric, score)
        return FoldScores.of(tallies, task.metric, time.perf_counter() - start)

    results = {name: scored(partial(answers, name), name) for name in names}
    return Comparison(task.metric, fold_count, by_row, len(labels), results, scored(majority))


def _configs(
    names: Sequence[str], settings: Mapping[str, Any], task: Task
) -> dict[str, TrainingConfig | Setup]:
    """A setting goes to every model that has it, or as `model.key` to that model alone."""
    of_baselines = baselines.setting_names(task.labels)
    known = {name: setting_names(name) if name in MODELS else of_baselines for name in names}
    chosen: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in sorted(settings.items(), key=lambda setting: "." in setting[0]):
        model, _, setting = key.strip().lower().rpartition(".")
        if model and model not in names:
            raise RelationError(f"The setting {excerpt(key)} names no model of --models. Add it.")
        meant = [model] if model else names
        if not (takers := [name for name in meant if setting in known[name]]):
            raise unknown("setting", setting, {each: 0 for name in meant for each in known[name]})
        for name in takers:
            chosen[name][setting] = value
    configs: dict[str, TrainingConfig | Setup] = {}
    for name in names:
        with located(name):
            if name in MODELS:
                configs[name] = config = configured(name, chosen[name])
                decoding_for(config, task)
            else:
                configs[name] = Setup.of(task.labels, chosen[name])
    return configs


def _network_answers(
    whole: Task, model: str, config: TrainingConfig, seed: int, fold: Fold
) -> list[str]:
    """The epoch and the calibration are chosen within the fold's training data."""
    from relation_tf.training.features import FeatureStore
    from relation_tf.training.fit import fit_network
    from relation_tf.training.validation import Validation

    training, held_out = fold.of(whole.training)
    task = dataclasses.replace(whole, training=training, order=order_of(training))
    task = task.with_validation(config.validation_share, seed)
    fitted = fit_network(FeatureStore(task, model, seed), config)
    asked = dataclasses.replace(task, validation=held_out)
    validation = Validation.of(fitted.network, fitted.featurizer, asked, fitted.decoding)
    answers = validation.answers(validation.logits(), fitted.verdict.calibration)
    return [task.labels.names[answer] for answer in answers]
