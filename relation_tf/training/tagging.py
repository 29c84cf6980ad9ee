"""Fits the mention tagger to the typed mentions of the training data."""

import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pycrfsuite

from relation_tf.documents import Document
from relation_tf.examples import Example, Span
from relation_tf.extraction.tagger import EDGE, OFFSETS, Tagger, features, tokens_of
from relation_tf.sentences import sentences_of

_MOST_TYPES = 30
_MOST_TOKENS = 300_000
_FITTING = {"c1": 0.01, "c2": 0.2, "max_iterations": 50, "feature.possible_transitions": True}
_ONE_PAIR = 0.9
"""If this share of the texts has just two mentions, the others were probably not marked."""
UNKNOWN = -1


@dataclass(frozen=True)
class Sentence:
    words: Sequence[str]
    tags: Sequence[int]


def tagged_sentences(
    examples: Sequence[Example], unpaired: Sequence[Document]
) -> tuple[list[Sentence], list[str]]:
    """With the types; nothing unless most mentions have one. `unpaired` texts gave no pair."""
    marked: dict[str, set[Span]] = defaultdict(set)
    whole = {each.source for each in examples if each.source}.union(unpaired)
    for example in examples:
        if not example.source:
            marked[example.text].update(
                span for span in (example.head, example.tail) if span.ranges
            )
    counts = [len({span.ranges for span in spans}) for spans in marked.values()]
    is_partial = not whole and counts.count(2) >= _ONE_PAIR * len(counts)
    for document in sorted(whole, key=lambda each: each.text):
        marked[document.text].update(document.mentions)
    kinds = Counter(span.type for spans in marked.values() for span in spans)
    if kinds.pop(None, 0) >= kinds.total():
        return [], []
    spellings: dict[str, str] = {}
    for kind, _ in sorted(kinds.items(), key=lambda each: (-each[1], each[0])):
        spellings.setdefault(str(kind).casefold(), str(kind))
    types, complete = [*spellings.values()][:_MOST_TYPES], {each.text for each in whole}
    sentences = _sample(
        sentence
        for text, spans in marked.items()
        for sentence in _tagged(text, spans, types)
        if text in complete or any(sentence.tags)
    )
    return _completed(sentences, types) if is_partial else sentences, types


def _tagged(text: str, spans: Iterable[Span], types: Sequence[str]) -> Iterator[Sentence]:
    """Of mentions that overlap, the longest counts. A discontinuous or untyped one is unknown."""
    numbers = {name.casefold(): at for at, name in enumerate(types)}
    parts = [tokens_of(text, sentence) for sentence in sentences_of(text)]
    places = [place for each, _ in parts for place in each]
    starts, ends, tags = [at for at, _ in places], [at for _, at in places], [0] * len(places)

    def rank(span: Span) -> tuple[object, ...]:
        return not span.parts, span.hull[1] - span.hull[0], span.hull, span.type or ""

    for span in sorted(spans, key=rank):
        first, stop = bisect_right(ends, span.hull[0]), bisect_left(starts, span.hull[1])
        kind = None if span.parts else numbers.get((span.type or "").casefold())
        for at in range(first, stop):
            tags[at] = UNKNOWN if kind is None else 2 * kind + 1 + (at > first)
    done = 0
    for _, words in parts:
        yield Sentence(words, tags[done : done + len(words)])
        done += len(words)


def _sample(sentences: Iterable[Sentence]) -> list[Sentence]:
    every = list(sentences)
    return every[:: 1 + sum(len(each.words) for each in every) // _MOST_TOKENS]


def _completed(sentences: Sequence[Sentence], types: Sequence[str]) -> list[Sentence]:
    """Where one pair is marked, a word that looks like a mention is first unknown, then tagged.

    A word looks like one if it, or else its shape, is a mention half as often as the marked share
    of all mentions would lead one to expect.
    """
    inside: Counter[str] = Counter()
    seen: Counter[str] = Counter()

    def keys(word: str, at: int) -> tuple[str, str]:
        bare = word.strip()
        is_name = bare[:1].isupper() and (at > 0 or bare.isupper())
        return f"word {bare}", f"shape {is_name} {bare[:1].isupper()} {bare[:1].isdigit()}"

    for sentence in sentences:
        for at, (word, tag) in enumerate(zip(sentence.words, sentence.tags, strict=True)):
            seen.update(keys(word, at))
            inside.update(keys(word, at) if tag else ())

    def is_doubtful(word: str, at: int) -> bool:
        own, shape = keys(word, at)
        return (inside[own] + 2 * inside[shape] / seen[shape]) / (seen[own] + 1) > 0.25

    doubted = [
        replace(
            each, tags=[tag or -is_doubtful(each.words[at], at) for at, tag in enumerate(each.tags)]
        )
        for each in sentences
    ]
    first = fit_tagger(doubted, types)
    return [
        replace(
            each,
            tags=[
                new if old == UNKNOWN else old for old, new in zip(each.tags, found, strict=True)
            ],
        )
        for each in doubted
        for found in first.tags([each.words])
    ]


def fit_tagger(sentences: Sequence[Sentence], types: Sequence[str]) -> Tagger:
    trainer, reach = pycrfsuite.Trainer(params=_FITTING, verbose=False), max(OFFSETS)
    for sentence in sentences:
        around = [*map(features, [*[EDGE] * reach, *sentence.words, *[EDGE] * reach])]
        # The library has no unknown tag, so a sentence is learnt in the stretches between them.
        for known, run in groupby(enumerate(sentence.tags), lambda each: each[1] != UNKNOWN):
            if known and (tokens := [at for at, _ in run]):
                keys = [
                    [str(key) for side in range(len(OFFSETS)) for key in around[at + side][side]]
                    for at in tokens
                ]
                trainer.append(keys, [str(sentence.tags[at]) for at in tokens])
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/crf")
        with pycrfsuite.Tagger().open(f"{folder}/crf") as opened:
            learnt = opened.info()
    count = 1 + 2 * len(types)
    rows = {key: at for at, key in enumerate(sorted({key for key, _ in learnt.state_features}))}
    weights, transitions = (
        np.zeros((len(rows), count), np.float32),
        np.zeros((count, count), np.float32),
    )
    for (key, tag), weight in learnt.state_features.items():
        weights[rows[key], int(tag)] = weight
    for (before, after), weight in learnt.transitions.items():
        transitions[int(before), int(after)] = weight
    return Tagger(types, np.array([*map(int, rows)], np.uint32), weights, transitions)
