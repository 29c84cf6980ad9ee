"""Which words decided an answer: each is hidden in turn, and the model is asked again."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import batched, pairwise
from typing import Any

import numpy as np

from relation_tf.bundles.predictor import Predictor
from relation_tf.examples import ZERO_WIDTH_SPACES, Example, Prediction
from relation_tf.features.passages import windows_of

MAX_WORDS = 200
"""Of a longer passage, those nearest to the spans are tried."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_PUNCTUATION = r"!-/:-@\[-`{-~«»\u2000-\u206f\u3000-\u303f\uff01-\uff0f"
# Not `\w`, which would cut a word at a combining mark, and miss an emoji.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{ZERO_WIDTH_SPACES}{_UNSPACED}{_PUNCTUATION}]+")
_AT_ONCE = 32
_LEAST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    text: str
    weight: float
    """How far the log-odds of the answer fall without it. Below 0, it speaks against the answer."""


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    words: list[Word]
    """The weightiest first."""

    def to_record(self) -> dict[str, Any]:
        return {**self.prediction.to_record(), "words": [asdict(word) for word in self.words]}


def explain(predictor: Predictor, examples: Sequence[Example]) -> list[Explanation]:
    return [_explained(predictor, prediction) for prediction in predictor.predict(examples)]


def _explained(predictor: Predictor, prediction: Prediction) -> Explanation:
    example, label, words = prediction.example, prediction.predicted, []
    # A span's record may state its words, which hiding one would contradict.
    head, tail = (replace(span, extra={}) for span in (example.head, example.tail))
    text, odds = example.text, _log_odds(prediction, label)
    for ranges in batched(_words(example), _AT_ONCE, strict=False):
        texts = (text[:start] + "_".ljust(end - start) + text[end:] for start, end in ranges)
        hidden = [replace(example, text=each, head=head, tail=tail) for each in texts]
        for (start, end), answer in zip(ranges, predictor.predict(hidden), strict=True):
            words.append(
                Word(start, end, text[start:end], round(odds - _log_odds(answer, label), 3))
            )
    return Explanation(prediction, sorted(words, key=lambda word: (-word.weight, word.start)))


def _words(example: Example) -> list[tuple[int, int]]:
    """The words that a model reads, cut where a span starts or ends inside one."""
    edges = {at for span in (example.head, example.tail) for part in span.ranges for at in part}
    words = [
        word.span()
        for low, high in windows_of(example)
        for stretch in pairwise(sorted({low, high, *(at for at in edges if low < at < high)}))
        for word in _WORD.finditer(example.text, *stretch)
    ]
    ordered = np.array(sorted(edges))
    return sorted(words, key=lambda word: np.abs(ordered - word[0]).min())[:MAX_WORDS]


def _log_odds(prediction: Prediction, label: str) -> float:
    others = sum(score for name, score in prediction.scores.items() if name != label)
    own, rest = np.maximum([prediction.scores[label], others], _LEAST_PROBABILITY)
    return float(np.log(own / rest))
