"""One file of data, on the disk or in a zip archive, as bytes, lines or text."""

import gzip
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import IO, cast

from bs4.dammit import EncodingDetector, UnicodeDammit

from relation_tf.errors import RelationError

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # Our errors say it better.

Entry = Path | zipfile.Path
type Placed[Item] = Iterator[tuple[str, Item]]
"""Items, each with its place in a file, such as "line 7"."""

MAX_FILE_BYTES = 2**30
"""Also for all that an archive or a workbook unpacks to."""
MAX_MEMBERS = 100_000
MAX_RECORD = 2**24
"""In characters."""

_GZIP = b"\x1f\x8b\x08"
_BLOCK = 2**18
_OPENING_LINES, _OPENING_CHARACTERS = 20, 2**16
_FAULTS_SHOWN = 10
_NO_WESTERN_WORD = re.compile(rb"[\xc0-\xff][\xa1-\xff]{4}")
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_NOT_TEXT = (
    "this is a binary file, or text in another or a mix of encodings. Save it as UTF-8, a workbook "
    "as .xlsx, and an archive as .zip."
)


@dataclass(frozen=True)
class File:
    name: str
    path: Entry
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The heading that the user gave for each role."""

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        try:
            if isinstance(self.path, Path):
                check_size(self.path.stat().st_size)
            with self.path.open("rb") as stream:
                is_packed = stream.read(len(_GZIP)) == _GZIP
                stream.seek(0)
                yield cast("IO[bytes]", gzip.GzipFile(fileobj=stream)) if is_packed else stream
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
            raise RelationError(f"{error}. Copy it again, with no password.") from None
        except OSError as error:
            cause = error.strerror or error
            raise RelationError(f"{cause}. Check the path and its permissions.") from None

    @cached_property
    def members(self) -> list[str] | None:
        """The names in it, if it is a zip archive, as a workbook is."""
        with self.opened() as stream:
            if stream.read(4) not in (b"PK\3\4", b"PK\5\6"):
                return None
            members = zipfile.ZipFile(stream).infolist()
        # `zipfile` reads no more of a member than its stated size.
        if sum(each.file_size for each in members) > MAX_FILE_BYTES or len(members) > MAX_MEMBERS:
            raise RelationError(
                f"it unpacks to more than the limit of 1 GiB or {MAX_MEMBERS:,} files. Split it."
            )
        return [each.filename for each in members]

    @property
    def suffix(self) -> str:
        """In lower case, and before any `.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def is_workbook(self) -> bool:
        return "[Content_Types].xml" in (self.members or ())

    @cached_property
    def opening(self) -> list[str]:
        """Enough lines to recognise a format by, the last perhaps in part."""
        lines = io.StringIO(self.text(_OPENING_CHARACTERS), newline="").readlines()
        filled = [at for at, line in enumerate(lines) if line.strip()]
        if not filled:
            raise RelationError("the file is empty. Check that it was saved or copied whole.")
        return lines[: filled[:_OPENING_LINES][-1] + 1]

    def lines(self) -> Iterator[str]:
        """With their endings as saved, since offsets may count them."""
        with self._decoded() as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD + 1), ""), 1):
                if len(line) > MAX_RECORD:
                    raise too_long(number)
                yield _checked(line, number).removeprefix("\ufeff")  # Where files were joined.

    def text(self, limit: int = MAX_FILE_BYTES + 1) -> str:
        with self._decoded() as stream:
            parts = iter(lambda: stream.read(min(limit, _BLOCK)), "")
            text = "".join(islice(parts, -(-limit // _BLOCK)))
        check_size(len(text))  # A packed file does not say how far it unpacks.
        return _checked(text, 1)

    @contextmanager
    def _decoded(self) -> Iterator[IO[str]]:
        with (
            self.opened() as stream,
            io.TextIOWrapper(stream, self._encoding, "surrogateescape", newline="") as text,
        ):
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
            except UnicodeDecodeError:
                raise RelationError(_NOT_TEXT) from None

    @cached_property
    def _encoding(self) -> str:
        """Of the first block that is not plain ASCII, so that no file is held whole."""
        with self.opened() as stream:
            blocks = islice(iter(lambda: stream.read(_BLOCK), b""), MAX_FILE_BYTES // _BLOCK)
            first = next(blocks, b" ")
            sample = next(filterfalse(bytes.isascii, chain([first], blocks)), first)
        if len(sample) == _BLOCK:  # It may end inside a character.
            sample = sample.rstrip(bytes(range(128, 256))) or b" "
        # A byte order mark decides, else the first encoding that fits. Detection by statistics
        # would take some valid UTF-8 for Windows-1252, and so move every offset.
        _, marked = EncodingDetector.strip_byte_order_mark(first)
        declared = EncodingDetector.find_declared_encoding(first) or "utf-8"  # By XML.
        tried = ["utf-8", declared, "windows-1252"]
        found = marked or UnicodeDammit(sample, user_encodings=tried).original_encoding or "utf-8"
        if found == "windows-1252" and _NO_WESTERN_WORD.search(sample):
            raise RelationError(_NOT_TEXT)
        return found


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise RelationError("larger than the limit of 1 GiB. Split it into several files.")


def too_long(line: int) -> RelationError:
    return RelationError(
        f"line {line}: the record is longer than the limit of {MAX_RECORD:,} characters. "
        "Split the document, or put each record on a line of its own."
    )


def parsed[Record, Item](
    records: Iterable[tuple[str, Record]], parse: Callable[[Record], Item]
) -> Placed[Item]:
    """Stops giving items at a bad record, and reads on so that one error names several."""
    faults: list[str] = []
    try:
        for place, record in records:
            try:
                item = parse(record)
            except RelationError as error:
                faults.append(f"{place}: {error}")
            if len(faults) == _FAULTS_SHOWN:
                faults[-1] += " There may be more."
                break
            if not faults:
                yield place, item
    except RelationError as error:
        faults.append(str(error))
    if faults:
        raise RelationError("\n".join(faults))


def _checked(text: str, first_line: int) -> str:
    if ("\0" in text or not text.isascii()) and (bad := _UNDECODED.search(text)):
        raise RelationError(f"line {first_line + text.count('\n', 0, bad.start())}: {_NOT_TEXT}")
    return text
