import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import relation_tf
from relation_tf import RelationError
from relation_tf.cli.main import run

KEYS = 'data = "train.jsonl"\ntest = "test.jsonl"\nout = "models"\n'
QUICK = 'model = "window_cnn"\n[settings]\nepochs = 3\n'
STAGES = ["ingest", "statistics", "validate", "transform", "train", "evaluate", "bless", "push"]


def versions(config):
    return sorted(int(each.name) for each in config.parent.glob("models/[!.]*"))


def ran(result):
    return [stage for stage, outcome in result.lineage.stages.items() if outcome == "ran"]


def copied(config, folder):
    return shutil.copytree(config.parent, folder / "moved") / config.name


@pytest.fixture(scope="module")
def first(demo, demo_test, tmp_path_factory):
    """A config, after a run that pushed a model of half of the data."""
    config = tmp_path_factory.mktemp("pipeline") / "mine.toml"
    config.write_text(KEYS + QUICK)
    relation_tf.convert(demo[:400], out=config.with_name("train.jsonl"))
    relation_tf.convert(demo_test, out=config.with_name("test.jsonl"))
    result = relation_tf.run_pipeline(config)
    assert (ran(result), result.pushed) == (STAGES, config.parent / "models/1")
    assert "Confusion matrix" in result.report.read_text()
    return config


@pytest.fixture(scope="module")
def second(first, demo, tmp_path_factory):
    """With all the data, after runs that were killed in each stage. It is about to push."""
    config = copied(first, tmp_path_factory.mktemp("pipeline"))
    relation_tf.convert(demo, out=config.with_name("train.jsonl"))
    for stage in (stage for stage in STAGES if stage != "bless"):  # Blessing writes nothing.
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("killed.py"), config, stage]
        )
        assert (stage, done.returncode, versions(config)) == (stage, -signal.SIGKILL, [1])
    return config


def test_a_run_records_its_lineage_without_text_or_paths(first, demo_test):
    (record,) = first.parent.glob(".relation-tf/mine/runs/*.json")
    lineage, model = json.loads(record.read_text()), relation_tf.load(first.parent / "models")
    assert lineage["scores"]["f1"] == model.evaluate(demo_test).f1
    assert (lineage["version"], lineage["settings"]["epochs"]) == (1, 3)
    assert (set(lineage["hashes"]), lineage["statistics"]["data"]["examples"]) == (
        {"data", "test"},
        400,
    )
    assert lineage["libraries"] == model.manifest.libraries
    kept = (model.path / "assets.extra/lineage.json").read_text()
    assert json.loads(kept) == {**lineage, "version": None}
    assert (str(first.parent) in kept, demo_test[0].text in kept) == (False, False)


def test_an_unchanged_run_pushes_nothing_and_needs_no_tensorflow(first, root, tmp_path):
    config = copied(first, tmp_path)
    command = [sys.executable, "-X", "importtime", root / "scripts/pipeline.py", "--config", config]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("".join(f"{stage:12}cached\n" for stage in STAGES))
    assert " tensorflow\n" not in done.stderr

    data = config.with_name("train.jsonl")
    data.write_text(data.read_text(), "utf-8-sig", newline="\r\n")
    assert ran(relation_tf.run_pipeline(config)) == ["ingest"]
    shutil.rmtree(config.with_name(".relation-tf"))
    assert (ran(relation_tf.run_pipeline(config)), versions(config)) == (STAGES[:3], [1])


def test_new_test_data_scores_the_live_model_again(first, demo_test, tmp_path):
    config = copied(first, tmp_path)
    relation_tf.convert(demo_test[:150], out=config.with_name("test.jsonl"))
    result = relation_tf.run_pipeline(config)
    assert (result.lineage.scores["examples"], result.blessed, versions(config)) == (150, True, [1])
    assert result.lineage.stages["train"] == "cached"


