"""The files of annotation tools and of other toolkits."""

import json
from collections import Counter
from pathlib import Path

import pytest

import relation_tf
from relation_tf import RelationError

TEXT = "😀 Aspirin and ibuprofen\r\ninhibit COX-1 but not COX-2."
ANN = """T1\tDrug 2 9\tAspirin
T2\tDrug 14 23\tibuprofen
T3\tGene 33 38\tCOX-1
T4\tGene 47 52\tCOX-2
R1\tinhibits Arg1:T1 Arg2:T3\t
"""
PAIRS = [
    ("Aspirin", "COX-1", "inhibits"),
    ("Aspirin", "COX-2", "no_relation"),
    ("ibuprofen", "COX-1", "no_relation"),
    ("ibuprofen", "COX-2", "no_relation"),
]
MENTIONS = {"Aspirin": "Drug", "ibuprofen": "Drug", "COX-1": "Gene", "COX-2": "Gene"}


def triples(examples):
    return [(e.head.mention(e.text), e.tail.mention(e.text), e.label) for e in examples]


def offsets(word, shift=0):
    return TEXT.index(word) + shift, TEXT.index(word) + len(word) + shift


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.fixture
def brat(tmp_path):
    def read(ann, text=TEXT, **options):
        (tmp_path / "a.txt").write_bytes(text.encode())
        (tmp_path / "a.ann").write_bytes(ann.encode())
        return relation_tf.read(tmp_path, **options)

    return read


def test_brat_by_folder_or_by_either_file(brat, tmp_path, caplog):
    (tmp_path / "new.txt").write_text("Never opened.")
    (tmp_path / "opened.txt").write_text("Never marked.")
    (tmp_path / "opened.ann").touch()
    with caplog.at_level("INFO"):
        examples = brat(ANN)
    assert triples(examples) == PAIRS
    assert (examples[0].text, examples[0].document, examples[0].head.type) == (TEXT, "a", "Drug")
    assert relation_tf.read(tmp_path / "a.ann") == relation_tf.read(tmp_path / "a.txt") == examples
    for said in ("made 3 negatives", "'new.txt'", "1 never annotated"):
        assert said in caplog.text


@pytest.mark.parametrize(
    ("ann", "text"),
    [
        (ANN.replace("\n", "\r\n"), TEXT),
        ("\ufeff" + ANN.replace("\t", "    "), "\ufeff" + TEXT),
        (ANN, TEXT.replace("\r\n", "\n")),
        (ANN.replace("33 38", "32 37").replace("47 52", "46 51"), TEXT.replace("\r", "  ")),
        (ANN.replace("33 38", "32 37").replace("47 52", "46 51"), TEXT),
    ],
)
def test_brat_saved_again_on_another_system(brat, ann, text):
    assert triples(brat(ann, text)) == PAIRS


def test_brat_negation_notes_concepts_and_discontinuous_mentions(brat):
    more = (
        "T5\tGene 33 37;51 52\tCOX- 2\nR2\tinhibits Arg2:T4 Arg1:T1\nA1\tNegation R2\n"
        "R3\tinhibits Arg1:T2 Arg2:T5\nA2\tNegated R3 false\n"
        "#1\tAnnotatorNotes R1\tsure\nN1\tReference T1 MeSH:D001241\taspirin\n"
    )
    first, negated, parted, *_ = examples = brat(ANN + more)
    assert (first.extra["note"], first.head.id) == ("sure", "MeSH:D001241")
    assert triples([negated, parted]) == [PAIRS[1], ("ibuprofen", "COX- 2", "inhibits")]
    assert Counter(triples(examples)).most_common(1)[0][1] == 1


def test_brat_events_join_their_trigger_to_each_argument(brat):
    mentions = ANN[: ANN.index("R1")] + "T5\tInhibition 25 32\tinhibit\n"
    events = (
        "E1\tInhibition:T5 Cause:T1 Cause2:T2 Theme:T3\nE2\tInhibition:T5 Theme:T4\nM1\tNegation E2"
    )
    assert triples(brat(mentions + events)) == [
        ("inhibit", "Aspirin", "Cause"),
        ("inhibit", "ibuprofen", "Cause"),
        ("inhibit", "COX-1", "Theme"),
        ("inhibit", "COX-2", "no_relation"),
    ]


