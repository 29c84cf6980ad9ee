import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import relation_tf
from relation_tf import Example, Prediction, RelationError, Span
from tests import strategies

TOOLS = ["brat", "label_studio", "doccano", "prodigy"]
FORMATS = ["csv", "tsv", "xlsx", *TOOLS]

TEXT = "😀 Ibuprofe\u0301n\r\nblocks alpha and beta cells_x000D_."
DRUG = Span(2, 12, "Drug name", "D1", extra={"source": "list"})
ALPHA, BETA = Span(21, 41, "Cell", parts=((21, 26), (36, 41))), Span(31, 41)
RICH = [
    Example(
        TEXT,
        DRUG,
        ALPHA,
        "per:blocks(e1,e2)",
        "007",
        "a/b",
        {"verb": "block", "id": "", "Label": "x"},
    ),
    Example(TEXT, DRUG, BETA, "Other", "8", "a/b", extra={"weight": [1, 2]}),
    Example(TEXT, BETA, Span(21, 41, "Cell"), "part of", "9", "a/b"),
    Example("Rain, then sun.", Span(11, 14), Span(0, 4), "Other", document="b"),
]


def there_and_back(data, to, folder, edit=lambda path: None):
    path = Path(tempfile.mkdtemp(dir=folder)) / "out"
    relation_tf.convert(data, to, path)
    edit(path)
    return relation_tf.read(path)


def records(examples):
    return [each.to_record() for each in examples]


def predictions(examples):
    scores = {"Other": 0.25, "part of": 0.75}
    return [Prediction(replace(e, label=None), e.label, 0.75, scores) for e in examples]


@pytest.mark.parametrize("to", FORMATS)
def test_nothing_is_lost(tmp_path, to):
    unlabelled = [replace(each, label=None) for each in RICH]
    for examples in (RICH, unlabelled):
        assert records(there_and_back(examples, to, tmp_path)) == records(examples)


@pytest.mark.parametrize("to", FORMATS)
def test_a_pair_with_no_label_does_not_become_a_negative(tmp_path, to):
    mixed = [*RICH[:2], replace(RICH[2], label=None), RICH[3]]
    assert there_and_back(mixed, to, tmp_path) == mixed


@pytest.mark.parametrize("to", FORMATS)
@settings(max_examples=40)
@given(st.lists(strategies.examples(), min_size=1, max_size=3))
def test_offsets_survive_any_text(tmp_path_factory, to, examples):
    assume(not any("\0" in each.text or each.text[0] == "\ufeff" for each in examples))
    found = there_and_back(examples, to, tmp_path_factory.getbasetemp())
    assert Counter(found) == Counter(examples)


@pytest.mark.parametrize("to", ["csv", "xlsx", "label_studio", "prodigy"])
def test_predictions_are_no_labels_until_someone_says_so(tmp_path, to):
    answers = predictions(RICH)
    assert records(there_and_back(answers, to, tmp_path)) == records(answers)
    relation_tf.convert(answers, to, tmp_path / "answers")
    with pytest.raises(RelationError, match=r"label=predicted|review and submit"):
        relation_tf.train(tmp_path / "answers", out=tmp_path / "model")


def test_a_tables_corrected_answers_become_labels(tmp_path):
    relation_tf.convert(predictions(RICH), out=tmp_path / "a.csv")
    typed = (tmp_path / "a.csv").read_bytes().replace(b',,"part of"', b',near,"part of"')
    (tmp_path / "a.csv").write_bytes(typed)
    found = relation_tf.read(tmp_path / "a.csv", columns={"label": "predicted"})
    assert [each.label for each in found] == [RICH[0].label, "Other", "near", "Other"]


def test_a_label_that_an_answer_replaces_is_kept(tmp_path, caplog):
    (found,) = there_and_back([Prediction(RICH[0], "near", 1.0, {"near": 1.0})], "brat", tmp_path)
    assert (found.label, found.extra) == ("near", {"earlier_label": RICH[0].label})
    assert "replace the label of 1 pair" in caplog.text


