"""Scores from raw text: a relation is right if both its spans and its label are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from relation_tf.documents import Document
from relation_tf.evaluation.metrics import percent
from relation_tf.evaluation.scores import LabelScores
from relation_tf.examples import Span, text_hash
from relation_tf.extraction.extractor import Extractor
from relation_tf.extraction.records import ends_of
from relation_tf.labels import LabelSet, relation_of

_RESAMPLES = 1000

_Triple = tuple[str, object, object]


@dataclass(frozen=True)
class EndToEnd:
    """Micro averages, from 0 to 100."""

    f1: float
    precision: float
    recall: float
    interval: tuple[float, float]
    """Of `f1`, at 95%, from bootstrap draws of whole documents."""
    texts: int
    relations: int
    overlap: int
    """How many of the texts the model was trained on."""
    per_label: dict[str, LabelScores]
    mentions: LabelScores
    """By their spans alone."""

    def to_record(self) -> dict[str, Any]:
        return {"metric": "micro_f1", **asdict(self)}


def score_extraction(extractor: Extractor, documents: Sequence[Document]) -> EndToEnd:
    bundle, keep = extractor.predictor.bundle, extractor.mentions.source == "input"
    labels, is_ordered = bundle.manifest.labels.for_extraction(), bundle.manifest.order == "both"
    raw = (each if keep else replace(each, mentions=()) for each in documents)
    by_label: dict[str, Counter[str]] = defaultdict(Counter)
    by_document: dict[str, Counter[str]] = defaultdict(Counter)
    mentions: Counter[str] = Counter()
    for document, found in zip(documents, extractor.each(raw), strict=True):
        text, spans = document.text, document.mentions
        drawn = ((labels.spell(str(e.label)), spans[e.head], spans[e.tail]) for e in document.links)
        given = ((each.predicted, *ends_of(each)) for each in found.relations)
        true, answered = (_triples(each, text, labels, is_ordered) for each in (drawn, given))
        for kind, triples in (("true", true), ("answered", answered), ("right", true & answered)):
            by_document[document.id or text][kind] += len(triples)
            for label, _, _ in triples:
                by_label[relation_of(label)][kind] += 1
        gold, guessed = ({_place(span, text) for span in each} for each in (spans, found.mentions))
        mentions.update(true=len(gold), answered=len(guessed), right=len(gold & guessed))
    whole, seen = _scores(sum(by_label.values(), Counter())), bundle.text_hashes()
    return EndToEnd(
        *(whole.f1, whole.precision, whole.recall, _interval([*by_document.values()])),
        texts=len(documents),
        relations=whole.support,
        overlap=sum(text_hash(each.text) in seen for each in documents),
        per_label={label: _scores(by_label[label]) for label in sorted(by_label)},
        mentions=_scores(mentions),
    )


def _place(span: Span, text: str) -> tuple[tuple[int, int], ...]:
    return tuple(Span(*part).trimmed_hull(text) for part in span.ranges)


def _triples(
    relations: Iterable[tuple[str, Span, Span]], text: str, labels: LabelSet, is_ordered: bool
) -> set[_Triple]:
    """One form for a relation and its inverse, and for either order where none is known."""
    triples: set[_Triple] = set()
    for label, *ends in relations:
        head, tail = (_place(span, text) for span in ends)
        inverse = labels.inverses.get(label, None if is_ordered else label)
        if label != labels.negative:
            triples.add(min([(label, head, tail), *([(inverse, tail, head)] if inverse else [])]))
    return triples


def _scores(counts: Counter[str]) -> LabelScores:
    true, answered, right = (np.float64(counts[kind]) for kind in ("true", "answered", "right"))
    shares = percent(right, answered), percent(right, true), percent(2 * right, true + answered)
    precision, recall, f1 = map(float, shares)
    return LabelScores(precision, recall, f1, counts["true"])


def _interval(documents: Sequence[Counter[str]]) -> tuple[float, float]:
    counts = np.array([[2 * each["right"], each["true"] + each["answered"]] for each in documents])
    random = np.random.default_rng(0)
    draws = [
        counts[random.integers(len(counts), size=len(counts))].sum(0) for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile([percent(*each) for each in draws], [2.5, 97.5]).tolist()
    return low, high
