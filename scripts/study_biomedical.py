"""The biomedical CNN paper's study, on public data: Tables 3 to 5 and Figures 5 to 7.

It prints the tables and draws the figures in --out. docs/feature_cnn.md has its results.
"""

import json
import sys
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.cli.main import main
from relation_tf.cli.markdown import heading, row
from relation_tf.errors import unknown

REQUIRED = ("out",)

_NEAR = 0.5


def define(values: flags.FlagValues) -> None:
    options.text(values, "out", "The folder for figures and searches.")
    flags.DEFINE_list("parts", "binary,multiclass,sweeps,searches", "What to run.", values)
    options.text(values, "binary", "Data for Table 3 and Figure 5.", "bertsrc-binary:all")
    options.text(values, "multiclass", "Data for Table 4 and Figure 6.", "bertsrc:all")
    options.text(values, "tuning", "Data for Table 5 and Figure 7.", "bertsrc-binary:train")
    options.text(values, "spaces", "The folder of biomedical.toml and its sweeps.", "tuners")
    flags.DEFINE_list("groups", "1,2,3,4,5", "The feature groups to compare.", values)
    flags.DEFINE_integer("folds", 5, "The number of folds.", flag_values=values)
    flags.DEFINE_integer(
        "seeds", 3, "Searches to run, each on its own split.", 1, flag_values=values
    )
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    parts = {"binary": groups, "multiclass": groups, "sweeps": sweeps, "searches": searches}
    for part in set(values.parts) - parts.keys():
        raise unknown("part", part, parts)
    Path(values.out).mkdir(parents=True, exist_ok=True)
    for part in values.parts:
        parts[part](values, part)


def groups(values: flags.FlagValues, part: str) -> None:
    """Tables 3 and 4, and Figures 5 and 6: the CNN and the baselines on each feature group."""
    from matplotlib.figure import Figure

    from relation_tf.tuning.baselines import BASELINES

    examples, models = relation_tf.read(str(values[part].value)), ["feature_cnn", *BASELINES]
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = dict(zip(("article", "row"), figure.subplots(1, 2, sharey=True), strict=True))
    heading(
        "split",
        "group",
        "accuracy",
        "precision",
        "recall",
        "weighted F1",
        "macro F1",
        "best",
        "worst",
        "best baseline",
    )
    for (split, axes), (place, group) in product(panels.items(), enumerate(values.groups)):
        settings = {"preset": "paper", **options.chosen_settings(values), "group": group}
        results = relation_tf.compare(
            examples,
            models,
            folds=values.folds,
            by_row=split == "row",
            settings=settings,
            metric="macro_f1",
        ).models
        cnn, rival = results["feature_cnn"], max(BASELINES, key=lambda name: results[name].f1)
        row(
            *(split, group, cnn.accuracy, cnn.macro_precision, cnn.macro_recall, cnn.weighted_f1),
            *(cnn.f1, cnn.best, cnn.worst, f"{results[rival].f1:.1f} {rival}"),
        )
        bars = axes.bar(
            [place + (at - 3) / 8 for at in range(len(models))],
            [results[name].f1 for name in models],
            width=1 / 8,
            color=[f"C{at}" for at in range(len(models))],
        )
        axes.set_xticks(range(len(values.groups)), values.groups)
        axes.set(title=f"by {split}", xlabel="feature group", ylabel="macro F1")
    figure.legend(bars, models, loc="outside right center")
    figure.savefig(Path(values.out, f"{part}.png"))


def sweeps(values: flags.FlagValues, part: str) -> None:
    """Figure 7: the validation loss as one setting varies."""
    from matplotlib.figure import Figure

    spaces = sorted(Path(values.spaces).glob("biomedical_*.toml"))
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    heading("setting", "values", "lowest loss at", "lowest F1", "highest F1")
    panels = figure.subplots(1, len(spaces), sharey=True, squeeze=False)[0]
    for space, axes in zip(spaces, panels, strict=True):
        out = Path(values.out, space.stem)
        relation_tf.tune(values.tuning, space, "grid", out=out)
        trials = json.loads((out / "search.json").read_bytes())["tuners"]["grid"]["trials"]
        trials = [trial for trial in trials if trial["status"] != "failed"]
        (name,) = trials[0]["settings"]
        losses = {trial["settings"][name]: min(trial["losses"]) for trial in trials}
        scores = [max(trial["scores"]) for trial in trials]
        lowest = min(losses, key=losses.__getitem__)
        row(name, f"{min(losses)} to {max(losses)}", str(lowest), min(scores), max(scores))
        axes.plot(list(losses), list(losses.values()), "o-")
        axes.set(xlabel=name, xscale="log" if name == "l2" else "linear")
    panels[0].set_ylabel("validation loss")
    figure.savefig(Path(values.out, f"{part}.png"))


def searches(values: flags.FlagValues, part: str) -> None:
    """Table 5, and each tuner's time to come near the grid's best, as a share of the grid's."""
    heading("seed", "tuner", "trials", "seconds", "accuracy", "recall", "F1", "share", "best point")
    space = Path(values.spaces, "biomedical.toml")
    for seed in range(values.seeds):
        out = Path(values.out, f"{part}-{seed}")
        whole = relation_tf.tune(values.tuning, space, "grid", out=out, seed=seed).tuners["grid"]
        target = (whole.best_f1 or 0) - _NEAR
        search = partial(relation_tf.tune, values.tuning, space, out=out, seed=seed)
        tuners = search("grid,random,bayesian,hyperband").tuners
        # Those that have not come near go on to the last point.
        for name in ("random", "bayesian"):
            if (tuners[name].best_f1 or 0) < target:
                tuners |= search(name, max_trials=whole.trials).tuners
        for name, result in tuners.items():
            if result.scores and result.best_settings:
                near = next((time for time, best in result.progress if best >= target), None)
                recall = fmean(each["recall"] for each in result.scores["per_label"].values())
                row(
                    *(seed, name, result.trials, round(result.seconds), result.scores["accuracy"]),
                    *(
                        recall,
                        result.best_f1,
                        "never" if near is None else f"{near / whole.seconds:.2f}",
                    ),
                    ", ".join(map(str, result.best_settings.values())),
                )


if __name__ == "__main__":
    main(sys.modules[__name__])
