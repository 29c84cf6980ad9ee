"""Turns examples into the feature CNN's inputs."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from relation_tf.examples import Example, text_hash
from relation_tf.features import spacy_models, vector_files, vectors
from relation_tf.features.arrays import Arrays, padded_size
from relation_tf.features.parses import Parser
from relation_tf.features.readings import CUES, PHRASES, Reading, View, given_fields, readings

_STATE = "fields.json"
_FEWEST_TEXTS = 5
"""A value gets an embedding of its own if it occurs in this many texts."""

_hashed = lru_cache(maxsize=2**16)(text_hash)


@dataclass(frozen=True)
class FieldState:
    """What the featurizer learns from training data. It uses no label."""

    view: View
    given: Sequence[str]
    """The fields and types that are read where an example has them."""
    usual: Sequence[str]
    """Those of them that most training examples had."""
    marks: Mapping[str, Sequence[str]]
    """Hashes of the frequent values of each mark, so that a bundle holds no word of the data."""
    cues: Mapping[str, Sequence[str]]
    spacy_model: str
    own_vectors: bool


@dataclass(frozen=True)
class FieldFeaturizer:
    """Gives these columns, the last two for group 0 only. `steps` varies from batch to batch.

    words    [rows, steps, vector width]
    marks    [rows, steps, marks], as numbers in one series; 0 is any rare value
    length   [rows]
    phrases  [rows, PHRASES, vector width]
    cues     [rows, CUES], as numbers in another series
    """

    name: ClassVar[str] = "fields"

    state: FieldState
    parser: Parser
    vectors: vectors.Vectors

    @classmethod
    def fit(
        cls, examples: Sequence[Example], view: View, spacy_model: str, vectors_file: Path | None
    ) -> FieldFeaturizer:
        own = vector_files.read(vectors_file) if vectors_file else None
        parser = Parser(spacy_models.find(spacy_model), cached=True)
        word_vectors, counts = own or vectors.of_spacy(parser.model), view.given_in(examples)
        given = sorted(counts)
        # One pair from each text, or a text with many pairs would make its own words frequent.
        sample = list({example.text: example for example in examples}.values())
        read = list(readings(sample, view, given, parser))
        word_vectors.check_coverage({word for each in read for word in each.words} - {""})
        marks = {
            name: _frequent([{marks[at] for marks in each.marks} for each in read])
            for at, name in enumerate(view.marks)
        }
        cues = {
            name: _frequent([{each.cues[name]} for each in read])
            for name in CUES * (not view.group)
        }
        usual = [name for name in given if 2 * counts[name] > len(examples)]
        state = FieldState(view, given, usual, marks, cues, spacy_model, bool(own))
        return cls(state, parser, word_vectors)

    @classmethod
    def load(cls, folder: Path, resources: Mapping[str, str]) -> FieldFeaturizer:
        record = json.loads((folder / _STATE).read_bytes())
        state = FieldState(**{**record, "view": View(**record["view"])})
        model = spacy_models.find(state.spacy_model, resources.get(state.spacy_model))
        word_vectors = vectors.of_bundle(folder) if state.own_vectors else vectors.of_spacy(model)
        return cls(state, Parser(model), word_vectors)

    def save(self, folder: Path) -> None:
        (folder / _STATE).write_text(json.dumps(asdict(self.state)))
        self.vectors.save(folder)

    @property
    def resources(self) -> dict[str, str]:
        return {self.parser.model.name: self.parser.model.version}

    def missing(self, example: Example) -> set[str]:
        return set(self.state.usual) - given_fields(example, self.state.usual).keys()

    @cached_property
    def mark_numbers(self) -> list[dict[str, int]]:
        return _numbered(self.state.marks)

    @cached_property
    def cue_numbers(self) -> list[dict[str, int]]:
        return _numbered(self.state.cues)

    def featurize(self, examples: Sequence[Example]) -> Arrays:
        rows: dict[str, int] = defaultdict(lambda: len(rows), {"": 0})
        words, marks, phrases, cues = [], [], [], []
        for reading in readings(examples, self.state.view, self.state.given, self.parser):
            words.append(np.array([rows[word] for word in reading.words], np.int32))
            marks.append(self._marks(reading))
            if reading.cues:
                phrases.append([rows[reading.cues[name]] for name in PHRASES])
                known = zip(self.cue_numbers, CUES, strict=True)
                cues.append(
                    [numbers.get(_hashed(reading.cues[name]), 0) for numbers, name in known]
                )
        lengths = np.array([len(each) for each in words], np.int32)
        columns = {"words": _padded(words), "marks": _padded(marks), "length": lengths}
        tables = {"words": self.vectors.look_up_phrases(list(rows))}
        if cues:
            columns.update(phrases=np.array(phrases, np.int32), cues=np.array(cues, np.int32))
            tables["phrases"] = tables["words"]
        return Arrays(columns, tables, dict.fromkeys(("words", "marks"), "length"))

    def _marks(self, reading: Reading) -> NDArray[np.int32]:
        found = [
            [numbers.get(_hashed(marks[at]), 0) for marks in reading.marks]
            for at, numbers in enumerate(self.mark_numbers)
        ]
        return np.array(found, np.int32).T


def _frequent(by_text: Sequence[set[str]]) -> list[str]:
    counts = Counter(value for values in by_text for value in values)
    fewest = min(_FEWEST_TEXTS, 1 + len(by_text) // 100)
    return sorted({_hashed(value) for value, count in counts.items() if count >= fewest})


def _numbered(channels: Mapping[str, Sequence[str]]) -> list[dict[str, int]]:
    numbers, start = [], 1
    for values in channels.values():
        numbers.append({value: number for number, value in enumerate(values, start)})
        start += len(values)
    return numbers


def _padded(rows: Sequence[NDArray[np.int32]]) -> NDArray[Any]:
    steps = padded_size(max(map(len, rows)))
    padded = np.zeros((len(rows), steps, *rows[0].shape[1:]), np.int32)
    for at, row in enumerate(rows):
        padded[at, : len(row)] = row
    return padded
