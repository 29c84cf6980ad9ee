"""Reads word2vec's text or binary format, or GloVe's, compressed or not."""

import codecs
import logging
import re
from array import array
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from relation_tf.errors import RelationError, excerpt
from relation_tf.features.vectors import Vectors, of_words

logger = logging.getLogger(__name__)

_HEADER = re.compile(rb"(\d+)\s+(\d+)")
_TEXT_ROW = re.compile(rb"(\S+(\s+[-+.\deE]+)+)?")


def read(path: Path) -> Vectors:
    from smart_open.compression import compression_wrapper

    logger.info("Reading word vectors from %s", path)
    try:
        with path.expanduser().open("rb") as raw, compression_wrapper(raw, "rb") as file:
            first, second = file.readline(2**20).strip(), file.readline(2**20).strip()
            file.seek(0)
            is_binary = _HEADER.fullmatch(first) and not _TEXT_ROW.fullmatch(second)
            words, table = _read_binary(file) if is_binary else _read_text(file)
        if not table.size or not np.isfinite(table).all():
            raise RelationError("it holds no vectors, or values that are not finite")
    except (OSError, ValueError, EOFError, MemoryError, OverflowError) as error:
        ours = isinstance(error, RelationError)
        cause = error if ours else getattr(error, "strerror", None) or excerpt(str(error))
        raise RelationError(
            f"Cannot read word vectors from {path}: {cause}. Name a whole word2vec file (text or "
            "binary) or GloVe file. Save a gensim model with save_word2vec_format first."
        ) from None
    return of_words(words, table)


def _read_binary(file: IO[bytes]) -> tuple[list[str], NDArray[np.float32]]:
    """After the header, each word is followed by a space and its values as 32-bit floats."""
    count, width = map(int, file.readline().split())
    words: list[str] = []
    values = bytearray()
    while len(words) < count:
        word = b"".join(takewhile(b" ".__ne__, iter(lambda: file.read(1), b"")))
        values += file.read(4 * width)
        if not word or len(values) < 4 * width * (len(words) + 1):
            raise RelationError(f"it ends after {len(words)} of its {count} words")
        words.append(word.lstrip(b"\n").decode(errors="replace"))
    return words, np.frombuffer(values, "<f4").reshape(count, width)


def _read_text(lines: Iterable[bytes]) -> tuple[list[str], NDArray[np.float32]]:
    words: list[str] = []
    values, count, width = array("f"), 0, 0
    for number, raw in enumerate(lines, start=1):
        line = raw.removeprefix(codecs.BOM_UTF8).strip()
        if not width and (header := _HEADER.fullmatch(line)):
            count, width = map(int, header.groups())
        elif line:
            width = width or max(1, len(line.split()) - 1)
            word, *numbers = line.rsplit(maxsplit=width)
            try:
                values.extend(map(float, numbers))
            except ValueError:
                numbers = []
            if len(numbers) != width:
                raise RelationError(f"line {number} is not a word and {width} numbers")
            words.append(word.decode(errors="replace"))
    if len(words) < count:
        raise RelationError(f"it ends after {len(words)} of its {count} words")
    return words, np.frombuffer(values, np.float32).reshape(len(words), width)
