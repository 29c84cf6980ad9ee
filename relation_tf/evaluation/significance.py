"""Whether one model's lead over another on the same examples could be luck."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from relation_tf.evaluation.metrics import Indices

_RESAMPLES = 2048
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Rival:
    f1: float
    """The other model's headline."""
    difference: float
    """This model's headline less the other's."""
    p_value: float
    """The chance of a difference this large, either way, if the two models were equally good."""
    documents: int
    """How many documents, or separate texts, the test resampled."""

    @property
    def is_significant(self) -> bool:
        return self.p_value < _SIGNIFICANT

    @property
    def can_tell(self) -> bool:
        """With fewer than six documents, no difference is significant."""
        return 2 * 0.5**self.documents < _SIGNIFICANT


def paired_test(
    score: Callable[[Indices], float], answers: Indices, rival: Indices, group_of: Indices
) -> Rival:
    """A permutation test that swaps the two models' answers on whole documents.

    It is exact for up to eleven documents, where a bootstrap would give too small a p.
    """
    from scipy.stats import permutation_test

    count = int(group_of.max()) + 1

    def difference(swapped: Indices, _: Indices | None = None) -> float:
        swap = swapped[group_of] > 0
        return score(np.where(swap, rival, answers)) - score(np.where(swap, answers, rival))

    sides, p_value = (np.zeros(count, int), np.ones(count, int)), 1.0
    if count > 1:
        options = {"vectorized": False, "n_resamples": _RESAMPLES, "batch": 64, "rng": 0}
        p_value = permutation_test(sides, difference, permutation_type="samples", **options).pvalue
    return Rival(score(rival), difference(sides[0]), float(p_value), count)
