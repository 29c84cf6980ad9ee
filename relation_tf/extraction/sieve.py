"""Sets aside pairs of nouns that a sentence does not connect, before the model is asked.

A benchmark that marks one pair in a sentence has chosen pairs that look related, so its model has
never seen the rest. This linear model over parse paths has.
"""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path

from relation_tf.examples import Example
from relation_tf.features.parses import Parse
from relation_tf.features.passages import Passage
from relation_tf.features.paths import sub_paths

_FILE = "sieve.json"
_LONGEST = 8


@dataclass(frozen=True)
class Sieve:
    weights: Mapping[str, float]
    least: float
    """The sum of weights from which a pair passes."""

    @classmethod
    def load(cls, folder: Path) -> Sieve | None:
        path = folder / _FILE
        return cls(**json.loads(path.read_bytes())) if path.exists() else None

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)))

    def passes(self, example: Example, parse: Parse) -> bool:
        return sum(self.weights.get(key, 0) for key in features(example, parse)) >= self.least


def features(example: Example, parse: Parse) -> set[str]:
    """They are hashes, so that a bundle holds no word."""
    return {f"{zlib.crc32(name.encode()):x}" for name in _named(example, parse)}


def _named(example: Example, parse: Parse) -> Iterator[str]:
    first, second = sorted((example.head.ranges, example.tail.ranges))
    up, down = sub_paths(Passage(example.text, first, second), parse)
    steps = [*up, *down[-2::-1]]
    arcs = [*(f"<{step.relation}" for step in up[:-1]), *(f">{s.relation}" for s in down[-2::-1])]
    inner = [step.word.lower() for step in steps[1:-1]]
    between = example.text[first[-1][1] : second[0][0]].lower().split()
    yield f"steps {min(len(steps), _LONGEST)}"
    yield f"words {min(len(between), 2 * _LONGEST)}"
    yield f"arcs {arcs}"
    yield f"path {arcs[:1]} {inner}"
    yield f"nouns {sum(step.tag.startswith('N') for step in steps[1:-1])}"
    yield from (f"arc {arc}" for arc in arcs)
    yield from (f"turn {pair}" for pair in pairwise(["", *arcs, ""]))
    yield from (f"on {word}" for word in inner)
    yield from (f"stem {word[:5]} {len(inner) > 2}" for word in inner)
    yield from (f"next {pair}" for pair in pairwise(inner))
    yield from (f"between {word}" for word in between[: 2 * _LONGEST])
    for side, step in (("first", steps[0]), ("second", steps[-1])):
        yield from (f"{side} {step.word.lower()}", f"{side} {step.tag}", f"{side} {step.relation}")
