"""The live version's extractor, made when it is first asked."""

import threading
from collections.abc import Sequence
from functools import lru_cache

from relation_tf.bundles.predictor import Predictor
from relation_tf.documents import Document
from relation_tf.extraction.extractor import Extractor, Options
from relation_tf.extraction.records import Extracted
from relation_tf.serving.batcher import Work


class Extractors:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: Extractor | None = None
        self.work = lru_cache(maxsize=64)(self._work)
        """The same for a threshold, so that the batcher joins such requests."""

    def _work(self, threshold: float | None) -> Work:
        def extract(predictor: Predictor, documents: Sequence[Document]) -> list[Extracted]:
            with self._lock:
                if self._latest is None or self._latest.predictor is not predictor:
                    self._latest = Extractor(predictor, Options())
                extractor = self._latest.with_threshold(threshold)
            return extractor.each(documents)

        return extract
