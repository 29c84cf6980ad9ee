"""One version of a model on disk: a SavedModel, with all else under `assets.extra/`."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from relation_tf.bundles.manifest import Manifest
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.storage import checksum

EXTRA = "assets.extra"
FEATURIZER = f"{EXTRA}/featurizer"
EXTRACTION = f"{EXTRA}/extraction"
LITERT = f"{EXTRA}/model.tflite"
WARMUP = f"{EXTRA}/tf_serving_warmup_requests"
_MANIFEST = f"{EXTRA}/manifest.json"
_TEXT_HASHES = f"{EXTRA}/text_hashes.json"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Bundle:
        """Reads the manifest, and checks every file against it."""
        with located(str(folder)):
            try:
                manifest = Manifest.from_json((folder / _MANIFEST).read_bytes())
            except RelationError:
                raise
            except (OSError, ValueError, RecursionError) as error:
                cause = getattr(error, "strerror", None) or error
                raise damaged(f"cannot read {_MANIFEST} ({cause})") from None
            present = _files(folder)
            for name, expected in manifest.files.items():
                if name not in present:
                    raise damaged(f"{excerpt(name)} is missing")
                if checksum(present[name]) != expected:
                    raise damaged(f"{excerpt(name)} is cut short or changed")
        return cls(folder, manifest)

    def sealed(self, text_hashes: Iterable[str]) -> Bundle:
        """Completes the folder with the training texts' hashes, and last with the manifest."""
        (self.folder / _TEXT_HASHES).write_text(json.dumps(sorted(text_hashes)))
        files = {name: checksum(path) for name, path in _files(self.folder).items()}
        files.pop(_MANIFEST, None)  # A copy of a bundle has one already.
        manifest = replace(self.manifest, files=files)
        (self.folder / _MANIFEST).write_bytes(manifest.to_json())
        return Bundle(self.folder, manifest)

    def text_hashes(self) -> frozenset[str]:
        return frozenset(json.loads((self.folder / _TEXT_HASHES).read_bytes()))


def damaged(cause: str) -> RelationError:
    return RelationError(
        f"the bundle is damaged: {cause}. Copy the whole folder again, name an earlier version, "
        "or train again."
    )


def _files(folder: Path) -> dict[str, Path]:
    paths = sorted(folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
