"""Says which words decided each answer.

relation-tf explain --model_dir savedmodels/mine --text "<e1>Smoking</e1> causes <e2>cancer</e2>."
"""

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("model_dir",)


def define(values: flags.FlagValues) -> None:
    options.model_dir(values)
    options.examples(values)
    flags.DEFINE_bool("json", False, "Print JSON Lines, with every word's weight.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_explanation, print_record
    from relation_tf.corpora.sources import read

    marked, model = options.marked_examples(values), relation_tf.load(values.model_dir)
    pairing = model.manifest.pairing("predict")
    for example in marked or read(options.source(values, "input"), pairing):
        (explanation,) = model.explain(example)
        (print_record if values.json else print_explanation)(explanation)
