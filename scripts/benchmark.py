"""Compares the default model with the same encoder in PyTorch and in ONNX Runtime.

The peers get an environment of their own in --out, which takes several GB. Trained models are kept
there too, so a second run only predicts. It runs on Linux. docs/transformer.md has the method.
"""

import json
import logging
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from typing import Any

from absl import flags

import relation_tf
from relation_tf import Prediction
from relation_tf.cli import options
from relation_tf.cli.main import main
from relation_tf.cli.markdown import heading, row
from relation_tf.errors import RelationError

REQUIRED = ("out",)

_PEERS = Path(__file__).with_name("peers")
_TURNS = 3
"""The systems take turns, so that a busy spell of the machine does not fall on one alone."""

logger = logging.getLogger("relation_tf")


def define(values: flags.FlagValues) -> None:
    options.text(values, "out", "The folder for the peers' environment and the models.")
    for split in ("train", "test"):
        options.text(values, split, f"The {split} split.", f"semeval2010:{split}")
    flags.DEFINE_list("also", [], "More bundles to time, such as a student.", values)
    options.text(values, "peer_python", "A Python that has scripts/peers/requirements.txt.")
    flags.DEFINE_bool("peers", True, "Run the peers.", values)
    options.settings(values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.evaluation.scores import score_predictions

    out, test = Path(values.out), relation_tf.read(values.test)
    out.mkdir(parents=True, exist_ok=True)
    relation_tf.convert(test, out=out / "test.jsonl")
    trained = {"relation-tf": _train_ours(values, out / "ours")}
    manifest = relation_tf.load(out / "ours").manifest
    systems = {"relation-tf": (sys.executable, "our_peer", out / "ours")}
    systems |= {name: (sys.executable, "our_peer", Path(name)) for name in values.also}
    if values.peers:
        python = values.peer_python or _environment(out / "environment")
        trained["PyTorch"] = _train_peers(values, python, manifest, out / "peers")
        systems["PyTorch"] = (python, "torch_peer", out / "peers")
        systems["ONNX Runtime"] = (python, "onnx_peer", out / "peers")

    heading("system", "whole command, seconds", "examples a second")
    for name, (seconds, epoch) in trained.items():
        row(name, seconds, manifest.data.training_examples / epoch)
    speeds = "examples a second, in bulk", "one at a time", "memory, MB"
    heading("system", "F1", *speeds, "first answer, ms", "its memory, MB")
    turns: dict[str, list[dict[str, Any]]] = {name: [] for name in systems}
    for _, (name, system) in product(range(_TURNS), systems.items()):
        turns[name].append(_probed(*system, out / "test.jsonl"))
    for name, found in turns.items():
        answered = zip(test, found[0]["answers"], strict=True)
        answers = [Prediction(*each, 1.0, {}) for each in answered]
        f1 = score_predictions(answers, manifest.labels, manifest.metric, ()).f1
        best = [max(each[key] for each in found) for key in ("bulk", "single")]
        best += [min(each[key] for each in found) for key in ("megabytes", "first", "first_size")]
        row(name, f1, *(f"{figure:,.0f}" for figure in best))


def _probed(python: str, module: str, folder: Path, data: Path) -> dict[str, Any]:
    probe = [python, _PEERS / "probe.py", module, folder, data]
    seconds, first = _measured(*probe, "first")
    found = json.loads(_measured(*probe)[1])
    return {**found, "first": 1000 * seconds, "first_size": json.loads(first)["megabytes"]}


def _train_ours(values: flags.FlagValues, folder: Path) -> list[float]:
    settings = [f"--set={setting}" for setting in values.set]
    command = ["-m", "relation_tf", "train", "--data", values.train, "--out", folder, *settings]
    return _training(folder, sys.executable, *command)


def _train_peers(values: flags.FlagValues, python: str, manifest: Any, folder: Path) -> list[float]:
    """On the same examples as ours, for as many epochs."""
    from relation_tf.corpora.splits import hold_out

    folder.mkdir(exist_ok=True)
    settings, files = manifest.settings, [folder / "train.jsonl", folder / "dev.jsonl"]
    sides = hold_out(relation_tf.read(values.train), settings["validation_share"], manifest.seed)
    for side, file in zip(sides, files, strict=True):
        relation_tf.convert(side, out=file)
    arguments = (settings["encoder"], *files, folder, settings["epochs"])
    seconds = _training(folder, python, _PEERS / "torch_peer.py", *arguments)
    if not (folder / "head.npz").exists():  # The conversion writes it last.
        _measured(python, _PEERS / "onnx_peer.py", folder)
    return seconds


def _training(folder: Path, *command: object) -> list[float]:
    """The seconds of a training command, and of each of its epochs after the first."""
    record = folder / "seconds.json"
    if not record.exists():
        words, ends, started = [str(word) for word in command], [], time.perf_counter()
        pipes: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(words, text=True, **pipes) as process:
            for line in process.stderr or ():
                logger.info(line.rstrip())
                if line.startswith("Epoch "):
                    ends.append(time.perf_counter())
        if process.returncode or len(ends) < 2:
            raise RelationError("Training failed, or had fewer than the two epochs that it needs.")
        epoch = (ends[-1] - ends[0]) / (len(ends) - 1)
        record.write_text(json.dumps([time.perf_counter() - started, epoch]))
    return list(json.loads(record.read_text()))


def _environment(folder: Path) -> str:
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        logger.info("Installing the peers in %s", folder)
        _measured(sys.executable, "-m", "venv", folder)
        _measured(python, "-m", "pip", "install", "--quiet", "-r", _PEERS / "requirements.txt")
        (folder / "installed").touch()
    return str(python)


def _measured(*command: object) -> tuple[float, str]:
    """A command's seconds, and what it prints."""
    words, started = [str(word) for word in command], time.perf_counter()
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise RelationError(f"{' '.join(words[:3])} failed. Its message is above.")
    return time.perf_counter() - started, done.stdout


if __name__ == "__main__":
    main(sys.modules[__name__])
