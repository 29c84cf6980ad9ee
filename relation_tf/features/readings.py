"""What the feature CNN and the baselines read of an example: words with marks, and cues."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise

from relation_tf.examples import Example
from relation_tf.features import spacy_models
from relation_tf.features.fields import TRIGGERS, ParsedPair, derived
from relation_tf.features.parses import Parser
from relation_tf.features.passages import passage_of
from relation_tf.features.paths import ends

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
MARKS = ("word", "sign", "role", "head_distance", "tail_distance", "tag", "relation", "path")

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
class View:
    """The settings that decide what is read."""

    group: int
    blind: bool
    positions: bool
    characters: int

    @property
    def marks(self) -> Sequence[str]:
        return MARKS if self.positions else MARKS[:1]

    def given_in(self, examples: Sequence[Example]) -> Counter[str]:
        """How many of the examples give each field and type that this view reads."""
        read = {*GROUPS[self.group], *(() if self.group else CUES)}
        return Counter(name for example in examples for name in given_fields(example, read))


@dataclass(frozen=True, slots=True)
class Reading:
    words: list[str]
    """A blinded name is an empty word."""
    marks: list[tuple[str, ...]]
    """For each word, the values of the view's marks."""
    cues: Mapping[str, str]
    """The values of `CUES`, for group 0."""


def given_fields(example: Example, names: Collection[str]) -> dict[str, str]:
    """A blank is a missing value. But beside a verb, a blank trigger says that there is none."""
    given = {name: value.strip() for name, value in example.given.items() if name in names}
    return {
        name: value
        for name, value in given.items()
        if value or (name in TRIGGERS and example.fields.get("verb", "").strip())
    }


def readings(
    examples: Sequence[Example], view: View, given: Collection[str], parser: Parser
) -> Iterator[Reading]:
    """An example's own fields count if they are named in `given`. The rest are derived."""
    passages = [passage_of(example) for example in examples]
    parses = parser.parse(passage.text for passage in passages)
    lemma = partial(spacy_models.verb_lemma, parser.model)
    for example, passage in zip(examples, passages, strict=True):
        pair = ParsedPair(passage, parses[passage.text])
        own = given_fields(example, given)
        names = {
            side: " ".join(passage.text[start:end] for start, end in span)
            for side, span in (("head", passage.head), ("tail", passage.tail))
        }
        fields = {**derived(pair, lemma), **own, **names}
        yield _reading(pair, fields, view, bool(own))


def _reading(pair: ParsedPair, fields: Mapping[str, str], view: View, given: bool) -> Reading:
    row: list[tuple[str, ...]] = []  # A word, then its marks.
    for name in GROUPS[view.group]:
        if name == "sentence":
            row += _sentence(pair, view)
        else:
            words = _WORD.findall(fields.get(name, ""))[:_LONGEST]
            row += [(word, word.lower(), _sign(word), name, "", "", "", "", "") for word in words]
    if view.characters:
        row = row[: _within([word for word, *_ in row], view.characters)]
    row = ends(row, _LONGEST)
    marks = [each[1 : 1 + len(view.marks)] for each in row]
    return Reading(
        [each[0] for each in row], marks, {} if view.group else _cues(pair, fields, given)
    )


def _sentence(pair: ParsedPair, view: View) -> list[tuple[str, ...]]:
    head, tail = pair.spans
    first, last = min(head + tail, default=0), max(head + tail, default=0)
    positions = list(range(len(pair.parse)))
    if not view.group:
        listed = _other_items(pair)
        positions = [at for at in positions if at not in listed]
        start, end = bisect_left(positions, first), bisect_right(positions, last)
        positions = positions[max(0, start - _MARGIN) : end + _MARGIN]
    if view.blind:  # One token stands for a whole name.
        hidden = {*head, *tail} - {lineage[0] for lineage in pair.lineages if lineage}
        positions = [at for at in positions if at not in hidden]
    places = [[place for place, at in enumerate(positions) if at in span] for span in (head, tail)]
    row: list[tuple[str, ...]] = []
    for place, at in enumerate(positions):
        role = "head" * (at in head) + "tail" * (at in tail)
        word, token = "" if role and view.blind else pair.words[at], pair.parse[at]
        role = role or ("before" if at < first else "after" if at > last else "between")
        to_head, to_tail = (
            _band(place - min(max(place, span[0]), span[-1])) if span else "" for span in places
        )
        path = "on" if at in pair.path else "by" if token.parent in pair.path else "off"
        path = "ancestor" if at in pair.shared[:1] else path
        row.append(
            (
                word,
                word.lower(),
                _sign(word),
                role,
                to_head,
                to_tail,
                token.tag,
                token.relation,
                path,
            )
        )
    return row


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
        "distance": _band(tail[0] - head[0]) if head and tail else "",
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


@lru_cache(maxsize=2**10)
def _band(distance: int) -> str:
    """A distance, exact up to 4 and then in bands that double."""
    size = abs(distance)
    return f"{'-' * (distance < 0)}{size if size < 5 else min(64, 1 << (size - 1).bit_length())}"
