"""The sources of mentions, and how their types become a model's."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from relation_tf.bundles.bundle import EXTRACTION
from relation_tf.bundles.predictor import Predictor
from relation_tf.errors import RelationError, excerpt, listed, unknown
from relation_tf.examples import Span
from relation_tf.extraction.reader import FILE, Reader, Rows
from relation_tf.extraction.syntax import DEFAULT_MODEL, Syntax
from relation_tf.extraction.tagger import Stretch, Tagger
from relation_tf.extraction.terms import Terms
from relation_tf.features import spacy_models
from relation_tf.features.piece_featurizer import PieceFeaturizer

logger = logging.getLogger(__name__)

SOURCES = ("tagger", "spacy", "terms", "noun_phrases", "events", "input")

Find = Callable[[str, Sequence[Stretch]], list[Span]]

_SYNONYMS = (
    {"person", "per", "people"},
    {"org", "organization", "organisation", "company"},
    {"gpe", "loc", "fac", "location", "place", "city", "country"},
    {"timex3", "timex", "date", "time"},
)


@dataclass
class Mentions:
    """With no `source`, a document's own mentions, or else those of the model's usual source."""

    predictor: Predictor
    source: str | None
    terms: Path | None
    spacy_model: str | None
    _warned: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        source = self.source and self.source.lower().replace("-", "_")
        if source is not None and source not in SOURCES:
            raise unknown("source of mentions", source, SOURCES)
        self.source = source or ("terms" if self.terms else None)
        if (self.source == "terms") != bool(self.terms):
            raise RelationError("A list of terms needs --terms FILE, and no other --mentions.")
        if self.source:
            _ = self.find  # What it lacks is said before any document is read.

    @cached_property
    def syntax(self) -> Syntax:
        return Syntax(spacy_models.find(self.spacy_model or DEFAULT_MODEL))

    @cached_property
    def find(self) -> Find:
        match self._chosen:
            case "tagger":
                return self._tagger.find
            case "terms" if self.terms:
                return Terms.read(self.terms, self._types).find
            case "spacy":
                return self._entities
            case "noun_phrases":
                return self.syntax.noun_phrases
            case "events":
                return self.syntax.events
        return lambda text, sentences: []

    def prepare(self, blocks: Sequence[tuple[str, Sequence[Stretch]]]) -> None:
        """For the texts and sentences that `find` will be given next."""
        if blocks and self._chosen == "tagger":
            self._tagger.prepare(blocks)

    @property
    def _chosen(self) -> str:
        return self.source or self.predictor.bundle.manifest.extraction.mentions

    def as_asked(self, span: Span) -> Span:
        """Under the model's name for its type, or with none if the model has no such type."""
        kind = self._own_type(span.type)
        if span.type and kind is None and self._types and span.type not in self._warned:
            self._warned.add(span.type)
            logger.warning(
                "The model has no type %s, so such mentions are paired with any. It has %s.",
                *(excerpt(span.type), listed([*self._types.values()])),
            )
        return span if kind == span.type else replace(span, type=kind)

    @cached_property
    def _types(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.predictor.bundle.manifest.extraction.types}

    def _own_type(self, kind: str | None) -> str | None:
        folded = (kind or "").casefold()
        names = [folded, *(name for same in _SYNONYMS if folded in same for name in sorted(same))]
        return next((self._types[name] for name in names if name in self._types), None)

    def _entities(self, text: str, sentences: Sequence[Stretch]) -> list[Span]:
        """Numbers, dates and the like count only for a model that has no types or has theirs."""
        entities = self.syntax.entities(text, sentences)
        shares_types = any(map(self._own_type, ("person", "org", "gpe", "date")))
        return [span for span in entities if not shares_types or self._own_type(span.type)]

    @cached_property
    def _tagger(self) -> Tagger:
        bundle, featurizer = self.predictor.bundle, self.predictor.featurizer
        if not (bundle.manifest.extraction.types and bundle.manifest.settings["tagger"]):
            raise RelationError(
                "The model has no tagger, which train fits to typed mentions. Choose other "
                "--mentions, or train again."
            )
        folder, reader = bundle.folder / EXTRACTION, None
        if isinstance(featurizer, PieceFeaturizer):
            from relation_tf.bundles.litert import Interpreters

            rows = Rows(featurizer.cutter, featurizer.layout.max_pieces)
            reader = Reader(rows, Interpreters(folder / FILE))
        return Tagger.load(folder, reader)
