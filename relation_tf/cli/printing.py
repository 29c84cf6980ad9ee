"""What the commands write to standard output."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from relation_tf.corpora import jsonl
from relation_tf.errors import counted, excerpt, listed
from relation_tf.evaluation.significance import Rival
from relation_tf.tuning.space import described

if TYPE_CHECKING:
    from relation_tf.api.model import Model
    from relation_tf.evaluation.explanations import Explanation
    from relation_tf.evaluation.folds import Comparison
    from relation_tf.inspection.survey import Survey
    from relation_tf.pipeline.lineage import Run
    from relation_tf.tuning.results import SearchResult

_WORDS_SHOWN = 5
_SLICE_NAMES = {"within": "within a sentence", "across": "across sentences"}


def print_record(explanation: Explanation) -> None:
    sys.stdout.buffer.write(
        jsonl.as_line(explanation.to_record()).encode(errors="backslashreplace")
    )


def print_explanation(explanation: Explanation) -> None:
    prediction, words = explanation.prediction, explanation.words
    example = prediction.example
    head, tail = (
        excerpt(each.mention(example.text) or each.type) for each in (example.head, example.tail)
    )
    name = f"{_printable(example.id)}: " if example.id else ""
    print(f"{name}{head}, {tail}: {_printable(prediction.predicted)} ({prediction.score:.3f})")
    for side, sign, ranked in (("for", 1, words), ("against", -1, words[::-1])):
        weighty = [word for word in ranked[:_WORDS_SHOWN] if sign * word.weight >= 0.05]
        shown = ", ".join(f"{_printable(word.text)} {word.weight:+.1f}" for word in weighty)
        print(f"  {side + ':':9}{shown or 'no single word'}")


def print_survey(survey: Survey) -> None:
    sets = {name: each for name, each in (("data", survey.data), ("dev", survey.dev)) if each}
    for name, each in sets.items():
        print(f"{name}: {counted(each.examples, 'example')} in {counted(each.texts, 'text')}")
    for way in survey.data.counts:
        names = dict.fromkeys(name for each in sets.values() for name in each.counts[way])
        rows = []
        for name in names:
            shares = ((each.counts[way].get(name, 0), each.examples) for each in sets.values())
            is_negative = way == "labels" and name == survey.negative_label
            shown = _printable(name) + " (negative)" * is_negative
            rows.append([shown, *(cell for n, total in shares for cell in (n, 100 * n / total))])
        if rows:
            print()
            _print_table((way, *(cell for name in sets for cell in (name, "%"))), rows)
    for problem in survey.problems:
        print(f"\n{problem.severity.capitalize()}: {problem.message}\n  {problem.remedy}")
    if not survey.problems:
        print("\nNo problems found.")


def print_run(run: Run) -> None:
    for stage, outcome in run.lineage.stages.items():
        print(f"{stage:12}{outcome}")
    verdict = {True: f"Blessed. {run.reason}", False: "Not blessed.", None: run.reason}[run.blessed]
    print(f"\n{run.reason if run.lineage.restores else verdict}")
    print(f"Pushed {run.pushed}" if run.pushed else "Nothing pushed.")
    print(f"Lineage: {run.record}" + f"\nReport: {run.report}" * bool(run.report))


def print_trained(model: Model) -> None:
    print_scores(model.manifest.scores, "validation examples")
    print(f"\nSaved {model.path}")


def print_scores(scores: Mapping[str, Any], scored: str) -> None:
    """Prints the record of a `Scores`: tables of labels and slices, and last the headline."""
    _print_labels(scores["per_label"])
    _print_slices(scores)
    majority = scores["majority"]
    others = ("accuracy", "micro_f1", "macro_f1", "weighted_f1")
    print("\n" + ", ".join(f"{name} {scores[name]:.1f}" for name in others))
    print(
        f"Always answering {_printable(majority['label'])}: {scores['metric']} "
        f"{majority['f1']:.1f}, accuracy {majority['accuracy']:.1f}"
    )
    _print_model_collapse(scores)
    print(_headline(scores, scored))
    if scores["overlap"]:
        who = "one of the models" if scores["against"] else "the model"
        print(f"{scores['overlap']} examples have a text from training, which flatters {who}.")
    if scores["unseen"]:
        print(_headline(scores["unseen"], "unseen examples"))


def print_end_to_end(scores: Mapping[str, Any]) -> None:
    _print_labels({**scores["per_label"], "(mentions' spans)": scores["mentions"]})
    print(
        "\nFrom raw text: precision {precision:.1f}, recall {recall:.1f}, micro_f1 {f1:.2f} (95% "
        "interval {interval[0]:.1f} to {interval[1]:.1f}) on {texts} texts".format_map(scores)
    )
    if scores["overlap"]:
        print(f"{counted(scores['overlap'], 'text')} from training flatter the model.")


def _print_labels(per_label: Mapping[str, Mapping[str, float]]) -> None:
    headings = ("precision", "recall", "f1", "support")
    rows = ((_printable(label), *map(row.get, headings)) for label, row in per_label.items())
    _print_table(("label", *headings), rows)


def _print_slices(scores: Mapping[str, Any]) -> None:
    from relation_tf.evaluation.scores import Majority

    # By name, since the pairs with the creation time are a slice in two ways.
    rows: dict[str, Sequence[object]] = {}
    for slices in scores["slices"].values():
        for name, each in slices.items() if len(slices) > 1 else ():
            interval = "{:.1f} to {:.1f}".format(*ends) if (ends := each["interval"]) else ""
            rival = each["against"]
            beside = [rival["f1"], f"{rival['p_value']:.3f}"] if rival else [each["majority"]["f1"]]
            shown = _SLICE_NAMES.get(name) or _printable(name)
            if Majority(**each["majority"]).leaves_nothing_to_find:
                rows[name] = (shown, each["examples"], "-", "no relations")
            else:
                rows[name] = (shown, each["examples"], each["f1"], interval, *beside)
    if rows:
        print()
        last = ("other model", "p") if scores["against"] else ("majority",)
        _print_table(("slice", "examples", scores["metric"], "95% interval", *last), rows.values())


def print_comparison(comparison: Comparison) -> None:
    shown = ("f1", "best", "worst", "accuracy", "macro_recall", "seconds")
    results = {**comparison.models, "majority class": comparison.majority}
    _print_table(
        ("model", "mean", "best", "worst", "accuracy", "macro recall", "seconds"),
        ((name, *(getattr(scores, key) for key in shown)) for name, scores in results.items()),
    )
    print(
        f"\nMean, best and worst {comparison.metric} of {comparison.folds} folds by "
        f"{'row' if comparison.by_row else 'document'}, on {comparison.examples} examples."
    )
    if comparison.by_row:
        print("Folds by row share documents with their training data, which can flatter a model.")
    for name, scores in comparison.models.items():
        where = f"everything in {scores.collapsed_folds} of the folds" * bool(
            scores.collapsed_folds
        )
        _print_collapse(name, where, scores.never_answered)


def print_search(search: SearchResult) -> None:
    _print_table(
        ("tuner", "trials", "stopped early", "failed", "seconds", f"best {search.metric}"),
        (
            (name, each.trials, each.stopped, each.failed, each.seconds, each.best_f1 or "none")
            for name, each in search.tuners.items()
        ),
    )
    print(
        f"\nThese scores chose the trials, on {search.validation_examples} validation examples, so "
        "they run high.\nScore the model on other data with evaluate."
    )
    for name, result in search.tuners.items():
        if result.scores and result.best_settings:
            print(f"\n{name}: {described(result.best_settings)}\nSaved {result.model_dir}")
            _print_model_collapse(result.scores)
    print(f"\nPlotted best score against time in {search.plot}")


def _print_model_collapse(scores: Mapping[str, Any]) -> None:
    _print_collapse("The model", "every example" * scores["collapsed"], scores["never_answered"])


def _print_collapse(model: str, given_one_answer: str, never_answered: Sequence[str]) -> None:
    if given_one_answer:
        print(f"{model} has collapsed: it gives one answer to {given_one_answer}.")
    if never_answered:
        print(f"{model} never answers {listed(never_answered)}.")


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(
        Column(headings[0], overflow="fold"),
        *(Column(heading, justify="right", overflow="fold") for heading in headings[1:]),
        box=box.SIMPLE_HEAD,
        show_edge=False,
    )
    for row in rows:
        table.add_row(
            *(Text(f"{cell:.1f}" if isinstance(cell, float) else str(cell)) for cell in row)
        )
    Console().print(table)


def _headline(scores: Mapping[str, Any], scored: str) -> str:
    interval = (
        " (95% interval {:.1f} to {:.1f})".format(*ends) if (ends := scores["interval"]) else ""
    )
    line = f"{scores['metric']} {scores['f1']:.2f}{interval} on {scores['examples']} {scored}"
    return f"{line}\n{_lead(Rival(**scores['against']))}" if scores["against"] else line


def _lead(rival: Rival) -> str:
    verdict = "is unlikely to be luck" if rival.is_significant else "may be luck"
    if not rival.can_tell:
        verdict = "cannot be told from luck with fewer than six documents"
    return (
        f"The other model has {rival.f1:.2f}. The difference, {rival.difference:+.2f}, "
        f"{verdict} (p = {rival.p_value:.3f}; documents or texts: {rival.documents})."
    )


def _printable(label: str) -> str:
    """Keeps a label from sending escape sequences to the terminal."""
    return label if label.isprintable() else repr(label)
