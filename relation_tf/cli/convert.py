"""Writes examples in another format.

relation-tf convert --data semeval2010:train --out train.jsonl
"""

from absl import flags

from relation_tf.cli import options

REQUIRED = ("data",)


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"The examples: {options.SOURCE}.")
    options.output(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import write
    from relation_tf.corpora.output import Output
    from relation_tf.corpora.sources import read

    write(Output.checked(values.to, values.out, values.data), read(values.data))
