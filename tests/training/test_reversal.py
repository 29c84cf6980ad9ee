from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from relation_tf import RelationError
from relation_tf.corpora.markers import parse_marked
from relation_tf.features.arrays import Arrays
from relation_tf.features.featurizers import PREFIXES
from relation_tf.labels import LabelSet
from relation_tf.models.settings import TrainingConfig
from relation_tf.training.inputs import training_stream
from relation_tf.training.reversal import decoding_for, reversed_labels
from relation_tf.training.task import Task

NAMES = ["Other", "Part(e1,e2)", "spouse", "owns"]
LABELS = LabelSet.of(NAMES, inverses={"spouse": "spouse"})


@pytest.mark.parametrize(
    ("mode", "added"),
    [
        ("none", []),
        ("all", [(10, "Other"), (11, "Part(e2,e1)"), (12, "spouse")]),
        ("negative", [(10, "Other")]),
        ("directed", [(11, "Part(e2,e1)")]),
        ("auto", [(11, "Part(e2,e1)"), (12, "spouse")]),
    ],
)
def test_a_pass_holds_each_example_and_the_modes_reversals(mode, added):
    examples = [replace(parse_marked("<e1>a</e1> <e2>b</e2>"), label=name) for name in NAMES]
    rows = Arrays({"x": np.int32([0, 1, 2, 3, 10, 11, 12, 13])}).side_by_side(PREFIXES["both"])
    stream = training_stream(examples, rows, LABELS, reversed_labels(mode, LABELS), 1, seed=0)
    found = stream.batches.take(stream.batches_per_pass).as_numpy_iterator()
    assert Counter((x["x"][0], LABELS.names[y[0]]) for x, y in found) == Counter(
        [*enumerate(NAMES), *added]
    )


def test_both_orientations_decide_only_when_every_label_has_an_inverse(demo, directed):
    plain, invertible = (Task.of(data, None, None, {}, None) for data in (demo, directed))
    assert decoding_for(TrainingConfig(), plain) == "forward"
    assert decoding_for(TrainingConfig(), invertible) == "both"
    assert decoding_for(TrainingConfig(reversal="directed"), invertible) == "forward"
    with pytest.raises(RelationError, match="needs an inverse"):
        decoding_for(TrainingConfig(decoding="both"), plain)
    with pytest.raises(RelationError, match="reversal=all"):
        decoding_for(TrainingConfig(decoding="inverse", reversal="none"), invertible)


def test_a_swapped_pair_gets_the_inverse_label(directed, train_quickly):
    model = train_quickly(directed, {"reversal": "none", "depth": 1})
    inverses = model.manifest.labels.inverses
    swapped = model.predict(each.swapped() for each in directed[:50])
    for straight, crossed in zip(model.predict(directed[:50]), swapped, strict=True):
        assert crossed.scores == {inverses[name]: score for name, score in straight.scores.items()}
        assert crossed.directed


def test_a_label_learnt_in_one_order_with_no_inverse_has_no_direction(demo, train_quickly):
    examples = [example for example in demo if example.head_first]
    model = train_quickly(examples)
    straight, crossed = model.predict(examples), model.predict(each.swapped() for each in examples)
    assert [each.scores for each in straight] == [each.scores for each in crossed]
    assert {
        (each.predicted == "no_relation", each.to_record().get("directed")) for each in crossed
    } == {
        (True, None),
        (False, False),
    }


def test_a_model_that_saw_both_orders_tells_them_apart(demo_model):
    example = parse_marked("<e1>Maria Okafor</e1> was born in <e2>Lisbon</e2>.")
    straight, crossed = demo_model.predict([example, example.swapped()])
    assert straight.predicted == "born_in"
    assert straight.directed
    assert crossed.scores["born_in"] < straight.score / 2
