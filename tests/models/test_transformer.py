import itertools
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import relation_tf
from relation_tf import Example, RelationError, Span
from relation_tf.bundles.bundle import LITERT, Bundle
from relation_tf.bundles.predictor import Predictor
from relation_tf.features import encoders
from relation_tf.labels import LabelSet
from relation_tf.models import transformer
from relation_tf.models.table import configured, feature_settings
from relation_tf.training import run
from relation_tf.training.inputs import training_stream

QUICK = {"layers": 2, "epochs": 2, "batch_size": 8, "enough_steps": 1, "tagger": False}


def fitted(examples, **settings):
    chosen = feature_settings("transformer", transformer.Config(**settings))
    return transformer.fit_featurizer(examples, **chosen)


@pytest.fixture(scope="module")
def model(demo, demo_test, tmp_path_factory):
    """Shares its pass, answers from both orientations, and has its encoder from a folder."""
    folder = tmp_path_factory.mktemp("encoder") / "mine"
    shutil.copytree(encoders.find(transformer.Config().encoder).folder, folder)
    labels = {each.label for each in demo} - {"no_relation"}
    trained = relation_tf.train(
        demo,
        dev=demo_test,
        out=tmp_path_factory.mktemp("model"),
        settings={**QUICK, "shared": "on", "encoder": str(folder)},
        inverse={label: f"inverse_of_{label}" for label in labels},
    )
    shutil.rmtree(folder)
    return trained


def test_the_default_bundle_answers_without_tensorflow_or_a_network(model):
    text = "<e1>Maria Okafor</e1> was born in <e2>Lisbon</e2>."
    command = [sys.executable, "-X", "importtime", "-m", "relation_tf", "predict", "--text", text]
    done = subprocess.run(
        [*command, "--model_dir", model.path], capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout)["predicted"] == "born_in"
    assert "XNNPACK" not in done.stderr
    for library in ("tensorflow", "keras", "huggingface_hub", "spacy", "scipy", "sklearn"):
        assert f" {library}\n" not in done.stderr
    manifest = model.manifest
    assert (manifest.model, manifest.settings["encoder"]) == ("transformer", "mine")


def test_int8_agrees_with_the_savedmodel(model, demo_test):
    plain = Predictor.of(Bundle(model.path, replace(model.manifest, lite=None)))
    answers = zip(model.predict(demo_test), plain.predict(demo_test), strict=True)
    agreement = np.mean([one.predicted == other.predicted for one, other in answers])
    assert (model.manifest.lite.precision, model.manifest.decoding) == ("int8", "both")
    assert model.manifest.lite.int8_agreement == pytest.approx(agreement)


def test_an_answer_does_not_depend_on_the_other_pairs_asked(model, demo_test, monkeypatch):
    together = model.predict(demo_test)
    assert model.predict(demo_test * 4) == together * 4  # In several chunks.
    assert together == [model.predict(each)[0] for each in demo_test]
    monkeypatch.setattr(os, "process_cpu_count", lambda: 5)
    assert relation_tf.load(model.path).predict(demo_test[::-1]) == together[::-1]


def test_a_swapped_pair_gets_the_inverse(model, demo_test):
    inverses = model.manifest.labels.inverses
    swapped = model.predict([each.swapped() for each in demo_test])
    assert [inverses[each.predicted] for each in swapped] == [
        each.predicted for each in model.predict(demo_test)
    ]


