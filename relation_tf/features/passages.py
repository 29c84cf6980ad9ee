"""Cuts a text down to the sentences around a pair, with its white space made regular.

A parser's answer shifts with every character that it sees. Cutting by rule, before parsing, keeps
the rest of a document and its layout from reaching the model.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from relation_tf.examples import ZERO_WIDTH_SPACES, Example
from relation_tf.sentences import (
    REACH_CHARACTERS,
    REACH_WORDS,
    is_plain_sentence,
    sentence_end,
    sentence_start,
)

Ranges = tuple[tuple[int, int], ...]

_SPACES = re.compile(r"\s+")


@dataclass(frozen=True)
class Passage:
    """The text that a model reads, and the stretches of it that the two spans cover."""

    text: str
    head: Ranges
    tail: Ranges


def passage_of(example: Example) -> Passage:
    text, head, tail = _regular(example)
    if is_plain_sentence(text) and text == " ".join(text.split()) and (head or tail):
        return Passage(text, head, tail)  # The same as below, only faster.
    pieces: list[str] = []
    moved: dict[tuple[int, int], tuple[int, int]] = {}
    for low, high in _windows(text, sorted({*head, *tail})):
        offset = sum(len(piece) + 1 for piece in pieces)
        for start, end in (*head, *tail):
            if low <= start < high:
                shifted = offset + len(_SPACES.sub(" ", text[low:start]))
                moved[start, end] = (shifted, shifted + len(_SPACES.sub(" ", text[start:end])))
        pieces.append(_SPACES.sub(" ", text[low:high]))
    return Passage(
        " ".join(pieces), tuple(moved[part] for part in head), tuple(moved[part] for part in tail)
    )


def windows_of(example: Example) -> list[tuple[int, int]]:
    """The stretches of the example's text that its passage is made of."""
    text, head, tail = _regular(example)
    return _windows(text, sorted({*head, *tail}))


def crowds(examples: Iterable[Example]) -> list[int]:
    """For each example, how many have its passage."""
    passages = [passage_of(example).text for example in examples]
    counts = Counter(passages)
    return [counts[passage] for passage in passages]


def _regular(example: Example) -> tuple[str, Ranges, Ranges]:
    text = example.text
    for space in ZERO_WIDTH_SPACES:
        text = text.replace(space, " ")
    head, tail = (
        tuple(_trimmed(text, start, end) for start, end in span.ranges)
        for span in (example.head, example.tail)
    )
    return text, head, tail


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """A range without white space at its edges, and no longer than the reach."""
    start = end - len(text[start:end].lstrip())
    mention = text[start:end].rstrip()
    if len(_SPACES.sub(" ", mention)) > REACH_CHARACTERS:
        mention = mention[:REACH_CHARACTERS].rstrip()
    return start, start + len(mention)


def _windows(text: str, ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The stretches to keep: each range's sentence, joined where little lies between them."""
    windows: list[tuple[int, int]] = []
    for start, end in ranges:
        low, high = sentence_start(text, start), sentence_end(text, end)
        if windows and _is_short(text[windows[-1][1] : low]):
            earlier = windows.pop()
            low, high = min(earlier[0], low), max(earlier[1], high)
        windows.append((low, high))
    return windows


def _is_short(gap: str) -> bool:
    """Whether the gap between two sentences is within the reach."""
    words = gap.split(maxsplit=REACH_WORDS)
    return len(words) <= REACH_WORDS and sum(map(len, words)) <= REACH_CHARACTERS
