"""A model's folder of numbered versions, laid out as TF Serving expects."""

import os
from pathlib import Path

from relation_tf.bundles.bundle import EXTRA
from relation_tf.errors import RelationError

MANAGED = ".pipeline"
"""The file that marks a folder of versions as a pipeline's."""


def newest(model_dir: Path) -> Path:
    """The folder of the highest version, or `model_dir` if it is itself a version."""
    if not model_dir.is_dir():
        if number(model_dir) is not None and model_dir.parent.is_dir():
            kept = ", ".join(entry.name for entry in _numbered(model_dir.parent)[-10:]) or "none"
            raise RelationError(f"{model_dir}: no such version. Choose one of the latest: {kept}.")
        raise RelationError(
            f"{model_dir}: no such folder. Name the folder that train was given as --out."
        )
    versions = all_of(model_dir)
    if not versions:
        if inner := sorted(
            {str(path.parent.parent) for path in model_dir.glob(f"[!.]*/[!.]*/{EXTRA}")}
        ):
            raise RelationError(
                f"{model_dir} holds models in its subfolders. Name one: {', '.join(inner[:10])}."
            )
        raise RelationError(
            f"{model_dir}: the folder holds no trained model. Name the folder that train was given "
            "as --out, or train one."
        )
    return versions[0]


def all_of(model_dir: Path) -> list[Path]:
    """The versions' folders, the newest first, or `model_dir` alone if it is itself a version."""
    if _is_version(model_dir):
        return [model_dir]
    return [entry for entry in _numbered(model_dir)[::-1] if entry.is_dir()]


def number(version: Path) -> int | None:
    """None for a bundle that was copied to a folder with another name."""
    name = version.absolute().name
    return int(name) if name.isascii() and name.isdigit() else None


def check_destination(model_dir: Path) -> None:
    """Refuses, before any training, a place where training may not add a version."""
    check_writable(model_dir)
    if (model_dir / MANAGED).exists():
        raise RelationError(
            f"A pipeline manages {model_dir}, and a model saved there would go live untested. "
            f"Run the pipeline, choose another --out, or delete {model_dir / MANAGED}."
        )


def check_writable(model_dir: Path) -> None:
    existing = next(path for path in (model_dir, *model_dir.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise RelationError(
            f"Cannot write to {model_dir}: {existing} is not a folder that you may write to. "
            "Choose another."
        )
    if _is_version(model_dir):
        raise RelationError(
            f"{model_dir} is one version of a model. To add a version, name the folder above it."
        )


def publish(finished: Path) -> Path:
    """Renames a finished folder to the next version beside it, in one step."""
    while True:
        highest = max((int(entry.name) for entry in _numbered(finished.parent)), default=0)
        version = finished.with_name(str(highest + 1))
        try:
            return finished.rename(version)
        except OSError:
            if not version.exists():  # If it does, another run took that number just now.
                raise


def _is_version(folder: Path) -> bool:
    return (folder / EXTRA).exists() or (folder / "saved_model.pb").exists()


def _numbered(folder: Path) -> list[Path]:
    entries = (entry for entry in folder.iterdir() if number(entry) is not None)
    return sorted(entries, key=lambda entry: int(entry.name))
