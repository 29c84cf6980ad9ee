"""Which labels are learnt in both orientations, and which orientations an answer comes from."""

from relation_tf.errors import RelationError, excerpt
from relation_tf.features.featurizers import Decoding
from relation_tf.labels import LabelSet
from relation_tf.models.settings import Reversal, TrainingConfig
from relation_tf.training.task import Task


def reversed_labels(mode: Reversal, labels: LabelSet) -> set[str]:
    """The labels whose examples are reversed. A label with no inverse never is."""
    invertible = set(labels.inverses)
    negative = invertible & {labels.negative}
    return {
        "none": set(),
        "all": invertible,
        "negative": negative,
        "directed": {label for label in invertible if labels.inverses[label] != label},
        # Where a relation has no inverse, an unrelated pair may hold it the other way round.
        "auto": invertible if invertible == set(labels.names) else invertible - negative,
    }[mode]


def reversed_in(config: TrainingConfig, task: Task) -> set[str]:
    if config.reversal == "auto" and task.order != "both" and not config.reverses_one_order:
        return set()
    return reversed_labels(config.reversal, task.labels)


def decoding_for(config: TrainingConfig, task: Task) -> Decoding:
    names = set(task.labels.names)
    reversing = reversed_in(config, task)
    if config.decoding == "auto":
        return "both" if reversing == names else "forward"
    if config.decoding == "paper":
        return "inverse" if reversing >= names - {task.labels.negative} else "forward"
    if config.decoding != "forward":
        if lacking := names - set(task.labels.inverses):
            raise RelationError(
                f"decoding={config.decoding} needs an inverse for every label, and "
                f"{excerpt(min(lacking))} has none. Declare inverses with --inverse, or set "
                "decoding=forward."
            )
        if task.order != "both" and reversing <= {task.labels.negative}:
            raise RelationError(
                f"decoding={config.decoding} asks about swapped pairs, but with reversal="
                f"{config.reversal} the model learns no relation from one. Set reversal=all."
            )
    return config.decoding
