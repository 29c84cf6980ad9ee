import json
import os
import shlex
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

import relation_tf
from relation_tf.cli.main import COMMANDS, run

COMMAND = [sys.executable, "-m", "relation_tf"]
TEXT = "<e1>Maria Okafor</e1> was born in <e2>Lisbon</e2>."


@pytest.fixture
def command(capsys, tmp_path, monkeypatch, demo, demo_test, demo_model):
    """Runs a command line in a folder with `train.jsonl`, `test.jsonl` and `model`."""
    monkeypatch.chdir(tmp_path)
    relation_tf.convert(demo, out="train.jsonl")
    relation_tf.convert(demo_test, out="test.jsonl")
    (tmp_path / "model").symlink_to(demo_model.path.parent)
    return lambda line: (run(shlex.split(line)), *capsys.readouterr())


def test_evaluate_prints_the_scores_of_the_api(command, demo_model, demo_test):
    scores = demo_model.evaluate(demo_test, metric="accuracy")
    line = "evaluate --model_dir model --data test.jsonl --metric accuracy"
    assert json.loads(command(f"{line} --json")[1]) == json.loads(json.dumps(scores.to_record()))
    assert f"accuracy {scores.f1:.2f} (95% interval" in command(line)[1]


def test_evaluate_prints_slices_and_tests_against_another_model(
    command, demo_model, directed_model
):
    line = f"evaluate --model_dir model --data test.jsonl --against {directed_model.path}"
    scores = json.loads(command(f"{line} --json")[1])
    alone = directed_model.evaluate("test.jsonl", metric="micro_f1").f1
    assert (scores["against"]["f1"], scores["against"]["difference"]) == (
        alone,
        scores["f1"] - alone,
    )
    for slices in scores["slices"].values():
        assert sum(each["examples"] for each in slices.values()) == scores["examples"]
    printed = command(line)[1]
    assert "0 to 4 words" in printed
    assert "is unlikely to be luck (p = 0.00" in printed
    assert demo_model.evaluate("test.jsonl", against=demo_model).against.p_value == 1


def test_predict_prints_each_record_with_its_answer(command, demo_model, demo_test):
    _, printed, _ = command("predict --model_dir model --input test.jsonl")
    expected = [each.to_record() for each in demo_model.predict(demo_test)]
    assert [json.loads(line) for line in printed.splitlines()] == expected
    assert command(f"predict --model_dir model --text '{TEXT}' --to answers")[1] == "1\tborn_in\n"


def test_answers_go_to_a_tool_and_come_back_as_data(command, demo_model, demo_test):
    relation_tf.convert([replace(each, label=None) for each in demo_test], out="new.csv")
    line = "predict --model_dir model --input new.csv --threshold 0.9"
    assert command(f"{line} --to brat --out review")[0] == command(f"{line} --out a.xlsx")[0] == 0
    expected = Counter(each.predicted for each in demo_model.predict(demo_test, threshold=0.9))
    for flags in ("--data review", "--data a.xlsx --columns label=predicted"):
        assert (
            json.loads(command(f"inspect {flags} --json")[1])["data"]["counts"]["labels"]
            == expected
        )
    assert (
        '"f1": 100.0'
        in command("evaluate --model_dir model --data review --threshold 0.9 --json")[1]
    )


def test_inspect_prints_counts_and_what_to_do(command):
    status, printed, _ = command("inspect --data train.jsonl --dev train.jsonl")
    assert status == 0
    for said in ("no_relation (negative)", "0 to 4 words", "overlaps", "Remove them from one side"):
        assert said in printed


