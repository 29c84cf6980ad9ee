"""Compares `serve` with the same encoder in PyTorch behind FastAPI, then changes its versions.

Run scripts/benchmark.py first, with the same --out. It runs on Linux. docs/serving.md has the
method.
"""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

import numpy as np
from absl import flags

import relation_tf
from relation_tf import Example
from relation_tf.bundles import versions
from relation_tf.cli import options
from relation_tf.cli.main import main
from relation_tf.cli.markdown import heading, row
from relation_tf.errors import RelationError

REQUIRED = ("out",)

_CLIENTS = 32
_TURNS = 3
_WARM_UP = 128
_CHANGES = 3


def define(values: flags.FlagValues) -> None:
    options.text(values, "out", "The folder that scripts/benchmark.py filled.")
    flags.DEFINE_list("also", [], "More bundles to time, and to change versions to.", values)
    options.text(values, "peer_python", "A Python that has scripts/peers/requirements.txt.")
    flags.DEFINE_bool("peers", True, "Run the peer.", values)
    flags.DEFINE_integer("requests", 1500, "Requests in a turn.", 1, flag_values=values)
    flags.DEFINE_integer("soak", 50_000, "Requests across the changes.", 0, flag_values=values)


def run(values: flags.FlagValues) -> None:
    out = Path(values.out)
    test, bundles = relation_tf.read(out / "test.jsonl"), [out / "ours", *map(Path, values.also)]
    systems = dict(zip(["relation-tf", *values.also], map(_ours, bundles), strict=True))
    if values.peers:
        python = values.peer_python or out / "environment/bin/python"
        peer = [python, Path(__file__).with_name("peers") / "torch_server.py", out / "peers"]
        systems |= {"PyTorch": [*peer, 1], "PyTorch, batches of 4": [*peer, 4]}
        systems |= {"PyTorch, batches of 8": [*peer, 8]}
    turns: dict[str, list[list[float]]] = {name: [] for name in systems}
    for _, (name, command) in product(range(_TURNS), systems.items()):
        turns[name].append(_timed(command, test, values.requests))
    heading("system", "requests a second", "p50, ms", "p99, ms", "memory, MB")
    for name, found in turns.items():
        row(name, *(f"{figure:,.0f}" for figure in max(found)))
    if values.soak:
        _soak([versions.newest(bundle) for bundle in bundles], test, values.soak)


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[str]
    port: int

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6

    def ask(
        self, examples: Sequence[Example], count: int, heard: Callable[[int, Any, float], object]
    ) -> None:
        """`heard` gets each example's position, its answer or None, and the seconds it took."""
        bodies = [json.dumps({"examples": [each.to_record()]}).encode() for each in examples]
        head = b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        todo = islice(cycle(enumerate(bodies)), count)

        # Bare sockets: an HTTP library would take much of the cores that the server needs.
        async def client() -> None:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            for position, body in todo:
                started = time.perf_counter()
                writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
                headers = await reader.readuntil(b"\r\n\r\n")
                size = int(headers.partition(b"content-length:")[2].split()[0])
                content = await reader.readexactly(size)
                answer = json.loads(content) if headers.split()[1] == b"200" else None
                heard(position, answer, time.perf_counter() - started)
            writer.close()

        async def clients() -> None:
            await asyncio.gather(*(client() for _ in range(_CLIENTS)))

        asyncio.run(clients())


def _ours(model_dir: Path) -> list[Any]:
    return [sys.executable, "-m", "relation_tf", "serve", "--model_dir", model_dir, "--port=0"]


@contextmanager
def _started(command: Sequence[object]) -> Iterator[Server]:
    words, log = [str(word) for word in command], ""
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or ():
                log += line
                if found := re.search(r" at http://127.0.0.1:(\d+)", line):
                    yield Server(process, int(found[1]))
                    return
            raise RelationError(f"{' '.join(words[:3])} did not start:\n{log}")
        finally:
            process.terminate()


def _timed(command: Sequence[object], test: Sequence[Example], count: int) -> list[float]:
    waits = []

    def heard(position: int, answer: Any, seconds: float) -> None:
        if answer is None:
            raise RelationError(f"{command[1]} failed on example {position + 1}.")
        waits.append(1000 * seconds)

    with _started(command) as server:
        server.ask(test[::-1], _WARM_UP, heard)
        waits.clear()
        started = time.perf_counter()
        server.ask(test, count, heard)
        rate = count / (time.perf_counter() - started)
        return [rate, *np.percentile(waits, [50, 99]), server.megabytes()]


def _soak(bundles: Sequence[Path], test: Sequence[Example], count: int) -> None:
    """Every answer is compared with the one that its version gives in Python."""
    order = list(islice(cycle(bundles), _CHANGES + 1))
    expected = {bundle: relation_tf.load(bundle).predict(test) for bundle in set(order)}

    firsts: dict[int, float] = {}
    faults = dict.fromkeys(["failed", "wrong"], 0)

    def heard(position: int, answer: Any, seconds: float) -> None:
        if answer is None:
            faults["failed"] += 1
            return
        version = answer["version"]
        firsts.setdefault(version, time.perf_counter())
        right = expected[order[version - 1]][position].to_record()
        faults["wrong"] += answer["predictions"] != [right]

    heading("version", "requests", "failed", "wrong", "picked up after, seconds", "memory, MB")
    with tempfile.TemporaryDirectory() as name:
        folder, share = Path(name), count // len(order)
        order[0].copy(folder / "1")
        with _started(_ours(folder)) as server:
            for version, bundle in enumerate(order, start=1):
                if version > 1:
                    versions.publish(bundle.copy(folder / ".next"))
                published = time.perf_counter()
                server.ask(test, share, heard)
                waited = firsts.get(version, np.nan) - published if version > 1 else ""
                row(str(version), share, *faults.values(), waited, f"{server.megabytes():.0f}")
                faults.update(failed=0, wrong=0)


if __name__ == "__main__":
    main(sys.modules[__name__])
