"""Which files a source stands for: a file, a folder, an archive, standard input or a corpus."""

import logging
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from relation_tf.corpora import brat, named
from relation_tf.corpora.files import File, check_size
from relation_tf.errors import RelationError, counted, listed, located

logger = logging.getLogger(__name__)

Name = str | os.PathLike[str]

DATA_SUFFIXES = (
    *(".jsonl", ".ndjson", ".json", ".txt", ".csv", ".tsv", ".xlsx", ".xml", ".tml"),
    *(".ann", ".pubtator"),
)
HIDDEN = (".", "~$", "__MACOSX", "README", "LICENSE")
"""With the system's own files, and the lock of an open workbook."""
_DEEPEST = 4


def files_of(name: Name, stack: ExitStack) -> Iterator[tuple[File, named.Part | None]]:
    """Each file to read, and what a named corpus says of it. They last as long as `stack`."""
    parts = corpus_parts(name)
    for part in parts:
        file = File(str(pinned := part.file.path()), pinned)
        for each in _unpacked(file, stack, part.folder) if part.folder else [file]:
            yield each, part
    if parts:
        return
    path, sheet = (None, None) if name == "-" else _path_and_sheet(name)
    if path and path.is_dir():
        yield from ((File(str(each), each), None) for each in _data_in(path, str(path)))
        return
    if path is None or not path.is_file():  # A pipe can be read only once.
        file = File(str(path or "standard input"), _spooled(path, stack))
    else:
        annotations = brat.beside(path, ".ann") if path.suffix.lower() == ".txt" else None
        file = File(str(annotations or path), annotations or path)
    with located(file.name):
        is_archive = file.members is not None and not file.is_workbook
    for each in _unpacked(file, stack, "") if is_archive else [replace(file, sheet=sheet)]:
        yield each, None


def paths_of(name: Name) -> list[Path | None]:
    """All that is read on the disk, with None for standard input."""
    if name == "-":
        return [None]
    if parts := corpus_parts(name):
        return [part.file.path() for part in parts]
    path, _ = _path_and_sheet(name)
    entries = _data_in(path, None) if path.is_dir() else [path]
    found = dict.fromkeys(entries)
    for entry in entries:
        if brat.beside(entry, ".ann"):
            found |= dict.fromkeys(filter(None, (brat.beside(entry, s) for s in brat.SUFFIXES)))
    return [*found]


def corpus_parts(name: Name) -> list[named.Part]:
    is_name = isinstance(name, str) and not os.path.exists(os.path.expanduser(name))
    return named.parts(str(name)) if is_name else []


def _path_and_sheet(name: Name) -> tuple[Path, str | None]:
    whole = os.path.expanduser(name)
    if os.path.exists(whole):
        return Path(whole), None
    book, _, sheet = whole.rpartition(":")
    if book.lower().endswith(".xlsx") and os.path.isfile(book):
        return Path(book), sheet
    raise RelationError(
        f"{name}: no such file or folder. Check the path, or name a corpus and its split, "
        f"as in semeval2010:train. The corpora are {', '.join(named.CORPORA)}."
    )


def _spooled(path: Path | None, stack: ExitStack) -> Path:
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
    with (
        located(str(path or "standard input")),
        open(path or sys.stdin.fileno(), "rb", closefd=bool(path)) as pipe,
        copy.open("wb") as spool,
    ):
        while spool.write(pipe.read(2**20)):
            check_size(spool.tell())
    return copy


def _unpacked(file: File, stack: ExitStack, folder: str) -> list[File]:
    with located(file.name):
        if file.members is None:
            raise RelationError("it is not a zip archive. Copy it again.")
    archive = stack.enter_context(zipfile.ZipFile(str(file.path)))
    entries = _data_in(zipfile.Path(archive, folder), file.name, quiet=bool(folder))
    return [File(f"{file.name}/{each.at}", each) for each in entries]


def _data_in[Kind: (Path, zipfile.Path)](
    folder: Kind, name: str | None, quiet: bool = False
) -> list[Kind]:
    """The data files of the first level that has any. With a `name`, it says what it skips."""
    level = [folder]
    for _ in range(_DEEPEST):
        children = (each for parent in level if parent.is_dir() for each in parent.iterdir())
        level = sorted((each for each in children if not each.name.startswith(HIDDEN)), key=str)
        data = [e for e in level if e.suffix.lower() in DATA_SUFFIXES and e.is_file()]
        if data:
            break
    else:
        raise RelationError(f"{name or folder}: it holds no data file. Name the file itself.")
    skipped = set(map(str, level)) - set(map(str, data))
    unannotated = []
    if any(map(brat.is_annotations, data)):
        texts = [each for each in data if each.suffix.lower() == ".txt"]
        unannotated = [each.name for each in texts if not brat.beside(each, ".ann")]
        data = [each for each in data if each.suffix.lower() != ".txt"]
        skipped = {each for each in skipped if not each.endswith((brat.MEMO, ".conf"))}
    if name and not quiet:
        _report(
            name,
            sorted(skipped),
            unannotated,
            sorted({Path(str(each)).parent.name for each in data}),
        )
    return data


def _report(name: str, skipped: list[str], unannotated: list[str], folders: list[str]) -> None:
    if skipped:
        names = listed([Path(each).name for each in skipped])
        logger.warning(
            "%s: skipping %s. Data files end in %s.", name, names, " ".join(DATA_SUFFIXES)
        )
    if unannotated:
        texts = counted(len(unannotated), "text")
        logger.warning("%s: left out %s with no .ann file: %s.", name, texts, listed(unannotated))
    if len(folders) > 1:
        logger.info("%s: joining the folders %s.", name, listed(folders))
