"""An evaluation as one HTML file, with no script and nothing to fetch."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from relation_tf.bundles.manifest import Manifest
from relation_tf.evaluation import reliability, tradeoff
from relation_tf.evaluation.scores import Confusion, Scores
from relation_tf.examples import Example, Prediction
from relation_tf.features.passages import passage_of
from relation_tf.pages import rendered

_ERRORS = 30
_MATRIX_LABELS = 50


def report(
    name: str,
    manifest: Manifest,
    predictions: Sequence[Prediction],
    scores: Scores,
    threshold: float | None = None,
) -> bytes:
    labels = manifest.labels
    right = [labels.spell(str(each.example.label)) == each.predicted for each in predictions]
    wrong = [each for each, is_right in zip(predictions, right, strict=True) if not is_right]
    wrong.sort(key=lambda each: -each.score)
    bins = reliability.bins_of([each.score for each in predictions], right)
    page = rendered(
        "evaluation",
        "report.html",
        name=name,
        model=manifest.model,
        scores=scores,
        confusion=_commonest(scores.confusion),
        threshold=threshold,
        curve=tradeoff.curve(predictions, labels),
        bins=bins,
        calibration_error=reliability.expected_error(bins),
        errors=[(each, _stretches(each.example)) for each in wrong[:_ERRORS]],
        error_count=len(wrong),
    )
    return page.encode(errors="backslashreplace")


def _commonest(confusion: Confusion) -> Confusion:
    matrix = np.array(confusion.matrix)
    kept = np.sort(np.argsort(-matrix.sum(axis=1), kind="stable")[:_MATRIX_LABELS])
    return Confusion([confusion.labels[at] for at in kept], matrix[np.ix_(kept, kept)].tolist())


def _stretches(example: Example) -> list[tuple[str, list[str]]]:
    """What the model read, in stretches, each with the spans that cover it."""
    passage = passage_of(example)
    spans = {"head": passage.head, "tail": passage.tail}
    edges = {0, len(passage.text), *(at for part in passage.head + passage.tail for at in part)}
    return [
        (
            passage.text[start:end],
            [name for name in spans if any(low <= start < high for low, high in spans[name])],
        )
        for start, end in pairwise(sorted(edges))
    ]
