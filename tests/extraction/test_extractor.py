import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relation_tf
from relation_tf import RelationError
from relation_tf.documents import Document
from relation_tf.extraction import candidates
from relation_tf.extraction.extractor import Extractor, Options
from relation_tf.extraction.records import ends_of
from tests import strategies

BORN = "Maria Okafor was born in Lisbon."


def triples(relations):
    return [
        (e.example.head.extra["text"], e.predicted, e.example.tail.extra["text"]) for e in relations
    ]


def with_manifest(model, **changes):
    predictor = model._predictor
    bundle = replace(predictor.bundle, manifest=replace(model.manifest, **changes))
    return relation_tf.Model(replace(predictor, bundle=bundle))


@pytest.fixture(scope="module")
def documents(root):
    records = map(json.loads, (root / "examples/demo/documents.jsonl").read_text().splitlines())
    return [each for each in records if each["split"] == "test"]


@pytest.fixture(params=["demo_model", "small_transformer"])
def model(request):
    return request.getfixturevalue(request.param)


def test_a_relation_comes_once_with_its_sentence_and_offset(model):
    text = f"😀 It rained.\r\n\r\n{BORN}\r\nNothing else happened."
    (relation,) = model.extract(text)
    assert triples([relation]) == [("Maria Okafor", "born_in", "Lisbon")]
    assert (relation.example.text, relation.example.extra["offset"]) == (BORN, text.index("Maria"))
    assert relation.score >= model.manifest.extraction.threshold >= 0.5
    assert model.extract("It rained all day. Nobody came.") == model.extract("") == []


def test_unseen_documents_are_scored_from_raw_text(model, documents, tmp_path):
    (tmp_path / "test.jsonl").write_text("".join(json.dumps(each) + "\n" for each in documents))
    scores = model.evaluate_extraction(tmp_path / "test.jsonl")
    found = {
        (each.example.document, each.predicted, *(span.hull for span in ends_of(each)))
        for each in model.extract({"id": each["id"], "text": each["text"]} for each in documents)
    }
    true = {
        (
            d["id"],
            r["label"],
            *((m["start"], m["end"]) for m in (d["mentions"][r[s]] for s in ("head", "tail"))),
        )
        for d in documents
        for r in d["relations"]
    }
    assert scores.f1 == pytest.approx(200 * len(found & true) / (len(found) + len(true)))
    assert (scores.f1 > 25, scores.mentions.f1 > 85, scores.relations) == (True, True, len(true))
    assert model.evaluate_extraction(tmp_path / "test.jsonl", mentions="input").mentions.f1 == 100


def test_a_documents_relations_depend_on_no_other_document_and_no_block(
    model, documents, monkeypatch
):
    together = model.extract(documents[:6])
    assert together == [each for document in documents[:6] for each in model.extract(document)]
    far = with_manifest(model, reach=replace(model.manifest.reach, sentences=1))
    whole = far.extract(documents[:6], threshold=0)
    monkeypatch.setattr(candidates, "_BLOCK", 2)
    assert sorted(triples(far.extract(documents[:6], threshold=0))) == sorted(triples(whole))


def test_only_pairs_within_the_reach_are_asked(demo_model):
    def found(text, *types):
        words = zip(("Ada", "Faro"), types, strict=True)
        mentions = [
            {"start": text.index(w), "end": text.index(w) + len(w), "type": t} for w, t in words
        ]
        return triples(demo_model.extract({"text": text, "mentions": mentions}, threshold=0))

    assert found("In Faro, Ada was born.", "PER", "GPE") == [("Ada", "born_in", "Faro")]
    assert found("Ada was born in Faro.", "Place", "Place") == []
    assert found("Ada left. Faro is warm.", "Person", "Place") == []
    assert found(f"Ada {'and so on ' * 20}Faro.", "Person", "Place") == []


