"""The calls that train."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from relation_tf.api.arguments import Inverses, PathName, pairing_for, path_of
from relation_tf.api.model import Model, loaded
from relation_tf.bundles import versions
from relation_tf.corpora.data import Data, all_examples, examples_and_texts
from relation_tf.evaluation.folds import Comparison
from relation_tf.inspection.problems import enforce
from relation_tf.models.table import DEFAULT_MODEL, configured, configured_student
from relation_tf.training.task import Task, checked_seed
from relation_tf.tuning.results import SearchResult
from relation_tf.tuning.space import Space

if TYPE_CHECKING:
    from relation_tf.pipeline.lineage import Run


def train(
    data: Data,
    model: str = DEFAULT_MODEL,
    *,
    out: PathName,
    dev: Data | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    negative_label: str | None = None,
    inverse: Inverses = "",
    metric: str | None = None,
) -> Model:
    """Trains on examples or a source, and writes the next version under the folder `out`."""
    model, destination = model.lower(), path_of(out, "out")
    versions.check_destination(destination)
    task = _task(data, dev, seed, negative_label, inverse, metric)
    config = configured(model, settings or {})
    from relation_tf.training import run

    return Model(run.train(task, model, config, seed, destination))


def distill(
    teacher: Model | PathName,
    data: Data,
    *,
    out: PathName,
    unlabelled: Data | None = None,
    dev: Data | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> Model:
    """Trains a `transformer` on a teacher's probabilities, with the teacher's labels and metric."""
    destination, predictor = path_of(out, "out"), loaded(teacher, "teacher")._predictor
    versions.check_destination(destination)
    manifest = predictor.bundle.manifest
    examples = all_examples(data, manifest.pairing("learn"))
    validation = [] if dev is None else all_examples(dev, manifest.pairing("learn"))
    enforce(examples, validation)
    task = Task.under(manifest.labels, examples, validation, manifest.metric)
    further = [] if unlabelled is None else all_examples(unlabelled, manifest.pairing("predict"))
    config = configured_student(settings or {})
    from relation_tf.training import distillation, run

    task = distillation.taught(task, predictor, further, config, checked_seed(seed))
    return Model(run.train(task, "transformer", config, seed, destination))


def compare(
    data: Data,
    models: str | Iterable[str],
    *,
    folds: int = 5,
    by_row: bool = False,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    negative_label: str | None = None,
    inverse: Inverses = "",
    metric: str | None = None,
) -> Comparison:
    """Cross-validates models and baselines on the same folds, which keep a document whole."""
    from relation_tf.tuning import comparison

    task = _task(data, None, seed, negative_label, inverse, metric)
    return comparison.compare(task, _names(models), settings or {}, folds, by_row, seed)


def tune(
    data: Data,
    space: PathName,
    tuners: str | Iterable[str] = "bayesian",
    *,
    out: PathName,
    max_trials: int | None = None,
    listen: str | int | None = None,
    dev: Data | None = None,
    seed: int = 0,
    negative_label: str | None = None,
    inverse: Inverses = "",
    metric: str | None = None,
) -> SearchResult:
    """Searches the space in a TOML file, or resumes the search in the folder `out`."""
    task = _task(data, dev, seed, negative_label, inverse, metric)
    searched, folder = Space.read(space), path_of(out, "out")
    from relation_tf.tuning import search

    return search.search(task, searched, _names(tuners), max_trials, seed, folder, listen)


def join_search(
    data: Data,
    space: PathName,
    chief: str | int,
    *,
    dev: Data | None = None,
    seed: int = 0,
    negative_label: str | None = None,
    inverse: Inverses = "",
    metric: str | None = None,
) -> int:
    """Runs trials for the search that listens at `chief` until it ends, and gives their number."""
    task = _task(data, dev, seed, negative_label, inverse, metric)
    searched = Space.read(space)
    from relation_tf.tuning import search

    return search.work(task, searched, seed, chief)


def run_pipeline(config: PathName) -> Run:
    """Runs the pipeline in a TOML file. A model that is not `blessed` is not `pushed`."""
    from relation_tf.pipeline import run

    return run.run(path_of(config, "config"))


def roll_back(config: PathName, *, to: int | None = None) -> Run:
    """Publishes the model before the live one, or that of version `to`, as a new version."""
    from relation_tf.pipeline import run

    return run.roll_back(path_of(config, "config"), to)


def _task(
    data: Data,
    dev: Data | None,
    seed: int,
    negative_label: str | None,
    inverse: Inverses,
    metric: str | None,
) -> Task:
    checked_seed(seed)
    pairing = pairing_for("learn", negative_label, inverse)
    examples, unpaired = examples_and_texts(data, pairing)
    validation = [] if dev is None else all_examples(dev, pairing.after(examples))
    enforce(examples, validation)
    task = Task.of(examples, validation, negative_label, pairing.inverses, metric)
    return replace(task, unpaired=unpaired)


def _names(names: str | Iterable[str]) -> list[str]:
    """The different names in a list, or in a text with commas between them."""
    written = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(name.strip().lower() for name in written if name.strip())) or [""]
