"""A file of a public corpus: in `$RELATION_TF_DATA`, or downloaded once and checked."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from relation_tf.errors import RelationError
from relation_tf.storage import cache_folder

logger = logging.getLogger(__name__)

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class PinnedFile:
    name: str
    """Its place under `$RELATION_TF_DATA` and in the cache."""
    url: str
    sha256: str

    def path(self) -> Path:
        """The file on this machine, fetched if need be."""
        if folder := os.environ.get("RELATION_TF_DATA"):
            path = Path(folder, self.name)
            if not path.is_file():
                raise RelationError(
                    f"RELATION_TF_DATA is set, but {path} does not exist. "
                    "Put the file there, or unset the variable to download it."
                )
            return path
        return _download(self)


def _download(pinned: PinnedFile) -> Path:
    import pooch

    path = cache_folder() / "corpora" / pinned.name
    if not path.exists():
        logger.info("Downloading %s", pinned.url)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(pinned.url, f"sha256:{pinned.sha256}", path.name, path.parent)
    except OSError as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
    except ValueError:
        cause = "its SHA-256 hash is not the pinned one"
    else:
        return path
    raise RelationError(
        f"Could not download {pinned.url} ({cause}).\nCheck the network and try again, or save "
        f"the file as FOLDER/{pinned.name} and set RELATION_TF_DATA=FOLDER."
    )
