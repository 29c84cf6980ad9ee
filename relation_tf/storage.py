"""Where the package keeps things on disk, and how it writes them whole and reads them back."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from relation_tf.errors import RelationError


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


@contextmanager
def replaced_whole(path: Path, staged_in: Path | None = None) -> Iterator[Path]:
    """A path to write, which then replaces `path` in one step. A crash leaves the old one."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A pipe or a device.
        return
    target = path.resolve()
    with staging_folder(staged_in or target.parent) as staging:
        yield (new := staging / "new")
        if target.exists():
            new.chmod(target.stat().st_mode)
        new.replace(target)


def write_whole(path: Path, data: bytes) -> None:
    with replaced_whole(path) as new:
        new.write_bytes(data)


def flush_folder(folder: Path) -> None:
    """Puts its files on the disk, so that a power cut after a rename leaves none empty."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_versioned[Record](text: bytes, kind: type[Record], latest: int, name: str) -> Record:
    """Reads a stored record. A later format is a `RelationError`, and damage a `ValueError`."""
    from pydantic import TypeAdapter, ValidationError

    record = json.loads(text)
    version = record.get("format_version") if isinstance(record, dict) else None
    if isinstance(version, int) and version > latest:
        raise RelationError(
            f"the {name} has format version {version}, and this release reads up to {latest}. "
            "Upgrade relation-tf."
        )
    try:
        return TypeAdapter(kind).validate_python(record)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
