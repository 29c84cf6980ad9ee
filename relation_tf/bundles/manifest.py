"""The manifest: what a bundle says about itself. Its fields are a stored format."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from relation_tf.bundles.order import Order
from relation_tf.errors import RelationError
from relation_tf.features.featurizers import Decoding
from relation_tf.labels import LabelSet

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Calibration:
    """The graph divides the logits by `temperature`, then adds the bias to the negative label's."""

    temperature: float = 1.0
    negative_bias: float = 0.0


@dataclass(frozen=True)
class DataSummary:
    fingerprint: str
    """SHA-256 of the training and validation examples, in any order."""
    training_examples: int
    validation_examples: int
    label_counts: dict[str, int]


@dataclass(frozen=True)
class Manifest:
    format_version: int
    model: str
    settings: dict[str, Any]
    seed: int
    featurizer: str
    labels: LabelSet
    order: Order
    decoding: Decoding
    calibration: Calibration
    metric: str
    data: DataSummary
    libraries: dict[str, str]
    resources: dict[str, str]
    scores: dict[str, Any]
    """The validation scores, as `evaluate --json` prints them."""
    files: dict[str, str]
    """The SHA-256 of every other file of the bundle."""

    def to_json(self) -> bytes:
        return TypeAdapter(Manifest).dump_json(self, indent=1)

    @classmethod
    def from_json(cls, text: bytes) -> Manifest:
        """Raises `RelationError` for a later format, and a plain `ValueError` for damage."""
        record = json.loads(text)
        version = record.get("format_version") if isinstance(record, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise RelationError(
                f"the bundle has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade relation-tf."
            )
        try:
            return TypeAdapter(cls).validate_python(record)
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
