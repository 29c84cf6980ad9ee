"""Times extract against spaCy with PyTorch, and on one long document.

It needs the peers that benchmark.py leaves in --out. docs/extraction.md has the method.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from absl import flags

import relation_tf
from relation_tf.cli import options
from relation_tf.cli.main import main
from relation_tf.cli.markdown import heading, row

REQUIRED = ("model_dir", "out")

_TURNS = 2


def define(values: flags.FlagValues) -> None:
    options.text(values, "model_dir", "A model that was trained on ddi2013:train.")
    options.text(values, "out", "The folder of benchmark.py.")
    options.text(values, "peer_python", "A Python that has scripts/peers/requirements.txt.")
    flags.DEFINE_list("megabytes", "1,10", "The sizes of the long document.", values)


def run(values: flags.FlagValues) -> None:
    from relation_tf.corpora.data import annotated_texts
    from relation_tf.corpora.negatives import Pairing

    sentences = defaultdict(list)
    for sentence in annotated_texts("ddi2013:all", Pairing()):
        if "MedLine" in str(sentence.id):
            sentences[sentence.id].append(sentence.text)
    abstracts = [" ".join(each) for each in sentences.values()]
    _on_long_documents(values, abstracts)  # First, since a child's peak memory starts at ours.
    _against_peer(values, abstracts)


def _on_long_documents(values: flags.FlagValues, abstracts: list[str]) -> None:
    heading("one document, MB", "seconds", "memory, MB")
    joined, path = "\n\n".join(abstracts), Path(values.out) / "long.txt"
    for size in (int(float(each) * 1e6) for each in values.megabytes):
        path.write_text((joined * (1 + size // len(joined)))[:size], "utf-8")
        command = [
            sys.executable,
            "-m",
            "relation_tf",
            "extract",
            f"--model_dir={values.model_dir}",
        ]
        started = time.perf_counter()
        process = subprocess.Popen([*command, f"--input={path}", f"--out={path}.jsonl"])
        usage = os.wait4(process.pid, 0)[2]
        row(
            f"{size / 1e6:g}",
            f"{time.perf_counter() - started:.1f}",
            f"{usage.ru_maxrss / 977:.0f}",
        )


def _against_peer(values: flags.FlagValues, abstracts: list[str]) -> None:
    from relation_tf.documents import Document
    from relation_tf.extraction.extractor import Extractor, Options
    from relation_tf.extraction.syntax import DEFAULT_MODEL
    from relation_tf.features import spacy_models

    out, documents = Path(values.out), [*map(Document, abstracts)]
    peer = [
        values.peer_python or out / "environment/bin/python",
        Path(__file__).with_name("peers") / "spacy_peer.py",
        *(spacy_models.find(DEFAULT_MODEL).folder, out / "peers", out / "abstracts.jsonl"),
    ]
    seconds = defaultdict(list)
    for _ in range(_TURNS):
        extractor = Extractor(relation_tf.load(values.model_dir)._predictor, Options())
        extractor.each(documents[:5])
        started = time.perf_counter()
        found = extractor.each(documents)
        seconds["relation-tf"].append(time.perf_counter() - started)
        lines = (json.dumps({**each.to_record(), "text": each.text}) + "\n" for each in found)
        (out / "abstracts.jsonl").write_text("".join(lines))
        timed = json.loads(subprocess.run(peer, check=True, stdout=subprocess.PIPE).stdout)
        seconds["spaCy and PyTorch"].append(timed["seconds"])
    print(f"{len(abstracts)} abstracts, {timed['pairs']} pairs\n")
    heading("system", "documents a second")
    for name, times in seconds.items():
        row(name, f"{len(abstracts) / min(times):.1f}")


if __name__ == "__main__":
    main(sys.modules[__name__])
