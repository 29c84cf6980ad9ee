"""Trains a model on labelled examples, and saves it as a new version.

relation-tf train --data train.jsonl --out savedmodels/mine --set epochs=20
"""

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.models.table import DEFAULT_MODEL, MODELS

REQUIRED = ("data", "out")


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"The training data: {options.SOURCE}.")
    options.text(values, "out", "The model's folder. Each run adds a numbered version.")
    options.text(values, "dev", "The validation data. By default a tenth of --data is held out.")
    options.text(values, "model", f"The model: {', '.join(MODELS)}.", DEFAULT_MODEL)
    options.text(values, "negative_label", "The label for no relation, or '' if there is none.")
    options.text(values, "inverse", "Inverse labels, as in parent_of=child_of,spouse=spouse.", "")
    options.metric(values, "the corpus's own, else micro_f1")
    flags.DEFINE_integer("seed", 0, "The same seed repeats a run.", flag_values=values)
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_scores

    model = relation_tf.train(
        values.data,
        values.model,
        out=values.out,
        dev=values.dev,
        seed=values.seed,
        settings=options.chosen_settings(values),
        negative_label=values.negative_label,
        inverse=values.inverse,
        metric=values.metric,
    )
    print_scores(model.manifest.scores, "validation examples")
    print(f"\nSaved {model.path}")
