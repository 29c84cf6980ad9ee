"""Describes data, and says what would spoil a model or its scores.

relation-tf inspect --data train.csv --dev dev.csv
"""

import json

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("data",)


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"The data: {options.SOURCE}.")
    options.text(values, "dev", "Held-out data, to check against it.")
    options.reading(values)
    options.labels(values)
    flags.DEFINE_bool("json", False, "Print one JSON object.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_survey

    survey = relation_tf.inspect(
        options.source(values, "data"),
        options.any_source(values, "dev"),
        **options.chosen_labels(values),
    )
    if values.json:
        print(json.dumps(survey.to_record()))
    else:
        print_survey(survey)
