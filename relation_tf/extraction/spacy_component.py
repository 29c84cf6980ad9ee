"""The spaCy component `relation_tf`, which fills `doc._.relations`.

spaCy imports this module whenever it loads a pipeline, so the model's own code loads on use.
"""

import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc

if TYPE_CHECKING:
    from relation_tf.extraction.extractor import Extractor

_MODEL = "model"

Doc.set_extension("relations", default=None, force=True)


class Relations:
    def __init__(self, model_dir: str | None, mentions: str | None, threshold: float | None):
        self.model_dir, self.mentions, self.threshold = model_dir, mentions, threshold

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        from relation_tf.documents import Document
        from relation_tf.examples import Span

        for part in batched(docs, batch_size, strict=False):
            documents = (
                Document(
                    doc.text,
                    [
                        Span(each.start_char, each.end_char, each.label_, each.kb_id_ or None)
                        for each in (doc.ents if self.mentions == "ents" else ())
                    ],
                )
                for doc in part
            )
            for doc, found in zip(part, self._extractor.each(documents), strict=True):
                doc._.relations = [relation.to_record() for relation in found.relations]
                yield doc

    def to_disk(self, path: str | Path, **_: Any) -> None:
        """Copies the model, so that the pipeline stands alone."""
        own, target = self._extractor.predictor.bundle.folder, Path(path) / _MODEL
        if own.resolve() != target.resolve():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(own, target)

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        self.model_dir = str(Path(path) / _MODEL)
        vars(self).pop("_extractor", None)
        return self

    @cached_property
    def _extractor(self) -> Extractor:
        from relation_tf.bundles.predictor import Predictor
        from relation_tf.errors import RelationError
        from relation_tf.extraction.extractor import Extractor, Options

        if self.model_dir is None:
            raise RelationError('Name the model: config={"model_dir": "savedmodels/mine"}')
        mentions = "input" if self.mentions == "ents" else self.mentions
        predictor = Predictor.newest(Path(self.model_dir).expanduser())
        return Extractor(predictor, Options(mentions, threshold=self.threshold))


@Language.factory(
    "relation_tf",
    default_config={"model_dir": None, "mentions": None, "threshold": None},
    assigns=["doc._.relations"],
)
def make(
    nlp: Language, name: str, model_dir: str | None, mentions: str | None, threshold: float | None
) -> Relations:
    return Relations(model_dir, mentions, threshold)
