from dataclasses import replace

import pytest

from relation_tf import Example, Span
from relation_tf.corpora.markers import parse_marked
from relation_tf.features import spacy_models
from relation_tf.features.parses import Parser
from relation_tf.features.readings import readings
from relation_tf.features.window_view import WindowView

DEFAULT = WindowView(5, 130, window=2, roles=False, positions=True, tenses=True)


def read(example, **view):
    example = parse_marked(example) if isinstance(example, str) else example
    parser = Parser(spacy_models.find("en_core_web_lg"))
    (reading,) = readings([example], replace(DEFAULT, **view), (), parser)
    return reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Prices <e1>rose</e1> on Monday", {"tense": "past", "aspect": "", "time": "day"}),
        ("Prices have <e1>risen</e1>", {"tense": "present", "aspect": "perfect"}),
        ("Prices had been <e1>rising</e1>", {"tense": "past", "aspect": "perfect progressive"}),
        ("The road is being <e1>built</e1>", {"tense": "present", "aspect": "progressive"}),
        ("Prices will rise and <e1>fall</e1>", {"tense": "future", "modal": "will"}),
        ("Prices are going to <e1>rise</e1>", {"tense": "future"}),
        ("Prices might not <e1>rise</e1>", {"tense": "modal", "modal": "might", "negated": "True"}),
        ("They wanted to <e1>leave</e1>", {"tense": "infinitive", "governor": "wanted"}),
        ("They left after the <e1>storm</e1>", {"tense": "", "signal": "after", "clause": "past "}),
        ("We leave if it <e1>rains</e1>", {"signal": "if", "doubt": "condition"}),
        ('She said, "Prices <e1>rose</e1>"', {"reported": "True", "quoted": "1"}),
    ],
)
def test_tense_aspect_and_modality_come_from_the_parse(text, expected):
    cues = read(f"{text}. Nobody <e2>minded</e2>.").cues
    assert {name: cues[f"head_{name}"] for name in expected} == expected
    assert list(cues) == list(DEFAULT.cues)


def test_cues_follow_their_span_and_ignore_annotated_tenses():
    example = parse_marked("She <e1>said</e1> that prices will <e2>rise</e2>.")
    cues, swapped = read(example).cues, read(example.swapped()).cues
    assert (cues["both_tense"], swapped["both_tense"]) == ("past, future", "future, past")
    assert (cues["shape"], cues["distance"], swapped["distance"]) == ("0 up, 1 down", "4", "-4")
    assert read(replace(example, fields={"head_tense": "FUTURE"})) == read(example)


def test_the_question_is_a_padded_window_at_each_span():
    reading = read("He <e1>said</e1> it fell <e2>last week</e2>.", tenses=False)
    assert reading.phrases == ["", "He", "said", "it", "fell", "it", "fell", "last week", ".", ""]
    dated = Example("It fell.", Span(3, 7), Span(type="DCT"))
    assert read(dated, tenses=False).phrases == ["", "It", "fell", ".", "", *[""] * 5]


def test_a_long_sentence_keeps_both_spans():
    text = "So it <e1>rose</e1> a lot" + " and more" * 30 + " then it <e2>fell</e2> a bit."
    assert " ".join(read(text, sentence_words=6).words) == "it rose a it fell a"
    assert read(text, margin_words=0).words[::65] == ["rose", "fell"]
