"""Everything that `evaluate` reports about a set of answers."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from relation_tf.bundles.predictor import Predictor
from relation_tf.corpora.splits import group_numbers, groups
from relation_tf.errors import RelationError, excerpt, listed
from relation_tf.evaluation import metrics
from relation_tf.evaluation.metrics import METRICS, Indices, Tally, percent
from relation_tf.evaluation.significance import Rival, paired_test
from relation_tf.evaluation.slices import slices_of
from relation_tf.examples import Example, Prediction, text_hash
from relation_tf.labels import MAX_LABELS, LabelSet

logger = logging.getLogger(__name__)

_RESAMPLES = 1000


@dataclass(frozen=True)
class LabelScores:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Majority:
    """The scores of always answering the commonest label of the scored data."""

    label: str
    f1: float
    accuracy: float

    @property
    def leaves_nothing_to_find(self) -> bool:
        """Whether all examples have the negative label, so that even right answers score 0."""
        return (self.accuracy, self.f1) == (100, 0)


@dataclass(frozen=True)
class Confusion:
    """`matrix[i][j]` counts the examples of `labels[i]` that were answered `labels[j]`."""

    labels: list[str]
    matrix: list[list[int]]


@dataclass(frozen=True)
class Scores:
    """`f1` is the headline: the value of `metric`. All scores run from 0 to 100."""

    metric: str
    f1: float
    interval: tuple[float, float] | None
    """The headline's 95% bootstrap interval; None if the draws agree, which shows no spread."""
    accuracy: float
    micro_f1: float
    macro_f1: float
    weighted_f1: float
    examples: int
    majority: Majority
    per_label: dict[str, LabelScores]
    confusion: Confusion
    collapsed: bool
    """Whether every example got the same answer, though their labels differ."""
    never_answered: list[str]
    overlap: int = 0
    """How many of the examples have a text that the model was trained on."""
    unseen: Scores | None = None
    """The scores of the other examples alone, if there are both kinds."""
    slices: dict[str, dict[str, Scores]] = field(default_factory=dict)
    """By `types`, `distance` and `sentences`, the scores of each slice."""
    against: Rival | None = None

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


def score_bundle(
    predictor: Predictor,
    examples: Sequence[Example],
    metric: str | None,
    rival: Predictor | None,
    threshold: float | None = None,
) -> tuple[list[Prediction], Scores]:
    """A bundle's answers and their scores, by default under the metric of its training."""
    manifest, seen, others = predictor.bundle.manifest, predictor.bundle.text_hashes(), []
    decide, metric = manifest.decider(threshold), metric or manifest.metric
    if rival:
        seen, others = seen | rival.bundle.text_hashes(), rival.predict(examples)
    predictions = [*map(decide, predictor.predict(examples))]
    return predictions, score_predictions(predictions, manifest.labels, metric, seen, True, others)


def score_predictions(
    predictions: Sequence[Prediction],
    labels: LabelSet,
    metric: str,
    seen: Collection[str],
    sliced: bool = False,
    rival: Sequence[Prediction] = (),
) -> Scores:
    """Scores predictions for labelled examples. `seen` holds the hashes of training texts.

    `rival` holds another model's predictions for the same examples, to test against.
    """
    written = {str(prediction.example.label) for prediction in predictions}
    spelling = {label: labels.spell(label) for label in written}
    if strange := sorted(set(spelling.values()) - set(labels.names)):
        logger.warning(
            "The model has no label %s. Such examples count as errors.",
            listed(strange),
        )

    examples = [prediction.example for prediction in predictions]
    respelt = {label: labels.spell(label) for label in {each.predicted for each in rival}}

    def score(part: Sequence[int]) -> Scores:
        truths = [spelling[str(examples[at].label)] for at in part]
        answers = [predictions[at].predicted for at in part]
        others = [respelt[rival[at].predicted] for at in part if rival]
        grouping = groups([examples[at] for at in part])
        return _score(truths, answers, grouping, labels.negative, metric, others)

    is_new = [text_hash(example.text) not in seen for example in examples]

    def with_overlap(part: Sequence[int]) -> Scores:
        unseen = [at for at in part if is_new[at]]
        overlap = len(part) - len(unseen)
        return replace(
            score(part), overlap=overlap, unseen=score(unseen) if overlap and unseen else None
        )

    whole = with_overlap(range(len(examples)))
    slices = {
        way: {name: with_overlap(part) if len(parts) > 1 else whole for name, part in parts.items()}
        for way, parts in (slices_of(examples) if sliced else {}).items()
    }
    return replace(whole, slices=slices)


def score_answers(answers: Mapping[str, str], key: Mapping[str, str]) -> Scores:
    """Scores SemEval answers by id, as the official scorer does: a skipped id is a miss."""
    if strange := sorted(answers.keys() - key.keys()):
        raise RelationError(
            f"The key has no id {excerpt(strange[0])}. Score answers against their own key."
        )
    proposed = [answers.get(identifier) for identifier in key]
    singly = [[position] for position in range(len(key))]
    return _score(list(key.values()), proposed, singly, "Other", "semeval_f1")


def _score(
    true_labels: Sequence[str],
    answered_labels: Sequence[str | None],
    grouping: list[list[int]],
    negative: str | None,
    metric: str,
    rival_labels: Sequence[str] = (),
) -> Scores:
    names = sorted({*true_labels, *filter(None, answered_labels)})
    if len(names) > 2 * MAX_LABELS:
        raise RelationError(
            f"The data has {len(names)} labels. Check that label holds the relation's name."
        )
    position: dict[str | None, int] = {name: at for at, name in enumerate([*names, None])}
    truths = np.array([position[label] for label in true_labels])
    answers = np.array([position[label] for label in answered_labels])
    tally = Tally.of(names, negative, truths, answers)
    headline = METRICS[metric]

    commonest = int(tally.actual.argmax())
    constant = Tally.of(names, negative, truths, np.full_like(truths, commonest))
    matrix = np.zeros((len(names), len(names) + 1), int)
    np.add.at(matrix, (truths, answers), 1)
    precision, recall = percent(tally.hits, tally.answered), percent(tally.hits, tally.actual)

    # Pairs in one document or text are not independent, so they are drawn together.
    group_of = group_numbers(grouping)
    random, size = np.random.default_rng(0), len(grouping)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)
    )
    resampled = [
        headline(Tally.of(names, negative, truths, answers, drawn[group_of])) for drawn in draws
    ]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()

    against = None
    if rival_labels:
        both = list(dict.fromkeys([*names, *rival_labels]))
        place = {name: at for at, name in enumerate(both)}

        def score(given: Indices) -> float:
            return headline(Tally.of(both, negative, truths, given))

        rival = np.array([place[label] for label in rival_labels])
        against = paired_test(score, answers, rival, group_of)

    return Scores(
        metric=metric,
        f1=headline(tally),
        interval=(low, high) if low < high else None,
        accuracy=metrics.accuracy(tally),
        micro_f1=metrics.micro_f1(tally),
        macro_f1=metrics.macro_f1(tally),
        weighted_f1=metrics.weighted_f1(tally),
        examples=len(truths),
        majority=Majority(names[commonest], headline(constant), metrics.accuracy(constant)),
        per_label={
            name: LabelScores(float(p), float(r), float(f1), int(support))
            for name, p, r, f1, support in zip(
                names, precision, recall, tally.f1, tally.actual, strict=True
            )
        },
        confusion=Confusion(names, matrix[:, :-1].tolist()),
        collapsed=tally.collapsed,
        never_answered=tally.never_answered,
        against=against,
    )
