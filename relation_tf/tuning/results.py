"""What a search reports: a result for each tuner, and a plot."""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from relation_tf.bundles.bundle import Bundle
from relation_tf.storage import write_whole
from relation_tf.tuning.records import TunerRecord
from relation_tf.tuning.space import Point


@dataclass(frozen=True)
class TunerResult:
    """The last four are None if every trial failed."""

    trials: int
    stopped: int
    failed: int
    seconds: float
    progress: list[tuple[float, float]]
    """After each trial, the tuner's seconds and its best score so far."""
    best_f1: float | None = None
    best_settings: Point | None = None
    model_dir: str | None = None
    scores: dict[str, Any] | None = None
    """The best trial's validation scores, as `evaluate --json` prints them."""

    @classmethod
    def of(cls, record: TunerRecord, folder: Path) -> TunerResult:
        statuses = [trial.status for trial in record.trials]
        counts = (len(statuses), statuses.count("stopped"), statuses.count("failed"))
        if record.best is None:
            return cls(*counts, record.seconds, record.progress)
        best, version = record.trials[record.best], folder / record.bundles[record.best]
        scores = Bundle.open(version).manifest.scores
        return cls(
            *counts,
            record.seconds,
            record.progress,
            best.score,
            best.settings,
            str(version),
            scores,
        )


@dataclass(frozen=True)
class SearchResult:
    metric: str
    validation_examples: int
    tuners: dict[str, TunerResult]
    plot: str

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


def plot_progress(tuners: Mapping[str, TunerRecord], metric: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, record in tuners.items():
        if scored := [point for point in record.progress if point[1]]:
            axes.step(*zip(*scored, strict=True), ".-", where="post", label=name)
    axes.set(xlabel="seconds", ylabel=f"best validation {metric}", xlim=(0, None))
    axes.set_ylim(top=min(100.2, axes.get_ylim()[1]))
    axes.grid(alpha=0.3)
    if axes.lines:
        axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, dpi=120)
    write_whole(path, picture.getvalue())
