"""Tables with a pair in each row: CSV, TSV, workbooks, and JSON records with flat keys."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from relation_tf.corpora import delimited, strings, workbook
from relation_tf.corpora.columns import SIDES, Columns, likeness
from relation_tf.corpora.files import File, Placed, parsed
from relation_tf.corpora.json_records import Record, is_json, read_each
from relation_tf.corpora.markers import MARKER, parse_marked
from relation_tf.corpora.offsets import CODE_POINTS, USUAL, Claim, Counting, spans_of
from relation_tf.errors import RelationError, excerpt, listed, located
from relation_tf.examples import DCT, Example, Span
from relation_tf.values import checked_offset

logger = logging.getLogger(__name__)

OWN_HEADINGS = frozenset({"head", "head_start", "head_end", "tail", "tail_start", "tail_end"})
"""Those of a table that `convert` wrote, whose cells are guarded against formulas."""

_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"}
_NAME_THEM = "Name the columns: --columns text=HEADING,head=HEADING,tail=HEADING,label=HEADING"


def recognises(file: File) -> bool:
    """One known heading is enough above any marker; below one, it may be a SemEval label."""
    merit, start = _start(file)
    above = file.opening[: start.line + 1] if start else []
    return merit > 1 or (merit == 1 and not any(map(MARKER.search, above)))


def recognises_record(record: Record) -> bool:
    marked = any(isinstance(each, str) and MARKER.search(each) for each in record.raw.values())
    return marked or likeness([*record.raw], {}) > 2


def read(file: File) -> Placed[Example]:
    if file.is_workbook:
        return _read_rows(workbook.rows(file, partial(likeness, chosen=file.columns)), file)
    if is_json(file):
        columns_of = cache(partial(_columns, chosen=file.columns))
        return read_each(
            file, lambda each: _example(columns_of((*each.raw,)), [*map(_cell, each.raw.values())])
        )
    first = delimited.Start(0, "\t" if "\t" in file.opening[0] else ",", padded=False)
    return _read_rows(delimited.rows(file, _start(file)[1] or first), file)


def _start(file: File) -> tuple[int, delimited.Start | None]:
    return delimited.start_of(file.opening, partial(likeness, chosen=file.columns))


def _read_rows(rows: Placed[list[str]], file: File) -> Placed[Example]:
    for place, header in rows:
        with located(place):
            columns = _columns(tuple(header), file.columns)
        if columns.fields and "label" in columns.roles.keys() - file.columns.keys():
            heading = header[columns.roles["label"]]
            if not re.search("label|relation", heading, re.IGNORECASE):
                logger.warning(
                    "%s: the column %s is taken as the label.", file.name, excerpt(heading)
                )
        body = (row for row in rows if row[1] != header)  # It recurs where files were joined.
        if OWN_HEADINGS.issubset(header) and not file.is_workbook:
            body = ((at, [*map(delimited.unguarded, cells)]) for at, cells in body)
        yield from parsed(body, partial(_example, columns))


def _columns(headings: tuple[str, ...], chosen: Mapping[str, str]) -> Columns:
    columns = Columns.of(headings, chosen)
    if "text" not in columns.roles:
        raise RelationError(
            f"no column holds the text, among {listed([*filter(None, headings)])}. {_NAME_THEM}"
        )
    return columns


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        (value,) = value
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _example(columns: Columns, cells: list[str]) -> Example:
    width = len(columns.headings)
    if len(cells) <= columns.roles["text"] or any(map(str.strip, cells[width:])):
        raise RelationError(
            f"the row has {len(cells)} cells where {width} are expected. Quote any cell that holds "
            "the separator. If the file was cut short, copy it again."
        )
    cells = [*cells, *[""] * (width - len(cells))]
    row = {role: value for role, at in columns.roles.items() if (value := cells[at].strip())}
    extra = _extra(row)
    details = {
        side: {"type": row.get(f"{side}_type"), "id": row.get(f"{side}_id")}
        | {"extra": _part(extra, side)}
        for side in SIDES
    }
    text, spans = _spans(columns, cells[columns.roles["text"]], row, details)
    fields = {name: value for name, at in columns.fields.items() if (value := cells[at].strip())}
    label = row.get("label")
    if "label" in fields and columns.headings[columns.roles.get("label", 0)] == "predicted":
        label = fields.pop("label")  # A correction, typed beside the model's answer.
    names = label and _label(label), row.get("id"), row.get("document")
    return Example(text, *spans, *names, _part(extra, "fields") | fields, extra)


def _label(cell: str) -> str:
    if cell in _SPREADSHEET_ERRORS:
        raise RelationError(f"the label is the spreadsheet's error {cell}. Correct its formula.")
    return cell.removesuffix(".0") if re.fullmatch(r"\d+\.0", cell) else cell


def _extra(row: Mapping[str, str]) -> dict[str, Any]:
    """The keys of the record that have no column of their own, and a model's answer."""
    extra: dict[str, Any] = {role: row[role] for role in ("predicted", "score") if role in row}
    with suppress(KeyError, ValueError):
        extra["score"] = json.loads(row["score"].replace(",", "."))
    if "extra" in row:
        try:
            extra |= Record(json.loads(row["extra"])).raw
        except ValueError, RecursionError:
            extra["extra"] = row["extra"]  # A user's own column of that name.
    return extra