def test_after_kills_the_live_model_is_intact_and_the_next_run_resumes(second, demo_test, tmp_path):
    config = copied(second, tmp_path)
    before = relation_tf.load(config.parent / "models").evaluate(demo_test).f1
    result = relation_tf.run_pipeline(config)
    assert (ran(result), versions(config)) == (["push"], [1, 2])
    assert result.lineage.scores["against"]["f1"] == before
    assert relation_tf.load(result.pushed).evaluate(demo_test).f1 == result.lineage.scores["f1"]
    assert not (config.parent / "models/.pushing").exists()


def test_runs_at_once_push_one_version(second, tmp_path):
    config = copied(second, tmp_path)
    other = shutil.copy(config, config.with_name("other.toml"))
    shutil.copytree(*(config.parent / ".relation-tf" / name for name in ("mine", "other")))
    command = [sys.executable, "-m", "relation_tf", "pipeline", "--config"]
    processes = [subprocess.Popen([*command, each]) for each in (config, config, other)]
    assert ([process.wait() for process in processes], versions(config)) == ([0, 0, 0], [1, 2])


def test_a_rollback_is_a_new_version_that_the_next_run_leaves_alone(second, tmp_path, capsys):
    config = copied(second, tmp_path)
    relation_tf.run_pipeline(config)

    def weights(version):
        return next(config.parent.glob(f"models/{version}/variables/*data*")).read_bytes()

    assert run(["pipeline", f"--config={config}", "--rollback"]) == 0
    assert weights(3) == weights(1) != weights(2)
    assert (run(["pipeline", f"--config={config}"]), versions(config)) == (0, [1, 2, 3])
    assert "was rolled back. To restore it, use --rollback --to 2." in capsys.readouterr().out
    with pytest.raises(RelationError, match="no earlier model"):
        relation_tf.roll_back(config)
    (config.parent / "models/3/saved_model.pb").write_text("damaged")
    with pytest.raises(RelationError, match="use --rollback"):
        relation_tf.run_pipeline(config)
    assert (relation_tf.roll_back(config, to=2).pushed.name, weights(4)) == ("4", weights(2))
    assert relation_tf.run_pipeline(config).lineage.stages["push"] == "cached"


def test_a_bad_model_is_not_pushed_and_the_run_says_why(first, demo, tmp_path, capsys, caplog):
    config = copied(first, tmp_path)
    renamed = [replace(each, label=each.label.replace("born_in", "from")) for each in demo[:200]]
    rotated = [
        replace(one, label=other.label) for one, other in zip(renamed, renamed[::-1], strict=True)
    ]
    relation_tf.convert(rotated, out=config.with_name("train.jsonl"))
    for outcome in ("ran", "cached"):
        assert (run(["pipeline", f"--config={config}"]), versions(config)) == (1, [1])
        printed = capsys.readouterr()
        assert f"bless       {outcome}\npush        skipped" in printed.out
        assert "does not beat a majority-class guess" in printed.err
    assert "the data of version 1 lacks (new): 'from'" in caplog.text
    assert "the data of version 1 has (vanished): 'born_in'" in caplog.text


def test_a_search_gives_the_candidate(first, tmp_path):
    config = copied(first, tmp_path)
    space = 'model = "window_cnn"\n[fixed]\nepochs = 3\n[search]\ndropout = [0.25]\n'
    config.with_name("space.toml").write_text(space)
    config.write_text(KEYS + '[tune]\nspace = "space.toml"\ntuner = "grid"\n')
    result = relation_tf.run_pipeline(config)
    assert (ran(result)[:3], result.lineage.settings["dropout"]) == (
        ["transform", "tune", "train"],
        0.25,
    )
    assert ran(relation_tf.run_pipeline(config)) == []


def test_train_refuses_a_managed_folder(first, demo):
    with pytest.raises(RelationError, match="A pipeline manages"):
        relation_tf.train(demo, out=first.parent / "models")
