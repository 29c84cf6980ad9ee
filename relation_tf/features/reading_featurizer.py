"""Turns what a view reads of examples into arrays."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from relation_tf.examples import Example, text_hash
from relation_tf.features import languages, spacy_models, vector_files, vectors
from relation_tf.features.arrays import Arrays, padded_size
from relation_tf.features.field_view import FieldView
from relation_tf.features.parses import Parser
from relation_tf.features.readings import Reading, given_counts, given_fields, readings
from relation_tf.features.window_view import WindowView

_STATE = "readings.json"
_FEWEST_TEXTS = 5
"""A value gets an embedding of its own if it occurs in this many texts."""

_hashed = lru_cache(maxsize=2**16)(text_hash)


@dataclass(frozen=True)
class ReadingState:
    """What the featurizer learns from training data. It uses no label."""

    view: FieldView | WindowView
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
class ReadingFeaturizer:
    """Gives these columns, but for those that the view lacks. `steps` varies from batch to batch.

    words    [rows, steps, vector width]
    marks    [rows, steps, marks], as numbers in one series; 0 is any rare value
    length   [rows]
    phrases  [rows, phrases, vector width]
    cues     [rows, cues], as numbers in another series
    """

    name: ClassVar[str] = "readings"

    state: ReadingState
    parser: Parser
    vectors: vectors.Vectors

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        view: FieldView | WindowView,
        spacy_model: str,
        vectors_file: Path | None,
    ) -> ReadingFeaturizer:
        own = vector_files.read(vectors_file) if vectors_file else None
        parser = Parser(spacy_models.find(spacy_model), cached=True)
        word_vectors, counts = own or vectors.of_spacy(parser.model), given_counts(examples, view)
        given = sorted(counts)
        # One pair from each text, or a text with many pairs would make its own words frequent.
        sample = list({example.text: example for example in examples}.values())
        read = list(readings(sample, view, given, parser))
        word_vectors.check_coverage({word for each in read for word in each.words} - {""})
        marks = {
            name: _frequent([{marks[at] for marks in each.marks} for each in read])
            for at, name in enumerate(view.marks)
        }
        cues = {name: _frequent([{each.cues[name]} for each in read]) for name in view.cues}
        usual = [name for name in given if 2 * counts[name] > len(examples)]
        state = ReadingState(view, given, usual, marks, cues, spacy_model, bool(own))
        return cls(state, parser, word_vectors)

    @classmethod
    def load(cls, folder: Path, resources: Mapping[str, str]) -> ReadingFeaturizer:
        state = TypeAdapter(ReadingState).validate_json((folder / _STATE).read_bytes())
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

    def unreadable(self, text: str) -> str | None:
        return languages.beyond_spacy(text, self.state.spacy_model)

    def featurize(self, examples: Sequence[Example]) -> Arrays:
        rows: dict[str, int] = defaultdict(lambda: len(rows), {"": 0})
        words, marks, phrases, cues = [], [], [], []
        for reading in readings(examples, self.state.view, self.state.given, self.parser):
            words.append(np.array([rows[word] for word in reading.words], np.int32))
            marks.append(self._marks(reading))
            phrases.append([rows[phrase] for phrase in reading.phrases])
            known = zip(self.cue_numbers, self.state.cues, strict=True)
            cues.append([numbers.get(_hashed(reading.cues[name]), 0) for numbers, name in known])
        lengths = np.array([len(each) for each in words], np.int32)
        columns = {"words": _padded(words), "length": lengths}
        if self.state.marks:
            columns["marks"] = _padded(marks)
        ragged = {name: "length" for name in columns if name != "length"}
        for name, values in (("phrases", phrases), ("cues", cues)):
            if values[0]:
                columns[name] = np.array(values, np.int32)
        table = self.vectors.look_up_phrases(list(rows))
        tables = dict.fromkeys(columns.keys() & {"words", "phrases"}, table)
        return Arrays(columns, tables, ragged)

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
