"""The tables of file formats. A new format is one module and one line here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from relation_tf.corpora import (
    brat,
    brat_output,
    chemprot,
    ddi,
    doccano,
    json_records,
    jsonl,
    label_studio,
    marked_lines,
    pkde4j,
    prodigy,
    pubtator,
    semeval,
    table_output,
    tables,
    timeml,
    tokenized,
    whole_documents,
)
from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record
from relation_tf.documents import Document
from relation_tf.errors import RelationError, unknown
from relation_tf.examples import Example

Read = Callable[[File], Placed[Example | Document]]

# In the order in which they are tried: the first by a file's first record, the rest by its opening.
_JSON: dict[str, tuple[Callable[[Record], bool], Read]] = {
    "jsonl": (jsonl.recognises, jsonl.read),
    "documents": (whole_documents.recognises, whole_documents.read),
    "label_studio": (label_studio.recognises, label_studio.read),
    "tacred": (tokenized.recognises_tacred, tokenized.read_tacred),
    "opennre": (tokenized.recognises_opennre, tokenized.read_opennre),
    "fewrel": (tokenized.recognises_fewrel, tokenized.read_fewrel),
    "table": (tables.recognises_record, tables.read),
    "chemprot": (chemprot.recognises, chemprot.read),
    "doccano": (doccano.recognises, doccano.read),
    "prodigy": (prodigy.recognises, prodigy.read),
}
_TEXT: dict[str, tuple[Callable[[File], bool], Read]] = {
    "brat": (brat.recognises, brat.read),
    "timeml": (timeml.recognises, timeml.read),
    "ddi": (ddi.recognises, ddi.read),
    "pubtator": (pubtator.recognises, pubtator.read),
    "pkde4j": (pkde4j.recognises, pkde4j.read),
    "table": (tables.recognises, tables.read),
    "semeval": (semeval.recognises, semeval.read),
    "markers": (marked_lines.recognises, marked_lines.read),
}
READERS: dict[str, Read] = {
    **{name: read for name, (_, read) in (*_JSON.items(), *_TEXT.items())},
    **dict.fromkeys(("csv", "tsv", "xlsx"), tables.read),
}


@dataclass(frozen=True)
class Writer:
    """It gives `text`, or else needs a path to `save` to."""

    text: Callable[[Iterable[Any]], Iterator[str]] | None = None
    save: Callable[[Iterable[Any], Path], None] | None = None
    takes_documents: bool = False
    makes_folder: bool = False


WRITERS = {
    "jsonl": Writer(jsonl.write),
    "csv": Writer(partial(table_output.write, separator=",")),
    "tsv": Writer(partial(table_output.write, separator="\t")),
    "xlsx": Writer(save=table_output.save_workbook),
    "brat": Writer(save=brat_output.save, takes_documents=True, makes_folder=True),
    "label_studio": Writer(label_studio.write, takes_documents=True),
    "doccano": Writer(doccano.write, takes_documents=True),
    "prodigy": Writer(prodigy.write, takes_documents=True),
    "semeval": Writer(semeval.write),
    "answers": Writer(semeval.write_answers),
}


def recognise(file: File) -> Read:
    if file.is_workbook:
        return tables.read
    if brat.is_annotations(file.path):  # It may be empty.
        return brat.read
    if json_records.is_json(file):
        for _, first in json_records.records(file):
            record = Record(first if isinstance(first, dict) else {})
            found = (read for recognises, read in _JSON.values() if recognises(record))
            return next(found, tables.read if file.columns else jsonl.read)
        return jsonl.read
    for recognises, read in _TEXT.values():
        if recognises(file):
            return read
    if file.columns or file.path.suffix.lower() in (".csv", ".tsv"):
        return tables.read  # It says which columns are missing.
    raise RelationError(
        "the format is not recognised. Save a table with the headings text, head, tail and label, "
        "or write one text a line, as in: <e1>Smoking</e1> causes <e2>cancer</e2>.\n"
        f"docs/data.md describes every format, and --format names one: {', '.join(READERS)}."
    )


def named[Format](name: str, table: Mapping[str, Format]) -> Format:
    """A reader or a writer, however its name is spelt."""
    for known, found in table.items():
        if known.replace("_", "") == "".join(filter(str.isalnum, name.lower())):
            return found
    raise unknown("format", name, table)
