"""Public corpora by name, such as `semeval2010:train`, from pinned and hash-checked sources."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from relation_tf.errors import RelationError, unknown
from relation_tf.storage import cache_folder

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PinnedFile:
    name: str
    """Its place under `$RELATION_TF_DATA` and in the cache."""
    url: str
    sha256: str


_SEMEVAL = (
    "https://raw.githubusercontent.com/sahitya0000/Relation-Classification/"
    "8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus"
)

CORPORA = {
    "semeval2010": {
        "train": PinnedFile(
            "semeval2010/TRAIN_FILE.TXT",
            f"{_SEMEVAL}/SemEval2010_task8_training/TRAIN_FILE.TXT",
            "c22fee88957d245a4b1650c6743eb8c594dcdeffc6a2aa1fa6cced059eebf0e3",
        ),
        "test": PinnedFile(
            "semeval2010/TEST_FILE_FULL.TXT",
            f"{_SEMEVAL}/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT",
            "9ec7a35d5582b4da0fb72aa55a6121bc414ade573459e1dcf68bf189f8c18ae8",
        ),
    },
}


def names() -> list[str]:
    return [f"{corpus}:{split}" for corpus, splits in CORPORA.items() for split in splits]


def corpus_file(source: str) -> Path | None:
    """The file of a named corpus, fetched if need be; None if `source` names no corpus."""
    corpus, _, split = source.lower().partition(":")
    if corpus not in CORPORA:
        return None
    if split not in CORPORA[corpus]:
        raise unknown("corpus", source, names())
    pinned = CORPORA[corpus][split]
    if folder := os.environ.get("RELATION_TF_DATA"):
        path = Path(folder, pinned.name)
        if not path.is_file():
            raise RelationError(
                f"RELATION_TF_DATA is set, but {path} does not exist. "
                "Put the file there, or unset the variable to download it."
            )
        return path
    return _download(pinned)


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
