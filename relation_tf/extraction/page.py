"""The relations of a run as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

from relation_tf.extraction.graph import graph_of
from relation_tf.extraction.records import Extracted, ends_of
from relation_tf.pages import rendered

MOST_NODES, MOST_DOCUMENTS, MOST_CHARACTERS = 60, 200, 50_000

_WIDTH, _HEIGHT, _MARGIN = 960, 620, 70


def write(documents: Iterable[Extracted]) -> Iterator[str]:
    shown: list[dict[str, Any]] = []
    totals = {"documents": 0, "relations": 0}

    def noted(document: Extracted) -> Extracted:
        totals["documents"] += 1
        totals["relations"] += len(document.relations)
        if len(shown) < MOST_DOCUMENTS:
            shown.append(_highlighted(document))
        return document

    graph = graph_of(map(noted, documents))
    size = {"width": _WIDTH, "height": _HEIGHT, "entities": len(graph)}
    yield rendered(
        "extraction", "page.html", documents=shown, totals=totals, **size, **_drawn(graph)
    )


def _highlighted(document: Extracted) -> dict[str, Any]:
    text = document.text[:MOST_CHARACTERS]
    relations = [each for each in document.relations if each.example.extra["offset"] < len(text)]
    related = {span.hull for each in relations for span in ends_of(each)}
    marks: dict[int, tuple[int, str, bool]] = {}
    for span in document.mentions:
        marks[span.hull[0]] = span.hull[1], span.type or "", span.hull in related
    stretches = []
    for start, following in pairwise(
        [*sorted({0, *(at for at in marks if at < len(text))}), len(text)]
    ):
        end, kind, is_related = marks.get(start, (start, "", False))
        end = min(end, following)
        stretches.append((text[start:end], kind, is_related, text[end:following]))
    is_cut = len(text) < len(document.text)
    return {"id": document.id, "stretches": stretches, "relations": relations, "is_cut": is_cut}


def _drawn(whole: Any) -> dict[str, Any]:
    """The largest groups of connected nodes, and of one too large its best connected."""
    groups = sorted(nx.weakly_connected_components(whole), key=lambda each: (-len(each), min(each)))
    ranked = [
        node for group in groups for node in sorted(group, key=lambda n: (-whole.degree(n), n))
    ]
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((node, whole.nodes[node]) for node in ranked[:MOST_NODES])
    graph.add_edges_from(
        each for each in whole.edges(data=True) if each[0] in graph and each[1] in graph
    )
    graph.remove_nodes_from([*nx.isolates(graph)])
    if not graph:
        return {"nodes": [], "edges": []}
    # Separate groups would drift apart without end, so they count as a few steps away.
    distances = {
        one: {other: steps.get(other, 4) for other in graph}
        for one, steps in nx.shortest_path_length(graph.to_undirected())
    }
    points = np.array([*nx.kamada_kawai_layout(graph, dist=distances).values()])
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    points = _MARGIN + points * (np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN)
    at = dict(zip(graph, points.round(1).tolist(), strict=True))
    types = sorted({kind for _, kind in graph.nodes(data="type")})
    nodes = [(*at[node], each, types.index(each["type"])) for node, each in graph.nodes(data=True)]
    edges = [
        (*at[head], *at[tail], each, sorted(graph[head][tail]).index(key))
        for head, tail, key, each in graph.edges(keys=True, data=True)
    ]
    return {"nodes": nodes, "edges": edges}
