from dataclasses import replace

import pytest

import relation_tf
from relation_tf import Example, RelationError, Span


def kinds(survey):
    return {each.kind: each.examples for each in survey.problems}


def test_clean_data_has_its_counts_and_no_problems(demo):
    survey = relation_tf.inspect(demo)
    assert (survey.problems, survey.negative_label) == ([], "no_relation")
    assert survey.data.counts["labels"]["owns"] == sum(each.label == "owns" for each in demo)
    assert {sum(counts.values()) for counts in survey.data.counts.values()} == {len(demo)}


def test_each_problem_is_counted_and_comes_with_a_remedy(demo, demo_test):
    first = demo[0]
    spaced = replace(
        first, text=f"  {first.text.upper()}", head=first.head.moved(2), tail=first.tail.moved(2)
    )
    far = Example("a " * 300, Span(0, 1), Span(598, 599), "owns")
    chinese = Example("马云创立了阿里巴巴", Span(0, 2), Span(5, 9), "owns")
    data = [*demo, spaced, replace(demo[1], label="sued"), far, chinese]
    survey = relation_tf.inspect(
        data, [*demo_test[:50], demo[5], replace(demo_test[60], label="new")]
    )
    expected = {
        "duplicates",
        "conflicting_labels",
        "rare_labels",
        "new_labels",
        "overlap",
        "far_apart",
        "script",
    }
    assert {
        kind: count for kind, count in kinds(survey).items() if kind != "drift"
    } == dict.fromkeys(expected, 1)
    assert all(each.remedy and each.severity != "error" for each in survey.problems)


@pytest.mark.parametrize(
    ("label", "kind"), [(None, "unlabelled"), ("Born In", "label_spelling"), ("none", "labels")]
)
def test_what_stops_training_is_an_error(demo, label, kind, tmp_path):
    data = [replace(demo[0], label=label), *demo[1:]]
    assert (
        relation_tf.inspect(data).problems[0].kind,
        relation_tf.inspect(data).problems[0].severity,
    ) == (kind, "error")
    with pytest.raises(RelationError):
        relation_tf.train(data, out=tmp_path)


def test_training_runs_the_checks_first_and_names_the_line(demo, tmp_path, caplog):
    relation_tf.convert([*demo, replace(demo[0], label="OWNS")], out=tmp_path / "a.csv")
    with pytest.raises(RelationError, match=rf"'OWNS' is first in .*a\.csv: line {len(demo) + 2}"):
        relation_tf.train(tmp_path / "a.csv", out=tmp_path / "model")
    with pytest.raises(RelationError, match="Unknown model"):
        relation_tf.train([*demo, demo[0]], "absent", dev=demo[:3], out=tmp_path / "model")
    assert "Duplicates: 1" in caplog.text
    assert "3 of its 3 examples have a text from there" in caplog.text


def test_skew_shifted_offsets_and_a_missing_negative_are_pointed_out(demo):
    relations = [each for each in demo if each.label != "no_relation"]
    assert "no_negatives" in kinds(relation_tf.inspect(relations))
    assert "skew" in kinds(
        relation_tf.inspect([*relations[:10], *(e for e in demo if e.label == "no_relation")])
    )
    assert "offsets" in kinds(relation_tf.inspect([replace(e, text=f"So {e.text}") for e in demo]))
