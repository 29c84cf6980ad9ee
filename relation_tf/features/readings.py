"""What a model or a baseline reads of an example: words with marks, phrases and cues."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Protocol

from relation_tf.examples import Example
from relation_tf.features import spacy_models
from relation_tf.features.fields import TRIGGERS
from relation_tf.features.pairs import ParsedPair, parsed_pairs
from relation_tf.features.parses import Parser

PLACES = ("role", "head_distance", "tail_distance", "tag", "relation", "path")
"""The marks that say where a word stands: beside the pair, and in the parse."""


@dataclass(frozen=True, slots=True)
class Reading:
    words: list[str]
    """A blinded name is an empty word."""
    marks: list[tuple[str, ...]]
    """For each word, the values of the view's marks."""
    phrases: list[str]
    """Those that are read through their vectors, each in a place of its own."""
    cues: Mapping[str, str]
    """The values of the view's cues."""


class View(Protocol):
    """The settings that decide what is read, and the reading itself."""

    @property
    def marks(self) -> Sequence[str]: ...

    @property
    def cues(self) -> Sequence[str]: ...

    @property
    def fields(self) -> Collection[str]:
        """The fields and types that it reads where an example gives them."""

    def read(
        self, pair: ParsedPair, given: Mapping[str, str], lemma: Callable[[str], str]
    ) -> Reading: ...


def given_counts(examples: Sequence[Example], view: View) -> Counter[str]:
    """How many of the examples give each field and type that a view reads."""
    names = view.fields
    return Counter(name for example in examples for name in given_fields(example, names))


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
    lemma = partial(spacy_models.verb_lemma, parser.model)
    for example, pair in zip(examples, parsed_pairs(examples, parser), strict=True):
        yield view.read(pair, given_fields(example, given), lemma)


def places(pair: ParsedPair, positions: Sequence[int]) -> Iterator[tuple[str, ...]]:
    """The values of `PLACES` for the words that are kept. Distances count those words alone."""
    (head, tail), (first, last) = pair.spans, pair.hull
    kept = [[place for place, at in enumerate(positions) if at in span] for span in (head, tail)]
    for place, at in enumerate(positions):
        token, role = pair.parse[at], "head" * (at in head) + "tail" * (at in tail)
        role = role or ("before" if at < first else "after" if at > last else "between")
        to_head, to_tail = (
            band(place - min(max(place, span[0]), span[-1])) if span else "" for span in kept
        )
        path = "on" if at in pair.path else "by" if token.parent in pair.path else "off"
        path = "ancestor" if at in pair.shared[:1] else path
        yield role, to_head, to_tail, token.tag, token.relation, path


@lru_cache(maxsize=2**10)
def band(distance: int) -> str:
    """A distance, exact up to 4 and then in bands that double."""
    size = abs(distance)
    return f"{'-' * (distance < 0)}{size if size < 5 else min(64, 1 << (size - 1).bit_length())}"
