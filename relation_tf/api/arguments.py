"""Checks of what a caller passes."""

import os
from collections.abc import Mapping
from pathlib import Path

from relation_tf.corpora.negatives import Pairing, Purpose
from relation_tf.errors import RelationError, excerpt
from relation_tf.labels import parse_inverses

PathName = str | os.PathLike[str]
Inverses = str | Mapping[str, str]


def path_of(value: PathName, name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise RelationError(f"{name} is {excerpt(value)}. Give a path.")
    return Path(value).expanduser()


def pairing_for(purpose: Purpose, negative_label: str | None, inverse: Inverses) -> Pairing:
    inverses = parse_inverses(inverse) if isinstance(inverse, str) else inverse
    return Pairing(purpose, negative_label, inverses)
