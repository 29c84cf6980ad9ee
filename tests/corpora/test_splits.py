from dataclasses import replace

import pytest

from relation_tf import Example, RelationError, Span
from relation_tf.corpora.splits import hold_out


def example(text, label, document=None):
    return Example(text, Span(0, 1), Span(2, 3), label, document=document)


@pytest.mark.parametrize("seed", range(3))
def test_documents_stay_whole(demo, seed):
    training, validation = hold_out(demo, 0.1, seed)
    assert len(training) + len(validation) == len(demo)
    assert 0.07 < len(validation) / len(demo) < 0.13
    assert not {each.document for each in training} & {each.document for each in validation}


def test_equal_texts_stay_together_whatever_their_spacing(demo):
    plain = [replace(each, document=None) for each in demo]
    shouted = [replace(each, text=each.text + "  ") for each in plain]
    training, validation = hold_out(plain + shouted, 0.2, 0)
    assert not {each.text.strip() for each in training} & {each.text.strip() for each in validation}


def test_a_labels_only_example_is_kept_for_training():
    examples = [example(f"a b {number}", "common") for number in range(9)] + [
        example("c d", "rare")
    ]
    for seed in range(20):
        assert examples[-1] in hold_out(examples, 0.5, seed)[0]


def test_a_single_document_is_split_by_text_with_a_warning(caplog):
    examples = [example(f"a b {number}", "xy"[number % 2], "only") for number in range(20)]
    assert len(hold_out(examples, 0.1, 0)[1]) == 2
    assert "--dev" in caplog.text


def test_too_little_to_split():
    with pytest.raises(RelationError, match="too few"):
        hold_out([example("a b", "x"), example("c d", "y")], 0.1, 0)
