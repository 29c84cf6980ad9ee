"""The question encoder's study on TimeBank-Dense: Tables 2 to 8 and 11, and Figure 3.

Each is run on the published split by document, and with the same pairs shuffled across documents.
Answers are kept in --out, so a second run goes on from the first. docs/temporal.md has the results.
"""

import hashlib
import json
import random
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from absl import flags

import relation_tf
from relation_tf import Example, Prediction
from relation_tf.cli import options
from relation_tf.cli.main import main
from relation_tf.cli.markdown import heading, row
from relation_tf.errors import unknown
from relation_tf.labels import LabelSet
from relation_tf.storage import write_whole

if TYPE_CHECKING:
    from relation_tf.evaluation.scores import Scores

REQUIRED = ("out",)

_SPLITS = ("document", "shuffled")
_EVENTS = "EVENT-EVENT"
_QUICK = {"epochs": 8, "learning_rate": 1e-3, "hidden_units": 200}
_SHORT: dict[str, dict[str, Any]] = {
    "question_cnn": {**_QUICK, "learning_rate": 3e-4},
    "question_lstm": {**_QUICK, "sentence_units": 32},
    "window_cnn": {**_QUICK, "maps": 50},
    "sdp_lstm": {"epochs": 8},
    "transformer": {"epochs": 4, "learning_rate": 1e-4, "batch_size": 32},
}
"""What replaces the paper's schedules and sizes, which are too slow for a study on two cores."""
_SYSTEMS: dict[str, tuple[str, dict[str, Any]]] = {
    "CNN+QE": ("question_cnn", {}),
    "LSTM+QE": ("question_lstm", {}),
    "Dligach": ("window_cnn", {}),
    "Cheng": ("sdp_lstm", {}),
    "Zhang": ("sdp_lstm", {"depth": 3}),
    "Wu": ("transformer", {"pooling": "spans"}),
    "Soares": ("transformer", {"pooling": "markers"}),
    "Mirza": ("logistic", {}),
}
_SIZES = {
    "sentence_units": (8, 16, 32, 64, 128, 256, 512),
    "question_maps": (8, 16, 32, 64, 128, 256, 512),
    "window": (3, 4, 5, 6, 7, 8, 9, 10),
}
_SHARES = (0.3, 0.5, 0.7, 1.0)


def define(values: flags.FlagValues) -> None:
    options.text(values, "out", "The folder for the answers and the learning curve.")
    flags.DEFINE_list("parts", "headline,models,reversal,curve,sizes", "What to run.", values)
    flags.DEFINE_list("systems", ",".join(_SYSTEMS), "The rows of the part models.", values)
    flags.DEFINE_list("splits", ",".join(_SPLITS), "The protocols.", values)
    for split in ("train", "dev", "test"):
        options.text(values, split, f"The {split} split.", f"tbdense:{split}")
    flags.DEFINE_integer("seeds", 3, "Runs to average in the headline.", 1, flag_values=values)
    flags.DEFINE_bool("full", False, "Use the paper's schedules and sizes throughout.", values)
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    parts = {part.__name__: part for part in (headline, models, reversal, curve, sizes)}
    for part in set(values.parts) - parts.keys():
        raise unknown("part", part, parts)
    for split in set(values.splits) - set(_SPLITS):
        raise unknown("split", split, _SPLITS)
    for system in set(values.systems) - _SYSTEMS.keys():
        raise unknown("system", system, _SYSTEMS)
    Path(values.out).mkdir(parents=True, exist_ok=True)
    data = [relation_tf.read(source) for source in (values.train, values.dev, values.test)]
    study = Study(values, data, LabelSet.of(str(each.label) for each in data[0]))
    for part in values.parts:
        parts[part](study)


@dataclass(frozen=True)
class Outcome:
    validation: float | None
    predictions: list[Prediction]


