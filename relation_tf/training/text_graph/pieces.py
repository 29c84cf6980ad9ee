"""`features.pieces` in the graph, for one passage. `spans` is [2, 2]: the head's, the tail's."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from relation_tf.features.pieces import OPENING, Cutter
from relation_tf.training.text_graph.characters import counts_before, places
from relation_tf.training.text_graph.wordpiece import WordPiece

Pieces = tuple[tf.Tensor, tf.Tensor]
"""Their numbers, and the spans."""

_FAR = 2**30


def cut(
    wordpiece: WordPiece, cutter: Cutter, codes: tf.Tensor, spans: tf.Tensor, inside: tf.Tensor
) -> Pieces:
    """The whole is compared with its start up to each offset, and up to the end of that word."""
    size, offsets = tf.size(codes), tf.reshape(spans, [-1])
    at = tf.range(size)
    later_space = tf.equal(codes, ord(" ")) & (at >= offsets[:, tf.newaxis])
    word_ends = tf.minimum(tf.reduce_min(tf.where(later_space, at, size), 1), size)
    ends = tf.concat([[size], offsets, word_ends], 0)
    texts = tf.strings.reduce_join(
        tf.where(at < ends[:, tf.newaxis], wordpiece.forms(codes), ""), 1
    )
    found, text = wordpiece.numbers(texts)
    firsts = tf.searchsorted(text, tf.range(10))
    counts = firsts[1:] - firsts[:-1]
    count, up_to_offset, up_to_word_end = counts[0], counts[1:5], counts[5:]
    whole, place = found[:count], tf.range(tf.size(found)) - tf.gather(firsts, text)
    differs = tf.not_equal(found, tf.gather(tf.concat([whole, [-1]], 0), tf.minimum(place, count)))
    first_to_differ = tf.math.unsorted_segment_min(tf.where(differs, place, _FAR), text, 9)
    same = tf.minimum(first_to_differ[1:5], up_to_offset)
    begun = tf.maximum(same + 1, tf.minimum(up_to_offset, up_to_word_end))
    begun = tf.where(tf.equal(same, up_to_offset), same, begun)
    start = same[::2] + 1  # After the opening piece.
    end = tf.minimum(tf.maximum(begun[1::2] + 1, start + 1), count + 2)
    numbers = tf.concat([[cutter.opening], whole, [cutter.closing]], 0)
    return numbers, tf.where(inside[:, tf.newaxis], tf.stack([start, end], 1), OPENING)


def within(numbers: tf.Tensor, spans: tf.Tensor, limit: int) -> Pieces:
    count, edges = tf.size(numbers), tf.reshape(spans - [0, 1], [4, 1])
    at = tf.range(count)
    distance = tf.reduce_min(tf.where(edges > 0, tf.abs(at - edges), _FAR), 0)
    distance = tf.where((at > 0) & (at < count - 1), distance, -1)
    _, nearest = tf.math.top_k(-distance, tf.minimum(limit, count))  # Of equals, the first.
    kept = tf.scatter_nd(nearest[:, tf.newaxis], tf.ones_like(nearest), [count]) > 0
    return tf.gather(numbers, places(kept)), tf.gather(counts_before(kept), spans)


def marked(numbers: tf.Tensor, spans: tf.Tensor, markers: Sequence[int], closing: int) -> Pieces:
    if not markers:
        return numbers, spans
    # In the order of `markers`: the two openers, then the two closers.
    closes, side = np.array([0, 0, 1, 1], np.int32), np.array([0, 1, 0, 1], np.int32)
    at, other = (tf.concat([spans[:, first], spans[:, 1 - first]], 0) for first in (0, 1))
    inside = tf.tile(spans[:, 0] > 0, [2])
    width = tf.cast(inside & (np.arange(4) < len(markers)), tf.int32)
    count = tf.size(numbers)
    rank = ((2 * at + 1 - closes) * (count + 1) - other) * 2 + np.where(closes, 1 - side, side)
    place = at + tf.reduce_sum(tf.where(rank < rank[:, tf.newaxis], width, 0), 1)
    moved = tf.range(count)
    moved += tf.reduce_sum(tf.where(at <= moved[:, tf.newaxis], width, 0), 1)
    size = count + tf.reduce_sum(width)
    written = tf.concat([numbers, width * [*markers, 0, 0][:4]], 0)
    numbers = tf.scatter_nd(tf.concat([moved, place * width], 0)[:, tf.newaxis], written, [size])
    edges = tf.where(inside, place + width * closes, closes)
    if len(markers) == 2 and markers[0] == closing:
        numbers = numbers[: tf.maximum(size - 1, tf.reduce_max(edges))]
    return numbers, tf.transpose(tf.reshape(edges, [2, 2]))
