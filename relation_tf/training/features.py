"""Everything that a fit needs of the featurizer, computed once for any number of fits."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relation_tf.bundles.order import in_order
from relation_tf.examples import Example
from relation_tf.features.arrays import Arrays
from relation_tf.features.featurizers import Decoding, Featurizer, inputs_for
from relation_tf.features.languages import check_readable
from relation_tf.models.settings import TrainingConfig
from relation_tf.models.table import architecture, feature_settings
from relation_tf.training.reversal import decoding_for, reversed_in
from relation_tf.training.task import Task

_BARE_SHARE = 0.2
"""The share of the examples that is learnt again without fields and types, as users may ask."""


@dataclass(frozen=True)
class Features:
    featurizer: Featurizer
    decoding: Decoding
    examples: Sequence[Example]
    """The training examples, and bare copies of some."""
    lessons: NDArray[np.float32] | None
    """A teacher's probabilities for each of them."""
    training: Arrays
    validation: Arrays


class FeatureStore:
    """The features of one task, shared by all settings that would give the same ones."""

    def __init__(self, task: Task, model: str, seed: int) -> None:
        self.task, self.model, self.seed = task, model, seed
        self._cached = lru_cache(maxsize=8)(self._computed)

    def features(self, config: TrainingConfig) -> Features:
        return self._cached(
            tuple(feature_settings(self.model, config).items()),
            bool(reversed_in(config, self.task)),
            decoding_for(config, self.task),
        )

    def _computed(
        self, settings: tuple[tuple[str, Any], ...], reversing: bool, decoding: Decoding
    ) -> Features:
        examples = list(self.task.training)
        featurizer = architecture(self.model).fit_featurizer(examples, **dict(settings))
        check_readable(featurizer.unreadable, [*examples, *self.task.validation])
        sources = list(range(len(examples)))
        if featurizer.missing(examples[0].bare()):
            copied = random.Random(self.seed).sample(sources, int(_BARE_SHARE * len(examples)))
            examples += [examples[at].bare() for at in copied]
            sources += copied
        lessons = self.task.lessons.probabilities[sources] if self.task.lessons else None
        training = inputs_for("both" if reversing else "forward", featurizer, examples)
        validation = validation_inputs(self.task, featurizer, decoding)
        return Features(featurizer, decoding, examples, lessons, training, validation)


def validation_inputs(task: Task, featurizer: Featurizer, decoding: Decoding) -> Arrays:
    return inputs_for(decoding, featurizer, in_order(task.validation, task.order, task.labels)[0])
