"""The biomedical paper's six baselines, on TF-IDF of what `feature_cnn` reads.

On temporal labels they read `question_cnn`'s tenses and syntax instead, which makes `logistic` the
baseline of Mirza and Tonelli.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import Any

from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Binarizer
from sklearn.svm import LinearSVC

from relation_tf.examples import Example
from relation_tf.features import spacy_models
from relation_tf.features.field_view import MARKS, FieldView
from relation_tf.features.parses import Parser
from relation_tf.features.readings import Reading, View, given_counts, readings
from relation_tf.features.window_view import WindowView
from relation_tf.labels import LabelSet
from relation_tf.models.table import configured

BASELINES: dict[str, Callable[[], Any]] = {
    "svm": lambda: LinearSVC(max_iter=10_000),
    "sgd": SGDClassifier,
    "naive_bayes": lambda: MultinomialNB(alpha=0.1),
    "logistic": lambda: LogisticRegression(alpha=0.1, max_iter=1000),
    "random_forest": lambda: RandomForestClassifier(n_jobs=-1),
    "knn": lambda: KNeighborsClassifier(metric="cosine", weights="distance"),
}
Terms = list[list[str]]
"""An example's terms, in two blocks: those of its words, and those of its cues."""

_ROLE, _PATH = MARKS.index("role"), MARKS.index("path")


@dataclass(frozen=True)
class Setup:
    """What a baseline reads, and whether its labels are temporal."""

    view: View
    spacy_model: str
    temporal: bool

    @classmethod
    def of(cls, labels: LabelSet, chosen: Mapping[str, Any]) -> Setup:
        config: Any = configured("feature_cnn", chosen)
        if labels.temporal:
            view = WindowView(0, 0, 0, roles=False, positions=False, tenses=True)
            return cls(view, config.spacy_model, temporal=True)
        fields = FieldView(config.group, config.blind, config.positions, config.characters)
        return cls(fields, config.spacy_model, temporal=False)


def setting_names(labels: LabelSet) -> Sequence[str]:
    """The settings of `feature_cnn` that a baseline follows."""
    reading = () if labels.temporal else ("preset", "group", "blind", "positions", "characters")
    return (*reading, "spacy_model")


def terms_of(examples: Sequence[Example], setup: Setup) -> list[Terms]:
    """Terms use no label and no other example, so all folds share them."""
    parser, view = Parser(spacy_models.find(setup.spacy_model), cached=True), setup.view
    return [_terms(each) for each in readings(examples, view, given_counts(examples, view), parser)]


def answers(
    name: str,
    setup: Setup,
    training: Sequence[Terms],
    labels: Sequence[str],
    asked: Sequence[Terms],
    seed: int,
) -> list[str]:
    """Fits a baseline, its vocabulary included, and gives its label for each of `asked`."""
    classifier = BASELINES[name]() if len(set(labels)) > 1 else DummyClassifier()
    adapted: dict[str, object] = {
        "random_state": seed,
        "n_neighbors": min(5, len(training)),
        # The temporal headline counts VAGUE, and balance would cost most of those.
        "class_weight": None if setup.temporal else "balanced",
    }
    if setup.temporal and name == "logistic":
        adapted["alpha"] = 2.0  # Temporal labels are noisy.
    classifier.set_params(**{key: adapted[key] for key in adapted.keys() & classifier.get_params()})
    # Each block has its own norm, or a long sentence would drown the few cues.
    blocks = (TfidfVectorizer(analyzer=itemgetter(at), sublinear_tf=True) for at in (0, 1))
    # A tree would split on a common term's weight, which says only what else the text holds.
    presence = [Binarizer()] if name == "random_forest" else []
    pipeline = make_pipeline(make_union(*blocks), *presence, classifier).fit(training, labels)
    return [str(label) for label in pipeline.predict(asked)]


def _terms(reading: Reading) -> Terms:
    words = [word.lower() or "<name>" for word in reading.words]
    terms = [*words, *map(" ".join, pairwise(words))]
    for word, marks in zip(words, reading.marks, strict=False):
        if len(marks) == len(MARKS):
            terms += [f"{marks[_ROLE]}:{word}", f"{marks[_PATH]}:{word}"]
    # A vectorizer refuses a block that is empty throughout.
    return [terms or [""], [f"{name}={value}" for name, value in reading.cues.items()] or [""]]
