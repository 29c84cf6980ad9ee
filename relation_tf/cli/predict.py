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
    options.threshold(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.writing import write
    from relation_tf.corpora.output import Output

    source = options.any_source(values, "input")
    output, marked = Output.checked(values.to, values.out, source), options.marked_examples(values)
    model, threshold = relation_tf.load(values.model_dir), values.threshold
    predictions = (
        model.predict_from(source, threshold=threshold)
        if source
        else model.predict(marked, threshold=threshold)
    )
    write(output, predictions, model.manifest.labels.negative or "")
