"""Checks new data, trains on it, and publishes the model if it is no worse than the live one.

relation-tf pipeline --config examples/pipeline.toml
relation-tf pipeline --config examples/pipeline.toml --rollback

docs/pipeline.md describes the file and the stages.
"""

import json

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.errors import RelationError

REQUIRED = ("config",)


def define(values: flags.FlagValues) -> None:
    options.text(values, "config", "A TOML file with data, test and out.")
    flags.DEFINE_bool("rollback", False, "Publish the earlier model as a new version.", values)
    flags.DEFINE_integer("to", None, "With --rollback, the version to go to.", flag_values=values)
    flags.DEFINE_bool("json", False, "Print the run's lineage as one JSON object.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_run

    if values.to is not None and not values.rollback:
        raise flags.Error("--to belongs to --rollback")
    if values.rollback:
        result = relation_tf.roll_back(values.config, to=values.to)
    else:
        result = relation_tf.run_pipeline(values.config)
    if values.json:
        print(json.dumps(result.to_record()))
    else:
        print_run(result)
    if result.blessed is False:
        raise RelationError(f"The model is not blessed, so nothing is pushed. {result.reason}")
