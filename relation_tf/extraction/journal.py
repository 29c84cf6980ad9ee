"""What a run has found so far, on the disk, so that the same command goes on after a kill."""

import hashlib
import json
import logging
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from relation_tf.documents import Document
from relation_tf.errors import RelationError, counted
from relation_tf.extraction.extractor import Extractor
from relation_tf.extraction.records import Extracted, Fault

logger = logging.getLogger(__name__)


@contextmanager
def work_folder(out: Path) -> Iterator[Path]:
    """Beside the output. It stays if the run is killed or the disk fails."""
    folder = out.resolve().parent / f".{out.name}.partial"
    folder.mkdir(exist_ok=True)
    try:
        with FileLock(folder / "lock", blocking=False):
            for left in folder.glob(".staging-*"):
                shutil.rmtree(left)
            try:
                yield folder
            except RelationError:  # The input is at fault, so there is nothing to go on with.
                shutil.rmtree(folder)
                raise
    except Timeout:
        raise RelationError(
            f"Another run is writing {out}. Wait, or choose another --out."
        ) from None
    shutil.rmtree(folder)


def resumed(
    extractor: Extractor, documents: Iterable[Document | Fault], folder: Path, recipe: str
) -> Iterator[Extracted | Fault]:
    """Replays the journal for as long as it is of these documents, and then adds to it.

    `recipe` stands for the model and the options.
    """
    rest, count = iter(documents), 0
    (path := folder / "journal.jsonl").touch()
    with path.open("r+b") as journal:
        for document in rest:
            if (replayed := _replayed(journal, document, recipe)) is None:
                rest = chain([document], rest)
                break
            count += 1
            yield replayed
        if count:
            logger.info("Going on after %s.", counted(count, "document"))
        journal.truncate()
        keys: deque[str] = deque()

        def noted(document: Document | Fault) -> Document | Fault:
            keys.append(_key(document, recipe))
            return document

        for found in extractor.extract(map(noted, rest)):
            record = {"fault": found.message} if isinstance(found, Fault) else found.to_record()
            journal.write(json.dumps({"key": keys.popleft(), **record}).encode() + b"\n")
            journal.flush()
            yield found


def _replayed(
    journal: IO[bytes], document: Document | Fault, recipe: str
) -> Extracted | Fault | None:
    """None, with the line unread, if it is of another document or the kill cut it short."""
    before, line = journal.tell(), journal.readline()
    with suppress(ValueError, KeyError, TypeError):
        record = json.loads(line)
        if line.endswith(b"\n") and record["key"] == _key(document, recipe):
            if isinstance(document, Fault) or "fault" in record:
                return Fault(record["fault"])
            return Extracted.from_record(document.id, document.text, record)
    journal.seek(before)
    return None


def _key(document: Document | Fault, recipe: str) -> str:
    what = (
        [document]
        if isinstance(document, Fault)
        else [document.id, document.mentions, document.text]
    )
    return hashlib.sha256(ascii([recipe, *what]).encode()).hexdigest()
