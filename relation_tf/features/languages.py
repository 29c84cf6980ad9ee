"""Whether a model can read a text's script and language at all."""

import logging
from collections.abc import Callable, Sequence

import regex

from relation_tf.errors import RelationError, excerpt
from relation_tf.examples import Example
from relation_tf.features.passages import passage_of
from relation_tf.features.pieces import Cutter
from relation_tf.sentences import FUNCTION_WORDS

logger = logging.getLogger(__name__)

ANOTHER_ENCODER = (
    "Train with --set encoder=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, "
    "which reads over 50 languages."
)

_LATIN = regex.compile(r"\p{Latin}{2,}")
_FOREIGN = regex.compile(r"(?:[\p{L}--\p{Latin}--\p{Common}]\p{M}*){2,}", regex.V1)
"""Two letters or more, since English borrows single Greek ones."""
_SYLLABIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_LETTERS_IN_A_SYLLABLE = 2
_FEWEST_LETTERS = 4
_MOST_UNKNOWN = 0.25
_MOST_PIECES_FOR_A_LETTER = 0.7
_MULTILINGUAL_PIECES = 100_000
"""A vocabulary this large was made for many scripts, even where it spells a rare word out."""
_LEAST_ENGLISH = 0.08
"""The share of English function words."""
_MOST_PIECES_FOR_A_WORD = 1.7
_SAMPLE = 500


def check_readable(unreadable: Callable[[str], str | None], examples: Sequence[Example]) -> None:
    """`unreadable` says why a model cannot read a passage."""
    for position, example in enumerate(examples):
        if not example.text.isascii() and (why := unreadable(passage_of(example).text)):
            raise RelationError(f"{example.named(position)}: {why}")


def foreign_words(text: str) -> str:
    """The words in another script than Latin, if they make up most of the text."""
    words = "" if text.isascii() else " ".join(_FOREIGN.findall(text))
    latin = sum(map(len, _LATIN.findall(text))) if words else 0
    return words if _letters(words) > max(latin, _FEWEST_LETTERS) else ""


def beyond_encoder(text: str, cutter: Cutter) -> str | None:
    """Why an encoder cannot read a text: it lacks the letters, or knows no word made of them."""
    if not (words := foreign_words(text)):
        return None
    pieces = cutter.numbers(words)[1:-1]
    is_small = cutter.size < _MULTILINGUAL_PIECES
    spelt_out = is_small and len(pieces) > _MOST_PIECES_FOR_A_LETTER * _letters(words)
    if spelt_out or pieces.count(cutter.unknown) > _MOST_UNKNOWN * len(pieces):
        remedy = ANOTHER_ENCODER if is_small else "Train with an encoder for that script."
        return f"the encoder cannot read {excerpt(words)}. {remedy}"
    return None


def beyond_spacy(text: str, model: str) -> str | None:
    if model.startswith("en_") and (words := foreign_words(text)):
        return (
            f"the spaCy model {model} cannot read {excerpt(words)}. Train with one for that "
            "language, as in --set spacy_model=zh_core_web_md, or train a transformer."
        )
    return None


def is_english(texts: Sequence[str]) -> bool:
    words = _sampled_words(texts)
    return sum(word in FUNCTION_WORDS for word in words) > _LEAST_ENGLISH * len(words)


def warn_of_language(texts: Sequence[str], cutter: Cutter) -> None:
    """An English encoder reads other languages in Latin letters, but in scraps."""
    if is_english(texts) or cutter.size >= _MULTILINGUAL_PIECES:
        return
    words = _sampled_words(texts)
    if len(cutter.numbers(" ".join(words))[1:-1]) > _MOST_PIECES_FOR_A_WORD * len(words):
        logger.warning("The encoder knows few of the data's words. %s", ANOTHER_ENCODER)


def _sampled_words(texts: Sequence[str]) -> list[str]:
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    return [word for text in sample for word in _LATIN.findall(text[:2000].lower())]


def _letters(words: str) -> int:
    syllables = len(_SYLLABIC.findall(words))
    return len(words) - words.count(" ") + (_LETTERS_IN_A_SYLLABLE - 1) * syllables
