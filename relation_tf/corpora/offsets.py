"""Offsets as other tools count them, checked against the words that a file gives for them."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import regex

from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Span, check_within
from relation_tf.sentences import cuts_a_word
from relation_tf.values import checked_range

Ranges = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Counting:
    """A way to count: the pattern of a unit of text, and how much one adds to an offset."""

    unit: str = "."
    width: Callable[[str], int] = lambda unit: 1
    start: int = 0

    def positions(self, text: str) -> dict[int, int]:
        """The position in `text` of each offset that falls between two units."""
        units = regex.findall(self.unit, text, regex.DOTALL)
        offsets = accumulate(map(self.width, units), initial=self.start)
        return dict(zip(offsets, accumulate(map(len, units), initial=0), strict=True))


CODE_POINTS = Counting()
UTF_16 = Counting(width=lambda character: 1 + (character > "\uffff"))
USUAL = (
    CODE_POINTS,
    UTF_16,
    Counting(r"\X"),  # Graphemes, as where accents were split off after it was annotated.
    Counting(r"\r\n|."),  # Line ends became CRLF since,
    Counting(width=lambda character: 1 + (character == "\n")),  # or were CRLF then,
    Counting(r"(?<![ \t])[ \t]*+\r?\n|."),  # or gained spaces.
)


@dataclass(frozen=True)
class Claim:
    """A mention as a file gives it. `details` are those of its `Span`."""

    place: str
    ranges: Sequence[tuple[Any, Any]]
    words: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)


def spans_of(
    text: str, claims: Sequence[Claim], countings: Sequence[Counting] = USUAL
) -> list[Span]:
    """Under the counting that selects the claims' words, and else cuts the fewest words.

    Of equally good ones the first is taken, and one counting holds for all the claims.
    """
    stated = []
    for claim in claims:
        with located(claim.place):
            stated.append([checked_range(*each) for each in claim.ranges])
    tried = []
    for counting in countings:
        placed = stated if counting is CODE_POINTS else _moved(stated, counting.positions(text))
        faults = [_faults(text, *each) for each in zip(claims, placed, strict=True)]
        tried.append((sum(wrong for wrong, _ in faults), sum(cut for _, cut in faults), placed))
        if tried[-1][:2] == (0, 0):
            break
    placed = min(tried, key=lambda each: each[:2])[2]
    spans = []
    for claim, written, ranges in zip(claims, stated, placed, strict=True):
        with located(claim.place):
            if _faults(text, claim, ranges)[0]:
                raise _mismatch(text, claim, ranges or written)
            spans.append(Span.over(ranges, **claim.details))
            check_within(spans[-1], text)
    return spans


def same_words(one: str, other: str) -> bool:
    """Files give a mention's words with other spacing, case or composition."""
    return one == other or _bare(one) == _bare(other)


def _bare(words: str) -> str:
    # Label Studio writes a line break in a mention as a backslash and an n.
    return "".join(unicodedata.normalize("NFC", words.replace("\\n", " ")).casefold().split())


def _moved(stated: Sequence[Ranges], positions: Mapping[int, int]) -> list[list[tuple[int, int]]]:
    """No ranges for a mention that has an offset inside a unit or past the text."""
    return [
        [(positions[start], positions[end]) for start, end in ranges]
        if all(offset in positions for each in ranges for offset in each)
        else []
        for ranges in stated
    ]


def _selected(text: str, ranges: Ranges) -> str:
    return " ".join(text[start:end] for start, end in ranges)


def _faults(text: str, claim: Claim, ranges: Ranges) -> tuple[bool, int]:
    """Whether the ranges are wrong, and without words to go by, how many edges look odd."""
    if not ranges or max(end for _, end in ranges) > len(text):
        return True, 0
    if claim.words:
        return not same_words(_selected(text, ranges), claim.words), 0
    return False, sum(
        cuts_a_word(text, start) + cuts_a_word(text, end) + text[start].isspace()
        for start, end in ranges
    )


def _mismatch(text: str, claim: Claim, ranges: Ranges) -> RelationError:
    remedy = "Count characters from 0, with end exclusive, and keep the text as it was annotated."
    if claim.words:
        found = excerpt(_selected(text, ranges))
        return RelationError(f"its offsets select {found}, not {excerpt(claim.words)}. {remedy}")
    return RelationError(
        f"the span from {ranges[0][0]} to {ranges[-1][1]} is outside the text, which has "
        f"{len(text)} characters. {remedy}"
    )
