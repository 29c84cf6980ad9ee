"""CSV and its kin, as rows of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from relation_tf.corpora.files import MAX_RECORD, File, Placed
from relation_tf.errors import RelationError

_SEPARATORS = "\t,;|"
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
# Many programs write TSV with no quoting, so a cell may open with a quotation of its own.
_OPENS_WITH_A_QUOTATION = re.compile(r'(?<![^\t])"[^"\t]+"[^"\t\r\n][^\t\r\n]*')

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))


@dataclass(frozen=True)
class Start:
    """Where a table starts, below any title, and how it separates its cells."""

    line: int
    separator: str
    padded: bool
    """Whether spaces follow a separator. If not, those of a text count in its offsets."""


def start_of(lines: Sequence[str], merit: Callable[[list[str]], int]) -> tuple[int, Start | None]:
    """The first of the lines and the separator whose cells have the most merit, and that merit."""
    best: tuple[int, Start | None] = 0, None
    for number, line in enumerate(lines):
        for separator in _SEPARATORS if line.strip() else "":
            cells = next(csv.reader([line.rstrip()], delimiter=separator, skipinitialspace=True))
            if (found := merit([cell.strip() for cell in cells])) > best[0]:
                best = found, Start(number, separator, f"{separator} " in line)
    return best


def rows(file: File, start: Start) -> Placed[list[str]]:
    """The rows that are not empty, each with the line that it starts on."""
    lines: Iterator[str] = islice(file.lines(), start.line, None)
    if start.separator == "\t":
        lines = (_OPENS_WITH_A_QUOTATION.sub(_quoted, line) for line in lines)
    reader = csv.reader(
        lines, delimiter=start.separator, skipinitialspace=start.padded, strict=not start.padded
    )
    number = start.line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield f"line {number}", cells
            number = start.line + reader.line_num + 1
    except csv.Error as error:
        raise RelationError(
            f'line {number}: a quoted cell does not end where it should ({error}). Write " inside '
            'one as "". If the file was cut short, copy it again.'
        ) from None


def write(table: Iterable[Sequence[object]], separator: str) -> Iterator[str]:
    """Text is always quoted, since a spreadsheet may split a row at another separator."""
    line = io.StringIO()
    writer = csv.writer(line, delimiter=separator, quoting=csv.QUOTE_STRINGS)
    for cells in table:
        writer.writerow([_guarded(cell) if isinstance(cell, str) else cell for cell in cells])
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: str) -> str:
    """After an apostrophe, a spreadsheet runs no formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _quoted(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'
