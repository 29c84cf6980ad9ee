"""A trained model, and the calls that load one."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import batched
from pathlib import Path
from typing import IO, Any, TypedDict, Unpack

from relation_tf.api.arguments import PathName, path_of
from relation_tf.bundles.manifest import Manifest
from relation_tf.bundles.predictor import Predictor
from relation_tf.bundles.threshold import checked_threshold
from relation_tf.corpora import output, sources
from relation_tf.corpora.data import (
    Data,
    Item,
    all_examples,
    annotated_texts,
    examples_of,
    source_of,
)
from relation_tf.corpora.sources import Source
from relation_tf.corpora.whole_documents import document_in
from relation_tf.errors import RelationError, excerpt, unknown
from relation_tf.evaluation import explanations, scores
from relation_tf.evaluation.end_to_end import EndToEnd, score_extraction
from relation_tf.evaluation.explanations import Explanation
from relation_tf.evaluation.metrics import checked_metric
from relation_tf.evaluation.scores import Scores
from relation_tf.examples import Example, Prediction
from relation_tf.extraction import run
from relation_tf.extraction.extractor import Extractor, Options
from relation_tf.extraction.run import Summary
from relation_tf.storage import write_whole

Raw = str | Mapping[str, Any]


class Choices(TypedDict, total=False):
    """The options of extraction, as its flags."""

    mentions: str | None
    terms: PathName | None
    spacy_model: str | None
    threshold: float | None


@dataclass(frozen=True, repr=False)
class Model:
    """A trained model: one version of a bundle, loaded."""

    _predictor: Predictor

    def __repr__(self) -> str:
        return f"<relation_tf.Model {self.manifest.model} at {str(self.path)!r}>"

    @property
    def path(self) -> Path:
        """The folder of this version."""
        return self._predictor.bundle.folder

    @property
    def manifest(self) -> Manifest:
        """Its settings, labels, validation scores and more."""
        return self._predictor.bundle.manifest

    def predict(
        self, examples: Item | Iterable[Item], *, threshold: float | None = None
    ) -> list[Prediction]:
        """A prediction for each example, native record or marked text, in order."""
        decide = self.manifest.decider(threshold)
        return [*map(decide, self._predictor.predict(examples_of(examples)))]

    def predict_from(
        self, source: Source | PathName, *, threshold: float | None = None
    ) -> Iterator[Prediction]:
        """The predictions for a source of any size, as they are made."""
        decide = self.manifest.decider(threshold)
        items = sources.stream(Source.of(source), self.manifest.pairing("predict"))
        examples = (each for each in items if isinstance(each, Example))
        return map(decide, self._predictor.stream(batched(examples, sources.AHEAD, strict=False)))

    def explain(self, examples: Item | Iterable[Item]) -> list[Explanation]:
        """Each prediction, with how much each word that the model read weighs for it."""
        return explanations.explain(self._predictor, examples_of(examples))

    def evaluate(
        self,
        data: Data,
        *,
        metric: str | None = None,
        threshold: float | None = None,
        against: Model | PathName | None = None,
        report: PathName | None = None,
    ) -> Scores:
        """Scores labelled data, and tests the difference from the model `against`.

        The headline is the metric of training, unless one is named. `report` is an HTML file.
        """
        path = None if report is None else path_of(report, "report")
        page = path and output.checked_path(path, source_of(data), "--report")
        metric = checked_metric(metric or self.manifest.metric)
        examples = all_examples(data, self.manifest.pairing("learn"))
        rival = None if against is None else loaded(against, "against")._predictor
        predictions, found = scores.score_bundle(
            self._predictor, examples, metric, rival, threshold
        )
        if page:
            from relation_tf.evaluation.report import report as written

            name = "/".join(self.path.absolute().parts[-2:])
            write_whole(page, written(name, self.manifest, predictions, found, threshold))
        return found

    def extract(
        self, documents: Raw | Iterable[Raw], **options: Unpack[Choices]
    ) -> list[Prediction]:
        """The relations that a text states, or each of several texts or documents as dicts."""
        if isinstance(documents, str | Mapping) or not isinstance(documents, Iterable):
            given = [document_in(documents)]
        else:
            numbered = enumerate(map(document_in, documents), start=1)
            given = [replace(each, id=each.id or str(number)) for number, each in numbered]
        found = self._extractor(_options(options)).each(given)
        return [relation for each in found for relation in each.relations]

    def extract_to(
        self,
        source: Source | PathName,
        out: PathName | IO[bytes],
        to: str | None = None,
        **options: Unpack[Choices],
    ) -> Summary:
        """Writes the relations of a source of any size, and passes over a bad document."""
        path, stream = (
            (path_of(out, "out"), None) if isinstance(out, str | os.PathLike) else (None, out)
        )
        if isinstance(stream, io.TextIOBase) or not (path or hasattr(stream, "writelines")):
            raise RelationError(f"out is {excerpt(out)}. Give a path or a binary stream.")
        source = Source.of(source)
        written, chosen = run.checked_output(to, path, source), _options(options)
        return run.run(self._extractor(chosen), chosen, source, written, stream)

    def evaluate_extraction(self, data: Data, **options: Unpack[Choices]) -> EndToEnd:
        """Scores what `extract` finds in the bare texts of labelled data."""
        extractor = self._extractor(_options(options))
        return score_extraction(extractor, annotated_texts(data, self.manifest.pairing("learn")))

    def _extractor(self, options: Options) -> Extractor:
        """Kept, since a tagger or a parser is slow to load; a list of terms may have changed."""
        return Extractor(self._predictor, options) if options.terms else self._kept(options)

    @cached_property
    def _kept(self) -> Callable[[Options], Extractor]:
        return lru_cache(maxsize=4)(partial(Extractor, self._predictor))


def _options(chosen: Choices) -> Options:
    for name in chosen.keys() - Choices.__optional_keys__:
        raise unknown("option", name, Choices.__optional_keys__)
    for name in ("mentions", "spacy_model"):
        if not isinstance(value := chosen.get(name), str | None):
            raise RelationError(
                f"{name} is {excerpt(value)}. Give a name. A document's dict has its mentions."
            )
    checked_threshold(chosen.get("threshold"))
    terms = path_of(path, "terms") if (path := chosen.get("terms")) else None
    return Options(
        chosen.get("mentions"), terms, chosen.get("spacy_model"), chosen.get("threshold")
    )


def load(model_dir: PathName, *, tf_serving: str | None = None) -> Model:
    """The newest version under a folder, or the version that the path names.

    With `tf_serving`, its graph runs in the TF Serving at HOST:PORT, or HOST:PORT/NAME.
    """
    return Model(Predictor.newest(path_of(model_dir, "model_dir"), tf_serving))


def loaded(model: Model | PathName, name: str) -> Model:
    if not isinstance(model, Model | str | os.PathLike):
        raise RelationError(f"{name} is {excerpt(model)}. Give one model or its folder.")
    return model if isinstance(model, Model) else load(model)


def serve(
    model_dir: PathName, *, host: str = "127.0.0.1", port: int = 8000, tf_serving: str | None = None
) -> None:
    """Answers HTTP requests with the newest version under a folder, until it is interrupted."""
    from relation_tf.serving import server

    server.serve(path_of(model_dir, "model_dir"), host, port, tf_serving)
