"""The formats that `extract` writes. Those that need NetworkX load it on use."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pkgutil import resolve_name
from typing import Any

from relation_tf.corpora import delimited, jsonl
from relation_tf.corpora.formats import Writer
from relation_tf.examples import Prediction
from relation_tf.extraction.records import Extracted

_HEADINGS = (
    *("document", "head", "predicted", "tail", "score", "directed", "text", "offset"),
    *(f"{side}_{key}" for side in ("head", "tail") for key in ("start", "end", "type", "id")),
)


def _relations(documents: Iterable[Extracted]) -> Iterator[Prediction]:
    return (relation for document in documents for relation in document.relations)


def _write_csv(documents: Iterable[Extracted]) -> Iterator[str]:
    yield "\ufeff"
    yield from delimited.write(chain([_HEADINGS], map(_row, _relations(documents))), ",")


def _row(relation: Prediction) -> list[object]:
    example = relation.example
    spans = example.head, example.tail
    head, tail = (span.mention(example.text) for span in spans)
    return [
        *(example.document, head, relation.predicted, tail, relation.score, relation.directed),
        *(example.text, example.extra["offset"]),
        *(value for span in spans for value in (span.start, span.end, span.type, span.id)),
    ]


def _on_use(name: str) -> Callable[..., Any]:
    return lambda *arguments: resolve_name(f"relation_tf.extraction.{name}")(*arguments)


WRITERS = {
    "jsonl": Writer(lambda documents: jsonl.write(_relations(documents))),
    "csv": Writer(_write_csv),
    "graphml": Writer(_on_use("graph:write_graphml")),
    "neo4j": Writer(save=_on_use("graph:save_for_neo4j"), makes_folder=True),
    "html": Writer(_on_use("page:write")),
    "timeline": Writer(_on_use("timeline:write")),
}
