"""Writes examples or predictions in a format, to a file or not."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from relation_tf.corpora import formats, sources
from relation_tf.errors import RelationError
from relation_tf.examples import Example, Prediction
from relation_tf.storage import write_whole

_STANDARD_INPUT = 0


@dataclass(frozen=True)
class Output:
    writer: formats.Writer
    path: Path | None

    @classmethod
    def checked(
        cls, name: str, out: str | os.PathLike[str] | None, source: sources.Source | None
    ) -> Output:
        """Refuses, before any slow work, an unknown format or a path that would lose data."""
        path = None if out in (None, "-") else checked_path(out or "", source, "--out")
        return cls(formats.writer(name), path)

    def write(self, records: Iterable[Example | Prediction]) -> str:
        """Gives the text, and saves it whole or not at all."""
        # Half a character, in a key that only travels along, goes back to its JSON escape.
        data = "".join(self.writer(records)).encode(errors="backslashreplace")
        if self.path:
            save(self.path, data)
        return data.decode()


def checked_path(out: str | os.PathLike[str], source: sources.Source | None, flag: str) -> Path:
    path = Path(out).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise RelationError(f"Cannot write to {path}. Name a file in a folder that exists.")
    inputs = sources.files_of(source) if path.is_file() and source else []
    if any(os.path.samefile(path, file or _STANDARD_INPUT) for file in inputs):
        raise RelationError(f"{path} is also the input. Choose another {flag}.")
    return path


def save(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A pipe or a device.
    else:
        write_whole(path, data)
