"""Says how the two spans of each example are related.

relation-tf predict --model_dir savedmodels/mine --input new.jsonl
relation-tf predict --model_dir savedmodels/mine --text "<e1>Smoking</e1> causes <e2>cancer</e2>."
"""

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("model_dir",)


def define(values: flags.FlagValues) -> None:
    options.model_dir(values)
    options.output(values)
    options.examples(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import write
    from relation_tf.corpora.output import Output

    output = Output.checked(values.to, values.out, values.input)
    examples = options.chosen_examples(values)
    write(output, relation_tf.load(values.model_dir).predict(examples))