def test_a_label_that_runs_backwards_is_turned_round(directed_model):
    text = "Lisbon is the birthplace of Maria Okafor."
    mentions = [{"start": 0, "end": 6, "type": "Place"}, {"start": 28, "end": 40, "type": "Person"}]
    (relation,) = directed_model.extract({"text": text, "mentions": mentions}, threshold=0)
    ((head, label, tail),) = triples([relation])
    assert (head, label.endswith("(e1,e2)"), tail) == ("Maria Okafor", True, "Lisbon")
    assert relation.scores[relation.predicted] == relation.score


def test_a_crowded_sentence_is_reported_and_the_rest_is_read(demo_model):
    authors = ", ".join(f"Ada Obi{number}" for number in range(100))
    (found,) = Extractor(demo_model._predictor, Options()).each([Document(f"By {authors}. {BORN}")])
    assert triples(found.relations) == [("Maria Okafor", "born_in", "Lisbon")]
    assert "past the limit of 64" in found.notes[0]


def test_a_temporal_model_orders_the_events_of_a_text(events, train_once, tmp_path):
    model = train_once("events", events, "question_cnn", {"epochs": 4})
    (tmp_path / "a.txt").write_text("The boy will swim at home. The girl had danced outside.")
    model.extract_to(tmp_path / "a.txt", tmp_path / "out", "timeline")
    found = json.loads((tmp_path / "out").read_text())
    assert [(each["text"], each["rank"]) for each in found["events"]] == [
        ("danced", 1),
        ("swim", 2),
    ]
    assert model.extract("The boy walked at home. The girl jumped outside.") == []


def test_a_model_that_would_relate_everything_is_refused(demo_model):
    eager = with_manifest(demo_model, labels=replace(demo_model.manifest.labels, negative=None))
    with pytest.raises(RelationError, match=r"no negative label.*no_relation"):
        eager.extract(BORN)
    with pytest.raises(RelationError, match="cannot read"):
        demo_model.extract("马云在杭州创立了阿里巴巴。")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "terms.csv",
            "Our list\r\nType;Concept ID;Name\r\nPerson;Q1;maria okafor\r\n"
            "Place;Q2;St. Ives\r\nPlace;Q3;Ives\r\nPlace;Q4;WAS\r\n",
        ),
        ("terms.txt", "maria okafor\tQ1\tPerson\nSt. Ives\tQ2\tPlace\nIves\tQ3\nWAS\tQ4\nOka\n"),
    ],
)
def test_terms_bring_their_concepts(demo_model, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    (relation,) = demo_model.extract(
        "Maria  Okafor was born in St. Ives.", terms=tmp_path / name, threshold=0
    )
    assert (relation.example.head.id, relation.example.tail.id) == ("Q1", "Q2")


def test_a_list_of_terms_and_types_names_no_concepts(demo_model, tmp_path):
    (tmp_path / "terms").write_text("José\tperson\nFaro\tPlace\n")
    (relation,) = demo_model.extract(
        "Jose\u0301 was born in Faro.", terms=tmp_path / "terms", threshold=0
    )
    assert (relation.example.head.id, relation.example.tail.type) == (None, "Place")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("spacy", ["Maria Okafor", "Lisbon"]),
        ("noun_phrases", ["Maria Okafor", "flour mill", "Lisbon", "Monday"]),
        ("events", ["sold", "Monday"]),
    ],
)
def test_spacy_finds_mentions(demo_model, source, expected):
    text = "Maria Okafor has sold an old flour mill in Lisbon on Monday."
    (found,) = Extractor(demo_model._predictor, Options(source)).each([Document(text)])
    assert [span.mention(text) for span in found.mentions] == expected


@settings(max_examples=40)
@given(st.lists(strategies.texts | st.just(f" {BORN} "), max_size=4).map("".join))
def test_offsets_hold_in_any_text(small_transformer, text):
    (found,) = small_transformer._extractor(Options(threshold=0)).extract([Document(text)])
    for relation in getattr(found, "relations", ()):
        assert text.startswith(relation.example.text, relation.example.extra["offset"])
        assert all(span.mention(text) == span.extra["text"] for span in ends_of(relation))