def test_brat_roles_keep_one_direction_however_a_line_lists_them(brat):
    lines = (
        "R1\tcauses Cause:T1 Effect:T3\nR2\tcauses Effect:T4 Cause:T2\nR3\tcures Cause:T1 Effect:T3"
    )
    examples = brat(ANN[: ANN.index("R1")] + lines)
    assert triples(examples)[2] == ("ibuprofen", "COX-2", "causes")
    assert len({each.id for each in examples}) == len(examples)


def test_what_equiv_implies_is_no_negative(brat):
    found = triples(brat(ANN + "*\tEquiv T2 T1\n"))
    assert found == [PAIRS[0], ("Aspirin", "ibuprofen", "Equiv"), PAIRS[1], PAIRS[3]]


@pytest.mark.parametrize(
    ("ann", "cause"),
    [
        (ANN.replace("2 9", "3 8"), "line 1, T1: its offsets select 'spiri', not 'Aspirin'"),
        (ANN.replace("Arg2:T3", "Arg2:T9"), "line 5: .*'T9'"),
        (ANN.replace("T2\t", "T1\t"), "line 2: .*twice"),
        (ANN.replace(" Arg2:T3", ""), "line 5: cannot read"),
    ],
)
def test_a_bad_brat_line_is_named(brat, ann, cause):
    with pytest.raises(RelationError, match=rf"a\.ann: {cause}"):
        brat(ann)


def task(*relations, shift=0, key="text", **annotation):
    regions = [
        {"id": word, "type": "labels", "from_name": "label", "to_name": "body"}
        | {"value": {"start": start, "end": end, "text": word, "labels": [kind]}}
        for word, kind in MENTIONS.items()
        for start, end in [offsets(word, shift)]
    ]
    arrows = [
        {"type": "relation", "from_id": one, "to_id": other, "direction": way, "labels": labels}
        for one, other, way, labels in relations
    ]
    data = {"remark": "x" * 100, key: TEXT}
    return {"id": 1, "data": data, "annotations": [{"result": arrows + regions, **annotation}]}


RIGHT = "Aspirin", "COX-1", "right", ["inhibits"]


@pytest.mark.parametrize(
    "tasks",
    [
        [task(RIGHT)],
        [task(("COX-1", "Aspirin", "left", ["inhibits"]))],
        [task(RIGHT, shift=1, key="abstract")],
        [task(RIGHT), task(was_cancelled=True), {"data": {"text": "x"}, "annotations": []}],
        [
            task()
            | {"annotations": task(RIGHT, ground_truth=True)["annotations"] + task()["annotations"]}
        ],
        task(RIGHT),
    ],
)
def test_label_studio(read, tasks):
    assert triples(read(json.dumps(tasks, indent=1))) == PAIRS


def test_a_label_studio_arrow_with_no_label_is_never_a_negative(read, caplog):
    unnamed = "ibuprofen", "COX-1", "right", []
    assert triples(read(json.dumps([task(RIGHT, unnamed)]))) == [*PAIRS[:2], PAIRS[3]]
    assert "1 relation with no label" in caplog.text
    assert triples(read(json.dumps([task(unnamed)])))[0] == ("ibuprofen", "COX-1", "related")


@pytest.mark.parametrize("shift", [0, 1], ids=["code points", "UTF-16"])
def test_doccano(read, shift):
    entities = [
        {"id": 10 + at, "label": kind, "start_offset": start, "end_offset": end}
        for at, (word, kind) in enumerate(MENTIONS.items())
        for start, end in [offsets(word, shift)]
    ]
    relation = {"id": 1, "from_id": 10, "to_id": 12, "type": "inhibits"}
    empty = {"id": 1, "text": "Not seen.", "entities": [], "relations": []}
    saved = lines(empty, {"id": 2, "text": TEXT, "entities": entities, "relations": [relation]})
    assert triples(read(saved)) == PAIRS
    with pytest.raises(RelationError, match="line 2: a relation names '12'"):
        read(saved.replace('"id": 12', '"id": 22'))