def test_convert_there_and_back(command, demo_test):
    assert command("convert --data test.jsonl --to semeval --out test.txt") == (0, "", "")
    records = [json.loads(line) for line in command("convert --data test.txt")[1].splitlines()]
    assert [(each["text"], each["head"]["end"], each["label"]) for each in records] == [
        (each.text, each.head.end, each.label) for each in demo_test
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit", "Unknown command"),
        ("train", "needs --data and --out"),
        ("train --data train.jsonl --out=", "needs --out"),
        ("train --epochs 2", "--set epochs=VALUE"),
        ("predict --data test.jsonl", "only --model_dir, --to, --out, --input"),
        ("convert --data train.jsonl --data test.jsonl", "more than once"),
        ("train --data train.jsonl --out new --set epochs 2", "key=value"),
        ("train --data train.jsonl --out new --set epochs=2,depth=3", "its own --set"),
        ("evaluate --model_dir model/7 --data test.jsonl", "latest: 1."),
        ("train --data absent.jsonl --out new", "absent.jsonl: no such file"),
        ("train --data one_label.jsonl --out new", "only one label"),
        ("train --data unlabelled.jsonl --out new", "line 1 has no label"),
        ("train --data train.jsonl --dev unlabelled.jsonl --out new", "unlabelled.jsonl: line 1"),
        ("train --data train.jsonl --out new --model dnn", "Did you mean 'drnn'"),
        ("train --data train.jsonl --out new --model logistic", "Use it in compare"),
        ("train --data train.jsonl --out new --model window_cnn --set depth=3", "drnn or sdp_lstm"),
        ("train --data train.jsonl --out new --set depht=2", "Unknown setting"),
        ("train --data train.jsonl --out new --set depth", "key=value"),
        ("train --data train.jsonl --out new --model drnn --set vectors=absent.bin", "absent.bin"),
        ("train --data train.jsonl --out new --model drnn --set spacy_model=../x", "not the name"),
        ("train --data train.jsonl --out new --set layers=7", "has 6 layers"),
        ("train --data train.jsonl --out new --set encoder=./absent", "no such folder"),
        ("train --data train.jsonl --out new --set encoder=model", "it is a trained model"),
        ("train --data train.jsonl --out new --set reader_layers=7", "Set reader_layers no"),
        ("distill --data train.jsonl --out new", "needs --teacher"),
        ("distill --teacher absent --data train.jsonl --out new", "no such folder"),
        ("distill --teacher model --data train.jsonl --out new --set depth=2", "Unknown setting"),
        ("train --data train.jsonl --out new --seed -1", "seed"),
        ("train --data train.jsonl --out new --metric f2", "Unknown metric"),
        ("train --data train.jsonl --out new --negative_label nil", "Unknown negative label"),
        ("train --data train.jsonl --out train.jsonl/new", "not a folder"),
        ("train --data train.jsonl --out model/1", "one version"),
        ("evaluate --model_dir absent --data test.jsonl", "no such folder"),
        ("evaluate --model_dir . --data test.jsonl", "Name one: model."),
        ("evaluate --model_dir model/logs --data test.jsonl", "no trained model"),
        ("train --data train.jsonl --out new --set group=1", "choose the model feature_cnn"),
        ("compare --data train.jsonl --models svm --by-row", "Write it as --by_row"),
        ("compare --data train.jsonl --models svm knn", "with commas"),
        ("predict --model_dir model", "either --input or --text"),
        ("predict --model_dir model --text '<e1>a</e1> <e2>b'", "unmatched markers"),
        ("predict --model_dir model --text two words", "Quote"),
        ("predict --model_dir model --input test.jsonl --out test.jsonl", "also the input"),
        ("convert --data test.jsonl --to xlsx", "Name a file with --out"),
        ("convert --data test.jsonl --columns txt=Satz", "Did you mean 'text'"),
        ("convert --data test.jsonl --format tacred", "line 1: token is missing"),
        ("predict --model_dir model --input test.jsonl --threshold 80", "from 0 to 1"),
        ("convert --data test.jsonl --to pdf", "Unknown format"),
        ("convert --data test.jsonl --out absent/out.jsonl", "folder that exists"),
    ],
)
def test_bad_input_gets_a_short_message_and_leaves_nothing(command, demo, line, cause):
    relation_tf.convert([each for each in demo if each.label == "owns"], out="one_label.jsonl")
    relation_tf.convert([TEXT], out="unlabelled.jsonl")
    status, printed, message = command(line)
    assert (status > 0, printed) == (True, "")
    assert cause in message
    assert len(message.splitlines()) <= 10
    assert not os.path.exists("new")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_script_shows_our_flags_alone_and_loads_nothing_slow(root, name, command):
    stem = name.replace("inspect", "inspect_data")  # It would hide Python's own module.
    script = [sys.executable, "-X", "importtime", root / f"scripts/{stem}.py", "--help"]
    done = subprocess.run(script, capture_output=True, text=True, check=True)
    assert done.stdout == command(f"{name} --help")[1]
    assert "logtostderr" not in done.stdout
    assert not any(library in done.stderr for library in ("tensorflow", "spacy", "numpy"))


def test_predict_reads_standard_input_and_is_quiet(demo_model):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("TF_")}
    done = subprocess.run(
        [*COMMAND, "predict", "--model_dir", demo_model.path, "--input", "-"],
        input=relation_tf.convert([TEXT]),
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (json.loads(done.stdout)["predicted"], done.stderr) == ("born_in", "")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_version(root, tmp_path, stop):
    flags = ["--data", root / "examples/demo/test.jsonl", "--out", tmp_path, "--set=patience=99"]
    with subprocess.Popen(
        [*COMMAND, "train", *flags, "--set=epochs=99", "--set=layers=1", "--set=enough_steps=1"],
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background passes Ctrl-C on as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if line.startswith("Epoch 1/"))
        process.send_signal(stop)
        rest = process.stderr.read()
    assert (process.returncode, rest.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in rest
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]
