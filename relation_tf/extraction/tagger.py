"""The mention tagger: a linear-chain CRF over word shapes and neighbours, run in NumPy.

In a `transformer` bundle, an encoder's log-probabilities are added to its scores.
"""

import re
import threading
import zlib
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from relation_tf.examples import ZERO_WIDTH_SPACES, Span
from relation_tf.extraction.reader import Reader, Words
from relation_tf.sentences import UNSPACED

OFFSETS = (-2, -1, 0, 1, 2)
"""Where the words stand, from a token, whose features count for it."""
EDGE = ""
"""The word before and after a sentence."""

_TOKEN = regex.compile(
    rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|[^\s{ZERO_WIDTH_SPACES}]\p{{M}}*", regex.V1
)
_RUNS = re.compile(r"(.)\1+")
_FILE = "tagger.npz"
_READER_WEIGHT = 1.5

Stretch = tuple[int, int]
Evidence = NDArray[np.floating]
"""The log-odds of each type."""


def tokens_of(text: str, sentence: Stretch) -> tuple[list[Stretch], Words]:
    """Each token's place, and its word, which starts with a space unless it joins the last one."""
    places = [match.span() for match in _TOKEN.finditer(text, *sentence)]
    ends = [-1, *(end for _, end in places)]
    words = [
        " " * (at != last) + text[at:end] for (at, end), last in zip(places, ends, strict=False)
    ]
    return places, tuple(words)


@lru_cache(maxsize=2**16)
def features(word: str) -> tuple[tuple[int, ...], ...]:
    """For each of `OFFSETS`. They are hashes, so that a bundle holds no word."""
    bare = word.strip()[:40]
    lower = bare.casefold()
    shape = "".join(
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in bare
    )
    kind = _RUNS.sub(r"\1", shape)
    far = [f"w{lower}", f"k{kind}"]
    near = [*far, f"j{word[:1] == ' '}{kind}", f"s{lower[-3:]}"]
    own = [*near, "", f"S{shape[:6]}", f"n{min(len(bare), 12)}"]
    own += (
        f"{edge}{part}"
        for n in (2, 3, 4, 5)
        for edge, part in (("<", lower[:n]), (">", lower[-n:]))
    )
    own += (f"g{lower[at : at + 3]}" for at in range(1, len(lower) - 3))
    return tuple(
        tuple({zlib.crc32(f"{offset} {name}".encode()) for name in (own, near, far)[abs(offset)]})
        for offset in OFFSETS
    )


