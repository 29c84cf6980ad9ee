"""Compares the default model with the same encoder in PyTorch and in ONNX Runtime.

The peers get an environment of their own in --out, which takes several GB. Trained models are kept
there too, so a second run only predicts. It runs on Linux. docs/transformer.md has the method.
"""

import json
import logging
import subprocess
import sys
import time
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
_STARTS = 3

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

    heading("system", "training seconds", "training examples a second")
    for name, (seconds, examples) in trained.items():
        row(name, seconds, examples / seconds)
    heading(
        "system", "F1", "a second, in bulk", "one at a time", "MB", "first answer, ms", "its MB"
    )
    for name, (python, module, folder) in systems.items():
        probe = [python, _PEERS / "probe.py", module, folder, out / "test.jsonl"]
        found = json.loads(_measured(*probe)[1])
        answers = [Prediction(*each, 1.0, {}) for each in zip(test, found["answers"], strict=True)]
        f1 = score_predictions(answers, manifest.labels, manifest.metric, ()).f1
        seconds, first = min(_measured(*probe, "first") for _ in range(_STARTS))
        speeds = [found[name] for name in ("bulk", "single", "megabytes")]
        speeds += [1000 * seconds, json.loads(first)["megabytes"]]
        row(name, f1, *(f"{figure:,.0f}" for figure in speeds))


def _train_ours(values: flags.FlagValues, folder: Path) -> tuple[float, int]:
    """The seconds from the data to the last epoch, and the examples seen in them."""
    record = folder / "training.json"
    if not record.exists():
        settings = [f"--set={setting}" for setting in values.set]
        flags = ["--data", values.train, "--out", str(folder), *settings]
        command = [sys.executable, "-m", "relation_tf", "train", *flags]
        times, started = [], time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            for line in process.stderr or ():
                logger.info(line.rstrip())
                if line.startswith(("Training ", "Epoch ")):
                    times.append(time.perf_counter())
        if process.returncode:
            raise RelationError("Training failed. Its message is above.")
        logger.info("train took %.0f seconds, export included", time.perf_counter() - started)
        examples = (len(times) - 1) * relation_tf.load(folder).manifest.data.training_examples
        record.write_text(json.dumps([times[-1] - times[0], examples]))
    seconds, examples = json.loads(record.read_text())
    return seconds, examples


def _train_peers(
    values: flags.FlagValues, python: str, manifest: Any, folder: Path
) -> tuple[float, int]:
    """On the same examples as ours, for as many epochs."""
    from relation_tf.corpora.splits import hold_out

    record, settings = folder / "training.json", manifest.settings
    if not record.exists():
        folder.mkdir(exist_ok=True)
        examples = relation_tf.read(values.train)
        examples, _ = hold_out(examples, settings["validation_share"], manifest.seed)
        relation_tf.convert(examples, out=folder / "train.jsonl")
        arguments = (settings["encoder"], folder / "train.jsonl", folder, settings["epochs"])
        seconds = float(_measured(python, _PEERS / "torch_peer.py", *arguments)[1])
        _measured(python, _PEERS / "onnx_peer.py", folder)
        record.write_text(json.dumps([seconds, settings["epochs"] * len(examples)]))
    seconds, count = json.loads(record.read_text())
    return seconds, count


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
