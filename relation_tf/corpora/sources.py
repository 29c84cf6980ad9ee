"""Reads a source: a file, a folder, `-` for standard input, or a named corpus."""

import io
import logging
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import filterfalse, zip_longest
from pathlib import Path

from bs4.dammit import EncodingDetector, UnicodeDammit

from relation_tf.corpora import formats, named
from relation_tf.errors import RelationError, listed, located
from relation_tf.examples import Example

logger = logging.getLogger(__name__)
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # Our errors say it better.

Source = str | os.PathLike[str]

MAX_FILE_BYTES = 2**30
_DATA_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt", ".csv", ".tsv", ".xml", ".tml")
_LAST_LETTER = re.compile(r"(?<=\w)\w\b")


def read(source: Source, *, labelled: bool = False) -> list[Example]:
    """The examples of a source, in order. With `labelled`, one without a label is an error."""
    examples, without_pairs = [], []
    for name, data, part in _contents(source):
        with located(name):
            lines = _decoded(data)
            reader = part.read if part and part.read else formats.recognise(lines).read
            found = list(reader(lines))
            if labelled:
                require_labels(found)
        if _ends_look_inclusive(found):
            logger.warning(
                "%s: most spans stop one letter before the end of a word. If end is the offset of "
                "the last character, add 1 to it: end is exclusive.",
                name,
            )
        if not (found or part):
            without_pairs.append(Path(name).name)
        examples += found
    if not examples:
        raise RelationError(
            f"{source}: it holds no pair of mentions. Check that it is whole. In TimeML, add a "
            "TLINK for each pair, with no relType if the order is to be predicted."
        )
    if without_pairs:
        logger.warning("There is no pair of mentions in %s.", listed(without_pairs))
    return examples


def _contents(source: Source) -> Iterator[tuple[str, bytes, named.Part | None]]:
    """The name and the bytes of each file, and what a named corpus says of it."""
    parts = _corpus_parts(source)
    for path, part in zip_longest(files_of(source), parts):
        name = "standard input" if path is None else str(path)
        with located(name):
            data = _bytes(path)
        if not (part and part.folder):
            yield name, data, part
            continue
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
            for member in sorted(archive.namelist()):
                if member.startswith(part.folder) and member.endswith(_DATA_SUFFIXES):
                    yield f"{name}/{member}", archive.read(member), part
        except (zipfile.BadZipFile, zlib.error) as error:
            raise RelationError(f"{name}: {error}. Copy the archive again.") from None


def _corpus_parts(source: Source) -> list[named.Part]:
    is_name = isinstance(source, str) and not Path(source).expanduser().exists()
    return named.parts(str(source)) if is_name else []


def _ends_look_inclusive(examples: list[Example]) -> bool:
    short = [
        _LAST_LETTER.match(example.text, span.end) is not None
        for example in examples
        for span in (example.head, example.tail)
        if span.end is not None
    ]
    return sum(short) > max(3, len(short) * 0.75)


def require_labels(examples: Iterable[Example]) -> None:
    for position, example in enumerate(examples, start=1):
        if example.label is None:
            identifier = f" (id {example.id!r})" if example.id else ""
            raise RelationError(
                f"example {position}{identifier} has no label. Training and scoring need one on "
                'every example, under the key or in the column "label", or as a TLINK\'s relType. '
                "Use predict for unlabelled data."
            )


def files_of(source: Source) -> list[Path | None]:
    """The files behind a source, with None for standard input."""
    if source == "-":
        return [None]
    path = Path(source).expanduser()
    if parts := _corpus_parts(source):
        return [part.file.path() for part in parts]
    if source == "" or not path.exists():
        raise RelationError(
            f"{source}: no such file or folder. Check the path, or name a corpus and its split, "
            f"as in semeval2010:train. The corpora are {', '.join(named.CORPORA)}."
        )
    if not path.is_dir():
        return [path]
    entries = sorted(path.glob("[!.]*"))
    if not any(map(_is_data, entries)):  # DDI keeps its files one level down.
        entries = sorted(path.glob("[!.]*/[!.]*"))
    if not any(map(_is_data, entries)):
        raise RelationError(f"{path}: the folder holds no data file. Name the file itself.")
    for entry in filterfalse(_is_data, entries):
        logger.warning("Skipping %s: not a %s file.", entry, " / ".join(_DATA_SUFFIXES))
    return [*filter(_is_data, entries)]


def _is_data(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in _DATA_SUFFIXES


def read_lines(path: Path) -> list[str]:
    return _decoded(_bytes(path))


def _bytes(path: Path | None) -> bytes:
    """The content of a file, or of standard input for None."""
    try:
        with open(sys.stdin.fileno() if path is None else path, "rb", closefd=bool(path)) as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            data = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise RelationError(f"{error.strerror}. Check the path and its permissions.") from None
    if too_large or len(data) > MAX_FILE_BYTES:
        raise RelationError("larger than the limit of 1 GiB. Split it into several files.")
    return data


def _decoded(data: bytes) -> list[str]:
    # A byte order mark decides, else the first encoding that fits. Detection by statistics would
    # take some valid UTF-8 for Windows-1252, and so move every offset.
    declared = EncodingDetector.find_declared_encoding(data) or "utf-8"  # By XML's first line.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", declared, "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or (text and decoded.contains_replacement_characters):
        raise RelationError(
            "this is a binary file, not text. Save a workbook as CSV, unpack an archive, or export "
            "it as UTF-8."
        )
    if not text.strip():
        raise RelationError("the file is empty. Check that it was saved or copied whole.")
    # Not `splitlines`: it also splits at characters that a JSON string may hold.
    return io.StringIO(text, newline=None).readlines()
