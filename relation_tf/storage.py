"""Where the package keeps things on disk, and how it writes a folder whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The user's cache of corpora, language resources and parses."""
    chosen = os.environ.get("RELATION_TF_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("relation-tf")


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder to build in and then rename. What is left of it afterwards is removed."""
    # Not `tempfile`: its folders are private, and a model server often runs as another user.
    folder = parent / f".staging-{uuid.uuid4().hex}"
    try:
        folder.mkdir(parents=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
