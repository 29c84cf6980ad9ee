"""What is to be learnt: the labels, the metric and the split, checked before any slow work."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from relation_tf.bundles.manifest import DataSummary
from relation_tf.bundles.order import Order, order_of
from relation_tf.corpora.splits import hold_out
from relation_tf.documents import Document
from relation_tf.errors import RelationError, excerpt, listed
from relation_tf.evaluation.metrics import checked_metric, usual_metric
from relation_tf.examples import Example, text_hash
from relation_tf.labels import LabelSet

logger = logging.getLogger(__name__)

_FEWEST_TO_VALIDATE = 30


@dataclass(frozen=True)
class Lessons:
    probabilities: NDArray[np.float32]
    """A teacher's, for each training example: [examples, labels]."""
    temperature: float
    """By which they are softened."""


@dataclass(frozen=True)
class Task:
    labels: LabelSet
    metric: str
    order: Order
    training: Sequence[Example]
    validation: Sequence[Example]
    text_hashes: frozenset[str]
    """Of all the data given for training, including any that is then held out."""
    given: Sequence[Example] = ()
    """All the data given for training, as it was given."""
    unpaired: Sequence[Document] = ()
    """Its annotated texts that gave no pair."""
    lessons: Lessons | None = None

    @classmethod
    def of(
        cls,
        examples: Sequence[Example],
        dev: Sequence[Example] | None,
        negative_label: str | None,
        inverses: Mapping[str, str],
        metric: str | None,
    ) -> Task:
        labels = LabelSet.of((str(each.label) for each in examples), negative_label, inverses)
        return cls.under(labels, examples, dev, metric)

    @classmethod
    def under(
        cls,
        labels: LabelSet,
        examples: Sequence[Example],
        dev: Sequence[Example] | None,
        metric: str | None,
    ) -> Task:
        """With given labels, such as a teacher's."""
        if unspelt := {str(each.label) for each in examples} - set(labels.names):
            for label in sorted(unspelt):
                if labels.spell(label) not in labels.names:
                    raise RelationError(
                        f"The data has the label {excerpt(label)}, and the teacher only "
                        f"{listed(labels.names)}. Name them alike, or use --unlabelled."
                    )
            examples = [replace(each, label=labels.spell(str(each.label))) for each in examples]
        spelling = {label: labels.spell(label) for label in {str(each.label) for each in dev or ()}}
        if spelling and set(spelling.values()).isdisjoint(labels.names):
            raise RelationError(
                f"The validation data has none of the training labels; it has "
                f"{listed(sorted(spelling))}. Name the labels alike in both."
            )
        return cls(
            labels,
            checked_metric(metric) if metric else usual_metric(labels),
            order_of(examples),
            examples,
            [replace(each, label=spelling[str(each.label)]) for each in dev or ()],
            frozenset(text_hash(each.text) for each in examples),
            examples,
        )

    def with_validation(self, share: float, seed: int) -> Task:
        """This task, with a share of its training data held out if it has no validation data."""
        if self.validation:
            return self
        training, validation = hold_out(self.training, share, seed)
        return replace(self, training=training, validation=validation)

    def warn_of_small_validation(self) -> None:
        if len(self.validation) < _FEWEST_TO_VALIDATE:
            logger.warning(
                "With only %d validation examples, the validation score and the model's "
                "probabilities are rough. Add data, or name more with --dev.",
                len(self.validation),
            )

    def summary(self) -> DataSummary:
        records = sorted(
            json.dumps([each.text, each.head.ranges, each.tail.ranges, each.label])
            for each in (*self.training, *self.validation)
        )
        return DataSummary(
            hashlib.sha256("\n".join(records).encode()).hexdigest(),
            len(self.training),
            len(self.validation),
            dict(sorted(Counter(str(each.label) for each in self.training).items())),
        )


def checked_seed(seed: int) -> int:
    if not isinstance(seed, int) or not 0 <= seed < 2**31:
        raise RelationError(
            f"The seed is {excerpt(seed)}. Choose a whole number from 0 to 2**31-1."
        )
    return seed
