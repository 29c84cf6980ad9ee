"""The Python interface. The commands call these same functions."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.manifest import Manifest
from relation_tf.bundles.predictor import Predictor
from relation_tf.corpora import semeval, sources
from relation_tf.corpora.data import Data, Item, examples_of, labelled_examples, records_of
from relation_tf.corpora.output import Output
from relation_tf.corpora.sources import Source
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.evaluation import scores
from relation_tf.evaluation.folds import Comparison
from relation_tf.evaluation.metrics import checked_metric
from relation_tf.evaluation.scores import Scores
from relation_tf.examples import Example, Prediction
from relation_tf.labels import parse_inverses
from relation_tf.models.table import DEFAULT_MODEL, configured, configured_student
from relation_tf.training.task import Task
from relation_tf.tuning.results import SearchResult
from relation_tf.tuning.space import Space

PathName = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Model:
    """A trained model: one version of a bundle, loaded."""

    _predictor: Predictor

    def __repr__(self) -> str:
        return f"<relation_tf.Model {self.manifest.model} at {str(self.path)!r}>"

    @property
    def path(self) -> Path:
        """The folder of this version."""
        return self._predictor.bundle.folder

    @property
    def manifest(self) -> Manifest:
        """Its settings, labels, validation scores and more."""
        return self._predictor.bundle.manifest

    def predict(self, examples: Item | Iterable[Item]) -> list[Prediction]:
        """A prediction for each example, native record or marked text, in order."""
        return self._predictor.predict(examples_of(examples))

    def evaluate(
        self, data: Data, *, metric: str | None = None, against: Model | PathName | None = None
    ) -> Scores:
        """Scores labelled data, and tests the difference from the model `against`.

        The headline is the metric of training, unless one is named.
        """
        metric, examples = checked_metric(metric or self.manifest.metric), labelled_examples(data)
        seen, rival = self._predictor.bundle.text_hashes(), []
        if against is not None:
            other = _loaded(against, "against")
            seen, rival = seen | other._predictor.bundle.text_hashes(), other.predict(examples)
        predictions = self._predictor.predict(examples)
        return scores.score_predictions(
            predictions, self.manifest.labels, metric, seen, sliced=True, rival=rival
        )


def read(source: Source) -> list[Example]:
    """The examples of a file, a folder, `-` for standard input, or a named corpus."""
    return sources.read(source)


def train(
    data: Data,
    model: str = DEFAULT_MODEL,
    *,
    out: PathName,
    dev: Data | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    negative_label: str | None = None,
    inverse: str | Mapping[str, str] = "",
    metric: str | None = None,
) -> Model:
    """Trains on examples or a source, and writes the next version under the folder `out`."""
    model, destination = model.lower(), Path(out).expanduser()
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
    destination, predictor = Path(out).expanduser(), _loaded(teacher, "teacher")._predictor
    versions.check_destination(destination)
    manifest = predictor.bundle.manifest
    examples = labelled_examples(data)
    validation = None if dev is None else labelled_examples(dev)
    task = Task.under(manifest.labels, examples, validation, manifest.metric)
    further = [] if unlabelled is None else examples_of(records_of(unlabelled))
    config = configured_student(settings or {})
    from relation_tf.training import distillation, run

    task = distillation.taught(task, predictor, further, config, _checked_seed(seed))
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
    inverse: str | Mapping[str, str] = "",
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
    inverse: str | Mapping[str, str] = "",
    metric: str | None = None,
) -> SearchResult:
    """Searches the space in a TOML file, or resumes the search in the folder `out`."""
    task = _task(data, dev, seed, negative_label, inverse, metric)
    searched, folder = Space.read(space), Path(out).expanduser()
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
    inverse: str | Mapping[str, str] = "",
    metric: str | None = None,
) -> int:
    """Runs trials for the search that listens at `chief` until it ends, and gives their number."""
    task = _task(data, dev, seed, negative_label, inverse, metric)
    searched = Space.read(space)
    from relation_tf.tuning import search

    return search.work(task, searched, seed, chief)


def load(model_dir: PathName) -> Model:
    """The newest version under a folder, or the version that the path names."""
    return Model(Predictor.of(Bundle.open(versions.newest(Path(model_dir).expanduser()))))


def convert(data: Data, to: str = "jsonl", out: PathName | None = None) -> str:
    """Gives a source, examples or predictions in another format, and saves that to `out`."""
    output = Output.checked(to, out, data if isinstance(data, str | os.PathLike) else None)
    return output.write(records_of(data))


def score_answers(answers: PathName, key: PathName) -> Scores:
    """The official SemEval-2010 Task 8 scores of an answer file against a key."""
    by_id = []
    for path in (answers, key):
        with located(str(path)):
            by_id.append(semeval.read_answers(sources.read_lines(Path(path).expanduser())))
    return scores.score_answers(*by_id)


def _loaded(model: Model | PathName, name: str) -> Model:
    if not isinstance(model, Model | str | os.PathLike):
        raise RelationError(f"{name} is {excerpt(model)}. Give one model or its folder.")
    return model if isinstance(model, Model) else load(model)


def _checked_seed(seed: int) -> int:
    if not isinstance(seed, int) or not 0 <= seed < 2**31:
        raise RelationError(
            f"The seed is {excerpt(seed)}. Choose a whole number from 0 to 2**31-1."
        )
    return seed


def _task(
    data: Data,
    dev: Data | None,
    seed: int,
    negative_label: str | None,
    inverse: str | Mapping[str, str],
    metric: str | None,
) -> Task:
    _checked_seed(seed)
    return Task.of(
        labelled_examples(data),
        None if dev is None else labelled_examples(dev),
        negative_label,
        parse_inverses(inverse) if isinstance(inverse, str) else inverse,
        metric,
    )


def _names(names: str | Iterable[str]) -> list[str]:
    """The different names in a list, or in a text with commas between them."""
    written = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(name.strip().lower() for name in written if name.strip())) or [""]
