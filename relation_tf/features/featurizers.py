"""What a featurizer is, and the table by which a bundle names its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal, Protocol

from relation_tf.examples import Example
from relation_tf.features.arrays import Arrays

Decoding = Literal["forward", "inverse", "both"]

INVERSE = "inverse_"
PREFIXES: dict[Decoding, tuple[str, ...]] = {
    "forward": ("",),
    "inverse": (INVERSE,),
    "both": ("", INVERSE),
}
"""The prefixes of the inputs that a decoding reads. `INVERSE` marks the swapped pair."""


class Featurizer(Protocol):
    name: ClassVar[str]

    @property
    def resources(self) -> dict[str, str]:
        """The version of each language resource that it reads but does not save."""

    def missing(self, example: Example) -> set[str]:
        """The fields and types that it read in most training examples, and this one lacks."""

    def unreadable(self, text: str) -> str | None:
        """Why its answer for a passage would be a guess, such as a script that it lacks."""

    def featurize(self, examples: Sequence[Example]) -> Arrays: ...

    def save(self, folder: Path) -> None: ...


FEATURIZERS = {
    "paths": "relation_tf.features.path_featurizer:PathFeaturizer",
    "readings": "relation_tf.features.reading_featurizer:ReadingFeaturizer",
    "pieces": "relation_tf.features.piece_featurizer:PieceFeaturizer",
}
"""Each class, by its `name`. Its `load` takes the folder and the resources that it gave."""


def inputs_for(decoding: Decoding, featurizer: Featurizer, examples: Sequence[Example]) -> Arrays:
    """The inputs of a bundle's graph. One call featurizes both orientations, from one parse."""
    prefixes = PREFIXES[decoding]
    oriented = [
        example.swapped() if prefix == INVERSE else example
        for prefix in prefixes
        for example in examples
    ]
    return featurizer.featurize(oriented).side_by_side(prefixes)
