"""Answers HTTP requests with a model, and picks up its new versions.

relation-tf serve --model_dir savedmodels/mine

docs/serving.md describes the API and its limits.
"""

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("model_dir",)


def define(values: flags.FlagValues) -> None:
    options.model_dir(values)
    meaning = "The address to listen on. Any but loopback needs a token in RELATION_TF_TOKEN."
    options.text(values, "host", meaning, "127.0.0.1")
    flags.DEFINE_integer("port", 8000, "The port; 0 takes a free one.", flag_values=values)
    meaning = "Run the graph in TF Serving, at its gRPC address: HOST:PORT, or HOST:PORT/NAME."
    options.text(values, "tf_serving", meaning)


def run(values: flags.FlagValues) -> None:
    relation_tf.serve(
        values.model_dir, host=values.host, port=values.port, tf_serving=values.tf_serving
    )
