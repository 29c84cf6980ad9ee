from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from relation_tf import Span
from relation_tf.corpora.markers import parse_marked
from relation_tf.features import spacy_models
from relation_tf.features.parses import Parser
from relation_tf.features.passages import passage_of
from relation_tf.features.path_featurizer import ROLES, PathFeaturizer
from relation_tf.features.paths import CREATION_TIME, ROOT, sub_paths
from tests import strategies


def paths_of(example):
    passage = passage_of(example)
    parse = Parser(spacy_models.find("en_core_web_lg")).parse([passage.text])[passage.text]
    return sub_paths(passage, parse)


@pytest.fixture(scope="module")
def featurizer(demo):
    return PathFeaturizer.fit(demo, "en_core_web_lg", None, path_steps=4, context_words=8)


@pytest.mark.parametrize(
    ("marked", "head", "tail"),
    [
        ("She poured <e1>water</e1> into the <e2>jug</e2>.", "water poured", "jug into poured"),
        ("She poured <e2>water</e2> into the <e1>jug</e1>.", "jug into poured", "water poured"),
        ("<e1>The old red car</e1> hit <e2>a tall tree</e2>.", "car hit", "tree hit"),
        ("The <e1><e2>kitchen</e2> door</e1> broke.", "door", "kitchen door"),
        ("The <e1>sun</e1>flower needs <e2>rain</e2>.", "sun needs", "rain needs"),
    ],
)
def test_both_sub_paths_climb_to_the_common_ancestor(marked, head, tail):
    sides = paths_of(parse_marked(marked))
    assert [" ".join(step.word for step in side) for side in sides] == [head, tail]


def test_two_sentences_and_the_creation_time_meet_at_a_root_above_all():
    example = parse_marked("The <e1>storm</e1> ended. The <e2>river</e2> rose.")
    head, tail = paths_of(example)
    assert ([step.word for step in head[:-1]], head[-1]) == (["storm", "ended"], ROOT)
    assert ([step.word for step in tail[:-1]], tail[-1]) == (["river", "rose"], ROOT)
    assert paths_of(replace(example, tail=Span(type="DCT"))) == (head, [CREATION_TIME, ROOT])


def test_the_four_channels_and_the_context(featurizer):
    example = parse_marked("Last year the <e1>teacher</e1> bought a <e2>house</e2> in the hills.")
    batch = featurizer.featurize([example]).batch(slice(1))
    names = {channel: ["?", *values] for channel, values in featurizer.state.symbols.items()}
    assert batch["path_lengths"].tolist() == [[2, 2]]
    assert {name: [names[name][at] for at in batch[name][0, 0, :2]] for name in names} == {
        "tags": ["NN", "VBD"],
        "relations": ["nsubj", "ROOT"],
        "hypernyms": ["noun.person", "verb.possession"],
    }
    expected = featurizer.vectors.look_up(["house", "bought", "", ""])
    np.testing.assert_array_equal(batch["words"][0, 1], expected)
    roles = " ".join(ROLES[role] for role in batch["context_roles"][0])
    assert roles == "outside outside head between between tail outside outside"


@given(strategies.examples())
def test_swapping_any_pair_swaps_its_sides(featurizer, example):
    batch = featurizer.featurize([example, example.swapped()]).batch(slice(2))
    assert batch["path_lengths"].min() >= 1
    for name in ("words", "tags", "relations", "hypernyms", "path_lengths"):
        np.testing.assert_array_equal(batch[name][0], batch[name][1, ::-1])
