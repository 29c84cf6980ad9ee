"""Puts a document's events in order, from temporal relations that may contradict each other."""

from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx

from relation_tf.corpora import jsonl
from relation_tf.examples import Span
from relation_tf.extraction.records import Extracted, ends_of
from relation_tf.labels import plain_label

_START, _END = 0, 1
_Point = tuple[Span, int]
# What each label says of the head's and the tail's two ends, in Allen's interval algebra.
_BEFORE, _INCLUDES = ((_END, "<", _START),), ((_START, "<", _START), (_END, ">", _END))
_MEANINGS = {
    **dict.fromkeys(("before", "ibefore"), _BEFORE),
    **dict.fromkeys(("includes", "during_inv", "contains"), _INCLUDES),
    **dict.fromkeys(
        ("simultaneous", "identity", "equal"), ((_START, "=", _START), (_END, "=", _END))
    ),
    "begins": ((_START, "=", _START), (_END, "<", _END)),
    "ends": ((_START, ">", _START), (_END, "=", _END)),
}
_TURNED = {
    **{"after": "before", "iafter": "before", "is_included": "includes", "during": "includes"},
    **{"begun_by": "begins", "ended_by": "ends"},
}


def write(documents: Iterable[Extracted]) -> Iterator[str]:
    return (jsonl.as_line(timeline_of(document)) for document in documents)


def timeline_of(document: Extracted) -> dict[str, Any]:
    """Relations are taken from the highest score down, and one that closes a cycle is dropped."""
    points, kept, dropped = nx.DiGraph(), list[object](), list[object]()
    for relation in sorted(document.relations, key=lambda each: -each.score):
        head, tail = ends_of(relation)
        label = plain_label(relation.predicted)
        one, other = (tail, head) if label in _TURNED else (head, tail)
        points.add_edges_from(((span, _START), (span, _END)) for span in (head, tail))
        added: list[tuple[_Point, _Point]] = []
        meaning = _MEANINGS.get(_TURNED.get(label, label), ())
        fits = all(_added(points, (one, a), sign, (other, b), added) for a, sign, b in meaning)
        if not fits:
            points.remove_edges_from(added)
        ends = {"head": head.to_record(), "tail": tail.to_record()}
        (kept if fits else dropped).append(
            {**ends, "predicted": relation.predicted, "score": relation.score}
        )
    moments = nx.condensation(points)
    depth = {
        at: rank for rank, level in enumerate(nx.topological_generations(moments)) for at in level
    }
    starts = {
        span: depth[moments.graph["mapping"][span, end]] for span, end in points if end == _START
    }
    ranks = {at: rank for rank, at in enumerate(sorted({*starts.values()}), start=1)}
    ordered = sorted(starts, key=lambda span: (starts[span], span.hull))
    events = [{**span.to_record(), "rank": ranks[starts[span]]} for span in ordered]
    return {"document": document.id, "events": events, "relations": kept, "dropped": dropped}


def _added(
    points: Any, one: _Point, sign: str, other: _Point, added: list[tuple[_Point, _Point]]
) -> bool:
    """An edge means "no later than", so points that reach each other are one moment."""
    one, other = (other, one) if sign == ">" else (one, other)
    is_later = nx.has_path(points, other, one)
    if is_later if sign != "=" else is_later != nx.has_path(points, one, other):
        return False
    edges = [(one, other), (other, one)][: 1 + (sign == "=")]
    added += (edge for edge in edges if not points.has_edge(*edge))
    points.add_edges_from(edges)
    return True
