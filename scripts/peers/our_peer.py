"""A relation-tf bundle, behind the peers' interface."""

from pathlib import Path
from typing import Any

import relation_tf


class Peer:
    CHOICES = (None,)

    def __init__(self, folder: Path, choice: None) -> None:
        self.model = relation_tf.load(folder)

    def predict(self, records: list[dict[str, Any]]) -> list[str]:
        return [each.predicted for each in self.model.predict(records)]
