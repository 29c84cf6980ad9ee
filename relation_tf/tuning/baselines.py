"""The biomedical paper's six baselines, on TF-IDF of what `feature_cnn` reads."""

from collections.abc import Callable, Sequence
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
from relation_tf.features.parses import Parser
from relation_tf.features.readings import MARKS, Reading, View, readings

BASELINES: dict[str, Callable[[], Any]] = {
    "svm": lambda: LinearSVC(class_weight="balanced", max_iter=10_000),
    "sgd": lambda: SGDClassifier(class_weight="balanced"),
    "naive_bayes": lambda: MultinomialNB(alpha=0.1),
    "logistic": lambda: LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=1000),
    "random_forest": lambda: RandomForestClassifier(class_weight="balanced", n_jobs=-1),
    "knn": lambda: KNeighborsClassifier(metric="cosine", weights="distance"),
}
READS_AS = "feature_cnn"
SETTINGS = ("preset", "group", "blind", "positions", "characters", "spacy_model")
"""The settings of that model which a baseline follows."""

Terms = list[list[str]]
"""An example's terms, in two blocks: those of its words, and those of its cues."""

_ROLE, _PATH = MARKS.index("role"), MARKS.index("path")


def terms_of(examples: Sequence[Example], view: View, spacy_model: str) -> list[Terms]:
    """Terms use no label and no other example, so all folds share them."""
    parser = Parser(spacy_models.find(spacy_model), cached=True)
    return [_terms(each) for each in readings(examples, view, view.given_in(examples), parser)]


def answers(
    name: str, training: Sequence[Terms], labels: Sequence[str], asked: Sequence[Terms], seed: int
) -> list[str]:
    """Fits a baseline, its vocabulary included, and gives its label for each of `asked`."""
    classifier = BASELINES[name]() if len(set(labels)) > 1 else DummyClassifier()
    adapted = {"random_state": seed, "n_neighbors": min(5, len(training))}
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
    for word, marks in zip(words, reading.marks, strict=True):
        if len(marks) == len(MARKS):
            terms += [f"{marks[_ROLE]}:{word}", f"{marks[_PATH]}:{word}"]
    # A vectorizer refuses a block that is empty throughout.
    return [terms or [""], [f"{name}={value}" for name, value in reading.cues.items()] or [""]]