def test_where_int8_disagrees_the_file_stays_in_float(demo, demo_test, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_LEAST_AGREEMENT", 1.01)
    settings = {**QUICK, "epochs": 1, "pooling": "spans"}
    model = relation_tf.train(demo[:60], out=tmp_path, settings=settings)
    plain = Predictor.of(Bundle(model.path, replace(model.manifest, lite=None)))
    assert model.manifest.lite.precision == "float32"
    np.testing.assert_allclose(
        *([each.score for each in way.predict(demo_test)] for way in (model, plain)), atol=1e-4
    )


def test_a_damaged_litert_file_is_refused(model, tmp_path):
    shutil.copytree(model.path / "assets.extra", tmp_path / "assets.extra")
    with pytest.raises(RelationError, match="does not describe its graph"):
        Predictor.of(Bundle(tmp_path, replace(model.manifest, decoding="forward")))
    (tmp_path / LITERT).write_bytes(b"no model at all")
    with pytest.raises(RelationError, match="LiteRT cannot load it"):
        Predictor.of(Bundle(tmp_path, model.manifest))


@pytest.mark.parametrize("shared", ["on", "off"])
def test_a_pass_counts_each_example_once(demo, shared):
    if shared == "off":  # Of a text's pairs, a pass would draw some.
        demo = list({each.text: each for each in demo}.values())
    arrays, labels = fitted(demo, shared=shared).featurize(demo), LabelSet.of(e.label for e in demo)
    stream = training_stream(demo, arrays, labels, (), 8, seed=0)
    counted = np.zeros(len(labels.names))
    for inputs, targets, weights in stream.batches.take(stream.batches_per_pass):
        assert (len(inputs["spans"]) == len(inputs["pieces"])) or shared == "on"
        np.add.at(counted, targets, np.asarray(weights) / len(weights))
    pairs, expected = Counter(each.text for each in demo), Counter()
    for each in demo:
        expected[each.label] += pairs[each.text] ** -0.5
    shares = [expected[name] / expected.total() for name in labels.names]
    np.testing.assert_allclose(counted / stream.batches_per_pass, shares, rtol=1e-4)


def test_a_pass_draws_a_few_pairs_of_a_crowded_text_and_others_next_time(demo):
    spans = [Span(at, at + 1) for at in range(0, 50, 2)]
    crowd = [Example("a " * 25, *pair, "listed") for pair in itertools.combinations(spans, 2)]
    examples = [*crowd, *demo[:40]]
    arrays = fitted(examples, shared="off").featurize(examples)
    labels = LabelSet.of(each.label for each in examples)
    stream = training_stream(examples, arrays, labels, (), 8, seed=0)
    drawn = [
        tuple(pair)
        for inputs, targets, _ in stream.batches.take(10 * stream.batches_per_pass)
        for pair in inputs["spans"][targets == labels.names.index("listed")].numpy()
    ]
    assert 90 < len(set(drawn)) <= len(drawn) < 220


def test_no_pass_over_one_text_is_empty():
    examples = [Example("a b c", Span(0, 1), Span(at, at + 1), f"at_{at}") for at in (2, 4)]
    arrays, labels = fitted(examples).featurize(examples), LabelSet.of(["at_2", "at_4"])
    stream = training_stream(examples, arrays, labels, (), 8, seed=0)
    assert {len(targets) for _, targets, _ in stream.batches.take(100)} == {1, 2}


def test_crowded_texts_share_a_pass_under_its_defaults_unless_the_user_chose(demo):
    spans = [Span(at, at + 1) for at in range(0, 10, 2)]
    crowd = [Example("a " * 5, *pair, "listed") for pair in itertools.combinations(spans, 2)]

    def suited(examples, **chosen):
        config = configured("transformer", chosen).suited_to(examples)
        return config.shared, config.margin, config.batch_size

    assert suited(demo) == suited(crowd, shared="off") == ("off", 2, 32)
    assert suited(crowd) == suited(demo, shared="on") == ("on", 0, 16)
    assert suited(crowd, margin="2") == ("on", 2, 16)


@pytest.mark.parametrize(
    ("texts", "pairs", "chosen", "rate"),
    [
        (9000, 1, {}, 4e-4),
        (750, 1, {}, 2e-4),
        (375, 4, {}, 2e-4),
        (20, 9, {}, 2.5e-4),
        (20, 9, {"learning_rate": 4e-4}, 4e-4),
        (2000, 9, {"shared": "off"}, 4e-4),
        (20, 1, {"shared": "on"}, 2.5e-4),
        (750, 1, {"learning_rate": 5e-4}, 5e-4),
    ],
)
def test_less_data_gets_a_lower_rate_unless_the_user_chose(texts, pairs, chosen, rate):
    examples = [Example(f"a b {at}", Span(0, 1), Span(2, 3)) for at in range(texts)] * pairs
    assert configured("transformer", chosen).suited_to(examples).learning_rate == rate


def test_the_settings_hold_no_more_pieces_than_the_encoder_reads():
    assert configured("transformer", {"max_pieces": 2000}).max_pieces == 512


def test_a_type_that_training_lacked_counts_as_missing(demo):
    example = Example("Ada left", Span(0, 3, "PER"), Span(type="DCT"))
    assert fitted(demo).missing(example) == {"a head_type among 'organization', 'person', 'place'"}
    assert fitted(demo).missing(replace(example, head=Span(0, 3, "PERSON"))) == set()
