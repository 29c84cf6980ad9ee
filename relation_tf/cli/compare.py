"""Cross-validates models and baselines on the same folds.

relation-tf compare --data train.jsonl --models feature_cnn,drnn,svm
"""

import json

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.models.table import BASELINE_NAMES, MODELS

REQUIRED = ("data", "models")


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"The labelled data: {options.SOURCE}.")
    options.reading(values)
    options.text(
        values,
        "models",
        f"With commas between: {', '.join(MODELS)}, and the baselines {', '.join(BASELINE_NAMES)}.",
    )
    flags.DEFINE_integer("folds", 5, "The number of folds.", flag_values=values)
    flags.DEFINE_bool(
        "by_row", False, "Split documents across folds, as papers do. It can flatter.", values
    )
    options.task(values)
    options.settings(values)
    flags.DEFINE_bool("json", False, "Print one JSON object, with every fold.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_comparison

    comparison = relation_tf.compare(
        options.source(values, "data"),
        values.models,
        folds=values.folds,
        by_row=values.by_row,
        settings=options.chosen_settings(values),
        **options.chosen_task(values),
    )
    if values.json:
        print(json.dumps(comparison.to_record()))
    else:
        print_comparison(comparison)
