"""What every model in the table must do."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import relation_tf
from relation_tf import Example, Span
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.manifest import Calibration
from relation_tf.bundles.savedmodel import SavedModelRuntime
from relation_tf.corpora.markers import mark, parse_marked
from relation_tf.features.featurizers import inputs_for
from relation_tf.models.table import MODELS, architecture, feature_settings
from relation_tf.training.export import export
from tests.conftest import SMALL_TRANSFORMER
from tests.tf_serving import text_inputs

PAGES = "The weather stayed dry for a month. Nobody minded.\n\n" * 300
TEXT = "Ada Obi founded Acme Labs in Lagos."
AWKWARD = [
    parse_marked("<e1>Ada</e1> met the <e2>founder of Acme Labs in Lagos</e2>."),
    parse_marked("The <e1>sun</e1>flower<e2>s</e2> grew."),
    parse_marked("The <e1>Bank of <e2>Ghana</e2></e1> closed."),
    parse_marked("<e1><e2>Acme</e2></e1>"),
    parse_marked("<e2>Acme</e2> hired <e1>Ada</e1>."),
    parse_marked("<e1>Ada</e1> left. A week later <e2>Acme</e2> closed."),
    parse_marked(f"<e1>Ada</e1> left. {PAGES}<e2>Acme</e2> closed."),
    parse_marked("<e1>😀</e1> 喜欢 <e2>!</e2>"),
    parse_marked("<e1>Ada</e1>" + " of the son" * 500 + " <e2>Acme</e2>"),
    Example(TEXT, Span(0, 25, parts=((0, 3), (21, 25))), Span(29, 34)),
    Example(TEXT, Span(8, 15), Span(type="DCT")),
    Example("", Span(type="DCT"), Span(type="DCT")),
]


KINDS = [*MODELS, "transformer,shared"]


def settings_of(name, shared):
    if name != "transformer":
        return {"epochs": 3, "tagger": False}
    return {**SMALL_TRANSFORMER, "shared": "on", "tagger": False} if shared else SMALL_TRANSFORMER


def probabilities(model, examples):
    return np.array([list(each.scores.values()) for each in model.predict(examples)])


@pytest.fixture(scope="module", params=KINDS)
def model(request, demo, train_once):
    name, _, shared = request.param.partition(",")
    return train_once(request.param, demo, name, settings_of(name, shared))


def test_it_learns(model, demo_test):
    scores = model.evaluate(demo_test)
    assert scores.f1 > 55
    assert scores.accuracy > scores.majority.accuracy + 15


def test_it_answers_any_valid_example(model):
    predictions = model.predict(AWKWARD)
    assert [each.example for each in predictions] == AWKWARD
    for each in predictions:
        assert sum(each.scores.values()) == pytest.approx(1, abs=1e-4)
        assert each.score == each.scores[each.predicted] == max(each.scores.values())


def test_an_answer_does_not_depend_on_its_batch(model, demo_test):
    examples = demo_test[:8] + AWKWARD
    alone = np.concatenate([probabilities(model, example) for example in examples])
    np.testing.assert_allclose(probabilities(model, examples), alone, atol=1e-5)


def test_white_space_and_pages_around_do_not_change_an_answer(model, demo_test):
    marked = [mark(example) for example in demo_test]
    expected = probabilities(model, marked)
    for changed in (
        [text.replace(" ", "\xa0 \r\n\t") for text in marked],
        [f"{PAGES}{text} {PAGES}" for text in marked],
    ):
        np.testing.assert_allclose(probabilities(model, changed), expected, atol=1e-5)


def test_a_moved_bundle_answers_the_same(model, demo_test, tmp_path):
    shutil.copytree(model.path, tmp_path / "7")
    assert relation_tf.load(tmp_path).predict(demo_test) == model.predict(demo_test)


def test_it_answers_the_same_behind_tf_serving(model, demo_test, tf_serving):
    tf_serving.load(model.path)
    remote = relation_tf.load(model.path, tf_serving=tf_serving.address)
    examples = demo_test[:40] + AWKWARD
    tolerance = 0.1 if model.manifest.lite else 1e-5  # The server's graph is not in int8.
    np.testing.assert_allclose(
        probabilities(remote, examples), probabilities(model, examples), atol=tolerance
    )


def test_it_explains_any_valid_example(model):
    examples = [*AWKWARD[:6], *AWKWARD[-3:]]
    explanations = model.explain(examples)
    assert [each.prediction for each in explanations] == model.predict(examples)
    assert {word.text for word in explanations[4].words} == {"Acme", "hired", "Ada"}
    assert any(word.weight for word in explanations[4].words)


def test_a_bundle_holds_no_path_sentence_or_pickle(model, demo, root):
    files = [path for path in model.path.rglob("*") if path.is_file()]
    content = b"".join(path.read_bytes() for path in files)
    for secret in (model.path.parent, root, Path.home() / ".", *{each.text for each in demo}):
        assert str(secret).encode() not in content
    assert {path.suffix or path.name for path in files} <= {
        "tf_serving_warmup_requests",
        ".pb",
        ".json",
        ".index",
        ".data-00000-of-00001",
        ".tflite",
        ".npz",
    }
    for path in model.path.rglob("*.npz"):
        with np.load(path, allow_pickle=False) as arrays:
            assert all(each.dtype != object for each in arrays.values())


@pytest.mark.parametrize("kind", KINDS)
def test_tf_servings_loader_gives_the_answers_of_the_model_in_memory(
    kind, directed, directed_model, tmp_path
):
    name, _, shared = kind.partition(",")
    module, labels = architecture(name), directed_model.manifest.labels
    config = module.Config(**settings_of(name, shared))
    featurizer = module.fit_featurizer(directed, **feature_settings(name, config))
    network = module.build(config, featurizer, len(labels.names))
    last = network.get_layer("logits").kernel
    last.assign(np.random.default_rng(0).normal(0, 0.05, last.shape))  # It may start at zero.
    manifest = replace(directed_model.manifest, decoding="both", calibration=Calibration(0.5, 1.0))
    export(network, featurizer, manifest, tmp_path / "1")

    SavedModelRuntime(Bundle(tmp_path / "1", manifest))  # It refuses unknown operations.

    (graph,) = SavedModel.FromString((tmp_path / "1/saved_model.pb").read_bytes()).meta_graphs
    assert set(graph.signature_def["serving_default"].outputs) == {"probabilities", "labels"}
    examples = directed[:20] + AWKWARD
    asked = {"serving_default": inputs_for("both", featurizer, examples).batch(slice(None))}
    if name == "transformer":
        asked["classify_text"] = text_inputs(examples)
    found = through_the_loader(graph, asked, tmp_path)

    forward, inverse = (
        np.asarray(network(featurizer.featurize(oriented).batch(slice(None))))
        for oriented in (examples, [each.swapped() for each in examples])
    )
    logits = (forward + inverse[:, labels.inverse_indices()]) / 2 / 0.5
    logits[:, labels.names.index("Other")] += 1.0
    expected = softmax(logits, axis=1)
    np.testing.assert_allclose(found["probabilities"], expected, atol=1e-5)
    assert (found["labels"] == labels.names).all()
    if name == "transformer":  # Both orientations are read, so a swap changes no answer.
        np.testing.assert_allclose(found["score"], expected.max(axis=1), atol=1e-5)
        assert list(found["label"]) == [labels.names[at] for at in expected.argmax(axis=1)]


def through_the_loader(graph, asked, folder):
    """The outputs of each signature that is asked."""
    runs, arrays = [], {}
    for name, inputs in asked.items():
        signature = graph.signature_def[name]
        tensors = [*signature.inputs.values(), *signature.outputs.values()]
        assert all(tensor.tensor_shape.dim[0].size == -1 for tensor in tensors)
        sides = (signature.inputs, signature.outputs)
        runs.append([{key: tensor.name for key, tensor in side.items()} for side in sides])
        arrays |= inputs
    (folder / "runs.json").write_text(json.dumps(runs))
    np.savez(folder / "in.npz", **arrays)
    loader = Path(__file__).with_name("c_loader.py")
    command = [sys.executable, loader, "1", "runs.json", "in.npz", "out.npz"]
    subprocess.run(command, cwd=folder, check=True)
    return np.load(folder / "out.npz")
