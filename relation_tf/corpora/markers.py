"""Text with its two spans marked inline: `<e1>Smoking</e1> causes <e2>cancer</e2>.`"""

import re

from relation_tf.errors import RelationError
from relation_tf.examples import Example, Span

MARKER = re.compile(r"</?e[12]>", re.IGNORECASE)
_MARKERS = ("<e1>", "</e1>", "<e2>", "</e2>")
_REMEDY = "Mark each span once, as in: <e1>Smoking</e1> causes <e2>cancer</e2>."


def parse_marked(marked: str) -> Example:
    """The example whose head is marked `e1` and whose tail is marked `e2`."""
    offsets: dict[str, int] = {}
    removed = 0
    for match in MARKER.finditer(marked):
        marker = match[0].lower()
        if marker in offsets:
            raise RelationError(f"the marker {marker} occurs twice. {_REMEDY}")
        offsets[marker] = match.start() - removed
        removed += len(marker)
    if missing := [marker for marker in _MARKERS if marker not in offsets]:
        raise RelationError(f"unmatched markers: the text lacks {' '.join(missing)}. {_REMEDY}")
    spans = []
    for name in ("e1", "e2"):
        start, end = offsets[f"<{name}>"], offsets[f"</{name}>"]
        if start >= end:
            raise RelationError(f"the span {name} is empty or closes before it opens. {_REMEDY}")
        spans.append(Span(start, end))
    return Example(MARKER.sub("", marked), spans[0], spans[1])


def mark(example: Example) -> str:
    """The reverse of `parse_marked`."""
    head, tail = example.head.ranges, example.tail.ranges
    if len(head) != 1 or len(tail) != 1 or MARKER.search(example.text):
        raise RelationError(
            "markers cannot show a discontinuous span, a creation time, or text that holds "
            "markers itself. Write JSON Lines instead."
        )
    # Where markers meet, spans close before others open, and the inner one closes first.
    places = []
    for name, (start, end), rank in (("e1", head[0], 1), ("e2", tail[0], 2)):
        places += [(start, 1, -end, rank, f"<{name}>"), (end, 0, -start, -rank, f"</{name}>")]
    marked = example.text
    for offset, *_, marker in sorted(places, reverse=True):
        marked = marked[:offset] + marker + marked[offset:]
    return marked
