"""The metrics, from 0 to 100.

They are sums over per-label counts, because the bootstrap computes one a thousand times, and
because SemEval's has no counterpart in scikit-learn. The tests hold the others to scikit-learn.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from relation_tf.errors import unknown
from relation_tf.labels import LabelSet, relation_of

Counts = NDArray[np.float64]
Indices = NDArray[np.integer]

_SEMEVAL_RELATIONS = {
    "Cause-Effect",
    "Component-Whole",
    "Content-Container",
    "Entity-Destination",
    "Entity-Origin",
    "Instrument-Agency",
    "Member-Collection",
    "Message-Topic",
    "Product-Producer",
}
_PKDE4J_LABEL = re.compile(
    r"(un)?directed.link|(positive|negative).(cause|increase|decrease|correlation)", re.IGNORECASE
)


@dataclass(frozen=True)
class Tally:
    """For each label, how often it was the truth, the answer, and both."""

    names: Sequence[str]
    negative: str | None
    actual: Counts
    answered: Counts
    hits: Counts

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        negative: str | None,
        truths: Indices,
        answers: Indices,
        weights: Indices | None = None,
    ) -> Tally:
        """Counts positions in `names`. An answer one past the last position is no answer."""
        each = np.ones(len(truths)) if weights is None else weights

        def count(labels: Indices, weights: Counts | Indices) -> Counts:
            return np.bincount(labels, weights, len(names))[: len(names)].astype(np.float64)

        hits = count(truths, each * (truths == answers))
        return cls(names, negative, count(truths, each), count(answers, each), hits)

    @property
    def positive(self) -> NDArray[np.bool_]:
        return np.array([name != self.negative for name in self.names])

    @property
    def f1(self) -> Counts:
        return percent(2 * self.hits, self.actual + self.answered)

    @property
    def occurring(self) -> NDArray[np.bool_]:
        """The labels that a macro average covers."""
        return self.positive & (self.actual + self.answered > 0)

    @property
    def collapsed(self) -> bool:
        """Whether one label is the answer to everything, though the truths differ."""
        return bool(np.count_nonzero(self.answered) == 1 < np.count_nonzero(self.actual))

    @property
    def never_answered(self) -> list[str]:
        return [
            self.names[at]
            for at in np.flatnonzero((self.actual > 0) & (self.answered == 0)).tolist()
        ]


def percent(part: Counts | np.float64, whole: Counts | np.float64) -> Counts:
    """The share from 0 to 100, which is 0 of nothing."""
    return np.asarray(100 * part / np.maximum(whole, 1))


def accuracy(tally: Tally) -> float:
    return float(percent(tally.hits.sum(), tally.actual.sum()))


def micro_f1(tally: Tally) -> float:
    kept = tally.positive
    return float(percent(2 * tally.hits[kept].sum(), (tally.actual + tally.answered)[kept].sum()))


def macro_f1(tally: Tally) -> float:
    return _mean(tally.f1, tally.occurring)


def macro_precision(tally: Tally) -> float:
    return _mean(percent(tally.hits, tally.answered), tally.occurring)


def macro_recall(tally: Tally) -> float:
    return _mean(percent(tally.hits, tally.actual), tally.occurring)


def weighted_f1(tally: Tally) -> float:
    return _mean(tally.f1, tally.positive * tally.actual)


def semeval_f1(tally: Tally) -> float:
    """The official score: the mean F1 of the relations in the key, with direction counted."""
    _, relations = np.unique([relation_of(name) for name in tally.names], return_inverse=True)
    hits, actual, answered = (
        np.bincount(relations, counts * tally.positive).astype(np.float64)
        for counts in (tally.hits, tally.actual, tally.answered)
    )
    return _mean(percent(2 * hits, actual + answered), actual > 0)


METRICS: dict[str, Callable[[Tally], float]] = {
    metric.__name__: metric for metric in (micro_f1, macro_f1, weighted_f1, accuracy, semeval_f1)
}


def checked_metric(name: str) -> str:
    if name.lower() not in METRICS:
        raise unknown("metric", name, METRICS)
    return name.lower()


def usual_metric(labels: LabelSet) -> str:
    """The corpus's own metric if the labels show which corpus it is, else micro F1."""
    positive = set(labels.names) - {labels.negative}
    relations = {relation_of(name) for name in positive}
    is_semeval = relations <= _SEMEVAL_RELATIONS and not relations & positive
    is_bertsrc = all(map(_PKDE4J_LABEL.fullmatch, labels.names))
    return "semeval_f1" if is_semeval else "macro_f1" if is_bertsrc else "micro_f1"


def _mean(values: Counts, weights: Counts | NDArray[np.bool_]) -> float:
    return float(np.average(values, weights=weights)) if weights.any() else 0.0
