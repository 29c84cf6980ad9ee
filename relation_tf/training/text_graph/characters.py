"""Sets of characters, for TensorFlow's regular expressions."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, groupby

import numpy as np
import tensorflow as tf

_SURROGATES = range(0xD800, 0xE000)


@cache
def in_use() -> str:
    """The code points of every block that Unicode has filled, but for the private planes."""
    blocks = range(_SURROGATES.start), range(_SURROGATES.stop, 0x33480), range(0xE0000, 0xE01F0)
    return "".join(map(chr, chain(*blocks)))


def one_of(characters: Iterable[str]) -> str:
    """A class of characters in RE2, whose own classes differ from Python's."""
    numbered = enumerate(sorted(set(map(ord, characters))))
    runs = ([code for _, code in run] for _, run in groupby(numbered, lambda at: at[1] - at[0]))
    return "[" + "".join(rf"\x{{{run[0]:x}}}-\x{{{run[-1]:x}}}" for run in runs) + "]"


@cache
def those_that(test: Callable[[str], object]) -> str:
    return one_of(filter(test, in_use()))


def any_word(words: Iterable[str]) -> str:
    return f"({'|'.join(sorted(map(re.escape, words)))})"


def among(codes: tf.Tensor, characters: Iterable[str]) -> tf.Tensor:
    """For each code point, whether it is one of a few characters."""
    listed = [ord(character) for character in characters]
    flags = np.isin(np.arange(max(listed) + 2), listed)
    return tf.gather(flags, tf.minimum(codes, len(flags) - 1))


def strings(codes: tf.Tensor, edges: tf.Tensor) -> tf.Tensor:
    """The text between each two neighbouring edges, which run from 0 to the last code point."""
    return tf.raw_ops.UnicodeEncode(input_values=codes, input_splits=edges, output_encoding="UTF-8")


def counts_before(values: tf.Tensor) -> tf.Tensor:
    """The sum of the values before each place, and then of all."""
    return tf.pad(tf.cumsum(tf.cast(values, tf.int32)), [(1, 0)])


def places(chosen: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(chosen), [-1]), tf.int32)
