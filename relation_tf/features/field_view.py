"""What the feature CNN reads: a sentence with its names blinded, or PKDE4J's fields."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from relation_tf.features.fields import TRIGGERS, derived
from relation_tf.features.pairs import ParsedPair
from relation_tf.features.paths import ends
from relation_tf.features.readings import PLACES, Reading, band, places

_GROUP_3 = (
    *("head", "head_type", "head_context", "tail", "tail_type", "tail_context"),
    *("negation", "voice", "verb", "relation", "context_level", "verb_phrase"),
)
GROUPS = {
    0: ("sentence",),
    1: ("head", "tail", "verb"),
    2: ("head", "tail", "negation", "voice", "verb", "relation"),
    3: _GROUP_3,
    4: (*_GROUP_3, "sentence"),
    5: ("sentence",),
}
"""What the convolutions read. Groups 1 to 5 are the paper's, and group 0 also has cues."""

PHRASES = ("verb", *TRIGGERS)
"""The cues that are read through their words' vectors."""
_SIGNED = (*PHRASES, "head", "tail")
CUES = (
    *("negation", "voice", "head_type", "tail_type", "verb", *TRIGGERS),
    *(f"{name}_sign" for name in _SIGNED),
    *("distance", "same_name", "given"),
)
MARKS = ("word", "sign", *PLACES)

_LONGEST = 96
_MARGIN = 10
_WORD = re.compile(r"\w+|[^\w\s]")
_DOWN = re.compile(
    r"\b(inhibit|suppress|repress|block|reduc|decreas|down-?regulat|attenuat|impair|antagoni|"
    r"knock|silenc|deplet|delet|deficien|loss|lack|absen|low|prevent|abolish|abrogat|disrupt|"
    r"inactivat|diminish|ablat|alleviat|ameliorat|protect|degrad|dysfunct|defect|declin|revers)"
)
_UP = re.compile(
    r"\b(increas|up-?regulat|over-?express|activat|induc|enhanc|promot|stimulat|elevat|high|"
    r"accumulat|augment|potentiat|agonis|excess|amplif|accelerat|facilitat|trigger|rais|gain)"
)


@dataclass(frozen=True)
class FieldView:
    group: int
    blind: bool
    positions: bool
    characters: int

    @property
    def marks(self) -> Sequence[str]:
        return MARKS if self.positions else MARKS[:1]

    @property
    def cues(self) -> Sequence[str]:
        return () if self.group else CUES

    @property
    def fields(self) -> Collection[str]:
        return {*GROUPS[self.group], *self.cues}

    def read(
        self, pair: ParsedPair, given: Mapping[str, str], lemma: Callable[[str], str]
    ) -> Reading:
        head, tail = pair.mentions
        fields = {**derived(pair, lemma), **given, "head": head, "tail": tail}
        row: list[tuple[str, ...]] = []  # A word, then its marks.
        for name in GROUPS[self.group]:
            if name == "sentence":
                row += _sentence(pair, self)
            else:
                words = _WORD.findall(fields.get(name, ""))[:_LONGEST]
                row += [_marked(word, (name, "", "", "", "", "")) for word in words]
        if self.characters:
            row = row[: _within([word for word, *_ in row], self.characters)]
        row = ends(row, _LONGEST)
        marks = [each[1 : 1 + len(self.marks)] for each in row]
        cues = _cues(pair, fields, bool(given)) if self.cues else {}
        phrases = [cues[name] for name in PHRASES if cues]
        return Reading([each[0] for each in row], marks, phrases, cues)


def _sentence(pair: ParsedPair, view: FieldView) -> list[tuple[str, ...]]:
    first, last = pair.hull
    positions = list(range(len(pair.parse)))
    if not view.group:
        listed = _other_items(pair)
        positions = [at for at in positions if at not in listed]
        start, end = bisect_left(positions, first), bisect_right(positions, last)
        positions = positions[max(0, start - _MARGIN) : end + _MARGIN]
    blinded = {*pair.spans[0], *pair.spans[1]} if view.blind else set()
    # One token stands for a whole name.
    hidden = blinded - {lineage[0] for lineage in pair.lineages if lineage}
    positions = [at for at in positions if at not in hidden]
    return [
        _marked("" if at in blinded else pair.words[at], place)
        for at, place in zip(positions, places(pair, positions), strict=True)
    ]


def _marked(word: str, place: tuple[str, ...]) -> tuple[str, ...]:
    return word, word.lower(), _sign(word), *place


def _other_items(pair: ParsedPair) -> set[int]:
    """The short items of a list, as of drugs, that hold neither span. They only add distance."""
    spans = {*pair.spans[0], *pair.spans[1]}
    commas = [at for at, word in enumerate(pair.words) if word == ","]
    found: set[int] = set()
    for start, end in pairwise(commas):
        item = pair.parse[start:end]
        if (
            len(item) <= 4
            and spans.isdisjoint(range(start, end))
            and any(token.relation in ("conj", "appos") for token in item)
            and not any(token.tag.startswith("V") for token in item)
        ):
            found.update(range(start, end))
    return found


def _cues(pair: ParsedPair, fields: Mapping[str, str], given: bool) -> dict[str, str]:
    cues = {name: fields.get(name, "").lower() for name in (*CUES, *_SIGNED)}
    head, tail = pair.spans
    return {
        **{name: cues[name] for name in CUES},
        **{f"{name}_sign": _sign(cues[name]) for name in _SIGNED},
        "distance": band(tail[0] - head[0]) if head and tail else "",
        "same_name": str(cues["head"] == cues["tail"]),
        "given": str(given),
    }


def _within(words: list[str], characters: int) -> int:
    """How many of the words fit in a text of that length."""
    return " ".join(words)[:characters].count(" ") + 1


@lru_cache(maxsize=2**16)
def _sign(phrase: str) -> str:
    """Whether a phrase speaks of less or more. Opposites have nearly the same word vector."""
    return "down" if _DOWN.search(phrase.lower()) else "up" if _UP.search(phrase.lower()) else ""