@dataclass(frozen=True)
class Tagger:
    """Tag 0 is outside a mention. For the nth type, 2n + 1 opens one and 2n + 2 goes on."""

    types: Sequence[str]
    keys: NDArray[np.uint32]
    weights: NDArray[np.float32]
    """[keys, tags]"""
    transitions: NDArray[np.float32]
    """[from, to]"""
    reader: Reader | None = None
    _ahead: threading.local = field(default_factory=threading.local)

    @classmethod
    def load(cls, folder: Path, reader: Reader | None) -> Tagger:
        with np.load(folder / _FILE, allow_pickle=False) as saved:
            arrays = saved["keys"], saved["weights"], saved["transitions"]
            return cls(saved["types"].tolist(), *arrays, reader)

    def save(self, folder: Path) -> None:
        arrays = {"keys": self.keys, "weights": self.weights, "transitions": self.transitions}
        np.savez_compressed(
            folder / _FILE, allow_pickle=False, types=np.array(self.types), **arrays
        )

    def prepare(self, blocks: Iterable[tuple[str, Sequence[Stretch]]]) -> None:
        """Lets the reader read the sentences of many texts together, before `find` needs them."""
        if self.reader:
            words = [tokens_of(text, each)[1] for text, sentences in blocks for each in sentences]
            self._ahead.read = self.reader.read(words)

    def find(self, text: str, sentences: Sequence[Stretch]) -> list[Span]:
        places, words = zip(*(tokens_of(text, sentence) for sentence in sentences), strict=True)
        scores = self._token_scores(words)
        if self.reader:
            known = getattr(self._ahead, "read", {})
            known = ChainMap(known, self.reader.read([each for each in words if each not in known]))
            for row, logs in zip(scores, map(known.__getitem__, words), strict=True):
                row[: len(logs)] += _READER_WEIGHT * logs
        found, evidence = [], []
        for own, row, tags in zip(places, scores, self._best(scores, words), strict=True):
            for first, last in _runs(tags):
                found.append((own[first][0], own[last][1]))
                evidence.append(self._evidence(row[first : last + 1]))
        totals = _pooled([text[start:end] for start, end in found], evidence)
        return [
            Span(*at, self.types[int(each.argmax())])
            for at, each in zip(found, totals, strict=True)
        ]

    def tags(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        return self._best(self._token_scores(sentences), sentences)

    def _evidence(self, scores: NDArray[np.float32]) -> Evidence:
        """Of each type, the score of the path that gives it to these tokens."""
        moves, opens, goes_on = self.transitions, slice(1, None, 2), slice(2, None, 2)
        total = moves[0, opens] + scores[0, opens] + scores[1:, goes_on].sum(axis=0)
        if len(scores) > 1:
            total += moves[opens, goes_on].diagonal()
            total += moves[goes_on, goes_on].diagonal() * (len(scores) - 2)
        total += moves[goes_on if len(scores) > 1 else opens, 0]
        return np.asarray(total)

    def _token_scores(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """[sentences, steps, tags]"""
        steps, reach, numbers = max(1, *map(len, sentences)), max(OFFSETS), {EDGE: 0}
        padded = np.zeros((len(sentences), steps + 2 * reach), np.intp)
        for row, words in zip(padded, sentences, strict=True):
            row[reach : reach + len(words)] = [numbers.setdefault(w, len(numbers)) for w in words]
        table = np.stack([*map(self._scores, numbers)])  # [words, offsets, tags]
        return np.asarray(sum(table[padded[:, at : at + steps], at] for at in range(len(OFFSETS))))

    def _best(
        self, scores: NDArray[np.float32], sentences: Sequence[Sequence[str]]
    ) -> list[list[int]]:
        """The likeliest tags, by Viterbi's algorithm on all the sentences at once."""
        lengths, steps = np.array([*map(len, sentences)]), scores.shape[1]
        best, stay = scores[:, 0], np.arange(len(self.transitions))
        back = np.empty((steps, *best.shape), np.intp)
        for step in range(1, steps):
            paths, goes_on = best[:, :, None] + self.transitions, (step < lengths)[:, None]
            back[step] = np.where(goes_on, paths.argmax(axis=1), stay)
            best = np.where(goes_on, paths.max(axis=1) + scores[:, step], best)
        tags, rows = [best.argmax(axis=1)], np.arange(len(sentences))
        for step in range(steps - 1, 0, -1):
            tags.append(back[step, rows, tags[-1]])
        found = np.array(tags[::-1]).T.tolist()
        return [row[:length] for row, length in zip(found, lengths.tolist(), strict=True)]

    @cached_property
    def _scores(self) -> Callable[[str], NDArray[np.float32]]:
        rows = {key: at for at, key in enumerate(self.keys.tolist())}

        @lru_cache(maxsize=2**16)
        def scores(word: str) -> NDArray[np.float32]:
            known = ([rows[key] for key in keys if key in rows] for keys in features(word))
            return np.stack([self.weights[each].sum(axis=0) for each in known])

        return scores


def _pooled(names: Sequence[str], evidence: Sequence[Evidence]) -> list[Evidence]:
    """A name has one type in a text, and so has a capitalised word of a longer name."""
    totals: dict[str, Evidence] = defaultdict(lambda: np.zeros_like(evidence[0]))
    for name, own in zip(names, evidence, strict=True):
        for key in {name, *(word for word in name.split() if word[0].isupper())}:
            totals[key] = totals[key] + own
    return [totals[name] for name in names]


def _runs(tags: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first and the last token of each mention."""
    first = 0
    for at, tag in enumerate(tags):
        if tag % 2 or (at and not tags[at - 1]):
            first = at
        if tag and (at + 1 == len(tags) or tags[at + 1] % 2 or not tags[at + 1]):
            yield first, at
