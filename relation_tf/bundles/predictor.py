"""Examples to predictions, through a bundle's own featurizer and graph."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import batched, pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import FEATURIZER, Bundle
from relation_tf.bundles.order import in_order
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Prediction, made_up_example
from relation_tf.features.arrays import Batch, Spread
from relation_tf.features.featurizers import FEATURIZERS, Featurizer, inputs_for
from relation_tf.features.languages import check_readable
from relation_tf.progress import progress_bar
from relation_tf.startup import import_tensorflow

logger = logging.getLogger(__name__)

_FEWEST_TO_SPREAD = 8
_MANY = 1024
_FIRST_CHUNK = 256


class Runtime(Protocol):
    workers: int
    """How many threads should call it at once."""
    chunk: int
    """How many examples to featurize at a time."""

    def __call__(self, batch: Batch, /) -> NDArray[np.float32]:
        """Runs the graph on a batch, and gives each pair's probabilities."""


@dataclass(frozen=True)
class Predictor:
    bundle: Bundle
    featurizer: Featurizer
    runtime: Runtime

    @classmethod
    def of(cls, bundle: Bundle, tf_serving: str | None = None) -> Predictor:
        """Runs in this process, or in the TF Serving at an address."""
        manifest = bundle.manifest
        with located(str(bundle.folder)):
            if manifest.featurizer not in FEATURIZERS:
                raise RelationError(
                    f"this release has no featurizer {excerpt(manifest.featurizer)}. "
                    "Upgrade relation-tf."
                )
            load = resolve_name(FEATURIZERS[manifest.featurizer]).load
            featurizer = load(bundle.folder / FEATURIZER, manifest.resources)
            return cls(bundle, featurizer, _runtime(bundle, tf_serving))

    @classmethod
    def newest(cls, model_dir: Path, tf_serving: str | None = None) -> Predictor:
        return cls.of(Bundle.open(versions.newest(model_dir)), tf_serving)

    def warm_up(self) -> None:
        """Loads what the first answer would wait for, and fails if the model cannot answer."""
        self._predicted([made_up_example()])

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        """A prediction for each example, in order."""
        if len(examples) > _MANY:
            return [*self.stream([examples], len(examples))]
        self._check(examples)
        return self.answers(examples)

    def answers(self, examples: Sequence[Example]) -> list[Prediction]:
        """As `predict`, for a caller that has checked the examples and shows its own progress."""
        if len(examples) < _FEWEST_TO_SPREAD:
            return self._predicted(examples) if examples else []
        return [each for answered in self._by_chunk(examples) for each in answered]

    def stream(
        self, parts: Iterable[Sequence[Example]], total: int | None = None
    ) -> Iterator[Prediction]:
        """The predictions for one part after another, so that no more than one is held."""
        shown = total is not None or not sys.stdout.isatty()
        with progress_bar("Predicting", total, shown) as advance:
            for examples in parts:
                self._check(examples)
                for answered in self._by_chunk(examples):
                    yield from answered
                    advance(len(answered))

    def _check(self, examples: Sequence[Example]) -> None:
        check_readable(self.featurizer.unreadable, examples)
        if missing := {name for example in examples for name in self.featurizer.missing(example)}:
            _warn_of_missing(tuple(sorted(missing)))

    def _by_chunk(self, examples: Sequence[Example]) -> Iterator[list[Prediction]]:
        """One chunk is featurized while the batches of another run, outside Python."""
        workers, size = self.runtime.workers, self.runtime.chunk
        if workers == 1:
            yield from map(self._predicted, batched(examples, size, strict=False))
            return
        # A short first chunk gets the cores started.
        edges = [0, *range(_FIRST_CHUNK, len(examples), size), len(examples)]
        chunks = (examples[start:end] for start, end in pairwise(edges))
        with ThreadPoolExecutor(workers) as cores, ThreadPoolExecutor(2) as feeders:
            answer = partial(self._predicted, spread=cores.map)
            yield from feeders.map(answer, chunks, buffersize=2)

    def _predicted(self, examples: Sequence[Example], spread: Spread = map) -> list[Prediction]:
        manifest = self.bundle.manifest
        labels = manifest.labels
        asked, restore = in_order(examples, manifest.order, labels)
        inputs = inputs_for(manifest.decoding, self.featurizer, asked)
        answers = restore(inputs.answers(self.runtime, spread))
        rows = answers.astype(np.float64).round(7).tolist()
        predictions = []
        for example, best, row in zip(examples, answers.argmax(axis=1), rows, strict=True):
            label = labels.names[best]
            directed = manifest.order == "both" or label in labels.inverses
            scores = dict(zip(labels.names, row, strict=True))
            predictions.append(Prediction(example, label, row[best], scores, directed))
        return predictions


def _runtime(bundle: Bundle, tf_serving: str | None) -> Runtime:
    if bundle.manifest.lite and not tf_serving:
        from relation_tf.bundles.litert import LiteRuntime

        return LiteRuntime(bundle)
    import_tensorflow()
    if tf_serving:
        from relation_tf.bundles.tf_serving import TFServingRuntime

        return TFServingRuntime(bundle, tf_serving)
    from relation_tf.bundles.savedmodel import SavedModelRuntime

    return SavedModelRuntime(bundle)


@cache
def _warn_of_missing(names: tuple[str, ...]) -> None:
    logger.warning(
        "Some of these examples lack what the training data gave: %s. The model does without, but "
        "is more accurate with them. Records can give a span's type, and fields; see docs/data.md.",
        ", ".join(names),
    )
