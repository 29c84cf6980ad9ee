"""The manifest: what a bundle says about itself. Its fields are a stored format."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter

from relation_tf.bundles.order import Order
from relation_tf.bundles.threshold import Decide, decider
from relation_tf.corpora.negatives import Pairing, Purpose
from relation_tf.features.featurizers import Decoding
from relation_tf.labels import LabelSet
from relation_tf.reach import Reach
from relation_tf.storage import read_versioned

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Calibration:
    """The graph divides the logits by `temperature`, then adds the bias to the negative label's."""

    temperature: float = 1.0
    negative_bias: float = 0.0


@dataclass(frozen=True)
class Lite:
    """The LiteRT file, which `predict` runs in place of the SavedModel."""

    precision: Literal["int8", "float32"]
    int8_agreement: float
    """The share of the validation examples that int8 and float32 gave the same label."""


@dataclass(frozen=True)
class Extraction:
    """What `extract` does unless it is told otherwise."""

    mentions: str = "noun_phrases"
    threshold: float = 0.5
    types: tuple[str, ...] = ()
    """Those of the training mentions, if most have one."""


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
    reach: Reach
    """The types and distances of the relations that it was trained on."""
    extraction: Extraction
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
    lite: Lite | None = None

    def pairing(self, purpose: Purpose) -> Pairing:
        """How to read annotated documents for this model."""
        return Pairing(purpose, self.labels.negative or "", self.labels.inverses, self.reach)

    def decider(self, threshold: float | None) -> Decide:
        return decider(threshold, self.labels, self.order == "both")

    def to_json(self) -> bytes:
        return TypeAdapter(Manifest).dump_json(self, indent=1)

    @classmethod
    def from_json(cls, text: bytes) -> Manifest:
        return read_versioned(text, cls, FORMAT_VERSION, "bundle")
