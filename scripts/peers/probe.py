"""Times one system in a process of its own, in the same way for all, and prints JSON.

python probe.py MODULE FOLDER DATA [first]
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_ONE_AT_A_TIME = 100
_TRIAL = 500
"""The records on which a peer's choices are compared."""


def _seconds(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def _peak_megabytes() -> float:
    """From Linux's own count: `getrusage` would include the parent's memory."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def main(module: str, folder: str, data: str, first: str = "") -> dict[str, Any]:
    peer = importlib.import_module(module).Peer
    lines = Path(data).read_bytes().splitlines()
    records = [json.loads(line) for line in (lines[:1] if first else lines)]
    if first:
        return {"answers": peer(Path(folder), peer.CHOICES[0]).predict(records)}
    few, trial = records[:_ONE_AT_A_TIME], records[:_TRIAL]
    single, trials = [], []
    for choice in peer.CHOICES:
        predict = peer(Path(folder), choice).predict
        predict(few)
        single.append(len(few) / sum(_seconds(predict, [record]) for record in few))
        trials.append(_seconds(predict, trial))
    if (best := peer.CHOICES[trials.index(min(trials))]) != choice:
        del predict
        predict = peer(Path(folder), best).predict
        predict(few)
    started = time.perf_counter()
    answers = predict(records)
    bulk = len(records) / (time.perf_counter() - started)
    return {"answers": answers, "bulk": bulk, "single": max(single)}


if __name__ == "__main__":
    print(json.dumps({**main(*sys.argv[1:]), "megabytes": _peak_megabytes()}))
