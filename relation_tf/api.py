"""The Python interface. The commands call these same functions."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.manifest import Manifest
from relation_tf.bundles.predictor import Predictor
from relation_tf.corpora import output, semeval, sources
from relation_tf.corpora.data import Data, Item, examples_of, labelled_examples, records_of
from relation_tf.corpora.sources import Source
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.evaluation import explanations, scores
from relation_tf.evaluation.explanations import Explanation
from relation_tf.evaluation.folds import Comparison
from relation_tf.evaluation.metrics import checked_metric
from relation_tf.evaluation.scores import Scores
from relation_tf.examples import Example, Prediction
from relation_tf.labels import parse_inverses
from relation_tf.models.table import DEFAULT_MODEL, configured, configured_student
from relation_tf.training.task import Task, checked_seed
from relation_tf.tuning.results import SearchResult
from relation_tf.tuning.space import Space

if TYPE_CHECKING:
    from relation_tf.pipeline.lineage import Run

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

    def explain(self, examples: Item | Iterable[Item]) -> list[Explanation]:
        """Each prediction, with how much each word that the model read weighs for it."""
        return explanations.explain(self._predictor, examples_of(examples))

    def evaluate(
        self,
        data: Data,
        *,
        metric: str | None = None,
        against: Model | PathName | None = None,
        report: PathName | None = None,
    ) -> Scores:
        """Scores labelled data, and tests the difference from the model `against`.

        The headline is the metric of training, unless one is named. `report` is an HTML file.
        """
        page = (
            None
            if report is None
            else output.checked_path(_path(report, "report"), _source(data), "--report")
        )
        metric, examples = checked_metric(metric or self.manifest.metric), labelled_examples(data)
        rival = None if against is None else _loaded(against, "against")._predictor
        predictions, found = scores.score_bundle(self._predictor, examples, metric, rival)
        if page:
            from relation_tf.evaluation.report import report as written

            name = "/".join(self.path.absolute().parts[-2:])
            output.save(page, written(name, self.manifest, predictions, found))
        return found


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
    model, destination = model.lower(), _path(out, "out")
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
    destination, predictor = _path(out, "out"), _loaded(teacher, "teacher")._predictor
    versions.check_destination(destination)
    manifest = predictor.bundle.manifest
    examples = labelled_examples(data)
    validation = None if dev is None else labelled_examples(dev)
    task = Task.under(manifest.labels, examples, validation, manifest.metric)
    further = [] if unlabelled is None else examples_of(records_of(unlabelled))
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
    searched, folder = Space.read(space), _path(out, "out")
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


def load(model_dir: PathName, *, tf_serving: str | None = None) -> Model:
    """The newest version under a folder, or the version that the path names.

    With `tf_serving`, its graph runs in the TF Serving at HOST:PORT, or HOST:PORT/NAME.
    """
    bundle = Bundle.open(versions.newest(_path(model_dir, "model_dir")))
    return Model(Predictor.of(bundle, tf_serving))


def serve(
    model_dir: PathName, *, host: str = "127.0.0.1", port: int = 8000, tf_serving: str | None = None
) -> None:
    """Answers HTTP requests with the newest version under a folder, until it is interrupted."""
    from relation_tf.serving import server

    server.serve(_path(model_dir, "model_dir"), host, port, tf_serving)


def run_pipeline(config: PathName) -> Run:
    """Runs the pipeline in a TOML file. A model that is not `blessed` is not `pushed`."""
    from relation_tf.pipeline import run

    return run.run(_path(config, "config"))


def roll_back(config: PathName, *, to: int | None = None) -> Run:
    """Publishes the model before the live one, or that of version `to`, as a new version."""
    from relation_tf.pipeline import run

    return run.roll_back(_path(config, "config"), to)


def convert(data: Data, to: str = "jsonl", out: PathName | None = None) -> str:
    """Gives a source, examples or predictions in another format, and saves that to `out`."""
    return output.Output.checked(to, out, _source(data)).write(records_of(data))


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


def _path(value: PathName, name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise RelationError(f"{name} is {excerpt(value)}. Give a path.")
    return Path(value).expanduser()


def _source(data: Data) -> Source | None:
    return data if isinstance(data, str | os.PathLike) else None


def _task(
    data: Data,
    dev: Data | None,
    seed: int,
    negative_label: str | None,
    inverse: str | Mapping[str, str],
    metric: str | None,
) -> Task:
    checked_seed(seed)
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
