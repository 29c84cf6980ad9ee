"""Flags that several commands share, and their parsing."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from absl import flags

import relation_tf
from relation_tf.errors import excerpt, located
from relation_tf.examples import Example

if TYPE_CHECKING:
    from relation_tf.corpora.sources import Source

SOURCE = "a file, a folder, - for standard input, or a corpus such as semeval2010:train"

_SEVERAL_FILES = "For several files, name their folder"


def parse(values: flags.FlagValues, arguments: Sequence[str], required: Sequence[str]) -> None:
    try:
        stray = values(["relation-tf", *arguments])[1:]
    except flags.UnrecognizedFlagError as error:
        known = ", ".join(f"--{name}" for name in values)
        hint = f". Give a model's setting as --set {error.flagname}=VALUE" * ("set" in values)
        if (meant := error.flagname.replace("-", "_")) in values:
            hint = f". Write it as --{meant}"
        raise flags.Error(f"There is no --{error.flagname} here, only {known}{hint}") from None
    for name in values:
        if values[name].value in [f"--{other}" for other in values]:
            raise flags.Error(f"--{name} needs a value")
    if "set" in values:
        chosen_settings(values)  # In `--set epochs 2`, the fault is not the stray word.
    if stray and ("models" in values or "tuner" in values):
        raise flags.Error(f"{excerpt(stray[0])} follows no flag. Join names with commas, as in a,b")
    if stray:
        raise flags.Error(
            f"{excerpt(stray[0])} follows no flag. Quote any text that has spaces. {_SEVERAL_FILES}"
        )
    for name in values:
        # absl would keep the last one, and so drop a file in silence.
        if values[name].present > 1 and not isinstance(values[name], flags.MultiFlag):
            hint = f". {_SEVERAL_FILES}" * (name in ("data", "dev", "input"))
            raise flags.Error(f"--{name} is given more than once. Give it once{hint}")
    if missing := [f"--{name}" for name in required if not values[name].value]:
        raise flags.Error(f"This command needs {' and '.join(missing)}")


def text(values: flags.FlagValues, name: str, meaning: str, default: str | None = None) -> None:
    flags.DEFINE_string(name, default, meaning, values)


def model_dir(values: flags.FlagValues) -> None:
    text(values, "model_dir", "A trained model's folder (its newest version), or one version.")


def reading(values: flags.FlagValues) -> None:
    text(values, "format", "The data's format, where its content misleads; see docs/data.md.")
    text(values, "columns", "A table's unusual headings by their roles, as in text=Satz,id=Nr.", "")


def source(values: flags.FlagValues, name: str) -> Source:
    return relation_tf.Source(getattr(values, name), format=values.format, columns=values.columns)


def any_source(values: flags.FlagValues, name: str) -> Source | None:
    return None if values[name].value is None else source(values, name)


def examples(values: flags.FlagValues) -> None:
    text(values, "input", f"The examples: {SOURCE}.")
    flags.DEFINE_multi_string("text", None, "A text with <e1> and <e2> markers", values)
    reading(values)


def marked_examples(values: flags.FlagValues) -> list[Example]:
    """Those of --text; none if there is --input."""
    from relation_tf.corpora import listing, markers

    if (values.input is None) == (values.text is None):
        raise flags.Error("Give either --input or --text")
    if values.text is None:
        listing.paths_of(values.input)  # A wrong path need not wait for the model.
    with located("--text"):
        return [markers.parse_marked(marked) for marked in values.text or ()]


def mentions(values: flags.FlagValues) -> None:
    sources = "tagger, spacy, terms, noun_phrases, events or input"
    text(values, "mentions", f"Their source: {sources}. By default what suits the model.")
    text(values, "terms", "A list or table of terms, each with its concept id and type.")
    text(values, "spacy_model", "The spaCy model that finds mentions, if not en_core_web_sm.")


def chosen_mentions(values: flags.FlagValues) -> dict[str, Any]:
    return {name: values[name].value for name in ("mentions", "terms", "spacy_model")}


def threshold(values: flags.FlagValues) -> None:
    meaning = "Answer a relation only from this probability up, 0 to 1. Higher is more precise."
    flags.DEFINE_float("threshold", None, meaning, flag_values=values)


def metric(values: flags.FlagValues, default: str) -> None:
    choices = "micro_f1, macro_f1, weighted_f1, accuracy or semeval_f1"
    text(values, "metric", f"The headline: {choices}. By default {default}.")


def training_data(values: flags.FlagValues) -> None:
    text(values, "data", f"The training data: {SOURCE}.")
    text(values, "dev", "The validation data. By default a tenth of --data is held out.")
    reading(values)


def labels(values: flags.FlagValues) -> None:
    text(values, "negative_label", "The label for no relation, or '' if there is none.")
    text(values, "inverse", "Inverse labels, as in parent_of=child_of,spouse=spouse.", "")


def chosen_labels(values: flags.FlagValues) -> dict[str, Any]:
    return {"negative_label": values.negative_label, "inverse": values.inverse}


def task(values: flags.FlagValues) -> None:
    """The flags of every command that trains."""
    labels(values)
    metric(values, "the corpus's own, else micro_f1")
    seed(values)


def seed(values: flags.FlagValues) -> None:
    flags.DEFINE_integer("seed", 0, "The same seed repeats a run.", flag_values=values)


def destination(values: flags.FlagValues) -> None:
    text(values, "out", "The model's folder. Each run adds a numbered version.")


def chosen_task(values: flags.FlagValues) -> dict[str, Any]:
    return {**chosen_labels(values), "metric": values.metric, "seed": values.seed}


def output(values: flags.FlagValues) -> None:
    formats = "jsonl, csv, tsv, xlsx, brat, label_studio, doccano, prodigy, semeval or answers"
    text(values, "to", f"The format: {formats}. By default jsonl, or the table that --out names.")
    text(values, "out", "The file to write, or brat's folder, in place of standard output.")


def settings(values: flags.FlagValues) -> None:
    flags.DEFINE_multi_string("set", [], "A setting as key=value; see docs/settings.md", values)


def chosen_settings(values: flags.FlagValues) -> dict[str, str]:
    chosen = {}
    for setting in values.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise flags.Error(f"--set {excerpt(setting)} has no value. Write it as --set key=value")
        if re.search(r",\s*\w+=", value):
            raise flags.Error(f"{excerpt(setting)} holds several settings. Give each its own --set")
        chosen[name] = value.strip()
    return chosen