def _part(extra: dict[str, Any], key: str) -> dict[str, Any]:
    return dict(Record(extra.pop(key)).raw) if key in extra else {}


def _spans(
    columns: Columns, text: str, row: Mapping[str, str], details: Mapping[str, Mapping[str, Any]]
) -> tuple[str, tuple[Span, Span]]:
    """Offsets count first, then markers, then strings. What else the row gives must agree."""
    if not text.strip():
        raise RelationError("the text is empty. Fill it in, or remove the row.")
    ranges = {side: _offsets(row, side) for side in SIDES}
    indent = len(text) - len(text.lstrip())
    countings = [*USUAL, Counting(start=-indent)]  # The cell may have been padded since.
    if not any(ranges.values()):
        text, countings = text.strip(), [CODE_POINTS]
        if MARKER.search(text):
            marked = parse_marked(text)
            text, ranges = marked.text, {"head": marked.head.ranges, "tail": marked.tail.ranges}
    inside = [side for side in SIDES if details[side]["type"] != DCT]
    claims = [
        Claim(side, ranges[side] or _found(columns, text, row, side), row.get(side), details[side])
        for side in inside
    ]
    spans = dict(zip(inside, spans_of(text, claims, countings), strict=True))
    head, tail = (spans.get(side) or Span(**details[side]) for side in SIDES)
    return text, (head, tail)


def _offsets(row: Mapping[str, str], side: str) -> Sequence[tuple[Any, Any]]:
    start, end, parts = (row.get(f"{side}_{aspect}") for aspect in ("start", "end", "parts"))
    if parts:
        numbers = re.findall(r"\d+", parts)
        if not numbers or len(numbers) % 2:
            raise RelationError(f"{side}: cannot read {excerpt(parts)}. Write 0-7, or 0-7;12-15.")
        return [*zip(numbers[::2], numbers[1::2], strict=True)]
    if start and not end and side in row:
        first = checked_offset(f"{side}_start", start)
        return [(first, first + len(row[side]))]
    return [(start, end)] if start or end else []


def _found(columns: Columns, text: str, row: Mapping[str, str], side: str) -> list[tuple[int, int]]:
    if not columns.gives(side):
        raise RelationError(
            f"no column holds the {side}, among {listed(columns.headings)}, and the text has no "
            f"<e1> and <e2> markers. {_NAME_THEM}"
        )
    if side not in row:
        raise RelationError(f"the {side} is empty. Fill it in, or remove the row.")
    with located(side):
        found = strings.places(row[side], text)
        if not found:
            raise strings.not_found(row[side], text)
        if len(found) > 1:
            raise RelationError(
                f"{excerpt(row[side])} occurs {len(found)} times in the text. Mark both spans "
                "there, as in <e1>this</e1> and <e2>that</e2>, or give its offset in a column "
                f"{side}_start: {' or '.join(str(start) for start, _ in found[:3])}."
            )
    return found
