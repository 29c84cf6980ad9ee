"""What a search keeps in `search.json`. Its fields are a stored format."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from relation_tf.errors import RelationError, located
from relation_tf.storage import checksum, read_versioned, write_whole
from relation_tf.training.task import Task
from relation_tf.tuning.space import Space, Value

FORMAT_VERSION = 1
_FILE = "search.json"


@dataclass(frozen=True)
class TrialRecord:
    settings: dict[str, Value]
    """The searched settings, and the epochs that Hyperband allowed."""
    status: Literal["completed", "stopped", "failed"]
    scores: list[float]
    """The validation score after each epoch."""
    losses: list[float]
    ended: float
    """The tuner's time in seconds when the trial ended."""

    @property
    def score(self) -> float:
        return 0.0 if self.status == "failed" else max(self.scores)


@dataclass
class TunerRecord:
    trials: list[TrialRecord] = field(default_factory=list)
    bundles: dict[int, str] = field(default_factory=dict)
    """The version that a trial was saved as, by its position in `trials`."""

    @property
    def seconds(self) -> float:
        return self.trials[-1].ended if self.trials else 0.0

    @property
    def progress(self) -> list[tuple[float, float]]:
        bests = accumulate((trial.score for trial in self.trials), max)
        return list(zip((trial.ended for trial in self.trials), bests, strict=True))

    @property
    def best(self) -> int | None:
        """The position of the first trial with the highest score."""
        completed = [at for at, trial in enumerate(self.trials) if trial.status == "completed"]
        return max(completed, key=lambda at: self.trials[at].score, default=None)


@dataclass(frozen=True)
class SearchRecord:
    format_version: int
    identity: dict[str, str]
    """All that must be the same for trials to be comparable."""
    tuners: dict[str, TunerRecord]

    def save(self, folder: Path) -> None:
        write_whole(folder / _FILE, TypeAdapter(SearchRecord).dump_json(self, indent=1))


def identity_of(task: Task, space: Space, seed: int) -> dict[str, str]:
    """In the order of blame: another seed or space also gives another split of the data."""
    values = {value for point in space.axes() for value in asdict(space.config(point)).values()}
    files = [value for value in values if isinstance(value, Path) and value.is_file()]
    sides = [
        sorted(
            json.dumps(
                [each.text, each.head.ranges, each.tail.ranges, each.label, each.given],
                sort_keys=True,
            )
            for each in side
        )
        for side in (task.training, task.validation)
    ]
    searched = [space.model, space.fixed, list(space.search.items()), space.stop_early]
    return {
        "seed": str(seed),
        "space": _digest([searched, sorted(map(checksum, files))]),
        "data": _digest([sides, asdict(task.labels)]),
        "metric": task.metric,
    }


@contextmanager
def opened(folder: Path, identity: dict[str, str]) -> Iterator[SearchRecord]:
    """The search in a folder, or a new one. No other process may open it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise RelationError(
            f"A search is running in {folder}. Choose another --out, or join it with --chief."
        ) from None
    with lock:
        yield _read(folder / _FILE, identity)


def _read(path: Path, identity: dict[str, str]) -> SearchRecord:
    if not path.exists():
        return SearchRecord(FORMAT_VERSION, identity, {})
    with located(str(path)):
        try:
            record = read_versioned(path.read_bytes(), SearchRecord, FORMAT_VERSION, "search")
        except RelationError:
            raise
        except (ValueError, RecursionError) as error:
            raise RelationError(f"it is damaged ({error}). Choose another --out.") from None
        for name, value in identity.items():
            if record.identity.get(name) != value:
                other = "other data" if name == "data" else f"another {name}"
                raise RelationError(
                    f"this search began with {other}, so its trials would not be comparable. "
                    f"Resume it with the same {name}, or choose another --out."
                )
    return record


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
