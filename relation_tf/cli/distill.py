"""Trains a small transformer to answer as a larger model does.

relation-tf distill --teacher savedmodels/large --data train.jsonl --out savedmodels/small
"""

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("teacher", "data", "out")


def define(values: flags.FlagValues) -> None:
    options.text(values, "teacher", "A trained model's folder, or one version.")
    options.training_data(values)
    options.text(values, "unlabelled", "More pairs, for the teacher to label.")
    options.destination(values)
    options.seed(values)
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_trained

    print_trained(
        relation_tf.distill(
            values.teacher,
            options.source(values, "data"),
            out=values.out,
            unlabelled=options.any_source(values, "unlabelled"),
            dev=options.any_source(values, "dev"),
            seed=values.seed,
            settings=options.chosen_settings(values),
        )
    )