def correct(to, path):
    """As a user would: moves the arrow from the first pair to the second, and renames it."""
    if to == "brat":
        ann = path / "a_b.ann"
        ann.write_text(
            ann.read_text().replace("per_blocks_e1_e2_ Arg1:T1 Arg2:T2", "part_of Arg1:T1 Arg2:T3")
        )
        return
    if to == "label_studio":
        tasks = json.loads(path.read_text().replace('"predictions"', '"annotations"'))
        tasks[0]["annotations"][0]["result"][-2].update(to_id="m2", labels=["part of"])
    else:
        tasks = [json.loads(line) | {"answer": "accept"} for line in path.read_text().splitlines()]
        beta = tasks[0].get("spans", [None] * 3)[2]
        tasks[0]["relations"][0].update(to_id=2, type="part of", child_span=beta, label="part of")
    path.write_text(json.dumps(tasks))


@pytest.mark.parametrize("to", TOOLS)
def test_corrections_in_a_tool_overrule_the_predictions(tmp_path, to):
    found = there_and_back(predictions(RICH), to, tmp_path, lambda path: correct(to, path))
    labels = ["Other", "part of", "part of", "Other"]
    assert records(found) == records(replace(e, label=x) for e, x in zip(RICH, labels, strict=True))


def test_a_mention_added_in_a_tool_gets_its_negatives(tmp_path):
    def add(path):
        with (path / "a_b.ann").open("a") as file:
            file.write("T9\tCell 21 26\talpha\n")

    *old, new = there_and_back(RICH[:1], "brat", tmp_path, add)
    assert (old, new.head, new.tail.hull, new.label) == (RICH[:1], DRUG, (21, 26), "no_relation")


def test_lone_mentions_notes_and_empty_documents_stay_in_brat(tmp_path):
    files = {
        "a.txt": "Zinc harms liver. Iron too.",
        "a.ann": "T1\tDrug 0 4\tZinc\nT2\tOrgan 11 16\tliver\nT3\tDrug 18 22\tIron\n"
        "R1\tharms Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T3\tcheck\n#2\tAnnotatorNotes R1\tsure\n",
        "b.txt": "Tin.",
        "b.ann": "T1\tDrug 0 3\tTin\n",
    }
    (tmp_path / "in").mkdir()
    for name, content in files.items():
        (tmp_path / "in" / name).write_text(content)
    relation_tf.convert(tmp_path / "in", "brat", tmp_path / "out")
    assert {name: (tmp_path / "out" / name).read_text() for name in files} == files
    assert "harms\tArg1:<ENTITY>" in (tmp_path / "out/annotation.conf").read_text()
    with pytest.raises(RelationError, match="not empty"):
        relation_tf.convert(RICH, "brat", tmp_path / "in")


def test_prodigy_gets_tokens_that_its_spans_and_relations_name():
    task = json.loads(relation_tf.convert(RICH[:1], "prodigy"))
    tokens, (relation,) = task["tokens"], task["relations"]
    assert all(TEXT[each["start"] : each["end"]] == each["text"] for each in tokens)
    for span in task["spans"]:
        edges = tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]
        assert edges == (span["start"], span["end"])
    assert tokens[relation["child"]]["text"] == "cells"


@given(st.data(), st.sampled_from(["csv", "label_studio", "doccano", "prodigy"]))
def test_a_mangled_file_is_read_or_refused_but_never_crashes(read, data, to):
    clean = relation_tf.convert(RICH, to)
    start = data.draw(st.integers(0, len(clean)))
    junk = data.draw(st.sampled_from(["", "1", "null", '"', "[]", "{}", ",", "-", "true"]))
    try:
        examples = read(clean[:start] + junk + clean[start + data.draw(st.integers(0, 9)) :])
    except RelationError as error:
        refusal = str(error)
    else:
        assert all(example.head.mention(example.text) for example in examples)
        return
    assert "data.txt" in refusal
