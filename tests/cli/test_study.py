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
    assert run(["--data", str(tmp_path / "data.jsonl"), *flags], study) == 0
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    f1 = {(row[0], row[1]): float(row[2]) for row in rows}
    assert f1["all", "inverse"] > f1["none", "inverse"]
