"""The runtime that runs a bundle's LiteRT file, with no TensorFlow."""

import os
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from relation_tf.bundles.bundle import LITERT, Bundle, damaged
from relation_tf.errors import excerpt
from relation_tf.features.arrays import Batch
from relation_tf.features.featurizers import INVERSE, PREFIXES
from relation_tf.startup import quietly


class Interpreters:
    """Each calling thread borrows an interpreter of its own, which works on one core."""

    def __init__(self, path: Path) -> None:
        self._model = path.read_bytes()
        try:
            with quietly():  # LiteRT announces itself, once in a process.
                self.first = self._runner()
        except (ValueError, RuntimeError) as error:
            raise damaged(f"LiteRT cannot load it ({excerpt(str(error))})") from None
        self._idle = deque([self.first])

    def _runner(self) -> Any:
        interpreter = Interpreter(model_content=self._model, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter.get_signature_runner()

    def __call__(self, batch: Batch) -> NDArray[np.float32]:
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = self._runner()
        (answers,) = runner(**batch).values()
        self._idle.append(runner)
        return np.asarray(answers)


class LiteRuntime:
    chunk = 4096
    """A batch holds texts of one length, and each new shape costs as much as a text."""

    def __init__(self, bundle: Bundle) -> None:
        self.workers = os.process_cpu_count() or 1
        self._run = Interpreters(bundle.folder / LITERT)
        runner = self._run.first
        prefixes = {INVERSE * name.startswith(INVERSE) for name in runner.get_input_details()}
        (output,) = runner.get_output_details().values()
        manifest = bundle.manifest
        described = len(manifest.labels.names), set(PREFIXES[manifest.decoding])
        if (output["shape"][-1], prefixes) != described:
            raise damaged("its manifest does not describe its graph")

    def __call__(self, batch: Batch) -> NDArray[np.float32]:
        return self._run(batch)
