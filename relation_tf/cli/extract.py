"""Finds the mentions in raw documents, and the relations between them.

relation-tf extract --model_dir savedmodels/mine --input papers/ --out relations.jsonl

After a kill, the same command goes on where it was, if it has --out.
"""

import logging
import sys

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.errors import RelationError, counted

REQUIRED = ("model_dir", "input")


def define(values: flags.FlagValues) -> None:
    options.model_dir(values)
    kinds = "text, JSON Lines, a table, PubMed XML or PubTator"
    options.text(values, "input", f"A file of {kinds}; a folder of them; or - for standard input.")
    formats = "jsonl, csv, graphml, neo4j, html or timeline"
    options.text(values, "to", f"The format: {formats}. By default jsonl, or what --out ends in.")
    options.text(
        values, "out", "The file to write, or Neo4j's folder, in place of standard output."
    )
    options.reading(values)
    options.mentions(values)
    options.threshold(values)


def run(values: flags.FlagValues) -> None:
    source, model = options.source(values, "input"), relation_tf.load(values.model_dir)
    out = sys.stdout.buffer if values.out in (None, "-") else values.out
    chosen = options.chosen_mentions(values)
    summary = model.extract_to(source, out, values.to, threshold=values.threshold, **chosen)
    found = counted(summary.relations, "relation"), counted(summary.documents, "document")
    logging.getLogger(__name__).info("Found %s in %s.", *found)
    if summary.faults:
        raise RelationError(
            f"{counted(len(summary.faults), 'document')} could not be read, as said above. The "
            "relations of the others are written."
        )
