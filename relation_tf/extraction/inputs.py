"""Raw documents from a source. One that cannot be read becomes a `Fault`, and the rest go on."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from relation_tf.corpora import (
    brat,
    delimited,
    doccano,
    formats,
    json_records,
    listing,
    prodigy,
    pubmed,
    pubtator,
    whole_documents,
    workbook,
)
from relation_tf.corpora.columns import parse_columns, plain_heading
from relation_tf.corpora.data import annotated_texts
from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record
from relation_tf.corpora.negatives import Pairing
from relation_tf.corpora.sources import Source
from relation_tf.documents import Document
from relation_tf.errors import RelationError, excerpt, listed
from relation_tf.extraction.records import Fault

logger = logging.getLogger(__name__)

_Found = Placed[Document | RelationError]
_TABLES = (".csv", ".tsv", ".xlsx")
_SUFFIXES = (*listing.DATA_SUFFIXES, ".md", ".text", ".gz", "")
_TEXT_HEADINGS = ("text", "abstract", "body", "content", "sentence", "document")
_ID_HEADINGS = ("id", "pmid", "docid", "documentid", "doi")


def documents_of(source: Source) -> Iterator[Document | Fault]:
    chosen = source.format and formats.named(source.format, READERS)
    columns = parse_columns(source.columns)
    if listing.corpus_parts(source.name):
        yield from (replace(each, mentions=()) for each in annotated_texts(source, Pairing()))
        return
    with ExitStack() as stack:
        for name, plain in _files(source.name, stack):
            file = replace(plain, columns=columns)
            started = False
            try:
                for place, found in (chosen or _recognised(file))(file):
                    started = True
                    if isinstance(found, RelationError):
                        cause = (
                            str(found) if str(found).startswith("line ") else f"{place}: {found}"
                        )
                        yield Fault(f"{file.name}: {cause}")
                    else:
                        number = re.findall(r"\d+", place)[-1:]
                        yield replace(found, id=found.id or ":".join([name, *number]))
            except RelationError as error:
                yield Fault(f"{file.name}: {error}" + " The rest of it is not read." * started)


def _files(name: listing.Name, stack: ExitStack) -> Iterator[tuple[str, File]]:
    """Each with its name within the source. A folder is searched to any depth."""
    folder = Path(name).expanduser()
    if name == "-" or not folder.is_dir():
        for file, _ in listing.files_of(name, stack):
            yield file.name.removeprefix(f"{folder.parent}/"), file
        return
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    shown = [
        (within.as_posix(), path)
        for within, path in paths.items()
        if not path.is_dir() and not any(part.startswith(listing.HIDDEN) for part in within.parts)
        if not (path.suffix.lower() in brat.SUFFIXES[1:] and brat.beside(path, ".ann"))
    ]
    if skipped := [within for within, path in shown if path.suffix.lower() not in _SUFFIXES]:
        logger.warning("%s: skipping %s. Save a document as text.", folder, listed(skipped))
    if len(skipped) == len(shown):
        raise RelationError(f"{folder}: it holds no document. Save each as a .txt file in it.")
    for within, path in shown:
        if path.suffix.lower() in _SUFFIXES:
            yield within, File(str(path), path)


def _recognised(file: File) -> Callable[[File], _Found]:
    """Any file may be prose, so a table needs its suffix, or headings for both text and id."""
    if file.is_workbook or file.suffix in _TABLES:
        return _table
    if brat.is_annotations(file.path):
        return brat.read
    if not file.text(2**12).strip():
        return _text
    opening = "".join(file.opening).lstrip()
    if re.match(r'\[?\s*\{\s*"', opening) or file.suffix in (".json", ".jsonl", ".ndjson"):
        return _json
    if pubmed.recognises(file):
        return pubmed.read
    if pubtator.recognises(file):
        return _pubtator
    headings = [*map(plain_heading, re.split(r"[,;\t]", opening.splitlines()[0]))]
    is_table = {*headings} & {*_TEXT_HEADINGS} and {*headings} & {*_ID_HEADINGS}
    return _table if file.columns or is_table else _text


def _text(file: File) -> _Found:
    yield "", Document(file.text())


def _attempted[Value](values: Placed[Value], parse: Callable[[Value], Document]) -> _Found:
    for place, value in values:
        try:
            yield place, parse(value)
        except RelationError as error:
            yield place, error


def _json(file: File) -> _Found:
    def document(value: object) -> Document:
        if isinstance(value, RelationError):
            raise value
        record = Record(value)
        for key, read in (("entities", doccano.document_of), ("spans", prodigy.document_of)):
            marked = record.get(key)
            if marked and isinstance(marked, list) and isinstance(marked[0], dict):
                return replace(read(record), id=record.name("id"))
        keys = [key.strip().lower() for key in record.raw]
        text, identifier = (keys[at] if at is not None else "id" for at in _positions(keys, file))
        return whole_documents.document_of(record, text, identifier)

    return _attempted(json_records.records(file, go_on=True), document)


def _pubtator(file: File) -> _Found:
    return _attempted(pubtator.articles(file), pubtator.document_of)


def _positions(headings: list[str], file: File) -> tuple[int, int | None]:
    """Of the text, and of the document's name."""
    plain = [*map(plain_heading, headings)]

    def position(usual: tuple[str, ...], *roles: str) -> int | None:
        chosen = [plain_heading(file.columns[role]) for role in roles if role in file.columns]
        for absent in set(chosen) - set(plain):
            raise RelationError(
                f"none of {listed(headings)} is {excerpt(absent)}. Correct --columns."
            )
        return next((plain.index(name) for name in chosen or usual if name in plain), None)

    if (text := position(_TEXT_HEADINGS, "text")) is None:
        raise RelationError(
            f"none of {listed(headings)} is the text. Name it, as in --columns text=abstract"
        )
    return text, position(_ID_HEADINGS, "id", "document")


def _table(file: File) -> _Found:
    wanted = {plain_heading(file.columns["text"])} if "text" in file.columns else {*_TEXT_HEADINGS}

    def merit(cells: list[str]) -> int:
        return len(cells) * any(plain_heading(cell) in wanted for cell in cells)

    rows: Placed[list[str] | RelationError]
    if file.is_workbook:
        rows = workbook.rows(file, merit)
    else:
        start = delimited.start_of(file.opening, merit)[1] or delimited.Start(0, ",", False)
        rows = delimited.rows_or_errors(file, start)
    for place, header in rows:
        if isinstance(header, RelationError):
            raise RelationError(f"{place}: {header}")
        text, name = _positions(header, file)
        for place, cells in rows:
            if isinstance(cells, RelationError):
                yield place, cells
            elif any(map(str.strip, cells[len(header) :])):
                yield (
                    place,
                    RelationError("the row has more cells than the header. Quote its text."),
                )
            else:
                padded = [*cells, *[""] * len(header)]
                yield (
                    place,
                    Document(padded[text], id=None if name is None else padded[name].strip()),
                )


READERS: dict[str, Callable[[File], _Found]] = {
    "text": _text,
    "jsonl": _json,
    **dict.fromkeys(("table", "csv", "tsv", "xlsx"), _table),
    "pubmed": pubmed.read,
    "pubtator": _pubtator,
    "brat": brat.read,
}
