"""The stages. Each fills a folder from the config and the folders of earlier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.predictor import Predictor
from relation_tf.corpora import jsonl, sources
from relation_tf.corpora.files import File
from relation_tf.corpora.negatives import Pairing
from relation_tf.corpora.output import Output
from relation_tf.corpora.sources import Source
from relation_tf.errors import RelationError, located
from relation_tf.evaluation.report import report
from relation_tf.evaluation.scores import Scores, score_bundle
from relation_tf.examples import Example
from relation_tf.inspection import problems
from relation_tf.inspection.statistics import Statistics
from relation_tf.models.table import configured
from relation_tf.pipeline.config import Config
from relation_tf.training.task import Task, checked_seed
from relation_tf.tuning.space import Space

REPORT = "report.html"

_STATISTICS = TypeAdapter(dict[str, Statistics])
_SCORES = TypeAdapter(Scores)


def ingest(config: Config, folder: Path) -> None:
    keys = config.keys
    pairing = Pairing("learn", keys.negative_label, config.inverses)
    for split, name in config.sources.items():
        examples = sources.read(Source(name, format=keys.format, columns=keys.columns), pairing)
        _write(examples, folder, split)
        if split == "data":  # It comes first.
            pairing = pairing.after(examples)


def statistics(config: Config, ingested: Path, folder: Path) -> None:
    found = {split: Statistics.of(_read(ingested, split)) for split in config.sources}
    (folder / "statistics.json").write_bytes(_STATISTICS.dump_json(found, indent=1))


def statistics_in(folder: Path) -> dict[str, Statistics]:
    return _STATISTICS.validate_json((folder / "statistics.json").read_bytes())


def validate(config: Config, ingested: Path, folder: Path) -> None:
    names = config.sources
    splits = {split: _read(ingested, split) for split in names}
    for split, examples in splits.items():
        for problem in problems.shifted_offsets(examples) if config.keys.whole_words else ():
            raise RelationError(
                f"{names[split]}: {problem} If they are right, set whole_words = false."
            )
        if split != "test":
            for problem in problems.overlap(splits["test"], examples, str(names[split])):
                raise RelationError(f"{names['test']}: {problem}")
    with located(str(names["data"])):
        problems.enforce(splits["data"], splits.get("dev", []))


def transform(config: Config, ingested: Path, folder: Path) -> None:
    """Settles the labels, and holds out validation data."""
    task = _task(config, ingested)
    if config.keys.tune:
        space = _space(config)
        settings = space.config(next(space.points()))
    else:
        with located(str(config.path)):
            settings = configured(config.model, config.settings)
    task = task.with_validation(settings.validation_share, checked_seed(config.keys.seed))
    _write(task.training, folder, "training")
    _write(task.validation, folder, "validation")


def tune(config: Config, ingested: Path, split: Path, folder: Path) -> None:
    keys, space = config.keys, _space(config)
    from relation_tf.tuning import search

    assert keys.tune
    task, tuners = _split_task(config, ingested, split), [keys.tune.tuner.lower()]
    search.search(task, space, tuners, keys.tune.max_trials, keys.seed, folder, None)


def adopt(config: Config, search: Path, folder: Path) -> None:
    """After a search, the best trial is trained already."""
    assert config.keys.tune
    versions.newest(search / config.keys.tune.tuner.lower()).copy(folder / "1")


def train(config: Config, ingested: Path, split: Path, folder: Path) -> None:
    settings = configured(config.model, config.settings)
    from relation_tf.training import run

    task = _split_task(config, ingested, split)
    run.train(task, config.model, settings, config.keys.seed, folder)


def evaluate(ingested: Path, candidate: Bundle, live: Bundle | None, folder: Path) -> None:
    """Loads the bundle from its files, as a server would."""
    predictor, rival = Predictor.of(candidate), Predictor.of(live) if live else None
    predictions, scores = score_bundle(predictor, _read(ingested, "test"), None, rival)
    (folder / "scores.json").write_bytes(_SCORES.dump_json(scores))
    (folder / REPORT).write_bytes(report("the candidate", candidate.manifest, predictions, scores))


def scores_in(folder: Path) -> Scores:
    return _SCORES.validate_json((folder / "scores.json").read_bytes())


def files_in(ingested: Path) -> Mapping[str, Path]:
    return {path.stem: path for path in sorted(ingested.glob("*.jsonl"))}


def _task(config: Config, ingested: Path) -> Task:
    keys = config.keys
    dev = _read(ingested, "dev") if keys.dev else None
    with located(str(config.path)):
        return Task.of(
            _read(ingested, "data"), dev, keys.negative_label, config.inverses, keys.metric
        )


def _split_task(config: Config, ingested: Path, split: Path) -> Task:
    training, held = _read(split, "training"), _read(split, "validation")
    return replace(_task(config, ingested), training=training, validation=held)


def _space(config: Config) -> Space:
    assert config.keys.tune
    return Space.read(config.beside(config.keys.tune.space))


def _read(folder: Path, split: str) -> list[Example]:
    return [example for _, example in jsonl.read(File(split, folder / f"{split}.jsonl"))]


def _write(examples: Sequence[Example], folder: Path, split: str) -> None:
    Output.checked("jsonl", folder / f"{split}.jsonl", None).save(examples)
