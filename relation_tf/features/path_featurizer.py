"""Turns examples into the channels along their two sub-paths, and the words around the pair."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from relation_tf.examples import Example
from relation_tf.features import languages, paths, spacy_models, vector_files, vectors, wordnet
from relation_tf.features.arrays import Arrays
from relation_tf.features.pairs import ParsedPair, parsed_pairs
from relation_tf.features.parses import Parser

SYMBOL_CHANNELS = ("tags", "relations", "hypernyms")
ROLES = ("outside", "between", "head", "tail", "both")
"""Where a word of the context stands, relative to the pair."""

_STATE = "paths.json"
_PATH_STEPS = (4, 16)
_CONTEXT_MARGIN = 2


@dataclass(frozen=True)
class PathState:
    """What the featurizer learns from training data. It uses no label and keeps no word."""

    symbols: Mapping[str, Sequence[str]]
    """The values seen in each channel. They are numbered from 1; 0 is any other value."""
    path_steps: int
    context_words: int
    spacy_model: str
    own_vectors: bool


@dataclass(frozen=True)
class PathFeaturizer:
    """Gives these columns, where axis 1 of the first five is the head's side, then the tail's.

    words           [rows, 2, path_steps, vector width]
    tags, relations, hypernyms  [rows, 2, path_steps]
    path_lengths    [rows, 2]
    context         [rows, context_words, vector width], unless `context_words` is 0
    context_roles   [rows, context_words], a position in ROLES
    context_length  [rows]
    """

    name: ClassVar[str] = "paths"

    state: PathState
    parser: Parser
    vectors: vectors.Vectors
    wordnet: wordnet.WordNet | None
    """None for a model that reads no hypernyms, or no English."""

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        spacy_model: str,
        vectors_file: Path | None,
        path_steps: int,
        context_words: int,
        hypernyms: bool = True,
    ) -> PathFeaturizer:
        own = vector_files.read(vectors_file) if vectors_file else None
        parser = Parser(spacy_models.find(spacy_model), cached=True)
        word_vectors = own or vectors.of_spacy(parser.model)
        lexicon = wordnet.find() if hypernyms and spacy_model.startswith("en_") else None
        pairs = parsed_pairs(examples, parser)
        sides = [side for pair in pairs for side in paths.sub_paths(pair.passage, pair.parse)]
        word_vectors.check_coverage({step.word for side in sides for step in side} - {""})
        seen = [_symbols(step, lexicon) for side in sides for step in side]
        symbols = {
            channel: sorted(set(values))
            for channel, values in zip(SYMBOL_CHANNELS, zip(*seen, strict=True), strict=False)
        }
        usual = int(np.clip(np.percentile([len(side) for side in sides], 98), *_PATH_STEPS))
        state = PathState(symbols, path_steps or usual, context_words, spacy_model, bool(own))
        return cls(state, parser, word_vectors, lexicon)

    @classmethod
    def load(cls, folder: Path, resources: Mapping[str, str]) -> PathFeaturizer:
        state = PathState(**json.loads((folder / _STATE).read_bytes()))
        model = spacy_models.find(state.spacy_model, resources.get(state.spacy_model))
        lexicon = wordnet.find(resources.get("wordnet")) if "hypernyms" in state.symbols else None
        word_vectors = vectors.of_bundle(folder) if state.own_vectors else vectors.of_spacy(model)
        return cls(state, Parser(model), word_vectors, lexicon)

    def save(self, folder: Path) -> None:
        (folder / _STATE).write_text(json.dumps(asdict(self.state)))
        self.vectors.save(folder)

    @property
    def resources(self) -> dict[str, str]:
        lexicon = {"wordnet": self.wordnet.version} if self.wordnet else {}
        return {self.parser.model.name: self.parser.model.version, **lexicon}

    def missing(self, example: Example) -> set[str]:
        return set()

    def unreadable(self, text: str) -> str | None:
        return languages.beyond_spacy(text, self.state.spacy_model)

    def featurize(self, examples: Sequence[Example]) -> Arrays:
        rows, steps, reach = len(examples), self.state.path_steps, self.state.context_words
        numbers = [
            {symbol: number for number, symbol in enumerate(symbols, start=1)}
            for symbols in self.state.symbols.values()
        ]
        words: dict[str, int] = defaultdict(lambda: len(words), {"": 0})
        channels = np.zeros((1 + len(numbers), rows, 2, steps), np.int32)
        lengths = np.zeros((rows, 2), np.int32)
        context = np.zeros((2, rows, reach), np.int32)
        context_length = np.zeros(rows, np.int32)
        for row, pair in enumerate(parsed_pairs(examples, self.parser)):
            for side, path in enumerate(paths.sub_paths(pair.passage, pair.parse)):
                lengths[row, side] = min(len(path), steps)
                for at, step in enumerate(paths.ends(path, steps)):
                    symbols = zip(numbers, _symbols(step, self.wordnet), strict=True)
                    numbered = (known.get(symbol, 0) for known, symbol in symbols)
                    channels[:, row, side, at] = words[step.word], *numbered
            for at, (word, role) in enumerate(paths.ends(_context(pair) if reach else [], reach)):
                context[:, row, at] = words[word], ROLES.index(role)
                context_length[row] = at + 1
        columns: dict[str, NDArray[Any]] = {
            **dict(zip(("words", *self.state.symbols), channels, strict=True)),
            "path_lengths": lengths,
        }
        table = self.vectors.look_up(list(words))
        if not reach:
            return Arrays(columns, {"words": table})
        columns.update(context=context[0], context_roles=context[1], context_length=context_length)
        return Arrays(columns, {"words": table, "context": table})


def _symbols(step: paths.Step, lexicon: wordnet.WordNet | None) -> tuple[str, ...]:
    hypernym = [lexicon.hypernym(step.word, step.tag)] if lexicon else []
    return step.tag, step.relation, *hypernym


def _context(pair: ParsedPair) -> list[tuple[str, str]]:
    """The words from a little before the first span to a little after the last, with roles."""
    (head, tail), (first, last), parse = pair.spans, pair.hull, pair.parse
    context = []
    for at in range(max(0, first - _CONTEXT_MARGIN), min(len(parse), last + _CONTEXT_MARGIN + 1)):
        if at in head or at in tail:
            role = "tail" if at not in head else "head" if at not in tail else "both"
        else:
            role = "between" if first < at < last else "outside"
        context.append((pair.words[at], role))
    return context
