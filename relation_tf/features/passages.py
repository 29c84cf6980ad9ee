"""Cuts a text down to the sentences around a pair, with its white space made regular.

A parser's answer shifts with every character that it sees. Cutting by rule, before parsing, keeps
the rest of a document and its layout from reaching the model.
"""

import re
from dataclasses import dataclass

from relation_tf.examples import ZERO_WIDTH_SPACES, Example

Ranges = tuple[tuple[int, int], ...]

REACH_WORDS = 80
"""How far from a span its sentence may extend, and the longest gap kept between two sentences."""
REACH_CHARACTERS = 2000
"""The same bound in characters, for text without spaces. It also bounds a span itself."""

_WORD = re.compile(r"\S+")
_SPACES = re.compile(r"\s+")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\u2029|\f")
_CLOSERS = "\"')]”’»"
_OPENERS = "\"'([“‘«"
_INITIALS = re.compile(r"([^\W\d]\.)+|[^\W\d]{1,2}\.[^\W\d]\.")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof st mt jr sr rev gen col lt sgt capt sen rep gov inc ltd co corp bros dept "  # noqa: SIM905
    "univ vs etc cf al fig figs eq no nos vol pp approx ca sp spp ft "
    "jan feb apr aug sep sept oct nov dec".split()
)
_FUNCTION_WORDS = frozenset(
    "a an the this that these those it its he she we they his her our their there in on at of to "  # noqa: SIM905
    "for from by with as and but or if when while after before however is was are were".split()
)


@dataclass(frozen=True)
class Passage:
    """The text that a model reads, and the stretches of it that the two spans cover."""

    text: str
    head: Ranges
    tail: Ranges


def passage_of(example: Example) -> Passage:
    text = example.text
    for space in ZERO_WIDTH_SPACES:
        text = text.replace(space, " ")
    head, tail = (
        tuple(_trimmed(text, start, end) for start, end in span.ranges)
        for span in (example.head, example.tail)
    )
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
        low, high = _sentence_start(text, start), _sentence_end(text, end)
        if windows and _is_short(text[windows[-1][1] : low]):
            earlier = windows.pop()
            low, high = min(earlier[0], low), max(earlier[1], high)
        windows.append((low, high))
    return windows


def _is_short(gap: str) -> bool:
    words = gap.split(maxsplit=REACH_WORDS)
    return len(words) <= REACH_WORDS and sum(map(len, words)) <= REACH_CHARACTERS


def _sentence_start(text: str, start: int) -> int:
    first = _WORD.match(text, start)
    assert first is not None
    before = text[:start].rsplit(maxsplit=REACH_WORDS)
    floor = len(before[0]) if len(before) > REACH_WORDS else 0
    *earlier, word = _WORD.finditer(text, floor, first.end())
    budget = REACH_CHARACTERS - (start - word.start())
    if budget < 0:
        return start - REACH_CHARACTERS
    for previous in reversed(earlier):
        budget -= len(previous[0])
        if budget < 0 or _ends_sentence(previous, word):
            break
        word = previous
    return word.start()


def _sentence_end(text: str, end: int) -> int:
    # From the start of the span's last word, since all of that word may be an abbreviation.
    last = text[max(0, end - REACH_CHARACTERS) : end].rsplit(maxsplit=1)[-1]
    later = _WORD.finditer(text, end - len(last))
    word = next(later)
    budget = REACH_CHARACTERS - (word.end() - end)
    if budget < 0:
        return end + REACH_CHARACTERS
    for _, following in zip(range(REACH_WORDS), later, strict=False):
        budget -= len(following[0])
        if budget < 0 or _ends_sentence(word, following):
            break
        word = following
    return word.end()


def _ends_sentence(word: re.Match[str], following: re.Match[str]) -> bool:
    """Whether a sentence ends between two neighbouring words."""
    if word[0][-1].isalnum() and word.string[word.end() : following.start()] == " ":
        return False  # Nearly always, and the rest is slow.
    last = word[0].rstrip(_CLOSERS).lstrip(_OPENERS).lower()
    first = following[0].lstrip(_OPENERS)
    capital = first[:1].isupper()
    if last.endswith(".") and (last[:-1] in _ABBREVIATIONS or _INITIALS.fullmatch(last)):
        if capital and first.rstrip(",").lower() in _FUNCTION_WORDS:
            return True
    elif last.endswith((".", "!", "?", "…", "。", "！", "？")):
        return True
    # A heading has no full stop. A phrase that breaks off, as at a page's end, is no heading.
    breaks_off = last in _FUNCTION_WORDS or last.endswith((",", ";"))
    blank_line = _BLANK_LINE.search(word.string, word.end(), following.start())
    return capital and not breaks_off and blank_line is not None
