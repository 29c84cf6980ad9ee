"""Excel workbooks, as rows of cells."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from relation_tf.corpora.files import File, Placed
from relation_tf.errors import RelationError, excerpt, listed, unknown

logger = logging.getLogger(__name__)

_OPENING_ROWS = 50
_MOST_ROWS, _MOST_CHARACTERS = 2**20, 2**15 - 1
# The format's escape, for what XML cannot hold or would change, and for text that looks like one.
_TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")


def rows(file: File, merit: Callable[[list[str]], int]) -> Placed[list[str]]:
    """From its header on, the rows of the one sheet whose header has the most merit."""
    import openpyxl

    with file.opened() as stream, _damage_explained():
        with warnings.catch_warnings(action="ignore"):  # Of styles, which are of no use here.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        found = []
        for sheet in _sheets(book.worksheets, file.sheet):
            rest = _filled(sheet)
            opening = [*islice(rest, _OPENING_ROWS)]
            if merits := [merit(cells) for _, cells in opening]:
                table = chain(opening[merits.index(max(merits)) :], rest)
                found.append((max(merits), sheet.title, table))
        best = [each for each in found if each[0] == max(other[0] for other in found)]
        if len(best) > 1 and best[0][0]:
            raise RelationError(
                f"the sheets {listed([title for _, title, _ in best])} each hold a table. Name one "
                f"after the file, as in {file.path.name}:{best[0][1]}"
            )
        for _, title, table in best[:1]:
            if others := [each[1] for each in found if each[1] != title]:
                logger.warning(
                    "%s: reading the sheet %s, and not %s.",
                    file.name,
                    excerpt(title),
                    listed(others),
                )
            yield from table


def save(table: Iterable[Sequence[object]], path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("examples")
    sheet.freeze_panes = "A2"

    def as_text(value: str, number: int) -> Any:
        escaped = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(escaped.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
            raise RelationError(
                f"Example {number} does not fit a workbook, whose cells hold "
                f"{_MOST_CHARACTERS:,} characters. Write CSV instead."
            )
        cell = WriteOnlyCell(sheet, escaped)
        cell.data_type, cell.number_format = "s", "@"  # Never a formula, even after an edit.
        return cell

    try:
        for number, cells in enumerate(table):
            if number == _MOST_ROWS:
                raise RelationError(f"A sheet holds {_MOST_ROWS:,} rows. Write CSV instead.")
            sheet.append([as_text(c, number) if isinstance(c, str) else c for c in cells])
    finally:
        book.save(path)  # This also removes its temporary file.


def _sheets(sheets: Sequence[Any], name: str | None) -> list[Any]:
    if name is None:
        return [each for each in sheets if each.sheet_state == "visible"]
    if named := [each for each in sheets if each.title.casefold() == name.casefold()]:
        return named
    raise unknown("sheet", name, [each.title for each in sheets])


def _filled(sheet: Any) -> Placed[list[str]]:
    sheet.reset_dimensions()  # Some programs state too few rows, and others a million empty ones.
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if number > _MOST_ROWS:
            raise RelationError(f"the sheet is past Excel's limit of {_MOST_ROWS:,} rows.")
        cells = [*map(_text, values)]
        if any(map(str.strip, cells)):
            yield f"sheet {excerpt(sheet.title)}, row {number}", cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).lower()
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if whole else str(value)


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except RelationError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise RelationError(
            f"the workbook cannot be read ({excerpt(str(error))}). Save it again as .xlsx or CSV."
        ) from None