@dataclass(frozen=True)
class Study:
    values: flags.FlagValues
    data: list[list[Example]]
    labels: LabelSet

    def sides(self, split: str, seed: int) -> list[list[Example]]:
        """Training, validation and test data. A shuffle keeps their sizes."""
        if split == "document":
            return self.data
        pairs = [example for side in self.data for example in side]
        random.Random(seed).shuffle(pairs)
        first, last = len(self.data[0]), len(self.data[2])
        return [pairs[:first], pairs[first:-last], pairs[-last:]]

    def system(self, name: str, split: str, share: float = 1.0, **changes: object) -> Outcome:
        """One of the paper's systems."""
        model, own = _SYSTEMS[name]
        short = {} if self.values.full else _SHORT.get(model, {})
        return self.outcome(model, {"preset": "paper", **short, **own, **changes}, split, 0, share)

    def outcome(
        self, model: str, settings: Mapping[str, Any], split: str, seed: int, share: float = 1.0
    ) -> Outcome:
        settings = {**settings, **options.chosen_settings(self.values)}
        training, dev, test = self.sides(split, seed)
        if share < 1:
            training = random.Random(seed).sample(training, round(share * len(training)))
        run = [
            model,
            settings,
            seed,
            [[repr(each) for each in side] for side in (training, dev, test)],
        ]
        key = hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()[:16]
        path = Path(self.values.out, f"{model}-{split}-{key}.json")
        if not path.exists():
            found = self._answers(model, settings, seed, training, dev, test)
            write_whole(path, json.dumps(found).encode())
        validation, answers = json.loads(path.read_bytes())
        answered = zip(test, answers, strict=True)
        return Outcome(validation, [Prediction(*each, 1.0, {}) for each in answered])

    def _answers(
        self, model: str, settings: Mapping[str, Any], seed: int, *sides: list[Example]
    ) -> tuple[float | None, list[str]]:
        """The validation score, and the answers on the test data."""
        from relation_tf.tuning import baselines

        training, dev, test = sides
        if model in baselines.BASELINES:
            setup = baselines.Setup.of(self.labels, {})
            learnt, asked = (baselines.terms_of(side, setup) for side in (training, test))
            truths = [str(each.label) for each in training]
            return None, baselines.answers(model, setup, learnt, truths, asked, seed)
        with tempfile.TemporaryDirectory() as out:
            made = relation_tf.train(
                training, model, out=out, dev=dev, seed=seed, settings=settings
            )
            return made.manifest.scores["f1"], [each.predicted for each in made.predict(test)]

    def scores(self, outcome: Outcome, rival: Outcome | None = None) -> dict[str, Scores]:
        """Of all pairs and of event-event pairs. As in the paper, macro F1 is what is tested."""
        from relation_tf.evaluation.scores import score_predictions

        others = rival.predictions if rival else ()
        whole = score_predictions(outcome.predictions, self.labels, "macro_f1", (), True, others)
        return {"all": whole, "event-event": whole.slices["types"][_EVENTS]}

    def by_label(self, scores: Scores) -> list[float]:
        each = (scores.per_label.get(name) for name in self.labels.names)
        return [*(label.f1 if label else 0.0 for label in each), scores.macro_f1, scores.micro_f1]


def headline(study: Study) -> None:
    """The default model and the paper's, with their own schedules."""
    heading("split", "model", "all pairs", "event-event", "event-event by seed")
    for split, preset in product(study.values.splits, ("default", "paper")):
        runs = [
            study.scores(study.outcome("question_cnn", {"preset": preset}, split, seed))
            for seed in range(study.values.seeds)
        ]
        if preset == "default":
            always = (fmean(each[pairs].majority.accuracy for each in runs) for pairs in runs[0])
            row(split, "the commonest label", *always, "")
        means = (fmean(each[pairs].micro_f1 for each in runs) for pairs in runs[0])
        seeds = ", ".join(f"{each['event-event'].micro_f1:.1f}" for each in runs)
        row(split, f"`question_cnn`, {preset}", *means, seeds)


def models(study: Study) -> None:
    """Tables 5 to 7."""
    for pairs in ("all", "event-event"):
        heading("split", f"{pairs} pairs", *study.labels.names, "macro", "micro", "p")
        for split, name in product(study.values.splits, study.values.systems):
            proposed = None if name == "CNN+QE" else study.system("CNN+QE", split)
            scores = study.scores(study.system(name, split), proposed)[pairs]
            row(split, name, *study.by_label(scores), _p_value(scores))


def reversal(study: Study) -> None:
    """Table 11."""
    heading("split", "reversal", *study.labels.names, "macro", "micro", "p")
    for split in study.values.splits:
        plain = study.system("CNN+QE", split)
        expanded = study.system("CNN+QE", split, reversal="directed")
        for name, outcomes in (("none", [plain]), ("directed", [expanded, plain])):
            scores = study.scores(*outcomes)["all"]
            row(split, name, *study.by_label(scores), _p_value(scores))


def curve(study: Study) -> None:
    """Table 8 and Figure 3."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    heading("split", "system", "training pairs", *study.labels.names, "macro", "micro")
    for split, name in product(study.values.splits, ("CNN+QE", "LSTM+QE")):
        points = []
        for share in _SHARES:
            scores = study.scores(study.system(name, split, share))["all"]
            row(split, name, f"{share:.0%}", *study.by_label(scores))
            points.append(scores.micro_f1)
        axes.plot([100 * share for share in _SHARES], points, "o-", label=f"{name}, {split}")
    axes.set(xlabel="training pairs, %", ylabel="micro F1")
    figure.legend(loc="outside right center")
    figure.savefig(Path(study.values.out, "curve.png"))


def sizes(study: Study) -> None:
    """Tables 2 to 4, on validation data."""
    from relation_tf.models.table import configured

    usual = configured("question_cnn", {"preset": "paper"})
    for name, values in _SIZES.items():
        heading(f"`{name}`", *map(str, values))
        for split in study.values.splits:
            changes = ({} if value == getattr(usual, name) else {name: value} for value in values)
            row(split, *(study.system("CNN+QE", split, 1.0, **each).validation for each in changes))


def _p_value(scores: Scores) -> str:
    return f"{scores.against.p_value:.3f}" if scores.against else ""


if __name__ == "__main__":
    main(sys.modules[__name__])
