"""`features.passages` and `sentences` in the graph, for one text."""

import re
from dataclasses import dataclass

import tensorflow as tf

from relation_tf import sentences
from relation_tf.examples import ZERO_WIDTH_SPACES
from relation_tf.sentences import REACH_CHARACTERS, REACH_WORDS
from relation_tf.training.text_graph import characters
from relation_tf.training.text_graph.characters import among, any_word, counts_before, places

_LETTER = r"[^\W\d]"
_IS_LETTER = re.compile(_LETTER).match


@dataclass(frozen=True)
class _Words:
    starts: tf.Tensor
    ends: tf.Tensor
    sentences: tf.Tensor
    """The number of each word's sentence."""


def passage(codes: tf.Tensor, spans: tf.Tensor, inside: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """The passage's code points, the spans in it, and whether they were sound.

    `spans` is [2, 2], the head's offsets and the tail's. `inside` is false for a creation time.
    """
    size = tf.size(codes)
    sound = (spans[:, 0] >= 0) & (spans[:, 1] <= size)
    spans = tf.clip_by_value(spans, 0, size)
    codes = tf.concat([codes, [ord(" "), ord("x")]], 0)  # So that every search below finds a word.
    spaces = [*filter(str.isspace, characters.in_use()), *ZERO_WIDTH_SPACES]
    visible = ~among(codes, spaces)
    seen, shown = counts_before(visible), places(visible)
    sound &= tf.gather(seen, spans[:, 0]) < tf.gather(seen, spans[:, 1])

    def trimmed_end(end: tf.Tensor) -> tf.Tensor:
        return tf.gather(shown, tf.maximum(tf.gather(seen, end) - 1, 0)) + 1

    start, end = tf.gather(shown, tf.gather(seen, spans[:, 0])), trimmed_end(spans[:, 1])
    follows = tf.pad(visible, [(1, 0)])[:-1]
    regular = counts_before(visible | follows)  # With each run of white space as one.
    too_long = tf.gather(regular, end) - tf.gather(regular, start) > REACH_CHARACTERS
    end = tf.where(too_long, trimmed_end(tf.minimum(start + REACH_CHARACTERS, size)), end)

    words = _words(codes, visible, follows)
    low, high = _sentence_start(words, start), _sentence_end(words, end)
    at = tf.range(size + 2)
    each = (at >= low[:, tf.newaxis]) & (at < high[:, tf.newaxis]) & inside[:, tf.newaxis]
    gap = (at >= tf.reduce_min(high)) & (at < tf.reduce_max(low)) & tf.reduce_all(inside)
    in_gap = gap & visible
    is_short = (tf.size(places(in_gap)) <= REACH_CHARACTERS) & (
        tf.size(places(in_gap & ~tf.pad(in_gap, [(1, 0)])[:-1])) <= REACH_WORDS
    )
    kept = (tf.reduce_any(each, 0) | (gap & is_short)) & visible & (at < size)
    with_spaces = kept | tf.pad(kept, [(1, 0)])[:-1]
    moved = tf.gather(counts_before(with_spaces), tf.stack([start, end], axis=1))
    codes = tf.gather(tf.where(kept, codes, ord(" ")), places(with_spaces))
    return codes, moved, tf.reduce_all(sound | ~inside)


def _words(codes: tf.Tensor, visible: tf.Tensor, follows: tf.Tensor) -> _Words:
    starts = places(visible & ~follows)
    ends = places(visible & ~tf.pad(visible, [(0, 1)])[1:]) + 1
    written = characters.strings(tf.gather(codes, places(visible)), counts_before(ends - starts))
    breaks = counts_before(among(codes, "\n")) + 2 * counts_before(among(codes, "\u2029\f"))
    blank_line = tf.gather(breaks, starts[1:]) - tf.gather(breaks, ends[:-1]) >= 2
    return _Words(starts, ends, counts_before(_ends_sentence(written, blank_line)))


def _ends_sentence(words: tf.Tensor, blank_line: tf.Tensor) -> tf.Tensor:
    """For each word but the last."""
    matches, replaced = tf.strings.regex_full_match, tf.strings.regex_replace
    opened = replaced(words, f"^{characters.one_of(sentences.OPENERS)}+", "")
    lower = tf.strings.lower(opened, "utf-8")
    last = replaced(lower[:-1], f"{characters.one_of(sentences.CLOSERS)}+$", "")
    capital = matches(opened[1:], f"{characters.those_that(str.isupper)}.*")
    function_word = any_word(sentences.FUNCTION_WORDS)
    initials = sentences.INITIALS.pattern.replace(_LETTER, characters.those_that(_IS_LETTER))
    shortened = matches(last, rf"{any_word(sentences.ABBREVIATIONS)}\.|{initials}")
    stopped = tf.where(
        shortened,
        capital & matches(lower[1:], f"{function_word},*"),
        matches(last, f".*{characters.one_of(sentences.STOPS)}"),
    )
    return stopped | (capital & blank_line & ~matches(last, f"{function_word}|.*[,;]"))


def _sentence_start(words: _Words, start: tf.Tensor) -> tf.Tensor:
    word = tf.searchsorted(words.starts, start, side="right") - 1
    within = start - tf.gather(words.starts, word)
    before = counts_before(words.ends - words.starts)
    limits = [
        word - REACH_WORDS + tf.minimum(within, 1),
        tf.searchsorted(words.sentences, tf.gather(words.sentences, word)),
        tf.searchsorted(before, tf.gather(before, word) + within - REACH_CHARACTERS),
    ]
    first = tf.gather(words.starts, tf.minimum(tf.reduce_max(limits, 0), word))
    return tf.where(within > REACH_CHARACTERS, start - REACH_CHARACTERS, first)


def _sentence_end(words: _Words, end: tf.Tensor) -> tf.Tensor:
    word = tf.searchsorted(words.ends, end)
    beyond = tf.gather(words.ends, word) - end
    through = tf.cumsum(words.ends - words.starts)
    limits = [
        word + REACH_WORDS,
        tf.searchsorted(words.sentences, tf.gather(words.sentences, word), side="right") - 1,
        tf.searchsorted(through, tf.gather(through, word) - beyond + REACH_CHARACTERS, "right") - 1,
    ]
    last = tf.gather(words.ends, tf.maximum(tf.reduce_min(limits, 0), word))
    return tf.where(beyond > REACH_CHARACTERS, end + REACH_CHARACTERS, last)
