"""Plain lines with `<e1>` and `<e2>` markers. After or before a tab, a line may have its label."""

import csv
import re
from dataclasses import replace
from itertools import dropwhile

from relation_tf.corpora import delimited
from relation_tf.corpora.files import File, Placed, parsed
from relation_tf.corpora.markers import MARKER, parse_marked
from relation_tf.errors import RelationError
from relation_tf.examples import Example

_LABEL = re.compile(r"[^\W\d][^<.!?]{0,60}")
_QUOTED = re.compile(r'"(?:[^"]|"")++"')


def recognises(file: File) -> bool:
    return any(map(MARKER.search, file.opening))


def read(file: File) -> Placed[Example]:
    if separator := _separator(file):
        rows = delimited.rows(file, delimited.Start(0, separator, padded=False))
    else:
        rows = ((f"line {at}", line.split("\t")) for at, line in enumerate(file.lines(), start=1))
    filled = (row for row in rows if any(map(str.strip, row[1])))
    below_title = dropwhile(lambda row: not MARKER.search("".join(row[1])), filled)
    return parsed(below_title, _example)


def _separator(file: File) -> str | None:
    """A comma or a semicolon, if on every line it sets a label apart as a spreadsheet would."""
    marked = [*filter(MARKER.search, file.opening)]
    for separator in "" if any("\t" in line for line in marked) else ",;":
        rows = [*csv.reader(marked, delimiter=separator)]
        if {*map(len, rows)} in ({2}, {3}):
            if all(_LABEL.fullmatch(cells[-1]) for cells in rows):
                return separator
            if file.path.suffix.lower() == ".csv":
                raise RelationError(
                    "the table has no header. Add a first row that names its columns, as in "
                    "text,label"
                )
    return None


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell, and doubles the quotation marks in it."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _example(row: list[str]) -> Example:
    cells = [_unquoted(cell.strip()) for cell in row if cell.strip()]
    marked = [at for at, cell in enumerate(cells) if MARKER.search(cell)] or [0]
    before, after = cells[: marked[0]], cells[marked[-1] + 1 :]
    if len(before) > 1 or len(after) > 1:
        raise RelationError(
            "the line has more columns than an id, the text and a label. Add a header that names "
            "them, with text and label among them."
        )
    example = parse_marked("\t".join(cells[marked[0] : marked[-1] + 1]))
    if before and after:
        return replace(example, id=before[0], label=after[0])
    return replace(example, label=next(iter(before + after), None))
