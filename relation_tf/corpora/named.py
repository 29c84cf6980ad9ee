"""Public corpora by name, such as `semeval2010:train`, from pinned and hash-checked sources."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from relation_tf.corpora.pkde4j import COARSE_LABEL
from relation_tf.errors import RelationError, unknown
from relation_tf.storage import cache_folder

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PinnedFile:
    name: str
    """Its place under `$RELATION_TF_DATA` and in the cache."""
    url: str
    sha256: str


@dataclass(frozen=True)
class Part:
    """A split of a corpus."""

    file: PinnedFile
    folder: str | None = None
    """Its folder, if the file is a zip archive."""
    label_key: str | None = None
    """The key of its records that holds the label to use, if that is not the usual one."""

    def path(self) -> Path:
        """The file on this machine, fetched if need be."""
        return _local(self.file)


_GITHUB = "https://raw.githubusercontent.com"
_SEMEVAL = (
    f"{_GITHUB}/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus"
)
_BERTSRC = {
    split: PinnedFile(
        f"bertsrc/{name}.csv",
        f"{_GITHUB}/ssr01357/BertSRC/18c958e853576f6a0486a1a64ff7b2dfcd7f78c7/data/{name}.csv",
        sha256,
    )
    for split, name, sha256 in (
        ("train", "train", "24b918160ac3b99f8a524090db99e85bc4eeac7f6bad1094074e9c246a662fda"),
        ("dev", "validation", "9dda826975fe09f57c23fd97ef83b3b34089de8ea05505e754ad0fee79b79e40"),
        ("test", "test", "e584899b2d342af827d8d9dc4dc1bc1d9d36d52379c987c20032dd27ecb419aa"),
    )
}
_CHEMPROT = {
    split: PinnedFile(
        f"chemprot/{split}.txt",
        f"{_GITHUB}/allenai/scibert/06793f77d7278898159ed50da30d173cdc8fdea9/data/"
        f"text_classification/chemprot/{split}.txt",
        sha256,
    )
    for split, sha256 in (
        ("train", "ab17b85c4fb869b2338d7c9617414e63f3c7225e5005920b18d9cd996f1049d8"),
        ("dev", "bfe8f39e5146ad4bb16b23707dade850546a305047bc666f6f6824c6a7e3df2f"),
        ("test", "372249c85ffea6d9a18dc5168cf45841b3d79b03412d6c620381cfc0dd3d6d49"),
    )
}
_DDI = PinnedFile(
    "ddi2013/DDICorpus-2013.zip",
    f"{_GITHUB}/isegura/DDICorpus/819b0fa538ed83ab2a8b4f5417bba3c03249b7f3/DDICorpus-2013.zip",
    "87fc63e32ebce20d9841c372e0c594ec72d60882ab5621550ca73c3eaf80ab60",
)

CORPORA = {
    "semeval2010": {
        "train": Part(
            PinnedFile(
                "semeval2010/TRAIN_FILE.TXT",
                f"{_SEMEVAL}/SemEval2010_task8_training/TRAIN_FILE.TXT",
                "c22fee88957d245a4b1650c6743eb8c594dcdeffc6a2aa1fa6cced059eebf0e3",
            )
        ),
        "test": Part(
            PinnedFile(
                "semeval2010/TEST_FILE_FULL.TXT",
                f"{_SEMEVAL}/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT",
                "9ec7a35d5582b4da0fb72aa55a6121bc414ade573459e1dcf68bf189f8c18ae8",
            )
        ),
    },
    "bertsrc": {split: Part(file) for split, file in _BERTSRC.items()},
    "bertsrc-binary": {
        split: Part(file, label_key=COARSE_LABEL) for split, file in _BERTSRC.items()
    },
    "ddi2013": {
        "train": Part(_DDI, "DDICorpus/Train/"),
        "test": Part(_DDI, "DDICorpus/Test/Test for DDI Extraction task/"),
    },
    "chemprot": {split: Part(file) for split, file in _CHEMPROT.items()},
}


def parts(source: str) -> list[Part]:
    """The splits that a name such as `chemprot:all` stands for; none if it names no corpus."""
    corpus, _, split = source.lower().partition(":")
    if corpus not in CORPORA:
        return []
    splits = CORPORA[corpus]
    if split == "all":
        return list(splits.values())
    if (split := {"validation": "dev"}.get(split, split)) not in splits:
        raise unknown("corpus", source, (f"{corpus}:{name}" for name in (*splits, "all")))
    return [splits[split]]


def _local(pinned: PinnedFile) -> Path:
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
