from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relation_tf.corpora.markers import parse_marked
from relation_tf.examples import ZERO_WIDTH_SPACES
from relation_tf.features.passages import passage_of
from tests import strategies

SENTENCE = "Dr. <e1>Ada Obi</e1> joined the U.S. firm <e2>Acme Inc.</e2> in May."
WORDS = ["a", "It", "Dr.", "end.", "no!)", "(so", "好。", "…", "”", "b " * 40]
PAGE = "It rained all week. Nobody went out!\n\n" * 500


def passage(marked):
    return passage_of(parse_marked(marked))


@pytest.mark.parametrize(
    "variant",
    [
        PAGE + SENTENCE + " " + PAGE,
        "A Heading\n\n" + SENTENCE,
        " \t" + SENTENCE.replace(" ", " \r\n\xa0") + "\n",
        SENTENCE.replace(" <e1>", "<e1> ").replace("</e2> ", " </e2>"),
        "\ufeff" + SENTENCE.replace(" ", " \u200b"),
    ],
    ids=["pages", "heading", "spacing", "loose spans", "zero width"],
)
def test_layout_and_other_sentences_do_not_reach_the_model(variant):
    assert passage(variant) == passage(SENTENCE)
    assert passage(variant).text == parse_marked(SENTENCE).text


def test_a_far_pair_keeps_its_two_sentences():
    far = passage(f"<e1>Ada</e1> left. {PAGE}Then <e2>Acme</e2> closed.")
    assert far.text == "Ada left. Then Acme closed."


@pytest.mark.parametrize("filler", ["word " * 100_000, "x" * 500_000])
def test_a_text_with_no_sentence_end_is_bounded(filler):
    assert len(passage(f"{filler}<e1>a</e1>{filler}<e2>b</e2>{filler}").text) < 10_000


@given(strategies.examples())
def test_spans_keep_their_words(example):
    cut = passage_of(example)
    blanks = str.maketrans(ZERO_WIDTH_SPACES, " " * len(ZERO_WIDTH_SPACES))
    for span, ((start, end),) in ((example.head, cut.head), (example.tail, cut.tail)):
        assert cut.text[start:end] == " ".join(span.mention(example.text).translate(blanks).split())


@given(st.lists(st.sampled_from(WORDS)), st.data())
def test_a_plain_sentence_is_cut_like_any_other_text(words, data):
    for marked in ("<e1>Ada</e1>", "<e2>Acme</e2>"):
        words.insert(data.draw(st.integers(0, len(words))), marked)
    example = parse_marked(" ".join(word.strip() for word in words))
    assert passage_of(example) == passage_of(replace(example, text=example.text + "\n"))
