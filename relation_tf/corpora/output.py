"""Writes examples or predictions in a format, to a file or not."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relation_tf.corpora import formats, listing, memo
from relation_tf.corpora.sources import Source
from relation_tf.documents import Document
from relation_tf.errors import RelationError
from relation_tf.storage import replaced_whole

_STANDARD_INPUT = 0
_BY_SUFFIX = ("csv", "tsv", "xlsx", "xls", "ods", "gz", "html", "graphml")
"""The endings of `--out` that name a format, or that JSON Lines must not get."""


@dataclass(frozen=True)
class Output:
    writer: formats.Writer
    path: Path | None

    @classmethod
    def checked(
        cls,
        name: str | None,
        out: listing.Name | None,
        source: Source | None,
        writers: Mapping[str, formats.Writer] = formats.WRITERS,
    ) -> Output:
        """Refuses, before any slow work, an unknown format or a path that would lose data."""
        suffix = Path(out or "").suffix.lower().removeprefix(".")
        name = name or (suffix if suffix in _BY_SUFFIX else "jsonl")
        writer = formats.named(name, writers)
        if out is None or out == "-":
            if writer.text is None:
                kind = "folder" if writer.makes_folder else "file"
                raise RelationError(f"{name} cannot be printed. Name a {kind} with --out.")
            return cls(writer, None)
        path = _checked_folder(out) if writer.makes_folder else checked_path(out, source, "--out")
        return cls(writer, path)

    def text(self, items: Iterable[Any], negative: str | None = None) -> Iterator[bytes]:
        assert self.writer.text
        # Half a character, in a key that only travels along, goes back to its JSON escape.
        for piece in self.writer.text(self._taken(items, negative)):
            yield piece.encode(errors="backslashreplace")

    def save(
        self, items: Iterable[Any], negative: str | None = None, staged_in: Path | None = None
    ) -> None:
        """Whole or not at all. A tool shows no arrow for a pair with the `negative` label."""
        assert self.path
        with replaced_whole(self.path, staged_in) as path:
            if self.writer.save:
                self.writer.save(self._taken(items, negative), path)
            else:
                with path.open("wb") as file:
                    file.writelines(self.text(items, negative))

    def _taken(self, items: Iterable[memo.Item], negative: str | None) -> Iterator[memo.Item]:
        if self.writer.takes_documents:
            return memo.documents_of(items, negative)
        return (each for each in items if not isinstance(each, Document))


def checked_path(out: listing.Name, source: Source | None, flag: str) -> Path:
    path = Path(out).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise RelationError(f"Cannot write to {path}. Name a file in a folder that exists.")
    inputs = listing.paths_of(source.name) if path.is_file() and source else []
    if any(os.path.samefile(path, file or _STANDARD_INPUT) for file in inputs):
        raise RelationError(f"{path} is also the input. Choose another {flag}.")
    return path


def _checked_folder(out: listing.Name) -> Path:
    path = Path(out).expanduser()
    if not path.parent.is_dir():
        raise RelationError(f"Cannot write to {path}. Name a new folder inside one that exists.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise RelationError(f"{path} is not empty, and may hold annotations. Name a new folder.")
    return path
