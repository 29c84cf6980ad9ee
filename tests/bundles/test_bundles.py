import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf

import relation_tf
from relation_tf import RelationError
from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.savedmodel import SavedModelRuntime
from relation_tf.storage import staging_folder


def edit_manifest(folder, **changes):
    path = folder / "assets.extra/manifest.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def test_any_file_cut_or_missing_is_noticed(bundle_copy):
    for path in [path for path in bundle_copy.rglob("*") if path.is_file()]:
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(RelationError, match=f"damaged.*{path.name}"):
            relation_tf.load(bundle_copy.parent)
        path.unlink()
        with pytest.raises(RelationError, match=f"damaged.*{path.name}"):
            relation_tf.load(bundle_copy.parent)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 99, "labels": None}, "format version 99.*Upgrade"),
        ({"labels": None}, "damaged.*labels"),
        ({"labels": {"names": ["a", "b"], "negative": None, "inverses": {}}}, "damaged"),
        ({"decoding": "both"}, "damaged"),
        ({"featurizer": "os.system"}, "no featurizer"),
        ({"resources": {"en_core_web_lg": "3.7.1", "wordnet": "3.0"}}, "'3.7.1'.*has 3.8.0"),
        ({"resources": {"en_core_web_lg": "3.8.0", "wordnet": "3.1"}}, "WordNet '3.1'"),
    ],
)
def test_a_bundle_that_would_answer_wrongly_is_refused(bundle_copy, changes, cause):
    edit_manifest(bundle_copy, **changes)
    with pytest.raises(RelationError, match=cause):
        relation_tf.load(bundle_copy)


def test_a_graph_that_touches_files_is_not_run(tmp_path, demo_model):
    @tf.function
    def inner():
        tf.io.write_file(str(tmp_path / "written"), "x")

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def serve(values):
        inner()
        return {"probabilities": values}

    tf.saved_model.save(tf.Module(), str(tmp_path / "1"), signatures=serve)
    with pytest.raises(RelationError, match="operation 'WriteFile'"):
        SavedModelRuntime(Bundle(tmp_path / "1", demo_model.manifest))


def test_loading_unpickles_nothing(demo_model, monkeypatch):
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, name)
    assert relation_tf.load(demo_model.path).manifest == Bundle.open(demo_model.path).manifest


def test_the_newest_version_is_the_highest_number(tmp_path):
    for name in ("9", "10", "logs", ".staging-1"):
        (tmp_path / name).mkdir()
    assert versions.newest(tmp_path) == tmp_path / "10"


def test_runs_that_finish_together_get_a_version_each(tmp_path):
    def finish(number):
        with staging_folder(tmp_path) as staging:
            (staging / "run").write_text(str(number))
            return versions.publish(staging)

    with ThreadPoolExecutor(8) as pool:
        published = list(pool.map(finish, range(40)))
    assert sorted(int(path.name) for path in tmp_path.iterdir()) == list(range(1, 41))
    assert [int((path / "run").read_text()) for path in published] == list(range(40))


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
def test_a_failure_at_the_last_moment_leaves_no_bundle(
    demo, train_quickly, tmp_path, monkeypatch, failure
):
    def fail(bundle, hashes):
        assert (bundle.folder / "saved_model.pb").exists()
        raise failure

    monkeypatch.setattr(Bundle, "sealed", fail)
    with pytest.raises(failure):
        train_quickly(demo[:50], {"epochs": 1, "depth": 1}, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]


def test_evaluating_on_training_texts_scores_the_rest_apart(demo_model, demo, demo_test):
    scores = demo_model.evaluate(demo[:100] + demo_test)
    assert (scores.overlap, scores.unseen.f1) == (100, demo_model.evaluate(demo_test).f1)
