"""Writes examples in another format.

relation-tf convert --data semeval2010:train --out train.jsonl
"""

from absl import flags

from relation_tf.cli import options

REQUIRED = ("data",)


def define(values: flags.FlagValues) -> None:
    options.text(values, "data", f"The examples: {options.SOURCE}.")
    options.output(values)
    options.reading(values)
    options.labels(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.api.arguments import pairing_for
    from relation_tf.cli.writing import write
    from relation_tf.corpora.output import Output
    from relation_tf.corpora.sources import stream

    source = options.source(values, "data")
    output = Output.checked(values.to, values.out, source)
    items = stream(source, pairing_for("convert", **options.chosen_labels(values)))
    write(output, items, values.negative_label)
