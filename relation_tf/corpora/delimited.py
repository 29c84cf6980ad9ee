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
_MOST_STRAY_QUOTES = 100
_QUOTE_AGAIN = 'Write " inside one as "". If the file was cut short, copy it again.'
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
    for place, row in rows_or_errors(file, start):
        if isinstance(row, RelationError):
            raise RelationError(f"{place}: {row}")
        yield place, row


def rows_or_errors(file: File, start: Start) -> Placed[list[str] | RelationError]:
    """After a row with a stray quote, it goes on at that row's second line."""
    first = start.line
    for _ in range(_MOST_STRAY_QUOTES):
        lines: Iterator[str] = islice(file.lines(), first, None)
        if start.separator == "\t":
            lines = (_OPENS_WITH_A_QUOTATION.sub(_quoted, line) for line in lines)
        reader = csv.reader(
            lines, delimiter=start.separator, skipinitialspace=start.padded, strict=not start.padded
        )
        number = first + 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield f"line {number}", cells
                number = first + reader.line_num + 1
            return
        except csv.Error as error:
            first, cause = number, f"a quoted cell does not end where it should ({error})"
        yield f"line {first}", RelationError(f"{cause}. {_QUOTE_AGAIN}")
    raise RelationError(f"line {first}: too many cells are quoted wrongly. {_QUOTE_AGAIN}")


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
