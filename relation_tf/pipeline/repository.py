"""Pushes to a folder of versions, and rolls back. The caller holds its lock."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.errors import RelationError
from relation_tf.pipeline.cache import locked
from relation_tf.pipeline.lineage import IN_BUNDLE, Lineage
from relation_tf.storage import flush_folder


@contextmanager
def held(out: Path) -> Iterator[Path | None]:
    """Keeps other runs from pushing, and gives the live version."""
    with locked(out / ".lock"):
        yield live_version(out)


def live_version(out: Path) -> Path | None:
    return next(iter(versions.all_of(out)), None) if out.is_dir() else None


def push(bundle: Bundle, lineage: Lineage, out: Path) -> int | None:
    """A copy with its lineage becomes the next version, in one step."""
    staging = out / ".pushing"
    shutil.rmtree(staging, ignore_errors=True)  # A killed run's.
    try:
        (out / versions.MANAGED).write_text("relation-tf pipeline publishes the versions here.\n")
        shutil.copytree(bundle.folder, staging)
        lineage.save(staging / IN_BUNDLE)
        Bundle(staging, bundle.manifest).sealed(bundle.text_hashes())
        flush_folder(staging)
        return versions.number(versions.publish(staging))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def earlier(out: Path, live: Path) -> Path:
    """The latest version that went live before this model did, and was not rolled back."""
    current = _intact_lineage(live)
    first = current.restores or versions.number(live) or 0
    for folder in versions.all_of(out):
        is_earlier = (versions.number(folder) or 0) < first
        if is_earlier and _intact_lineage(folder).recipe not in current.withdrawn:
            return folder
    kept = ", ".join(folder.name for folder in versions.all_of(out)[:10])
    raise RelationError(
        f"{out} has no earlier model than that of version {first}, which is live, but for any that "
        f"were rolled back. Name a version with --to: {kept}."
    )


def way_back(out: Path, recipe: str | None) -> str:
    """How to restore a withdrawn model, if a version still holds it."""
    holders = (each for each in versions.all_of(out) if _intact_lineage(each).recipe == recipe)
    return next((f" To restore it, use --rollback --to {each.name}." for each in holders), "")


def restored(target: Path, live: Path, started: str) -> Lineage:
    """The lineage of `target`'s model when it takes the place of `live`."""
    own, current = Lineage.of_version(target) or Lineage(started=started), _intact_lineage(live)
    return replace(
        own,
        started=started,
        stages={"push": "ran"},
        notes=[],
        live=versions.number(live),
        blessed=True,
        reason=f"Rolled back from version {live.name} to the model of version {target.name}.",
        version=None,
        restores=own.restores or versions.number(target),
        withdrawn=sorted(set(filter(None, [*current.withdrawn, current.recipe])) - {own.recipe}),
    )


def _intact_lineage(version: Path) -> Lineage:
    """An empty one where there is none to read: a damaged version must not prevent a rollback."""
    with suppress(RelationError):
        if lineage := Lineage.of_version(version):
            return lineage
    return Lineage(started="")
