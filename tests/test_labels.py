import pytest

from relation_tf import RelationError
from relation_tf.labels import LabelSet, parse_inverses


@pytest.mark.parametrize("name", ["Other", "OTHER", "no_relation", "No Relation", "none", "NA"])
def test_the_negative_label_is_known_by_name(name):
    assert LabelSet.of(["causes", name]).negative == name


def test_the_negative_label_is_never_guessed_from_counts():
    assert LabelSet.of(["treats"] * 99 + ["causes"]).negative is None


@pytest.mark.parametrize("name", ["false", "0", "Negative"])
def test_a_doubtful_negative_label_needs_the_users_word(name):
    with pytest.raises(RelationError, match="--negative_label"):
        LabelSet.of(["causes", name])
    assert LabelSet.of(["causes", name], name).negative == name
    assert LabelSet.of(["causes", name], "").negative is None


def test_known_inverses():
    labels = LabelSet.of(["Other", "Part(e1,e2)", "BEFORE", "AFTER", "VAGUE", "includes"])
    assert labels.inverses == {
        "AFTER": "BEFORE",
        "BEFORE": "AFTER",
        "Other": "Other",
        "Part(e1,e2)": "Part(e2,e1)",
        "Part(e2,e1)": "Part(e1,e2)",
        "VAGUE": "VAGUE",
    }


def test_declared_inverses_join_the_labels(caplog):
    declared = parse_inverses("parent_of=child_of, spouse=spouse")
    labels = LabelSet.of(["parent_of", "spouse", "boss"], inverses=declared)
    assert labels.names == ("boss", "child_of", "parent_of", "spouse")
    assert labels.inverse_indices() == [0, 2, 1, 3]
    assert "Adding the label 'child_of'" in caplog.text


@pytest.mark.parametrize(
    ("labels", "inverses", "cause"),
    [
        (["a", "a"], "", "only one label"),
        (["Causes", "causes"], "", "differ only in case"),
        (["a", "b"], "c=d", "Unknown label"),
        (["a", "b", "c"], "a=b,c=a", "two inverses"),
        (["a", "none"], "a=none", "its own inverse"),
        (["parent_of", "child_of"], "parent_of=chld_of", "Did you mean 'child_of'"),
        (["a", "b"], "a", "Name each label once"),
    ],
)
def test_unusable_labels(labels, inverses, cause):
    with pytest.raises(RelationError, match=cause):
        LabelSet.of(labels, inverses=parse_inverses(inverses))


def test_another_files_spelling_is_matched():
    labels = LabelSet.of(["works_for", "no_relation"])
    assert [*map(labels.spell, ["Works For", "NA", "owns"])] == ["works_for", "no_relation", "owns"]


def test_a_temporal_label_without_its_inverse_gets_the_flag_that_adds_it(caplog):
    LabelSet.of(["includes", "treats"])
    assert not caplog.text
    labels = ["AFTER", "BEFORE", "IS_INCLUDED"]
    assert LabelSet.of(labels).names == tuple(labels)
    assert "--inverse IS_INCLUDED=INCLUDES" in caplog.text
    assert "INCLUDES" in LabelSet.of(labels, inverses={"IS_INCLUDED": "INCLUDES"}).names
