"""Whether a model may go live."""

from collections.abc import Sequence

import numpy as np

from relation_tf.errors import excerpt
from relation_tf.evaluation.metrics import METRICS, Tally
from relation_tf.evaluation.scores import Scores
from relation_tf.evaluation.significance import Rival


def verdict(scores: Scores, negative: str | None) -> tuple[bool, str]:
    """From the test scores, against the live model if there is one. Gives the reason too."""
    label, constant = _best_constant(scores, negative)
    own = f"{scores.metric} {scores.f1:.2f}"
    if (least := scores.interval[0] if scores.interval else scores.f1) <= constant:
        return False, (
            f"Its {own}, which may be as low as {least:.2f}, does not beat a majority-class guess: "
            f"always answering {excerpt(label)} scores {constant:.2f}. Check the labels, or add "
            "data."
        )
    # Texts that the live model was trained on would flatter it.
    fair = scores.unseen or scores
    if not fair.against:
        return True, f"Its {own} beats the {constant:.2f} of always answering {excerpt(label)}."
    rival = fair.against
    where = f" on the {fair.examples} examples that neither model saw" * (fair is not scores)
    both = f"{scores.metric} {fair.f1:.2f} against {rival.f1:.2f}{where}, p = {rival.p_value:.3f}"
    if _is_worse(rival):
        remedy = "Look at the report, and at what changed in the data or the settings"
        if not rival.can_tell:
            remedy = "With fewer than six test documents any drop counts, so add some"
        return False, f"It is worse than the live model: {both}. {remedy}."
    return True, f"The paired test does not find it worse than the live model: {both}."


def _is_worse(rival: Rival) -> bool:
    return rival.difference < 0 and (rival.is_significant or not rival.can_tell)


def _best_constant(scores: Scores, negative: str | None) -> tuple[str, float]:
    """Where the commonest label is the negative one, it scores 0, and any model would beat it."""
    names: Sequence[str] = scores.confusion.labels
    truths = np.repeat(range(len(names)), [scores.per_label[name].support for name in names])
    tallies = (
        Tally.of(names, negative, truths, np.full_like(truths, at)) for at in range(len(names))
    )
    found = zip(names, map(METRICS[scores.metric], tallies), strict=True)
    return max(found, key=lambda each: each[1])
