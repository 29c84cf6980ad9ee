from functools import cache
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

from relation_tf import Example, Span
from relation_tf.corpora.markers import parse_marked
from relation_tf.features.packing import packed, rows_of
from relation_tf.features.passages import passage_of
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.features.pieces import Cutter
from tests import strategies

ENCODERS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
]


@cache
def cutter_of(name=ENCODERS[0]):
    return Cutter(Path(hf_hub_download(name, "tokenizer.json")).read_text("utf-8"))


def cut(example, name=ENCODERS[0]):
    return cutter_of(name).cut([passage_of(example)])[0]


def mentions(pieces, name=ENCODERS[0]):
    decode = cutter_of(name)._tokenizer.decode
    spans = (pieces.head, pieces.tail)
    return [decode(pieces.numbers[start:end]).replace(" ", "").lower() for start, end in spans]


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("<e1>Ada Obi</e1> founded <e2>Acme</e2>.", ["adaobi", "acme"]),
        ("😀 (<e2>ketoconazole</e2>) blocks <e1>CYP3A4</e1>, too", ["cyp3a4", "ketoconazole"]),
        ("The <e1>Bank of <e2>Ghana</e2></e1> closed.", ["bankofghana", "ghana"]),
        ("<e1>th</e1>e <e2>cat</e2>", ["the", "cat"]),
        ("<e1>北京</e1>是<e2>中国</e2>的", ["北京", "中国"]),
    ],
)
def test_a_span_covers_the_pieces_of_its_words(name, marked, expected):
    found = mentions(cut(parse_marked(marked), name), name)
    if "北" in marked:  # One piece may join a span's character with the next.
        assert all(
            each in words and len(words) <= 3 for each, words in zip(expected, found, strict=True)
        )
    else:
        assert found == expected


@pytest.mark.parametrize("name", ENCODERS)
def test_text_like_a_marker_stays_text(name):
    text = "Ada [SEP] </s> <s> [CLS] <e1> [E1] Acme"
    cutter, pieces = cutter_of(name), cut(Example(text, Span(0, 3), Span(35, 39)), name)
    assert {cutter.opening, cutter.closing}.isdisjoint(pieces.numbers[1:-1])
    assert mentions(pieces, name) == ["ada", "acme"]


@pytest.mark.parametrize("name", ENCODERS)
@given(example=strategies.examples(), limit=st.integers(6, 30))
def test_windows_and_markers_keep_the_edges_of_both_spans(name, example, limit):
    whole = cut(example, name)
    window = whole.within(limit)
    marked, opened = window.marked([-1, -3, -2, -4]), window.marked([-1, -3])
    assert window.marked([]) == window
    assert len(window.numbers) <= limit
    assert [each for each in marked.numbers if each >= 0] == list(window.numbers)
    for side, markers in (("head", (-1, -2)), ("tail", (-3, -4))):
        (start, end), (low, high), (marker, last) = (
            getattr(each, side) for each in (whole, window, marked)
        )
        assert 0 < start < end <= len(whole.numbers)
        assert window.numbers[low] == whole.numbers[start]
        assert window.numbers[high - 1] == whole.numbers[end - 1]
        assert (marked.numbers[marker], marked.numbers[last - 1]) == markers
        assert [each for each in marked.numbers[marker:last] if each >= 0] == list(
            window.numbers[low:high]
        )
        assert opened.numbers[slice(*getattr(opened, side))] == tuple(
            each for each in marked.numbers[marker:last] if each not in (-2, -4)
        )


def test_a_far_pair_keeps_a_window_around_each_span():
    pieces = cut(parse_marked(f"one <e1>cat</e1> sat{' and so' * 60} with <e2>dogs</e2> here"))
    words = cutter_of()._tokenizer.decode(pieces.within(8).numbers)
    assert words == "one cat sat with dogs here"


def test_pairs_of_a_text_share_a_row_and_get_their_own_answers(demo):
    arrays = PieceFeaturizer.fit(demo, cutter_of(), True, [], 64, True).featurize(demo)
    rows = []

    def run(batch):
        rows.append(len(batch["pieces"]))
        pairs = len(batch["spans"]) // len(batch["length"])
        return np.column_stack([batch["spans"], batch["length"].repeat(pairs)])

    expected = np.column_stack([arrays.columns["spans"], arrays.columns["length"]])
    np.testing.assert_array_equal(arrays.answers(run), expected)
    assert sum(rows) == len({each.text for each in demo})


def test_types_are_read_in_any_case_and_their_absence_is_noticed(demo):
    featurizer = PieceFeaturizer.fit(demo, cutter_of(), False, [], 64, True)
    typed = Example("Ada left Acme", Span(0, 3, "PERSON"), Span(9, 13, "Spaceship"))
    assert featurizer.featurize([typed]).columns["types"].tolist() == [[2, 0]]
    assert featurizer.missing(typed.bare()) == {"head_type", "tail_type"}
    assert not PieceFeaturizer.fit(demo, cutter_of(), False, [], 64, False).missing(typed.bare())


@given(st.lists(st.integers(0, 6), min_size=1, max_size=60), st.integers(1, 9), st.integers(1, 99))
def test_packing_holds_each_example_with_its_own_text(texts, most_pairs, pieces):
    texts = np.array(texts)
    sizes = 3 + texts // 2
    batches = list(packed(rows_of(np.arange(len(texts)), texts, most_pairs), sizes, pieces, False))
    held = [example for batch in batches for row in batch for example in set(row)]
    assert sorted(held) == list(range(len(texts)))
    for batch in batches:
        assert (texts[batch] == texts[batch[:, :1]]).all()
        assert len(np.unique(sizes[batch])) == 1
        assert batch.shape[1] <= most_pairs


@pytest.mark.parametrize(
    ("count", "expected", "spans"),
    [
        (4, "[ a ] { b } [SEP] bank of [SEP] ghana [SEP] [SEP] [ c ] [SEP]", [7, 14, 10, 13]),
        (2, "[ a ] { b } [SEP] bank of [SEP] ghana [ c ]", [7, 12, 10, 12]),
        (0, "[ a ] { b } bank of ghana [ c ] [SEP]", [7, 10, 9, 10]),
    ],
)
def test_brackets_in_a_text_do_not_move_the_markers(count, expected, spans):
    example = parse_marked("[a] {b} <e1>Bank of <e2>Ghana</e2></e1> [c]")
    markers = cutter_of().markers()[:count]
    arrays = PieceFeaturizer.fit([example], cutter_of(), False, markers, 64, True).featurize(
        [example]
    )
    assert (
        cutter_of()._tokenizer.decode(arrays.columns["pieces"][0, 1:].tolist(), False) == expected
    )
    assert arrays.columns["spans"].tolist() == [spans]
