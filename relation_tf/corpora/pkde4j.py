"""Tables of PKDE4J records, in the columns of the biomedical CNN's paper or in BertSRC's."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, islice, product

from relation_tf.corpora import delimited, strings
from relation_tf.corpora.columns import plain_heading
from relation_tf.corpora.files import File, Placed, parsed
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Span
from relation_tf.sentences import cuts_a_word

logger = logging.getLogger(__name__)

COARSE_LABEL = "coarse_label"
"""The key under which an example keeps the first of two labels."""

_PAPER = (
    *("document", "sentence_id", "head", "head_type", "head_context"),
    *("tail", "tail_type", "tail_context", "negation", "voice", "verb", "relation"),
    *("context_level", "verb_phrase", "text"),
)
_BERTSRC = (
    *("document", "sentence_id", "head_trigger_before", "head", "head_type"),
    *("head_trigger_after", "head_context", "tail_trigger_before", "tail", "tail_type"),
    *("tail_trigger_after", "negation", "voice", "verb", "text"),
)
_HEADINGS = {
    **{name.replace("_", ""): name for name in (*_PAPER, *_BERTSRC, "label", COARSE_LABEL)},
    **dict.fromkeys(("id", "pmid"), "document"),
    **{"sentid": "sentence_id", "tense": "voice", "sentence": "text", "class": "label"},
    **{"entityl": "head", "typel": "head_type", "contextl": "head_context"},
    **{"entityr": "tail", "typer": "tail_type", "contextr": "tail_context"},
}
_FIELDS = {*_PAPER, *_BERTSRC} - {"document", "head", "head_type", "tail", "tail_type", "text"}
_KNOWN = {*_PAPER, *_BERTSRC, "label"}
_ROWS_TO_TELL_THE_LAYOUT = 1000


def recognises(file: File) -> bool:
    return _start(file) is not None


def read(file: File) -> Placed[Example]:
    if not (start := _start(file)):
        raise RelationError("it has no PKDE4J header. Add one, with Entity-L and Entity-R.")
    rows = ((at, [*map(str.strip, cells)]) for at, cells in delimited.rows(file, start))
    first = [*islice(rows, _ROWS_TO_TELL_THE_LAYOUT)]
    (place, opening), skipped = first[0], 0
    if _is_named_header(opening):
        with located(place):
            columns = _named_columns(opening)
    else:
        skipped = opening.index("0") if _is_numbered_header(opening) else 0  # A data frame's index.
        columns = _unnamed_columns([cells[skipped:] for _, cells in first])
    is_header = _is_named_header(opening) or _is_numbered_header(opening)
    # A header recurs where files were joined.
    body = (row for row in chain(first, rows) if not (is_header and row[1] == opening))
    doubts: dict[str, list[str]] = defaultdict(list)
    found = parsed(body, lambda cells: _example(_by_name(columns, cells[skipped:])))
    for place, (example, doubt) in found:
        if doubt:
            doubts[doubt].append(place)
        yield place, example
    for doubt, (place, *more) in doubts.items():
        logger.warning(
            "%s%s: %s To choose other mentions, give offsets in JSON Lines.",
            *(place.capitalize(), f" and {len(more)} more" * bool(more), doubt),
        )


def _start(file: File) -> delimited.Start | None:
    def is_opening(cells: list[str]) -> int:
        return bool(_is_named_header(cells) or _is_numbered_header(cells) or _layout(cells))

    return delimited.start_of(file.opening, is_opening)[1]


def _is_named_header(cells: list[str]) -> bool:
    return not {"entityl", "entityr"}.isdisjoint(map(plain_heading, cells)) and len(cells) > 2


def _is_numbered_header(cells: list[str]) -> bool:
    numbers = list(filter(None, cells))
    return 15 <= len(numbers) <= 17 and numbers == [str(at) for at in range(len(numbers))]


def _layout(cells: list[str]) -> tuple[str, ...] | None:
    """The layout in which a record has its negation and voice where they belong."""
    for layout in (_PAPER, _BERTSRC):
        at = layout.index("negation")
        if re.fullmatch(r"(?i)(posi|nega)tive (active|passive)", " ".join(cells[at : at + 2])):
            return layout
    return None


def _named_columns(header: list[str]) -> list[str]:
    columns = [_HEADINGS.get(plain_heading(cell), cell) for cell in header]
    for name, heading in (("head", "Entity-L"), ("tail", "Entity-R"), ("text", "Sentence")):
        if name not in columns:
            raise RelationError(f"the header has no column {heading}. Add it.")
    for name in filter(None, columns):
        if columns.count(name) > 1:
            twice = excerpt(header[columns.index(name)])
            raise RelationError(f"two columns mean {twice}. Rename or remove one.")
    # Beside the known columns, a single one after the sentence can only be the label.
    later = [name for name in columns[columns.index("text") :] if name and name not in _KNOWN]
    if "label" not in columns and len(later) == 1:
        columns[columns.index(later[0])] = "label"
    return columns


def _unnamed_columns(rows: list[list[str]]) -> list[str]:
    """A layout's columns, and then one label or two."""
    width = max(at + 1 for at, cell in enumerate(rows[0]) if cell)
    layout = next(filter(None, map(_layout, rows)), _BERTSRC if width == 17 else _PAPER)
    return [*layout, *([COARSE_LABEL, "label"] if width > len(layout) + 1 else ["label"])]


def _by_name(columns: list[str], cells: list[str]) -> dict[str, str]:
    if len(cells) <= columns.index("text") or any(cells[len(columns) :]):
        raise RelationError(
            f"the row has {len(cells)} columns where {len(columns)} are expected. Quote any cell "
            "that holds the separator. If the file was cut short, copy it again."
        )
    return {name: cell for name, cell in zip(columns, cells, strict=False) if name}


def _example(row: Mapping[str, str]) -> tuple[Example, str | None]:
    """A row's example, and any doubt about where its entities stand."""
    heads, tails = (_places(row.get(side, ""), row["text"]) for side in ("head", "tail"))

    def awkwardness(pair: tuple[tuple[int, int], tuple[int, int]]) -> tuple[bool, int]:
        gap = max(pair)[0] - min(pair)[1]
        return gap < 0, gap

    head, tail = min(product(heads, tails), key=awkwardness)
    example = Example(
        row["text"],
        Span(*head, type=row.get("head_type") or None),
        Span(*tail, type=row.get("tail_type") or None),
        label=row.get("label") or None,
        document=row.get("document") or None,
        fields={name: value for name, value in row.items() if name in _FIELDS},
        extra={name: value for name, value in row.items() if name not in _KNOWN},
    )
    if any(cuts_a_word(example.text, offset) for offset in (*head, *tail)):
        return example, "an entity occurs only inside a longer word, and is taken from there."
    if len(heads) > 1 or len(tails) > 1:
        return example, "an entity occurs more than once. The nearest two mentions are taken."
    return example, None


def _places(entity: str, sentence: str) -> list[tuple[int, int]]:
    """As whole words if it can."""
    if found := strings.places(entity, sentence) or strings.places(entity, sentence, False):
        return found
    raise strings.not_found(entity, sentence)
