"""Scores a trained model on labelled examples.

relation-tf evaluate --model_dir savedmodels/mine --data test.jsonl
"""

import json

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("model_dir", "data")


def define(values: flags.FlagValues) -> None:
    options.model_dir(values)
    options.text(values, "data", f"The labelled data: {options.SOURCE}.")
    options.text(values, "against", "Another model's folder, to test the difference from it.")
    options.metric(values, "the one used in training")
    options.text(values, "report", "An HTML file to write, with calibration and the worst errors.")
    flags.DEFINE_bool("json", False, "Print one JSON object, with the confusion matrix.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_scores
    from relation_tf.corpora.data import labelled_examples
    from relation_tf.corpora.output import checked_path
    from relation_tf.evaluation.metrics import checked_metric

    metric = values.metric and checked_metric(values.metric)
    report = checked_path(values.report, values.data, "--report") if values.report else None
    examples = labelled_examples(values.data)
    model = relation_tf.load(values.model_dir)
    scores = model.evaluate(
        examples, metric=metric, against=values.against, report=report
    ).to_record()
    if values.json:
        print(json.dumps(scores))
    else:
        print_scores(scores, "examples")
