"""The results of stages, each in a folder named by what went into it."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from relation_tf.storage import checksum, flush_folder

logger = logging.getLogger(__name__)

_KEPT = 3
"""The results of each stage that stay: those used last."""
_DONE = "done"


def key_of(*inputs: object) -> str:
    """A path stands for what it holds."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=_content).encode()).hexdigest()


def _content(path: Path) -> list[str]:
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    return [checksum(file) for file in files if file.is_file()]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logger.info("Waiting for another run that uses %s", path.parent)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@dataclass(frozen=True)
class Cache:
    """For one run, which holds the folder's lock."""

    folder: Path
    stages: dict[str, str] = field(default_factory=dict)
    """What became of each stage so far."""

    def result(
        self, stage: str, key: str, make: Callable[[Path], object], resumes: bool = False
    ) -> Path:
        """The folder that `make` fills, or filled before. Unless it `resumes`, it starts empty."""
        entry = self.folder / stage / key[:16]
        if (entry / _DONE).exists():
            self.mark("cached", stage)
        else:
            self.begin(stage)
            if not resumes:
                shutil.rmtree(entry, ignore_errors=True)
            entry.mkdir(parents=True, exist_ok=True)
            make(entry)
            flush_folder(entry)
            (entry / _DONE).touch()
            self.mark("ran", stage)
        os.utime(entry)
        for old in sorted(entry.parent.glob("[!.]*"), key=os.path.getmtime)[:-_KEPT]:
            with suppress(OSError):
                (old / _DONE).unlink(missing_ok=True)  # First, so that half of it never counts.
                shutil.rmtree(old)
        return entry

    def begin(self, stage: str) -> None:
        logger.info("Running %s", stage)
        self.mark("failed", stage)  # Until it ends.

    def mark(self, outcome: str, *stages: str) -> None:
        self.stages.update(dict.fromkeys(stages, outcome))
