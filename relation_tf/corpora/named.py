"""Public corpora by name, such as `semeval2010:train`, from pinned and hash-checked sources."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from relation_tf.corpora import pkde4j, tbdense
from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.pinned import GITHUB, PinnedFile
from relation_tf.errors import unknown
from relation_tf.examples import Example


@dataclass(frozen=True)
class Part:
    """A file of a corpus's split."""

    file: PinnedFile
    folder: str | None = None
    """The split's folder, if the file is a zip archive."""
    read: Callable[[File], Placed[Example]] | None = None
    """How to read it, if not as a user's file in that format is read."""


def _with_coarse_labels(file: File) -> Placed[Example]:
    for place, example in pkde4j.read(file):
        yield place, replace(example, label=example.extra[pkde4j.COARSE_LABEL], extra={})


_SEMEVAL = (
    f"{GITHUB}/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus"
)
_BERTSRC = {
    split: PinnedFile(
        f"bertsrc/{name}.csv",
        f"{GITHUB}/ssr01357/BertSRC/18c958e853576f6a0486a1a64ff7b2dfcd7f78c7/data/{name}.csv",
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
        f"{GITHUB}/allenai/scibert/06793f77d7278898159ed50da30d173cdc8fdea9/data/"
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
    f"{GITHUB}/isegura/DDICorpus/819b0fa538ed83ab2a8b4f5417bba3c03249b7f3/DDICorpus-2013.zip",
    "87fc63e32ebce20d9841c372e0c594ec72d60882ab5621550ca73c3eaf80ab60",
)

_SEMEVAL_FILES = {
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
}

CORPORA = {
    "semeval2010": {split: [Part(file)] for split, file in _SEMEVAL_FILES.items()},
    "bertsrc": {split: [Part(file)] for split, file in _BERTSRC.items()},
    "bertsrc-binary": {
        split: [Part(file, read=_with_coarse_labels)] for split, file in _BERTSRC.items()
    },
    "ddi2013": {
        "train": [Part(_DDI, "DDICorpus/Train/")],
        "test": [Part(_DDI, "DDICorpus/Test/Test for DDI Extraction task/")],
    },
    "chemprot": {split: [Part(file)] for split, file in _CHEMPROT.items()},
    "tbdense": {
        split: [Part(file, read=tbdense.read) for file in files]
        for split, files in tbdense.DOCUMENTS.items()
    },
}


def parts(source: str) -> list[Part]:
    """The files that a name such as `chemprot:all` stands for; none if it names no corpus."""
    corpus, _, split = source.lower().partition(":")
    if corpus not in CORPORA:
        return []
    splits = CORPORA[corpus]
    if split == "all":
        return [part for each in splits.values() for part in each]
    if (split := "dev" if split in ("val", "valid", "validation") else split) not in splits:
        raise unknown("corpus", source, (f"{corpus}:{name}" for name in (*splits, "all")))
    return splits[split]
