"""The record of a run. Its fields are a stored format."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from relation_tf.bundles.bundle import EXTRA
from relation_tf.errors import RelationError, located
from relation_tf.inspection.statistics import Statistics
from relation_tf.storage import read_versioned, write_whole

FORMAT_VERSION = 1
IN_BUNDLE = f"{EXTRA}/lineage.json"


@dataclass(kw_only=True)
class Lineage:
    """A run fills it in as it goes. It holds no text of the data, and no path."""

    format_version: int = FORMAT_VERSION
    started: str
    stages: dict[str, str] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each split's examples, as JSON Lines."""
    statistics: dict[str, Statistics] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    recipe: str | None = None
    """A hash of all that decides the model: the training data, the settings and the seed."""
    model: str | None = None
    seed: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    scores: dict[str, Any] | None = None
    """On the test data, as `evaluate --json` prints them, against the live model."""
    live: int | None = None
    """The version that was live before."""
    blessed: bool | None = None
    """None if the run did not come to judge the model."""
    reason: str = ""
    version: int | None = None
    """The version that the run pushed, if it did."""
    restores: int | None = None
    """After a rollback, the version that first held this model."""
    withdrawn: list[str] = field(default_factory=list)
    """The recipes of the models that were rolled back."""

    def to_record(self) -> dict[str, Any]:
        return asdict(self)

    def save(self, path: Path) -> None:
        write_whole(path, TypeAdapter(Lineage).dump_json(self, indent=1))

    @classmethod
    def of_version(cls, folder: Path) -> Lineage | None:
        """None for a version that no pipeline pushed."""
        path = folder / IN_BUNDLE
        if not path.exists():
            return None
        with located(str(path)):
            try:
                return read_versioned(path.read_bytes(), cls, FORMAT_VERSION, "lineage")
            except RelationError:
                raise
            except ValueError as error:
                raise RelationError(f"it is damaged ({error}). Restore the version.") from None


@dataclass(frozen=True)
class Run:
    """What a caller gets: the lineage, and where things are."""

    lineage: Lineage
    record: Path
    """The lineage's file."""
    out: Path
    report: Path | None = None

    @property
    def blessed(self) -> bool | None:
        return self.lineage.blessed

    @property
    def reason(self) -> str:
        return self.lineage.reason

    @property
    def pushed(self) -> Path | None:
        return self.out / str(self.lineage.version) if self.lineage.version else None

    def to_record(self) -> dict[str, Any]:
        paths = {"record": self.record, "report": self.report, "pushed": self.pushed}
        return self.lineage.to_record() | {name: at and str(at) for name, at in paths.items()}
