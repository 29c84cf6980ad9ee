"""From documents to the relations that they state."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

from relation_tf.bundles.bundle import EXTRACTION
from relation_tf.bundles.predictor import Predictor
from relation_tf.bundles.threshold import Decide, decider
from relation_tf.documents import Document
from relation_tf.errors import RelationError
from relation_tf.examples import Example, Prediction, Span
from relation_tf.extraction.candidates import Candidate, Search
from relation_tf.extraction.mentions import Mentions
from relation_tf.extraction.records import Extracted, Fault
from relation_tf.extraction.sieve import Sieve
from relation_tf.extraction.syntax import DEFAULT_MODEL, Syntax
from relation_tf.features import spacy_models
from relation_tf.labels import runs_backwards

_PAIRS_AT_ONCE = 4096
_DOCUMENTS_AT_ONCE, _CHARACTERS_AT_ONCE = 1024, 200_000


@dataclass(frozen=True)
class Options:
    mentions: str | None = None
    terms: Path | None = None
    spacy_model: str | None = None
    threshold: float | None = None


@dataclass
class _Open:
    """A document whose pairs are not all answered."""

    search: Search
    best: dict[frozenset[object], Prediction]

    def extracted(self) -> Extracted:
        document, found, notes = self.search.document, self.search.found, self.search.notes
        return Extracted(document.id, document.text, found, [*self.best.values()], notes)


class Extractor:
    def __init__(self, predictor: Predictor, options: Options) -> None:
        manifest = predictor.bundle.manifest
        self.predictor, self._labels = predictor, manifest.labels.for_extraction()
        if self._labels.negative is None:
            raise RelationError(
                "The model has no negative label, so it would relate every pair of mentions. Train "
                "it on annotated documents, from which negatives are made, or add unrelated pairs "
                "with the label no_relation; if a label means that, name it with --negative_label."
            )
        self._decide = self._decider(options.threshold)
        self.mentions = Mentions(predictor, options.mentions, options.terms, options.spacy_model)
        self._sieve = self._loaded_sieve()

    def with_threshold(self, threshold: float | None) -> Extractor:
        """It shares this one's tagger."""
        other = copy(self)
        other._decide = self._decider(threshold)
        return other

    def _decider(self, threshold: float | None) -> Decide:
        manifest = self.predictor.bundle.manifest
        chosen = manifest.extraction.threshold if threshold is None else threshold
        return decider(chosen, self._labels, manifest.order == "both")

    def extract(self, documents: Iterable[Document | Fault]) -> Iterator[Extracted | Fault]:
        """One for each, in order. The pairs of several short documents are asked together."""
        for part in _parts(documents):
            opened = [*map(self._opened, part)]
            sound = [each for each in opened if isinstance(each, _Open)]
            self.mentions.prepare([block for each in sound for block in each.search.first_block])
            pairs = ((each, candidate) for each in sound for candidate in each.search.candidates())
            for asked in batched(pairs, _PAIRS_AT_ONCE, strict=False):
                self._answer(asked)
            yield from (each.extracted() if isinstance(each, _Open) else each for each in opened)

    def each(self, documents: Iterable[Document]) -> list[Extracted]:
        """For a caller that wants a bad document to be an error."""
        found = []
        for each in self.extract(documents):
            if isinstance(each, Fault):
                raise RelationError(each.message)
            found.append(each)
        return found

    def _loaded_sieve(self) -> tuple[Sieve, Syntax] | None:
        if (sieve := Sieve.load(self.predictor.bundle.folder / EXTRACTION)) is None:
            return None
        if self.mentions.spacy_model in (None, DEFAULT_MODEL):
            return sieve, self.mentions.syntax  # Which has the parses already.
        return sieve, Syntax(spacy_models.find(DEFAULT_MODEL))

    def _opened(self, document: Document | Fault) -> _Open | Fault:
        if isinstance(document, Fault):
            return document
        try:
            return _Open(Search(document, self.mentions, self._sieve), {})
        except RelationError as error:
            return Fault(f"{document.id}: {error}" if document.id else str(error))

    def _answer(self, asked: Sequence[tuple[_Open, Candidate]]) -> None:
        answers = self.predictor.answers([candidate.example for _, candidate in asked])
        for (opened, candidate), answer in zip(asked, map(self._decide, answers), strict=True):
            pair = frozenset((candidate.head.ranges, candidate.tail.ranges))
            rival = opened.best.get(pair)
            is_likelier = rival is None or answer.score > rival.score
            if is_likelier and answer.predicted != self._labels.negative:
                opened.best[pair] = self._relation(answer, candidate, opened.search.document)

    def _relation(self, answer: Prediction, candidate: Candidate, document: Document) -> Prediction:
        """With its words and its place. `X(e2,e1)` is turned round, so the head is always first."""
        text, inverses = answer.example.text, self._labels.inverses

        def worded(span: Span) -> Span:
            moved = span.moved(-candidate.offset)
            return replace(moved, extra={**span.extra, "text": moved.mention(text)})

        head, tail = worded(candidate.head), worded(candidate.tail)
        if runs_backwards(answer.predicted):
            head, tail = tail, head
            scores = {name: answer.scores[inverses.get(name, name)] for name in answer.scores}
            answer = replace(answer, predicted=inverses[answer.predicted], scores=scores)
        elif inverses.get(answer.predicted) == answer.predicted:
            answer = replace(answer, directed=False)
        example = Example(
            text, head, tail, document=document.id, extra={"offset": candidate.offset}
        )
        return replace(answer, example=example)


def _parts(documents: Iterable[Document | Fault]) -> Iterator[list[Document | Fault]]:
    part, size = [], 0
    for document in documents:
        part.append(document)
        size += len(document.text) if isinstance(document, Document) else 0
        if len(part) == _DOCUMENTS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            yield part
            part, size = [], 0
    yield part
