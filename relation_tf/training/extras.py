"""All that `extract` needs beyond the model: its mentions, its negatives and its threshold."""

import logging
from collections.abc import Sequence
from pathlib import Path

from relation_tf.bundles.manifest import Extraction, Manifest
from relation_tf.errors import counted
from relation_tf.evaluation import tradeoff
from relation_tf.examples import Prediction
from relation_tf.extraction.reader import FILE
from relation_tf.features import languages
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.models.transformer import Config
from relation_tf.training.fit import Fitted
from relation_tf.training.reading import fit_reader
from relation_tf.training.sifting import fit_sieve
from relation_tf.training.tagging import fit_tagger, tagged_sentences
from relation_tf.training.task import Task

logger = logging.getLogger(__name__)

_THRESHOLDS = (0.5, 0.9)
_PRECISION_COUNTS = 2
"""How many times as much as recall: the F-score's beta is its inverse."""
_FEWEST_ANSWERS = 30
_FEW_NEGATIVES = 0.5


def fit_extraction(
    task: Task, fitted: Fitted, manifest: Manifest, validation: Sequence[Prediction], folder: Path
) -> Extraction:
    """Saves the tagger and the sieve in `folder`. A model that cannot extract gets neither."""
    labels, given = task.labels.for_extraction(), task.given
    if labels.negative is None:
        return Extraction()
    folder.mkdir()
    sentences, types = tagged_sentences(given, task.unpaired)
    if types and fitted.config.tagger:
        logger.info("Training the tagger on %s", counted(len(sentences), "sentence"))
        fit_tagger(sentences, types).save(folder)
        if isinstance(fitted.featurizer, PieceFeaturizer) and isinstance(fitted.config, Config):
            cutter, tags = fitted.featurizer.cutter, 1 + 2 * len(types)
            (folder / FILE).write_bytes(
                fit_reader(sentences, tags, cutter, fitted.config, manifest.seed)
            )
    relations = [each for each in given if each.label != labels.negative]
    pairs_in_a_text = len(given) / len({each.text for each in given})
    is_chosen = pairs_in_a_text < 2 and len(relations) > (1 - _FEW_NEGATIVES) * len(given)
    is_english = languages.is_english([each.text for each in given])
    wants_sieve = is_chosen and is_english and not (types or labels.temporal)
    if wants_sieve and (sieve := fit_sieve(relations, manifest.reach)):
        sieve.save(folder)
    mentions = "events" if labels.temporal else "tagger" if types else "noun_phrases"
    threshold = _threshold(tradeoff.curve(validation, labels))
    return Extraction(mentions, threshold, tuple(types))


def _threshold(curve: Sequence[tradeoff.Point]) -> float:
    """With few answers to go by, a relation need only be likelier than not."""

    def merit(point: tradeoff.Point) -> float:
        weight = _PRECISION_COUNTS**2
        return point.precision * point.recall / max(point.precision + weight * point.recall, 1)

    low, high = _THRESHOLDS
    points = [
        each for each in curve if low <= each.threshold <= high and each.answers >= _FEWEST_ANSWERS
    ]
    return max(points, key=merit).threshold if points else low
