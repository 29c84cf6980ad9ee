import json
import re

import pytest

import relation_tf
from relation_tf import RelationError, Source
from relation_tf.corpora import sources
from relation_tf.corpora.negatives import Pairing
from relation_tf.reach import Reach


def document(text, *relations):
    """For doccano. Each word in capitals is a mention, of the type that its first letter names."""
    entities = {
        word[0]: {
            "id": at,
            "label": word[0][0],
            "start_offset": word.start(),
            "end_offset": word.end(),
        }
        for at, word in enumerate(re.finditer(r"[A-Z]\d+", text))
    }
    arrows = [
        {"from_id": entities[head]["id"], "to_id": entities[tail]["id"], "type": label}
        for head, label, tail in map(str.split, relations)
    ]
    return json.dumps({"text": text, "entities": [*entities.values()], "relations": arrows}) + "\n"


def pairs(examples, label="no_relation"):
    found = (each for each in examples if each.label == label)
    return {each.head.mention(each.text) + each.tail.mention(each.text) for each in found}


def test_negatives_keep_to_the_types_order_and_distance_of_the_relations(read):
    far = "D1 blocks G1, as D2 spares G2 " + "and so on " * 7 + "G3. D3 is new. G4 too."
    assert pairs(read(document(far, "D1 blocks G1") + document("G5 D4 G6"))) == {
        "D1G2",
        "D2G2",
        "D4G6",
    }


def test_a_stray_relation_is_kept_and_named_but_sets_no_reach(read, caplog):
    usual = document("D1 blocks G1. G2 is new.", "D1 blocks G1") * 40
    with caplog.at_level("INFO"):
        examples = read(usual + document("D1 is old. It blocks G3.", "D1 blocks G3"))
    assert (pairs(examples), pairs(examples, "blocks")) == (set(), {"D1G1", "D1G3"})
    assert "Out of that reach, and kept: 1 relation ('41:1:2')" in caplog.text


def test_sentences_without_spaces_end_too(read):
    assert pairs(read(document("D1抑制G1和G2。G3很新。", "D1 blocks G1"))) == {"D1G2"}


def test_the_reverse_is_a_negative_unless_the_label_has_an_inverse(read):
    saved = document("P1 wed P2", "P1 spouse P2") + document("P3, child of P4", "P4 parent P3")
    assert pairs(read(saved)) == {"P2P1", "P3P4"}
    assert pairs(read(saved, inverse="Spouse=spouse")) == {"P3P4"}


def test_negatives_take_the_label_that_annotators_drew(read):
    saved = document("D1 G1 G2 G3", "D1 blocks G1", "D1 Other G2")
    assert pairs(read(saved), "Other") == {"D1G2", "D1G3"}
    with pytest.raises(RelationError, match="'false' may mean"):
        read(saved.replace("Other", "false"))
    assert len(pairs(read(saved.replace("Other", "false"), negative_label="False"), "false")) == 2
    assert len(read(saved, negative_label="")) == 2


def test_mentions_alone_give_pairs_to_predict_and_nothing_to_learn(tmp_path):
    (path := tmp_path / "new.jsonl").write_text(document("D1 G1 D2. G2"))
    assert pairs(relation_tf.read(path), None) == {"D1G1", "D1D2", "G1D2"}
    model = Pairing("predict", "none", reach=Reach((("d", "g"),), 0, 20, (False, True)))
    assert pairs(sources.read(Source(path), model), None) == {"D1G1", "D2G1"}
    with pytest.raises(RelationError, match="no relation is annotated"):
        relation_tf.train(path, out=tmp_path / "model")


def test_held_out_documents_get_the_negatives_of_the_training_data(read, tmp_path):
    training = read(document("D1 is old. It blocks G1 and E1.", "D1 blocks G1", "D1 cures E1"))
    (path := tmp_path / "dev.jsonl").write_text(document("D2 blocks G2. Not E2.", "D2 blocks G2"))
    assert pairs(relation_tf.read(path)) == set()
    assert pairs(sources.read(Source(path), Pairing("learn", "none").after(training)), "none") == {
        "D2E2"
    }


def test_of_a_long_document_an_example_holds_its_own_sentence(read):
    text = " ".join(f"Then D{at} blocks G{at} and spares G{at + 5000}." for at in range(700))
    examples = read(document(text, *(f"D{at} blocks G{at}" for at in range(700))))
    assert (len(examples), len({each.document for each in examples})) == (1400, 1)
    assert examples[-1].text == text[examples[-1].extra["offset"] :] == text[text.rindex("Then") :]
    again = relation_tf.convert(examples, "doccano")
    assert (json.loads(again)["text"], read(again)) == (text, examples)


def test_a_document_with_too_many_pairs_is_refused(read, monkeypatch):
    monkeypatch.setattr("relation_tf.corpora.pairs.MAX_PAIRS", 5)
    with pytest.raises(RelationError, match=r"line 1: .*limit of 5 pairs"):
        read(document("D1 D2 D3 D4", "D1 meets D2"))
