"""Says how the two spans of each example are related.

relation-tf predict --model_dir savedmodels/mine --input new.jsonl
relation-tf predict --model_dir savedmodels/mine --text "<e1>Smoking</e1> causes <e2>cancer</e2>."
"""

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.errors import located

REQUIRED = ("model_dir",)


def define(values: flags.FlagValues) -> None:
    options.model_dir(values)
    options.output(values)
    options.text(values, "input", f"The examples: {options.SOURCE}.")
    flags.DEFINE_multi_string("text", None, "A text with <e1> and <e2> markers", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import write
    from relation_tf.corpora.markers import parse_marked
    from relation_tf.corpora.output import Output

    if (values.input is None) == (values.text is None):
        raise flags.Error("Give either --input or --text")
    output = Output.checked(values.to, values.out, values.input)
    if values.text:
        with located("--text"):
            examples = [parse_marked(text) for text in values.text]
    else:
        examples = relation_tf.read(values.input)
    write(output, relation_tf.load(values.model_dir).predict(examples))
