"""The table of file formats. A new format is one module and one line here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from relation_tf.corpora import chemprot, ddi, jsonl, pkde4j, semeval, timeml
from relation_tf.errors import RelationError, unknown
from relation_tf.examples import Example, Prediction

Writer = Callable[[Iterable[Example | Prediction]], Iterator[str]]

_LINES_TO_RECOGNISE = 20


@dataclass(frozen=True)
class Reader:
    recognises: Callable[[str], bool]
    """Whether a line opens a record of this format."""
    read: Callable[[Sequence[str]], Iterator[Example]]


READERS = {
    "chemprot": Reader(chemprot.recognises, chemprot.read),
    "jsonl": Reader(jsonl.recognises, jsonl.read),
    "timeml": Reader(timeml.recognises, timeml.read),
    "ddi": Reader(ddi.recognises, ddi.read),
    "pkde4j": Reader(pkde4j.recognises, pkde4j.read),
    "semeval": Reader(semeval.recognises, semeval.read),
}
WRITERS: dict[str, Writer] = {
    "jsonl": jsonl.write,
    "semeval": semeval.write,
    "answers": semeval.write_answers,
}


def recognise(lines: Sequence[str]) -> Reader:
    """The reader for a file, chosen by the first line that opens a record."""
    for line in islice(filter(None, map(str.strip, lines)), _LINES_TO_RECOGNISE):
        for reader in READERS.values():
            if reader.recognises(line):
                return reader
    raise RelationError(
        "the format is not recognised. Write one example a line, in either of these ways:\n"
        '  {"text": "Smoking causes cancer.", "head": {"start": 0, "end": 7}, '
        '"tail": {"start": 15, "end": 21}, "label": "causes"}\n'
        '  1<TAB>"<e1>Smoking</e1> causes <e2>cancer</e2>."  with its label on the next line\n'
        "A table needs the headings Entity-L, Entity-R, Sentence and Label. DDI's XML, "
        "ChemProt and TimeML are also read: see docs/data.md."
    )


def writer(name: str) -> Writer:
    if name.lower() not in WRITERS:
        raise unknown("format", name, WRITERS)
    return WRITERS[name.lower()]
