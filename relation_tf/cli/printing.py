"""What the commands write to standard output."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from relation_tf.corpora.output import Output
from relation_tf.examples import Example, Prediction


def write(output: Output, records: Iterable[Example | Prediction]) -> None:
    text = output.write(records)
    if output.path is None:
        sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the terminal's encoding.


def print_scores(scores: Mapping[str, Any], scored: str) -> None:
    """Prints the record of a `Scores`: a table of labels, and last the headline."""
    headings = ("precision", "recall", "f1", "support")
    table = Table(
        Column("label", overflow="fold"),
        *(Column(heading, justify="right") for heading in headings),
        box=box.SIMPLE_HEAD,
        show_edge=False,
    )
    for label, row in scores["per_label"].items():
        figures = (f"{row[heading]:.1f}" for heading in headings[:-1])
        table.add_row(Text(_printable(label)), *figures, str(row["support"]))
    Console().print(table)
    majority = scores["majority"]
    others = ("accuracy", "micro_f1", "macro_f1", "weighted_f1")
    print("\n" + ", ".join(f"{name} {scores[name]:.1f}" for name in others))
    print(
        f"Always answering {_printable(majority['label'])}: {scores['metric']} "
        f"{majority['f1']:.1f}, accuracy {majority['accuracy']:.1f}"
    )
    print(_headline(scores, scored))
    if scores["overlap"]:
        print(f"{scores['overlap']} of them have a text from training, which flatters the model.")
    if scores["unseen"]:
        print(_headline(scores["unseen"], "unseen examples"))


def _headline(scores: Mapping[str, Any], scored: str) -> str:
    interval = (
        " (95% interval {:.1f} to {:.1f})".format(*ends) if (ends := scores["interval"]) else ""
    )
    return f"{scores['metric']} {scores['f1']:.2f}{interval} on {scores['examples']} {scored}"


def _printable(label: str) -> str:
    """Keeps a label from sending escape sequences to the terminal."""
    return label if label.isprintable() else repr(label)
