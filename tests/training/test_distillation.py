import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import relation_tf
from relation_tf import RelationError
from relation_tf.cli.main import run
from relation_tf.corpora.markers import parse_marked
from relation_tf.training.mentions import swapped_copies
from tests import strategies


def test_a_student_learns_from_the_teacher_what_its_own_data_lacks(
    demo, demo_test, demo_model, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    relation_tf.convert([each for each in demo[:200] if each.label != "born_in"], out="few.jsonl")
    relation_tf.convert([replace(each, label=None) for each in demo[200:]], out="more.jsonl")
    flags = f"--teacher={demo_model.path} --data=few.jsonl --unlabelled=more.jsonl --out=student "
    flags += "--set=layers=2 --set=copies=1 --set=epochs=2 --set=enough_steps=1 --set=batch_size=16"
    flags += " --set=tagger=false"
    assert run(["distill", *flags.split()]) == 0
    assert capsys.readouterr().out.endswith("Saved student/1\n")
    student = relation_tf.load("student")
    assert student.manifest.labels == demo_model.manifest.labels
    assert student.evaluate(demo_test).per_label["born_in"].f1 > 60
    assert student.evaluate(demo).overlap == len(demo)
    assert str(demo_model.path.parent) not in json.dumps(student.manifest.settings)


def test_a_label_that_the_teacher_lacks_is_refused(demo, demo_model, tmp_path):
    with pytest.raises(RelationError, match="label 'likes', and the teacher only"):
        relation_tf.distill(demo_model, [replace(demo[0], label="likes"), *demo], out=tmp_path)


def test_copies_swap_mentions_of_one_type_and_keep_a_texts_pairs_together(demo):
    known = {
        (span.type, span.mention(each.text)) for each in demo for span in (each.head, each.tail)
    }
    copies = swapped_copies(demo, 2, seed=0)
    assert 1.7 * len(demo) < len(copies) <= 2 * len(demo)
    assert len({each.text for each in copies}) <= 2 * len({each.text for each in demo})
    assert sum(each.text in {each.text for each in demo} for each in copies) < len(copies) / 20
    for each in copies:
        assert each.label is None
        assert {(span.type, span.mention(each.text)) for span in (each.head, each.tail)} <= known


@given(st.lists(strategies.examples(), min_size=1, max_size=4))
def test_a_copys_offsets_select_whole_mentions(examples):
    examples.append(parse_marked("The <e1>Bank of <e2>Ghana</e2></e1> closed."))
    known = {span.mention(each.text) for each in examples for span in (each.head, each.tail)}
    for each in swapped_copies(examples, 3, seed=0):
        assert {each.head.mention(each.text), each.tail.mention(each.text)} <= known