def test_prodigy_leaves_out_what_was_not_accepted(read):
    spans = [
        dict(zip(("start", "end"), offsets(w), strict=True), label=k) for w, k in MENTIONS.items()
    ]
    relation = {"head": 1, "child": 5, "head_span": spans[0], "child_span": spans[2]}
    record = {"text": TEXT, "spans": spans, "relations": [relation | {"label": "inhibits"}]}
    answers = (record | {"answer": each} for each in ("reject", "accept", "ignore"))
    assert triples(read(lines(*answers, record))) == triples(read(lines(record))) == PAIRS


def test_pubtator_gives_a_relation_to_the_mentions_that_share_a_sentence(read):
    saved = (
        "7|t|Zinc harms liver.\n7|a|Zinc spares skin. Liver heals.\n"
        "7\t0\t4\tZinc\tChemical\tC1\n7\t11\t16\tliver\tOrgan\tD1|D3\n7\t18\t22\tZinc\tChemical\tC1\n"
        "7\t30\t34\tskin\tOrgan\t-1\n7\t36\t41\tLiver\tOrgan\tD1\n7\tCID\tC1\tD1\n\n"
    )
    examples = read(saved.replace("\n", "\r\n"))
    assert triples(examples) == [("Zinc", "liver", "CID"), ("Zinc", "skin", "no_relation")]
    assert (examples[0].document, examples[0].head.id, examples[1].tail.id) == ("7", "C1", None)


TOKENS = ["😀", "Ada", "Obi", "-LRB-", "Lagos", "-RRB-"]


@pytest.mark.parametrize(
    "saved",
    [
        [
            {
                "token": TOKENS,
                "subj_start": 1,
                "subj_end": 2,
                "obj_start": 4,
                "obj_end": 4,
                "relation": "P19",
            }
        ],
        {
            "token": TOKENS,
            "h": {"name": "ada obi", "pos": [1, 3]},
            "t": {"pos": [4, 5]},
            "relation": "P19",
        },
        {
            "text": "😀 Ada Obi ( Lagos )",
            "h": {"pos": [2, 9]},
            "t": {"pos": [12, 17]},
            "relation": "P19",
        },
        {
            "P19": [
                {"tokens": TOKENS, "h": ["ada obi", "Q1", [[1, 2]]], "t": ["lagos", "Q2", [[4]]]}
            ]
        },
    ],
    ids=["tacred", "opennre", "opennre characters", "fewrel"],
)
def test_tokens_become_text_and_offsets(read, saved):
    (example,) = read(json.dumps(saved))
    assert example.text == "😀 Ada Obi ( Lagos )"
    assert triples([example]) == [("Ada Obi", "Lagos", "P19")]


def test_tokens_that_are_not_the_named_mention_are_refused(read):
    record = {"token": TOKENS, "h": {"name": "Ada Obi", "pos": [1, 2]}, "t": {"pos": [4, 5]}}
    with pytest.raises(RelationError, match="line 1: h: its offsets select 'Ada'"):
        read(lines(record))
    with pytest.raises(RelationError, match="line 1: t: the tokens from 4 to 9"):
        read(lines(record | {"t": {"pos": [4, 9]}}))


def test_a_format_can_be_named(read):
    saved = "7\t<e1>a</e1> <e2>b</e2>\n"
    assert (read(saved)[0].id, read(saved, format="Markers")[0].label) == ("7", "7")
    with pytest.raises(RelationError, match="Did you mean 'doccano'"):
        read(saved, format="docano")


def test_the_real_samples(public_data):
    counts = {
        path.stem: Counter(each.label for each in relation_tf.read(path))
        for path in (public_data / "formats").iterdir()
    }
    assert (counts["opennre"].total(), counts["tacred"].total()) == (1493, 20)
    assert (counts["prodigy"]["Reg"], counts["prodigy"]["Neg-Reg"]) == (49, 42)
    assert counts["pubtator"].keys() == {"CID", "no_relation"}


def test_ddis_brat_copy_has_the_positives_of_its_xml(public_data):
    def positives(examples):
        return Counter(
            (Path(each.place.rpartition(".")[0]).name, each.label.lower(), *words)
            for each in examples
            if "/Train/" in each.place and each.label not in ("none", "no_relation")
            for words in [
                ("".join(span.mention(each.text).split()) for span in (each.head, each.tail))
            ]
        )

    copy = positives(relation_tf.read(public_data / "ddi2013/DDICorpus-2013-brat.zip"))
    assert copy == positives(relation_tf.read("ddi2013:train"))
    assert copy.total() == 4021
