"""Learning curves: the defaults' scores from a few examples a label, or among many negatives.

docs/small_data.md has the commands and their results.
"""

import logging
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from absl import flags

import relation_tf
from relation_tf import Example
from relation_tf.cli import options
from relation_tf.cli.main import main

REQUIRED = ("data", "test")


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"The data to draw from: {options.SOURCE}.")
    options.text(values, "test", "The data to score on.")
    flags.DEFINE_list("models", "transformer,drnn", "The models to train.", values)
    flags.DEFINE_list("sizes", "10,30,100", "The most examples of a label.", values)
    share = "Draw the negative label to this share of both sets; with 0, as any other label."
    flags.DEFINE_float("negatives", 0, share, 0, 0.99, values)
    flags.DEFINE_integer("seeds", 2, "Runs to average, each on its own draw.", 1, None, values)
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.labels import LabelSet

    logging.getLogger("relation_tf").setLevel(logging.ERROR)
    data, test = relation_tf.read(values.data), relation_tf.read(values.test)
    negative = LabelSet.of(str(each.label) for each in data).negative if values.negatives else None
    if negative:
        test = _skewed(test, negative, values.negatives)
    print("| model | a label | examples | F1 | worst | best |\n|---|---|---|---|---|---|")
    for model in values.models:
        for size in map(int, values.sizes):
            scores = []
            for seed in range(values.seeds):
                drawn = _drawn(data, size, negative, values.negatives, seed)
                with tempfile.TemporaryDirectory() as out:
                    trained = relation_tf.train(
                        drawn, model, out=out, seed=seed, settings=options.chosen_settings(values)
                    )
                    scores.append(trained.evaluate(test).f1)
            figures = " | ".join(f"{way(scores):.1f}" for way in (fmean, min, max))
            print(f"| `{model}` | {size} | {len(drawn)} | {figures} |", flush=True)


def _drawn(
    data: Sequence[Example], size: int, negative: str | None, share: float, seed: int
) -> list[Example]:
    counts: Counter[str | None] = Counter()
    drawn, negatives = [], []
    for example in random.Random(seed).sample(data, len(data)):
        counts[example.label] += 1
        if example.label == negative:
            negatives.append(example)
        elif counts[example.label] <= size:
            drawn.append(example)
    return drawn + negatives[: round(len(drawn) * share / (1 - share))]


def _skewed(test: Sequence[Example], negative: str, share: float) -> list[Example]:
    """All the negatives, and as many of the rest as leave them their share."""
    negatives = [each for each in test if each.label == negative]
    relations = [each for each in test if each.label != negative]
    random.Random(0).shuffle(relations)
    return negatives + relations[: round(len(negatives) * (1 - share) / share)]


if __name__ == "__main__":
    main(sys.modules[__name__])
