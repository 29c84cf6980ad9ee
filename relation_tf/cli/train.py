"""Trains a model on labelled examples, and saves it as a new version.

relation-tf train --data train.jsonl --out savedmodels/mine --set epochs=20
"""

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.models.table import DEFAULT_MODEL, MODELS

REQUIRED = ("data", "out")


def define(values: flags.FlagValues) -> None:
    options.training_data(values)
    options.destination(values)
    options.text(values, "model", f"The model: {', '.join(MODELS)}.", DEFAULT_MODEL)
    options.task(values)
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_trained

    model = relation_tf.train(
        options.source(values, "data"),
        values.model,
        out=values.out,
        dev=options.any_source(values, "dev"),
        settings=options.chosen_settings(values),
        **options.chosen_task(values),
    )
    print_trained(model)
