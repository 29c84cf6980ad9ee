import runpy
from types import SimpleNamespace

import relation_tf
from relation_tf.cli.main import run


def test_the_reversal_study_shows_that_inverse_decoding_needs_reversal(
    root, directed, tmp_path, capsys
):
    relation_tf.convert(directed, out=tmp_path / "data.jsonl")
    study = SimpleNamespace(**runpy.run_path(str(root / "scripts/study_drnn.py")))
    flags = ["--reversals=none,all", "--seeds=1", "--set=epochs=2", "--set=word_units=32"]
    flags += ["--set=batch_size=32"]
    assert run(["--data", str(tmp_path / "data.jsonl"), *flags], study) == 0
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    f1 = {(row[0], row[1]): float(row[2]) for row in rows}
    assert f1["all", "inverse"] > f1["none", "inverse"]


def test_the_biomedical_study_prints_its_tables_and_draws_its_figures(
    root, demo, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    relation_tf.convert(demo[:200], out="data.jsonl")
    space = 'model = "feature_cnn"\n[fixed]\ngroup = 1\nepochs = 1\nmaps = 4\nbatch_size = 8\n'
    space += "[search]\nl2 = [0.01]"
    for name in ("biomedical", "biomedical_l2"):
        (tmp_path / f"{name}.toml").write_text(space)
    study = SimpleNamespace(**runpy.run_path(str(root / "scripts/study_biomedical.py")))
    flags = "--out=out --parts=binary,sweeps,searches --binary=data.jsonl --tuning=data.jsonl "
    flags += "--spaces=. --groups=2 --folds=2 --seeds=1 --set=epochs=1 --set=maps=4 "
    flags += "--set=batch_size=8"
    assert run(flags.split(), study) == 0
    rows = [line.strip("| ").split(" | ")[:2] for line in capsys.readouterr().out.splitlines()]
    for expected in (["article", "2"], ["row", "2"], ["l2", "0.01 to 0.01"], ["0", "hyperband"]):
        assert expected in rows
    assert {path.name for path in tmp_path.glob("out/*.png")} == {"binary.png", "sweeps.png"}


def test_the_temporal_study_prints_its_tables_and_keeps_its_answers(
    root, events, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for split, part in (("train", events[64:]), ("dev", events[:32]), ("test", events[32:64])):
        relation_tf.convert(part, out=f"{split}.jsonl")
    study = SimpleNamespace(**runpy.run_path(str(root / "scripts/study_temporal.py")))
    flags = "--out=out --parts=headline,reversal --splits=shuffled --seeds=1 --set=epochs=1 "
    flags += "--set=hidden_units=16 --train=train.jsonl --dev=dev.jsonl --test=test.jsonl "
    flags += "--set=batch_size=8"
    assert run(flags.split(), study) == 0
    printed = capsys.readouterr().out
    rows = [line.strip("| ").split(" | ")[:2] for line in printed.splitlines()]
    for expected in ("the commonest label", "`question_cnn`, paper", "directed"):
        assert ["shuffled", expected] in rows
    monkeypatch.delattr("relation_tf.api.learning.train")
    assert run(flags.split(), study) == 0
    assert capsys.readouterr().out == printed
