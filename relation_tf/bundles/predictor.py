"""Examples to predictions, through a bundle's own featurizer and graph."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from relation_tf.bundles.bundle import FEATURIZER, Bundle
from relation_tf.bundles.order import in_order
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Prediction
from relation_tf.features.arrays import Batch
from relation_tf.features.featurizers import LOADERS, Featurizer, inputs_for
from relation_tf.progress import progress_bar
from relation_tf.startup import import_tensorflow

logger = logging.getLogger(__name__)

Runtime = Callable[[Batch], NDArray[np.float32]]
"""Runs the graph on a batch, and gives each row's probabilities."""

_CHUNK = 1024


@dataclass(frozen=True)
class Predictor:
    bundle: Bundle
    featurizer: Featurizer
    runtime: Runtime

    @classmethod
    def of(cls, bundle: Bundle) -> Predictor:
        manifest = bundle.manifest
        with located(str(bundle.folder)):
            if manifest.featurizer not in LOADERS:
                raise RelationError(
                    f"this release has no featurizer {excerpt(manifest.featurizer)}. "
                    "Upgrade relation-tf."
                )
            featurizer = LOADERS[manifest.featurizer](
                bundle.folder / FEATURIZER, manifest.resources
            )
            import_tensorflow()
            from relation_tf.bundles.savedmodel import SavedModelRuntime

            return cls(bundle, featurizer, SavedModelRuntime(bundle))

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        """A prediction for each example, in order."""
        if missing := {name for example in examples for name in self.featurizer.missing(example)}:
            _warn_of_missing(tuple(sorted(missing)))
        predictions: list[Prediction] = []
        with progress_bar("Predicting", len(examples), shown=len(examples) > _CHUNK) as advance:
            for start in range(0, len(examples), _CHUNK):
                chunk = examples[start : start + _CHUNK]
                predictions += self._predicted(chunk)
                advance(len(chunk))
        return predictions

    def _predicted(self, examples: Sequence[Example]) -> Iterator[Prediction]:
        manifest = self.bundle.manifest
        labels = manifest.labels
        asked, restore = in_order(examples, manifest.order, labels)
        inputs = inputs_for(manifest.decoding, self.featurizer, asked)
        answers = restore(inputs.answers(self.runtime))
        rows = answers.astype(np.float64).round(7).tolist()
        for example, best, row in zip(examples, answers.argmax(axis=1), rows, strict=True):
            label = labels.names[best]
            directed = manifest.order == "both" or label in labels.inverses
            scores = dict(zip(labels.names, row, strict=True))
            yield Prediction(example, label, row[best], scores, directed)


@cache
def _warn_of_missing(names: tuple[str, ...]) -> None:
    logger.warning(
        "Some of these examples lack what the training data gave: %s. The model does without, but "
        "is more accurate with them.",
        ", ".join(names),
    )
