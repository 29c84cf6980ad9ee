"""Flags that several commands share."""

from absl import flags

from relation_tf.errors import excerpt

SOURCE = "a file, a folder, - for standard input, or a corpus such as semeval2010:train"


def text(values: flags.FlagValues, name: str, meaning: str, default: str | None = None) -> None:
    flags.DEFINE_string(name, default, meaning, values)


def model_dir(values: flags.FlagValues) -> None:
    text(values, "model_dir", "A trained model's folder (its newest version), or one version.")


def metric(values: flags.FlagValues, default: str) -> None:
    choices = "micro_f1, macro_f1, weighted_f1, accuracy or semeval_f1"
    text(values, "metric", f"The headline: {choices}. By default {default}.")


def output(values: flags.FlagValues) -> None:
    text(values, "to", "The format: jsonl, semeval, or answers (SemEval's answer file).", "jsonl")
    text(values, "out", "The file to write, in place of standard output.")


def settings(values: flags.FlagValues) -> None:
    flags.DEFINE_multi_string("set", [], "A setting as key=value; see docs/settings.md", values)


def chosen_settings(values: flags.FlagValues) -> dict[str, str]:
    chosen = {}
    for setting in values.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise flags.Error(f"--set {excerpt(setting)} has no value. Write it as --set key=value")
        chosen[name] = value.strip()
    return chosen
