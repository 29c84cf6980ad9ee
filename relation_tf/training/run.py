"""One training run, from a task to a published bundle."""

import logging
from dataclasses import asdict, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import EXTRACTION, FEATURIZER, LITERT, Bundle
from relation_tf.bundles.manifest import FORMAT_VERSION, Extraction, Lite, Manifest
from relation_tf.bundles.predictor import Predictor
from relation_tf.evaluation.scores import score_predictions
from relation_tf.examples import Prediction, text_hash
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.models.settings import TrainingConfig
from relation_tf.reach import Reach
from relation_tf.storage import staging_folder
from relation_tf.training.export import export, litert_model
from relation_tf.training.extras import fit_extraction
from relation_tf.training.features import FeatureStore
from relation_tf.training.fit import Fitted, fit_network
from relation_tf.training.reports import reports
from relation_tf.training.task import Task

logger = logging.getLogger(__name__)

_LIBRARIES = (
    "relation-tf",
    "tensorflow",
    "keras",
    "spacy",
    "nltk",
    "numpy",
    "tokenizers",
    "ai-edge-litert",
)
_LEAST_AGREEMENT = 0.97


def train(task: Task, model: str, config: TrainingConfig, seed: int, out: Path) -> Predictor:
    task = task.with_validation(config.validation_share, seed)
    logger.info(
        "Training %s on %d examples with %d labels (negative: %s); validating on %d",
        *(model, len(task.training), len(task.labels.names), task.labels.negative or "none"),
        len(task.validation),
    )
    task.warn_of_small_validation()
    store = FeatureStore(task, model, seed)
    with reports(task.metric, out / "logs" / f"{datetime.now():%Y%m%d-%H%M%S-%f}") as callbacks:
        fitted = fit_network(store, config, callbacks)
    logger.info("Keeping epoch %d", fitted.epoch)
    return bundled(fitted, store, out)


def bundled(fitted: Fitted, store: FeatureStore, out: Path) -> Predictor:
    """Saves a fitted network as the next version under `out`."""
    task = store.task
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        model=store.model,
        settings={  # A file's name says what was used; its path would say where the user works.
            name: value.name if isinstance(value, Path) else value
            for name, value in asdict(fitted.config).items()
        },
        seed=store.seed,
        featurizer=fitted.featurizer.name,
        labels=task.labels,
        order=task.order,
        reach=Reach.of_examples([*task.training, *task.validation], task.labels.negative),
        extraction=Extraction(),
        decoding=fitted.decoding,
        calibration=fitted.verdict.calibration,
        metric=task.metric,
        data=task.summary(),
        libraries={library: version(library) for library in _LIBRARIES},
        resources=fitted.featurizer.resources,
        scores={},
        files={},
    )
    return _publish(fitted, manifest, task, out)


def _publish(fitted: Fitted, manifest: Manifest, task: Task, out: Path) -> Predictor:
    """Writes a bundle, scores what was written, and only then gives it a version number."""
    with staging_folder(out) as staging:
        export(fitted.network, fitted.featurizer, manifest, staging)
        (staging / FEATURIZER).mkdir(parents=True)
        fitted.featurizer.save(staging / FEATURIZER)
        if isinstance(fitted.featurizer, PieceFeaturizer):
            manifest, predictor, predictions = _with_litert(fitted, manifest, task, staging)
        else:
            predictor = Predictor.of(Bundle(staging, manifest))
            predictions = predictor.predict(task.validation)
        trained_on = {text_hash(example.text) for example in task.training}
        scores = score_predictions(predictions, task.labels, task.metric, trained_on)
        extraction = fit_extraction(task, fitted, manifest, predictions, staging / EXTRACTION)
        bundle = Bundle(
            staging, replace(manifest, scores=scores.to_record(), extraction=extraction)
        )
        bundle = bundle.sealed(task.text_hashes)
        return replace(predictor, bundle=replace(bundle, folder=versions.publish(staging)))


def _with_litert(
    fitted: Fitted, manifest: Manifest, task: Task, folder: Path
) -> tuple[Manifest, Predictor, list[Prediction]]:
    """Writes the LiteRT file: in int8, unless that changes too many validation answers."""

    def written(lite: Lite) -> tuple[Predictor, list[Prediction]]:
        (folder / LITERT).write_bytes(
            litert_model(fitted.network, manifest, int8=lite.precision == "int8")
        )
        predictor = Predictor.of(Bundle(folder, replace(manifest, lite=lite)))
        return predictor, predictor.predict(task.validation)

    predictor, predictions = written(Lite("int8", 1.0))
    answers = zip(predictions, fitted.verdict.answers, strict=True)
    agreement = fmean(each.predicted == task.labels.names[label] for each, label in answers)
    lite = Lite("int8" if agreement >= _LEAST_AGREEMENT else "float32", agreement)
    if lite.precision == "float32":
        logger.info(
            "int8 changes %.1f%% of the validation answers, so the model stays in float32",
            100 * (1 - agreement),
        )
        predictor, predictions = written(lite)
    return replace(manifest, lite=lite), predictor, predictions
