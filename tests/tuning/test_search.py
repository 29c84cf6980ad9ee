import gc
import json
import re
import subprocess
import sys
from dataclasses import replace

import keras
import pytest
import tensorflow as tf

import relation_tf
from relation_tf import RelationError
from relation_tf.cli.main import run
from relation_tf.features.reading_featurizer import ReadingFeaturizer

FIXED = (
    'model = "feature_cnn"\n[fixed]\ngroup = 1\nmaps = 8\nepochs = 4\nbatch_size = 16\n[search]\n'
)
RATES = "learning_rate = [0.01, 1e12, 0.02, 0.005, 1e-7]"
TUNE = ["tune", "--data=data.jsonl", "--space=space.toml"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, demo):
    monkeypatch.chdir(tmp_path)
    relation_tf.convert(demo, out="data.jsonl")
    (tmp_path / "space.toml").write_text(FIXED + RATES)


@pytest.fixture
def start():
    processes = []

    def start(*flags):
        command = [sys.executable, "-m", "relation_tf", *TUNE, "--json", *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def awaited(process, pattern):
    return next(filter(None, (re.search(pattern, line) for line in process.stderr)))


def trials(tmp_path, tuner):
    return json.loads((tmp_path / "out/search.json").read_text())["tuners"][tuner]["trials"]


def test_tuners_share_features_and_each_saves_its_best_trial(tmp_path, capsys, monkeypatch):
    fits, fit = [], ReadingFeaturizer.fit
    monkeypatch.setattr(ReadingFeaturizer, "fit", lambda *given: fits.append(1) or fit(*given))
    flags = [*TUNE, "--tuner=grid,random", "--out=out"]
    assert run([*flags, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    statuses = [trial["status"] for trial in trials(tmp_path, "grid")]
    assert statuses == ["completed", "failed", "completed", "completed", "stopped"]
    assert len(fits) == 1
    for result in printed["tuners"].values():
        assert (result["trials"], result["failed"]) == (5, 1)
        assert result["best_f1"] == printed["tuners"]["grid"]["best_f1"] > 30
        manifest = relation_tf.load(result["model_dir"]).manifest
        assert manifest.scores["f1"] == pytest.approx(result["best_f1"], abs=1e-3)
        assert manifest.settings["learning_rate"] == result["best_settings"]["learning_rate"]
    assert (tmp_path / "out/search.png").read_bytes().startswith(b"\x89PNG")

    assert run(flags) == 0  # A finished search runs and saves nothing more.
    assert "Saved out/grid/1\n" in capsys.readouterr().out
    assert len(trials(tmp_path, "grid")) == 5


def test_trials_leave_no_network_or_graph_behind(tmp_path):
    def alive(count):
        relation_tf.tune("data.jsonl", "space.toml", "grid", out=f"out{count}", max_trials=count)
        gc.collect()
        return sum(issubclass(type(each), keras.Model | tf.Graph) for each in gc.get_objects())

    (tmp_path / "space.toml").write_text(
        FIXED.replace("= 4", "= 1") + "l2 = [0, 0.1, 0.2, 0.3, 0.4]"
    )
    none, one, five = alive(1), alive(1 + 1), alive(5)
    assert five - one <= one - none


def test_a_killed_grid_resumes_but_not_on_anything_else(tmp_path, start, demo):
    process = start("--tuner=grid", "--out=out")
    awaited(process, "trial 2:")
    with pytest.raises(RelationError, match="A search is running in out"):
        relation_tf.tune(demo, "space.toml", out="out")
    process.kill()
    process.wait()
    before = trials(tmp_path, "grid")

    (tmp_path / "other.toml").write_text(FIXED + RATES.replace("0.02", "0.03"))
    retyped = [replace(demo[0], fields={"verb": "be"}), *demo[1:]]
    for data, space, options, cause in (
        (demo[1:], "space.toml", {}, "other data"),
        (retyped, "space.toml", {}, "other data"),
        (demo, "other.toml", {}, "another space"),
        (demo, "space.toml", {"seed": 1}, "another seed"),
        (demo, "space.toml", {"metric": "accuracy"}, "another metric"),
    ):
        with pytest.raises(RelationError, match=f"began with {cause}"):
            relation_tf.tune(data, space, "grid", out="out", **options)

    result = relation_tf.tune(demo, "space.toml", "grid", out="out").tuners["grid"]
    after = trials(tmp_path, "grid")
    assert after[: len(before)] == before
    assert [each["settings"]["learning_rate"] for each in after] == [0.01, 1e12, 0.02, 0.005, 1e-7]
    assert result.scores["f1"] == pytest.approx(result.best_f1, abs=1e-3)


def test_two_processes_share_a_search(tmp_path, start, demo):
    (tmp_path / "space.toml").write_text(FIXED + "dropout = {min = 0.1, max = 0.6, step = 0.1}")
    chief = start("--tuner=grid", "--out=out", "--listen=0")
    address = awaited(chief, r"--chief (127\.0\.0\.1:\d+)")[1]
    with pytest.raises(RelationError, match="differ in their 'data'"):
        relation_tf.join_search(demo[1:], "space.toml", address)
    with pytest.raises(RelationError, match="Cannot listen"):
        relation_tf.tune(demo, "space.toml", out="second", listen=address)
    assert 0 < relation_tf.join_search(demo, "space.toml", int(address.split(":")[1])) < 6
    result = json.loads(chief.communicate()[0])["tuners"]["grid"]
    assert len({each["settings"]["dropout"] for each in trials(tmp_path, "grid")}) == 6
    assert result["trials"] == 6
    assert result["scores"]["f1"] == pytest.approx(result["best_f1"], abs=1e-3)


@pytest.mark.parametrize(
    ("search", "flags", "cause"),
    [
        (RATES, ["--tuner=baysian"], "Did you mean 'bayesian'"),
        (RATES, ["--max_trials=0"], "from 1 up"),
        (RATES, ["--listen=here"], "not an address"),
        (RATES, ["--chief=1"], "The chief decides --out"),
        ('decoding = ["forward", "both"]', [], "needs an inverse"),
        ('vectors = ["missing.txt"]', [], "Cannot read word vectors"),
        ("learning_rate = [1e12]", [], "Every trial failed"),
    ],
)
def test_what_is_refused(tmp_path, capsys, search, flags, cause):
    (tmp_path / "space.toml").write_text(FIXED + search)
    assert run([*TUNE, "--out=out", *flags]) != 0
    assert cause in capsys.readouterr().err
    assert (tmp_path / "out/search.json").exists() == (cause == "Every trial failed")


@pytest.mark.parametrize(
    ("content", "cause"), [("{", "it is damaged"), ('{"format_version": 2}', "Upgrade")]
)
def test_an_unreadable_search_is_left_alone(tmp_path, content, cause):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/search.json").write_text(content)
    with pytest.raises(RelationError, match=cause):
        relation_tf.tune("data.jsonl", "space.toml", out="out")
    assert (tmp_path / "out/search.json").read_text() == content
