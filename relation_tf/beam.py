"""`extract` as an Apache Beam transform. It needs `pip install relation-tf[beam]`."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from relation_tf.bundles import versions
from relation_tf.bundles.predictor import Predictor
from relation_tf.corpora.whole_documents import document_in
from relation_tf.documents import Document
from relation_tf.errors import RelationError, excerpt
from relation_tf.extraction.extractor import Extractor, Options
from relation_tf.extraction.records import Fault

logger = logging.getLogger(__name__)

_FAULTS = "faults"
_MOST_IN_A_BATCH = 256


class Extract(beam.PTransform):  # type: ignore[type-arg]
    """From texts, or documents as dicts, to `.relations` as records and `.faults` as messages.

    `model_dir` and `terms` must be at the same paths on every worker.
    """

    def __init__(
        self,
        model_dir: str | os.PathLike[str],
        *,
        mentions: str | None = None,
        terms: str | os.PathLike[str] | None = None,
        spacy_model: str | None = None,
        threshold: float | None = None,
    ) -> None:
        super().__init__()
        # Settled here, so that a version that lands during the job reaches no worker.
        self._version = versions.newest(Path(model_dir).expanduser()).absolute()
        listed = Path(terms).expanduser().absolute() if terms else None
        self._options = Options(mentions, listed, spacy_model, threshold)

    def expand(self, documents: Any) -> Any:
        batches = documents | beam.BatchElements(max_batch_size=_MOST_IN_A_BATCH)
        extracting = beam.ParDo(_Extracting(self._version, self._options))
        return batches | extracting.with_outputs(_FAULTS, main="relations")


class _Extracting(beam.DoFn):
    def __init__(self, version: Path, options: Options) -> None:
        self._version, self._options, self._shared = version, options, Shared()

    def setup(self) -> None:
        """A worker's threads share one model."""

        def load() -> Extractor:
            logger.info("Loading %s in process %d", self._version, os.getpid())
            return Extractor(Predictor.newest(self._version), self._options)

        self._extractor: Extractor = self._shared.acquire(load)

    def process(self, batch: Sequence[str | Mapping[str, Any]]) -> Iterator[Any]:
        for found in self._extractor.extract(map(_document, batch)):
            if isinstance(found, Fault):
                yield beam.pvalue.TaggedOutput(_FAULTS, found.message)
                continue
            for note in found.notes:
                logger.warning("%s: %s", found.id, note)
            yield from (relation.to_record() for relation in found.relations)


def _document(element: object) -> Document | Fault:
    try:
        return document_in(element)
    except RelationError as error:
        return Fault(f"{excerpt(element)}: {error}")
