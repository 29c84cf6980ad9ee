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
    options.reading(values)
    options.threshold(values)
    options.text(values, "against", "Another model's folder, to test the difference from it.")
    options.metric(values, "the one used in training")
    options.text(values, "report", "An HTML file to write, with calibration and the worst errors.")
    flags.DEFINE_bool("end_to_end", False, "Score extract on the bare texts instead.", values)
    options.mentions(values)
    flags.DEFINE_bool("json", False, "Print one JSON object, with the confusion matrix.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_end_to_end, print_scores
    from relation_tf.corpora.listing import paths_of
    from relation_tf.evaluation.metrics import checked_metric

    mentions = options.chosen_mentions(values)
    for name in ("metric", "against", "report") if values.end_to_end else mentions:
        if values[name].present:
            raise flags.Error(f"--{name} goes with{'out' * values.end_to_end} --end_to_end")
    paths_of(values.data)  # A wrong path or metric need not wait for the model.
    metric = values.metric and checked_metric(values.metric)
    model, data = relation_tf.load(values.model_dir), options.source(values, "data")
    if values.end_to_end:
        scores = model.evaluate_extraction(data, threshold=values.threshold, **mentions).to_record()
    else:
        chosen = {name: values[name].value for name in ("threshold", "against", "report")}
        scores = model.evaluate(data, metric=metric, **chosen).to_record()
    if values.json:
        print(json.dumps(scores))
    elif values.end_to_end:
        print_end_to_end(scores)
    else:
        print_scores(scores, "examples")
