from dataclasses import replace

import pytest

from relation_tf.corpora.markers import parse_marked
from relation_tf.features import spacy_models
from relation_tf.features.field_view import MARKS, FieldView
from relation_tf.features.parses import Parser
from relation_tf.features.readings import readings

DEFAULT = FieldView(group=0, blind=True, positions=True, characters=0)
TEXT = "The loss of <e1>vitamin D</e1> did not reduce <e2>insulin</e2> secretion."


def read(example, given=(), **view):
    example = parse_marked(example) if isinstance(example, str) else example
    parser = Parser(spacy_models.find("en_core_web_lg"))
    (reading,) = readings([example], replace(DEFAULT, **view), given, parser)
    return reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, ("reduce", "negative", "active")),
        ("<e2>Growth</e2> was inhibited by <e1>aspirin</e1>.", ("inhibit", "positive", "passive")),
        ("<e1>Salt</e1> has raised <e2>pressure</e2>.", ("raise", "positive", "active")),
        ("<e1>Salt</e1> failed to raise <e2>pressure</e2>.", ("raise", "negative", "active")),
        ("The effect of <e1>salt</e1> on <e2>pressure</e2>", ("", "positive", "active")),
    ],
)
def test_verb_negation_and_voice_come_from_the_parse(text, expected):
    cues = read(text).cues
    assert (cues["verb"], cues["negation"], cues["voice"]) == expected


def test_triggers_come_from_the_parse_and_follow_their_span():
    cues, swapped = read(TEXT).cues, read(parse_marked(TEXT).swapped()).cues
    assert cues["head_trigger_before"] == swapped["tail_trigger_before"] == "loss of"
    assert (cues["tail_trigger_after"], cues["head_trigger_before_sign"]) == ("secretion", "down")


def test_blinding_leaves_one_marked_place_for_each_name():
    reading = read(TEXT)
    assert reading.words[2:9] == ["of", "", "did", "not", "reduce", "", "secretion"]
    marks = dict(zip(MARKS, reading.marks[6], strict=True))
    assert (marks["role"], marks["head_distance"], marks["tail_distance"]) == ("between", "3", "-1")


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        (1, "vitamin D insulin reduce"),
        (2, "vitamin D insulin NEGATIVE ACTIVE reduce"),
        (3, "vitamin D insulin NEGATIVE ACTIVE reduce did not reduce"),
        (5, "The loss of vitamin D did not reduce insulin secretion ."),
    ],
)
def test_the_papers_groups(group, expected):
    assert " ".join(read(TEXT, group=group, blind=False).words) == expected


def test_group_4_is_groups_3_and_5_and_characters_cut_it():
    words = {group: read(TEXT, group=group).words for group in (3, 4, 5)}
    assert words[4] == words[3] + words[5]
    assert read(TEXT, group=4, characters=17).words == ["vitamin", "D", "insulin"]


def test_a_given_field_counts_only_if_training_had_it():
    example = replace(parse_marked(TEXT), fields={"verb": "lower", "relation": "DECREASE"})
    assert read(example, ["verb", "relation"], group=2).words[-2:] == ["lower", "DECREASE"]
    assert read(example, group=2) == read(TEXT, group=2)


def test_a_blank_field_is_missing_but_a_blank_trigger_beside_a_verb_is_none():
    blanks = dict.fromkeys(["verb", "voice", "head_trigger_before"], " ")
    assert read(replace(parse_marked(TEXT), fields=blanks), blanks) == read(TEXT)
    cues = read(replace(parse_marked(TEXT), fields={**blanks, "verb": "cut"}), blanks).cues
    assert (cues["verb"], cues["voice"], cues["head_trigger_before"]) == ("cut", "active", "")
