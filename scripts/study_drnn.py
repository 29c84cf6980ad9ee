"""The DRNN paper's study of reversal and decoding, on validation data.

docs/drnn.md has the command and its results.
"""

import sys
from collections import defaultdict

import numpy as np
from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.cli.main import main

REQUIRED = ()


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"Data with inverses: {options.SOURCE}.", "semeval2010:train")
    options.settings(values)
    flags.DEFINE_list("reversals", "none,negative,directed,all", "The modes to train.", values)
    flags.DEFINE_integer(
        "seeds", 3, "Runs to average, each on its own split.", 1, flag_values=values
    )


def run(values: flags.FlagValues) -> None:
    from relation_tf.models.table import configured
    from relation_tf.training.task import Task

    whole = Task.of(relation_tf.read(values.data), None, None, {}, None)
    chosen = options.chosen_settings(values)
    configs = [configured("drnn", {**chosen, "reversal": mode}) for mode in values.reversals]
    from relation_tf.training.features import FeatureStore
    from relation_tf.training.fit import fit_network
    from relation_tf.training.validation import Validation

    print("| reversal | decoding | F1 | F1 with the bias | answers that are negative, % |")
    print("|---|---|---|---|---|")
    for config in configs:
        rows = defaultdict(list)
        for seed in range(values.seeds):
            task = whole.with_validation(config.validation_share, seed)
            fitted = fit_network(FeatureStore(task, "drnn", seed), config)
            validation = Validation.of(fitted.network, fitted.featurizer, task, "forward")
            forward = validation.logits()
            inverse = Validation.of(fitted.network, fitted.featurizer, task, "inverse").logits()
            negative = np.array([[each.label == task.labels.negative] for each in task.validation])
            decodings = {
                "forward": forward,
                "inverse": inverse,
                "both": (forward + inverse) / 2,
                # Not a usable decoding: it reads the true label, as reversal does in training.
                "inverse unless truly negative": np.where(negative, forward, inverse),
            }
            for name, logits in decodings.items():
                plain, biased = (validation.judge(logits, bias) for bias in (False, True))
                share = plain.tally.answered[~plain.tally.positive].sum() / len(logits)
                rows[name].append((plain.score, biased.score, 100 * share))
        for name, runs in rows.items():
            figures = " | ".join(f"{figure:.1f}" for figure in np.mean(runs, axis=0))
            print(f"| {config.reversal} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main(sys.modules[__name__])
