"""WordNet's broad hypernyms (supersenses), such as `noun.artifact` for "hammer"."""

import os
import warnings
from functools import lru_cache
from pathlib import Path

from relation_tf.errors import RelationError, excerpt
from relation_tf.features import conda
from relation_tf.storage import cache_folder

_PACKAGE = "nltk_data ==2019.07.04"
_INSIDE = "lib/nltk_data/corpora/wordnet/"
_REMEDY = (
    "unpack NLTK's wordnet.zip and set RELATION_TF_WORDNET to the folder that holds data.noun."
)
_PARTS_OF_SPEECH = {"N": "n", "V": "v", "J": "a", "R": "r"}


class WordNet:
    def __init__(self, folder: Path) -> None:
        import nltk
        from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

        class Reader(WordNetCorpusReader):
            def map_wn(self, version: str = "wordnet") -> None:
                """Skips the map to other languages' wordnets, which needs a further corpus."""

        nltk.data.path.append(str(folder))  # NLTK reads only from folders on this list.
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._reader = Reader(str(folder), None)
            self.version = str(self._reader.get_version())
        except (OSError, ValueError, WordNetError) as error:
            raise RelationError(
                f"Cannot read WordNet in {folder} ({excerpt(str(error))}). "
                f"Remove that folder to download it again, or {_REMEDY}"
            ) from None
        self.hypernym = lru_cache(maxsize=2**17)(self._hypernym)

    def _hypernym(self, word: str, tag: str) -> str:
        """The supersense of a word's commonest sense under a Penn Treebank tag, or ""."""
        part_of_speech = _PARTS_OF_SPEECH.get(tag[:1])
        lemma = part_of_speech and self._reader.morphy(word.lower(), part_of_speech)
        return str(self._reader.synset(f"{lemma}.{part_of_speech}.01").lexname()) if lemma else ""


def find(version: str | None = None) -> WordNet:
    """WordNet from `$RELATION_TF_WORDNET`, else from the cache, where it is fetched if need be."""
    folder = Path(os.environ.get("RELATION_TF_WORDNET") or _fetched()).absolute()
    wordnet = _load(folder)
    if version not in (None, wordnet.version):
        raise RelationError(
            f"The bundle needs WordNet {excerpt(version)}, and {folder} holds {wordnet.version}. "
            "Another version would change its answers. Train again, or point RELATION_TF_WORDNET "
            "at that version."
        )
    return wordnet


_load = lru_cache(maxsize=2)(WordNet)


def _fetched() -> Path:
    folder = cache_folder() / "wordnet"
    if not folder.exists():
        conda.fetch(_PACKAGE, _INSIDE, folder, _REMEDY)
    return folder
