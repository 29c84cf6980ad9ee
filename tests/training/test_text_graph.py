"""`classify_text` gives the network what the featurizer gives it."""

import json
import logging
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from relation_tf import Example, RelationError, Span
from relation_tf.bundles.order import in_order
from relation_tf.features import encoders
from relation_tf.features.featurizers import inputs_for
from relation_tf.features.piece_featurizer import Layout, PieceFeaturizer
from relation_tf.features.pieces import Cutter
from relation_tf.labels import LabelSet
from relation_tf.training import export
from relation_tf.training.text_graph import characters
from tests.tf_serving import text_inputs

WORDS = [
    *"The the of A. e.g. Dr. U.S. However, sunflowers unaffable end. (Yes!) “No?” it; 3.5".split(),  # noqa: SIM905
    *(
        "[SEP]",
        "##ing",
        "😀",
        "👩‍👩‍👧",
        "喜欢。",
        "한국어",
        "Cafe\u0301",
        "İSTANBUL",
        "ΟΔΟΣ",
        "\0",
        "\xad",
    ),
    *("y" * 101, "ab-" * 700, "and so " * 39, "Go on. " * 41, "wordy" * 18 + " " + "s" * 950),
]
GAPS = [" ", " ", " ", "", "\n\n", "\r\n", "\xa0", "\u200b", "\f", "\x1c", "  \t"]
TYPES = [None, "Person", "PERSON", "Straße", "unknown", "DCT"]
LAYOUTS = {
    "default": (2, 512, "forward", "both", True),
    "narrow": (4, 16, "both", "head_first", True),
    "shared and cased": (0, 24, "inverse", "tail_first", False),
}


@st.composite
def examples(draw):
    word = st.sampled_from(WORDS) | st.text(max_size=4)
    parts = draw(st.lists(st.tuples(word, st.sampled_from(GAPS)), min_size=1, max_size=14))
    text = "".join(word + gap for word, gap in parts) + "."
    edges = np.cumsum([0, *(len(each) for part in parts for each in part), 1]).tolist()
    offset = st.sampled_from(edges) | st.integers(0, len(text))

    def span():
        kind, (start, end) = draw(st.sampled_from(TYPES)), sorted([draw(offset), draw(offset)])
        try:
            chosen = Span(type=kind) if kind == "DCT" else Span(start, end, kind)
            return Example(text, chosen, chosen).head
        except RelationError:
            return Span(min(start, len(text) - 1), len(text), kind)

    return Example(text, span(), span())


def featurizer_of(markers, max_pieces, lowercase):
    description = encoders.find("sentence-transformers/all-MiniLM-L6-v2").cutter().description
    cutter = Cutter(description.replace('"lowercase":true', f'"lowercase":{json.dumps(lowercase)}'))
    assert lowercase == (cutter.description == description)
    inserted = cutter.markers() if markers == 2 else [1, 2, 3, 4]
    layout = Layout(not markers, inserted[:markers], max_pieces, ["person", "strasse"], [])
    return PieceFeaturizer(cutter, layout)


@pytest.fixture(scope="module", params=LAYOUTS)
def check(request):
    markers, max_pieces, decoding, order, lowercase = LAYOUTS[request.param]
    featurizer = featurizer_of(markers, max_pieces, lowercase)
    reader = export._text_featurizer(featurizer)
    manifest = SimpleNamespace(decoding=decoding, order=order)
    graph = tf.function(lambda inputs: reader(inputs, manifest), autograph=False)
    graph = graph.get_concrete_function(reader.specs())

    def check(examples):
        inputs = {
            name: tf.constant(values.tolist()) for name, values in text_inputs(examples).items()
        }
        found, _, sound = graph(inputs)
        asked, _ = in_order(examples, order, LabelSet.of(["a", "b"]))
        assert all(sound)
        for name, expected in inputs_for(decoding, featurizer, asked).batch(slice(None)).items():
            assert found[name].numpy().tolist() == expected.tolist(), name

    return check


@given(examples())
def test_the_graph_cuts_a_text_as_the_featurizer_does(check, example):
    check([example])


def test_the_graph_keeps_the_rows_of_a_batch_apart(check, demo_test):
    check(demo_test[:60])


@pytest.mark.parametrize("words", [79, 80, 81])
def test_the_graph_has_the_same_reach(check, words):
    run = "so " * words
    text = f"{run}Ada {run}left. {run}.\n\nAcme closed."
    ada, acme = text.index("Ada"), text.index("Acme")
    check([Example(text, Span(ada + at, ada + 3), Span(acme, acme + 4)) for at in (0, 1)])


def test_the_graph_cuts_every_character_as_the_tokenizer_does():
    featurizer = featurizer_of(2, 512, True)
    wordpiece = export._text_featurizer(featurizer).wordpiece
    visible = [each for each in characters.in_use() + "\U000f0000" if not each.isspace()]
    text = " ".join(f"a{each}a" for each in visible)
    forms = tf.strings.reduce_join(
        wordpiece.forms(tf.constant(np.array([*map(ord, text)], np.int32)))
    )
    found, _ = wordpiece.numbers(forms[tf.newaxis])
    assert np.array_equal(found, featurizer.cutter.numbers(text)[1:-1])


def test_unsound_offsets_get_no_label_and_spoil_no_other_row(small_transformer):
    model = tf.saved_model.load(str(small_transformer.path))
    example = Example("😀 Ada Obi was born in Lagos.", Span(2, 9), Span(22, 27))
    inputs = text_inputs([example] * 7)
    inputs["head_start"][1:6] = -1, 9, 1, 99, 2
    inputs["head_end"][1:6] = 9, 2, 2, 100, 29
    inputs["text"][6] = ""
    found = model.signatures["classify_text"](**{k: tf.constant(v) for k, v in inputs.items()})
    assert found["label"].numpy().tolist() == [b"born_in"] + [b""] * 6
    (expected,) = small_transformer.predict(example)
    assert found["score"].numpy().tolist() == [pytest.approx(expected.score, abs=0.05)] + [0] * 6


def test_train_says_when_the_server_cannot_run_the_tokenizer(caplog):
    featurizer = featurizer_of(2, 512, True)
    other = featurizer.cutter.description.replace("BertPreTokenizer", "WhitespaceSplit")
    with caplog.at_level(logging.WARNING):
        assert export._text_featurizer(replace(featurizer, cutter=Cutter(other))) is None
    assert "no classify_text signature" in caplog.text
