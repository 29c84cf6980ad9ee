from dataclasses import replace

import pytest

from relation_tf import RelationError
from relation_tf.bundles.threshold import decider
from relation_tf.evaluation import tradeoff


def test_a_threshold_trades_recall_for_precision_as_the_curve_says(demo_model, demo_test):
    predictions = demo_model.predict(demo_test)
    curve = tradeoff.curve(predictions, demo_model.manifest.labels)
    low, high = curve[0], curve[-2]
    assert (low.recall > high.recall, low.precision < high.precision) == (True, True)
    answers = demo_model.predict(demo_test, threshold=high.threshold)
    relations = [each for each in answers if each.predicted != "no_relation"]
    assert len(relations) == high.answers
    assert all(each.score == each.scores[each.predicted] >= high.threshold for each in relations)
    assert [each.scores for each in answers] == [each.scores for each in predictions]
    assert demo_model.evaluate(demo_test, threshold=high.threshold).f1 == pytest.approx(high.f1)


@pytest.mark.parametrize("threshold", [-0.1, 80, float("nan"), "0.5", True])
def test_a_threshold_is_a_probability(demo_model, demo, threshold):
    with pytest.raises(RelationError, match="from 0 to 1"):
        demo_model.predict(demo[0], threshold=threshold)


def test_a_threshold_needs_a_negative_label(demo_model):
    with pytest.raises(RelationError, match="no negative label"):
        decider(0.5, replace(demo_model.manifest.labels, negative=None), both_orders=True)
