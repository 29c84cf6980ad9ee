import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sklearn

import relation_tf
from relation_tf import Example, Prediction, RelationError, Span
from relation_tf.evaluation.metrics import usual_metric
from relation_tf.evaluation.scores import score_answers, score_predictions
from relation_tf.examples import text_hash
from relation_tf.labels import LabelSet

LABELS = LabelSet.of(["a", "b", "c", "none"])


def scored(pairs, seen=(), document=lambda number: None):
    predictions = [
        Prediction(
            Example(f"x y {number}", Span(0, 1), Span(2, 3), truth, document=document(number)),
            *(answer, 1.0, {}),
        )
        for number, (truth, answer) in enumerate(pairs)
    ]
    return score_predictions(predictions, LABELS, "micro_f1", {text_hash(text) for text in seen})


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.sampled_from(LABELS.names)] * 2), max_size=30))
def test_scores_agree_with_scikit_learn(pairs):
    pairs = [("a", "b"), *pairs]
    scores, (truths, answers) = scored(pairs), zip(*pairs, strict=True)
    positive = sorted({*truths, *answers} - {"none"})
    for average in ("micro", "macro", "weighted"):
        f1 = sklearn.f1_score(truths, answers, labels=positive, average=average, zero_division=0)
        assert getattr(scores, f"{average}_f1") == pytest.approx(100 * f1)
    assert scores.accuracy == pytest.approx(100 * sklearn.accuracy_score(truths, answers))
    assert scores.confusion.matrix == sklearn.confusion_matrix(truths, answers).tolist()
    columns = sklearn.precision_recall_fscore_support(
        truths, answers, average=None, zero_division=0
    )
    for row, *expected in zip(scores.per_label.values(), *columns, strict=True):
        found = [row.precision / 100, row.recall / 100, row.f1 / 100, row.support]
        assert found == pytest.approx(expected)


def test_the_majority_score():
    majority = scored([("a", "b"), ("a", "b"), ("a", "b"), ("none", "b")]).majority
    assert (majority.label, majority.f1, majority.accuracy) == ("a", pytest.approx(600 / 7), 75)


def test_the_interval_resamples_whole_documents():
    pairs = [("a", "a")] * 200 + [("a", "b")] * 200
    assert scored(pairs).interval == pytest.approx((45, 55), abs=1)
    assert scored(pairs, document=lambda number: str(number // 200)).interval == (0, 100)
    assert scored(pairs, document=lambda number: "one").interval is None


def test_texts_from_training_are_also_scored_apart():
    scores = scored([("a", "a"), ("a", "a"), ("a", "a"), ("a", "b")], seen=["X  y 0", "x y 1"])
    assert (scores.f1, scores.overlap, scores.unseen.f1, scores.unseen.examples) == (75, 2, 50, 2)


def test_a_label_that_the_model_lacks_is_an_error_and_a_warning(caplog):
    assert scored([("A", "a"), ("new", "a")]).accuracy == 50
    assert "no label 'new'" in caplog.text


def test_semeval_counts_direction_and_skipped_answers_and_leaves_other_out():
    key = {"1": "A(e1,e2)", "2": "A(e2,e1)", "3": "B(e1,e2)", "4": "B(e1,e2)", "5": "Other"}
    answers = {"1": "A(e1,e2)", "2": "A(e1,e2)", "3": "B(e1,e2)", "5": "C(e1,e2)"}
    assert score_answers(answers, key).f1 == pytest.approx((50 + 200 / 3) / 2)
    with pytest.raises(RelationError, match="no id '9'"):
        score_answers({"9": "Other"}, key)


@pytest.mark.parametrize(("case", "official"), [(1, 64.09), (2, 6.35), (3, 11.11), (5, 44.44)])
def test_the_official_scorers_cases(public_data, case, official):
    cases = public_data / "semeval2010/scorer_cases"
    files = cases / f"proposed_answer{case}.txt", cases / f"answer_key{case}.txt"
    assert round(relation_tf.score_answers(*files).f1, 2) == official


def test_only_semevals_labels_bring_its_metric():
    assert usual_metric(LabelSet.of(["Cause-Effect(e1,e2)", "Other"])) == "semeval_f1"
    assert usual_metric(LabelSet.of(["Cause-Effect", "Other"])) == "micro_f1"
    assert usual_metric(LabelSet.of(["Treats(e1,e2)", "Other"])) == "micro_f1"


def against(documents):
    """Each document is a list of (the model is right, the rival is right)."""
    rows = [(str(number), *row) for number, each in enumerate(documents) for row in each]
    own, rival = (
        [
            Prediction(
                Example(f"x y {at}", Span(0, 1), Span(2, 3), "a", document=row[0]),
                *(right if row[side] else wrong, 1.0, {}),
            )
            for at, row in enumerate(rows)
        ]
        for side, right, wrong in ((1, "a", "b"), (2, "A", "new"))
    )
    return score_predictions(own, LABELS, "micro_f1", (), rival=rival).against


def test_the_paired_test_is_exact_on_a_few_documents():
    rival = against([[(True, False), (True, True)]] * 8)
    assert (rival.f1, rival.difference, rival.documents) == (50, 50, 8)
    assert rival.p_value == pytest.approx(2 / 2**8)
    assert against([[(False, True)]] * 7 + [[(True, False)]]).p_value == pytest.approx(18 / 2**8)


def test_a_lead_within_one_document_is_not_significant():
    won, tied = [(True, False)] * 200, [(True, True)]
    assert against([won, *[tied] * 30]).p_value > 0.9
    assert against([won]).p_value == against([tied] * 30).p_value == 1
    assert against([[row] for row in won]).p_value < 0.002
