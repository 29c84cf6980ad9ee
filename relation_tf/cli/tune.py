"""Searches a model's settings, and saves each tuner's best trial as a model.

relation-tf tune --data train.jsonl --space tuners/drnn.toml --tuner bayesian --out search

The same command resumes a search. docs/tuning.md describes the space.
"""

import json

from absl import flags

import relation_tf
from relation_tf.cli import options

REQUIRED = ("data", "space")


def define(values: flags.FlagValues) -> None:
    options.training_data(values)
    options.text(values, "space", "A TOML file that names the model and the values to try.")
    tuners = "With commas between: random, grid, bayesian, hyperband."
    options.text(values, "tuner", tuners, "bayesian")
    options.text(values, "out", "The search's folder. Required, except for a worker.")
    limit = "The most trials for each tuner. By default 20, and all for grid and hyperband."
    flags.DEFINE_integer("max_trials", None, limit, flag_values=values)
    options.text(values, "listen", "Let workers join at PORT, on loopback, or at HOST:PORT.")
    options.text(values, "chief", "Be a worker for the search that listens at this address.")
    options.task(values)
    flags.DEFINE_bool("json", False, "Print one JSON object.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.cli.printing import print_search

    shared = {"dev": options.any_source(values, "dev"), **options.chosen_task(values)}
    if values.chief:
        for name in ("tuner", "out", "max_trials", "listen"):
            if values[name].present:
                raise flags.Error(f"The chief decides --{name}. Leave it out for a worker")
        trials = relation_tf.join_search(
            options.source(values, "data"), values.space, values.chief, **shared
        )
        print(json.dumps({"trials": trials}) if values.json else f"Ran {trials} trials")
        return
    if not values.out:
        raise flags.Error("This command needs --out")
    result = relation_tf.tune(
        options.source(values, "data"),
        values.space,
        values.tuner,
        out=values.out,
        max_trials=values.max_trials,
        listen=values.listen,
        **shared,
    )
    if values.json:
        print(json.dumps(result.to_record()))
    else:
        print_search(result)
