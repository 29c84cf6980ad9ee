"""The TOML files that describe a search or a pipeline."""

import tomllib
from pathlib import Path
from typing import Any

from relation_tf.corpora.files import File
from relation_tf.errors import RelationError, excerpt


def read_table(path: Path) -> dict[str, Any]:
    text = "".join(line.rstrip("\r\n") + "\n" for line in File(str(path), path).lines())
    try:
        return with_lower_keys(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RelationError(
            f"{error}. Write it as TOML: words and paths in 'single quotes', true and false in "
            "lower case, and 0.1 for .1."
        ) from None


def with_lower_keys(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise RelationError(f"expected a table, under a [heading], not {excerpt(table)}.")
    named = {name.lower(): value for name, value in table.items()}
    if len(named) < len(table):
        raise RelationError("two keys differ only in letter case. Remove one.")
    return named
