"""The relations of many documents as one graph, in GraphML or for Neo4j's importer."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx

from relation_tf.corpora import delimited
from relation_tf.examples import Prediction, Span
from relation_tf.extraction.records import Extracted

MOST_EVIDENCE = 10
"""The sentences that an edge keeps: those with the highest scores."""

_NOT_IN_XML = re.compile("[\0-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")


def graph_of(documents: Iterable[Extracted]) -> Any:
    """A node is a concept id, or else a name whatever its case. An edge is a label between two."""
    spellings: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    edges: dict[tuple[tuple[str, str], tuple[str, str], str], dict[str, Any]] = {}

    def node(span: Span, text: str) -> tuple[str, str]:
        name = _one_line(span.mention(text))
        key = ("id", span.id) if span.id else ("name", name.casefold())
        spellings[key][name, _one_line(span.type or "")] += 1
        return key

    for relation in (each for document in documents for each in document.relations):
        example = relation.example
        ends = [node(span, example.text) for span in (example.head, example.tail)]
        head, tail = ends if relation.directed else sorted(ends)
        edge = edges.setdefault((head, tail, relation.predicted), {"count": 0, "best": []})
        edge["count"], edge["directed"] = edge["count"] + 1, relation.directed
        edge["best"] = sorted([*edge["best"], _evidence(relation)], key=lambda each: -each[0])
        del edge["best"][MOST_EVIDENCE:]
    graph, numbers = nx.MultiDiGraph(), {key: f"n{at}" for at, key in enumerate(spellings)}
    for key, counts in spellings.items():
        name, kind = counts.most_common(1)[0][0]
        concept = _one_line(key[1]) * (key[0] == "id")
        graph.add_node(numbers[key], name=name, type=kind, concept=concept, count=counts.total())
    for at, ((head, tail, label), edge) in enumerate(edges.items()):
        scores, sentences = zip(*edge.pop("best"), strict=True)
        shown = {"label": _one_line(label), "score": scores[0], "evidence": "\n".join(sentences)}
        graph.add_edge(numbers[head], numbers[tail], f"e{at}", **shown, **edge)
    return graph


def write_graphml(documents: Iterable[Extracted]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield from (
        f"{line}\n" for line in nx.generate_graphml(graph_of(documents), named_key_ids=True)
    )


def save_for_neo4j(documents: Iterable[Extracted], folder: Path) -> None:
    graph = graph_of(documents)
    nodes = [[":ID", "name", "type", "concept", "count:int", ":LABEL"]]
    nodes += ([key, *each.values(), "Entity"] for key, each in graph.nodes(data=True))
    edges = [[":START_ID", ":END_ID", ":TYPE", "count:int", "score:float", "evidence"]]
    edges += (
        # The importer refuses a line break in a field unless it is told otherwise.
        [head, tail, e["label"], e["count"], e["score"], e["evidence"].replace("\n", " | ")]
        for head, tail, e in graph.edges(data=True)
    )
    folder.mkdir()
    for name, rows in (("nodes.csv", nodes), ("relationships.csv", edges)):
        (folder / name).write_text("".join(delimited.write(rows, ",")), "utf-8", newline="")


def _evidence(relation: Prediction) -> tuple[float, str]:
    example = relation.example
    where = f"{example.document or 'text'}, {example.extra.get('offset', 0)}"
    return relation.score, _one_line(f"[{where}] {example.text}")


def _one_line(text: str) -> str:
    return " ".join(_NOT_IN_XML.sub(" ", text).split())
