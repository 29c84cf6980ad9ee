"""Where words and sentences end, by rule: it needs no parser, only the words nearby."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import regex

REACH_WORDS = 80
"""How far from a span its sentence may extend."""
REACH_CHARACTERS = 2000
"""The same bound in characters, for text without spaces."""

_WORD = re.compile(r"\S+")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
"""The scripts that put no space between words, for the `regex` library."""
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED}]")
_UNSPACED_STOP = re.compile(r"[。！？]+[」』”）]*+(?=[^\s。！？])")
_BEFORE_A_BULLET = re.compile(r"(?<=\S)[ \t\r]*+\n[ \t]*+[-*•–][ \t]")
# Korean has spaces, but joins its particles to the noun.
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}\p{{Hangul}}\ufe0f]]"
_INSIDE_A_WORD = regex.compile(rf"(?<={_LETTER}){_LETTER}", regex.V1)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\u2029|\f")
CLOSERS = "\"')]”’»"
STOPS = ".!?…。！？"
_MAY_END = re.compile(rf"[{STOPS}][{re.escape(CLOSERS)}]*\s|[\n\u2029\f]")
OPENERS = "\"'([“‘«"
INITIALS = re.compile(r"([^\W\d]\.)+|[^\W\d]{1,2}\.[^\W\d]\.")
ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof st mt jr sr rev gen col lt sgt capt sen rep gov inc ltd co corp bros dept "  # noqa: SIM905
    "univ vs etc cf al fig figs eq no nos vol pp approx ca sp spp ft "
    "jan feb apr aug sep sept oct nov dec".split()
)
FUNCTION_WORDS = frozenset(
    "a an the this that these those it its he she we they his her our their there in on at of to "  # noqa: SIM905
    "for from by with as and but or if when while after before however is was are were".split()
)


def is_plain_sentence(text: str) -> bool:
    """Whether a text is within the reach, and holds nothing that could end a sentence early."""
    short = len(text) <= REACH_CHARACTERS and len(text.split()) <= REACH_WORDS
    return short and not _MAY_END.search(text)


def sentence_start(text: str, start: int) -> int:
    """Where the sentence begins that holds the visible character at `start`."""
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


def sentence_end(text: str, end: int) -> int:
    """Where the sentence ends that holds the visible character before `end`."""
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


def sentence_ends_within(text: str, start: int, end: int) -> int:
    """How many sentences end from `start` to `end`, both included."""
    ends = _sentence_ends(text)
    return max(0, bisect_right(ends, end) - bisect_left(ends, start))


def sentences_of(text: str) -> list[tuple[int, int]]:
    """Stretches that cover a text. One longer than the reach is cut, at a space if it can be."""
    stretches = []
    for start, end in pairwise([0, *_sentence_ends(text), len(text)]):
        while end - start > REACH_CHARACTERS:
            low, high = start + REACH_CHARACTERS // 2, start + REACH_CHARACTERS
            cut = next((at for mark in "\n " if (at := text.rfind(mark, low, high)) > 0), high)
            stretches.append((start, cut))
            start = cut
        stretches.append((start, end))
    return stretches


def joined(passages: Sequence[str]) -> str:
    """With one character between: a space, or after a title with no full stop a paragraph's end."""
    ends = [" " if each.rstrip().endswith((*STOPS, *CLOSERS)) else "\u2029" for each in passages]
    return "".join(chain.from_iterable(zip(passages, ends, strict=True)))[:-1]


def words_in(text: str) -> int:
    """In a script without spaces, each character counts."""
    pieces = text.split() if text.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", text).split()
    return sum(any(map(str.isalnum, piece)) for piece in pieces)


def cuts_a_word(text: str, offset: int) -> bool:
    """In a script that separates its words, or between a letter and its combining mark."""
    return _INSIDE_A_WORD.match(text, offset) is not None


@lru_cache(maxsize=16)
def _sentence_ends(text: str) -> list[int]:
    ends = [match.end() for match in _UNSPACED_STOP.finditer(text)]
    if _MAY_END.search(text):
        ends += (match.start() for match in _BEFORE_A_BULLET.finditer(text))
        words = pairwise(_WORD.finditer(text))
        ends += [word.end() for word, following in words if _ends_sentence(word, following)]
    return sorted({*ends})


def _ends_sentence(word: re.Match[str], following: re.Match[str]) -> bool:
    """Whether a sentence ends between two neighbouring words."""
    if word[0][-1].isalnum() and word.string[word.end() : following.start()] == " ":
        return False  # Nearly always, and the rest is slow.
    last = word[0].rstrip(CLOSERS).lstrip(OPENERS).lower()
    first = following[0].lstrip(OPENERS)
    capital = first[:1].isupper()
    if last.endswith(".") and (last[:-1] in ABBREVIATIONS or INITIALS.fullmatch(last)):
        if capital and first.rstrip(",").lower() in FUNCTION_WORDS:
            return True
    elif last.endswith(tuple(STOPS)):
        return True
    # A heading has no full stop. A phrase that breaks off, as at a page's end, is no heading.
    breaks_off = last in FUNCTION_WORDS or last.endswith((",", ";"))
    blank_line = _BLANK_LINE.search(word.string, word.end(), following.start())
    return capital and not breaks_off and blank_line is not None
