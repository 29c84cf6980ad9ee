"""A least probability for a relation, which trades recall for precision."""

from collections.abc import Callable
from dataclasses import replace

from relation_tf.errors import RelationError, excerpt
from relation_tf.examples import Prediction
from relation_tf.labels import LabelSet

Decide = Callable[[Prediction], Prediction]


def likeliest_relation(prediction: Prediction, labels: LabelSet) -> str:
    relations = (name for name in prediction.scores if name != labels.negative)
    return max(relations, key=prediction.scores.__getitem__)


def checked_threshold(value: float | None) -> float | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if value is not None and not (is_number and 0 <= value <= 1):
        raise RelationError(f"The threshold is {excerpt(value)}. Give a number from 0 to 1.")
    return value


def decider(threshold: float | None, labels: LabelSet, both_orders: bool) -> Decide:
    """It answers the likeliest relation if that reaches the threshold, and else the negative."""
    if threshold is None:
        return lambda prediction: prediction
    checked_threshold(threshold)
    if (negative := labels.negative) is None:
        raise RelationError(
            "The model has no negative label to answer below a threshold. Train it with unrelated "
            "pairs, labelled no_relation, or filter its answers by score."
        )

    def decide(prediction: Prediction) -> Prediction:
        relation = likeliest_relation(prediction, labels)
        label = relation if prediction.scores[relation] >= threshold else negative
        directed = both_orders or label in labels.inverses
        score = prediction.scores[label]
        return replace(prediction, predicted=label, score=score, directed=directed)

    return decide
