from dataclasses import replace

import pytest
from hypothesis import given

from relation_tf import Example, Prediction, Span
from relation_tf.corpora.markers import parse_marked
from relation_tf.evaluation.scores import score_predictions
from relation_tf.evaluation.slices import MAX_SLICES, slices_of
from relation_tf.examples import text_hash
from relation_tf.labels import LabelSet
from tests.strategies import examples


def typed(head, tail, label=None):
    spans = (Span(type=kind) if kind == "DCT" else Span(0, 1, kind) for kind in (head, tail))
    return Example("x", *spans, label)


@pytest.mark.parametrize(
    ("text", "distance", "sentences"),
    [
        ("<e1>Dr. Obi</e1>, a b c d - <e2>left</e2>.", "0 to 4 words", "within"),
        ("<e2>Ada</e2> met Mr. Obi and then <e1>left</e1>.", "5 to 9 words", "within"),
        ("It <e1>fell</e1>. <e2>Rain</e2> came.", "0 to 4 words", "across"),
        ("It <e1>fell.</e1> <e2>Rain</e2> came.", "0 to 4 words", "across"),
        ("No. <e1>The <e2>bank</e2> fell. It</e1> rose. Yes.", "0 to 4 words", "within"),
        ("<e1>A</e1>" + " b" * 100 + " <e2>c</e2>", "20 or more words", "within"),
    ],
)
def test_distance_and_sentences(text, distance, sentences):
    assert slices_of([parse_marked(text)]) == {
        "types": {"untyped-untyped": [0]},
        "distance": {distance: [0]},
        "sentences": {sentences: [0]},
    }


def test_types_are_unordered_and_the_creation_time_has_no_distance():
    found = slices_of([typed("DCT", "EVENT"), typed("TIMEX3", "EVENT"), typed("EVENT", "TIMEX3")])
    assert found["types"] == {"EVENT-TIMEX3": [1, 2], "EVENT-DCT": [0]}
    assert found["distance"]["creation time"] == found["sentences"]["creation time"] == [0]


def test_rare_types_share_a_slice():
    found = slices_of([typed("A", f"T{number}") for number in range(50)])["types"]
    assert (len(found), len(found["others"])) == (MAX_SLICES, 51 - MAX_SLICES)


@given(examples())
def test_a_pair_has_one_slice_in_each_way_whichever_is_its_head(example):
    found = slices_of([example, example.swapped()])
    assert [list(parts.values()) for parts in found.values()] == [[[0, 1]]] * 3


def test_a_slice_has_the_scores_of_its_examples_alone():
    labels, seen = LabelSet.of(["a", "b"]), {text_hash("x0")}
    rows = [("A", "a", "a"), ("A", "b", "a"), ("B", "b", "b"), ("A", "a", "a")]
    predictions = [
        Prediction(replace(typed(kind, kind, label), text=f"x{at}"), answer, 1.0, {})
        for at, (kind, label, answer) in enumerate(rows)
    ]
    slices = score_predictions(predictions, labels, "macro_f1", seen, sliced=True).slices["types"]
    alone = score_predictions(predictions[:2] + predictions[3:], labels, "macro_f1", seen)
    assert (slices["A-A"], slices["B-B"].f1) == (alone, 100)
    assert (slices["A-A"].overlap, slices["B-B"].overlap) == (1, 0)
