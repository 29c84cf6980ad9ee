import numpy as np
import pytest

from relation_tf import Example, Prediction, RelationError, Span

RECORD = {
    "text": "Smoking causes cancer.",
    "head": {"start": 0, "end": 7},
    "tail": {"start": 15, "end": 21},
}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tail": {"start": 15, "end": 99}}, "tail: .* outside the text"),
        ({"head": {"start": 3, "end": 3}}, "head: .* empty"),
        ({"head": {"start": 7, "end": 8}}, "white space"),
        ({"head": {"start": -1, "end": 3}}, "whole number"),
        ({"head": {"start": 0.5, "end": 3}}, "whole number"),
        ({"head": {"start": True, "end": 3}}, "whole number"),
        ({"head": {"start": 0}}, "end is None"),
        ({"head": "Smoking"}, "expected an object"),
        ({"head": {"start": 0, "end": 6, "text": "Smoking"}}, "select 'Smokin'"),
        ({"head": {"start": 0, "end": 7, "type": "DCT"}}, "Remove its offsets"),
        ({"head": {"start": 0, "end": 7, "parts": [[0, 2], [3, 5]]}}, "first and last offset"),
        ({"text": None}, "'text' is missing"),
        ({"text": "Smoking causes cancer\ud83d"}, "half a character"),
        ({"label": ["a", "b"]}, "one string"),
        ({"fields": {"tense": 3}}, "strings"),
    ],
)
def test_a_bad_record_names_its_fault(change, cause):
    with pytest.raises(RelationError, match=cause):
        Example.from_record({**RECORD, **change})


def test_a_record_keeps_every_key():
    record = {
        **RECORD,
        "head": {"start": 0, "end": 7, "id": "D1", "parts": [[0, 2], [4, 7]], "note": 1},
        "tail": {"type": "DCT"},
        "label": "before",
        "document": "a",
        "fields": {"tense": "past"},
        "annotator": "kim",
    }
    assert Example.from_record(record).to_record() == record


def test_values_from_a_data_frame_are_understood():
    record = {"Text": RECORD["text"], "HEAD": {"start": np.int64(0), "end": 7.0}, "label": 0}
    example = Example.from_record({**record, "tail": {"start": "15", "end": "21"}})
    assert example == Example(RECORD["text"], Span(0, 7), Span(15, 21), "0")


def test_a_new_prediction_replaces_an_earlier_one():
    example = Example.from_record({**RECORD, "predicted": "old", "directed": False})
    record = Prediction(example, "new", 1.0, {"new": 1.0}).to_record()
    assert record == {**RECORD, "predicted": "new", "score": 1.0, "scores": {"new": 1.0}}
