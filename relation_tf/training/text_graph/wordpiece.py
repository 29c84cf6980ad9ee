"""BERT's tokenizer in the graph.

tensorflow-text has one too, but its Unicode tables differ from those of the tokenizers library,
and whoever loaded the SavedModel would first have to load that library's operations.
"""

import json
import string
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any

import tensorflow as tf
from tokenizers import Tokenizer, models, normalizers

from relation_tf.training.text_graph import characters
from relation_tf.training.text_graph.characters import places

_PLAIN = "a"


def described(description: str) -> dict[str, Any] | None:
    """A tokenizer's parts, if it is one that `WordPiece` can run."""
    parts: dict[str, Any] = json.loads(Tokenizer.from_str(description).to_str())
    kinds = [(parts[name] or {}).get("type") for name in ("normalizer", "pre_tokenizer", "model")]
    is_bert = kinds == ["BertNormalizer", "BertPreTokenizer", "WordPiece"]
    is_plain = all(token["special"] for token in parts["added_tokens"])
    return parts if is_bert and is_plain and parts["normalizer"]["clean_text"] else None


def table(entries: Mapping[str, Any], default: Any) -> tf.lookup.StaticHashTable:
    keys, values = tf.constant(list(entries)), tf.constant(list(entries.values()))
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)


class WordPiece(tf.Module):
    def __init__(self, parts: Mapping[str, Any]) -> None:
        super().__init__()
        model, rules = parts["model"], parts["normalizer"]
        vocabulary = model["vocab"]
        self.prefix, self.unknown = (
            model["continuing_subword_prefix"],
            vocabulary[model["unk_token"]],
        )
        self.longest_word = model["max_input_chars_per_word"]
        self.longest_piece = max(map(len, vocabulary))
        self.vocabulary = table(vocabulary, -1)
        changed, self.dropped, self.isolated = _rules(
            rules["handle_chinese_chars"], rules["strip_accents"], rules["lowercase"]
        )
        self.changed = table(changed, "")

    def forms(self, codes: tf.Tensor) -> tf.Tensor:
        """Each character as the vocabulary has it, between spaces if it is a word by itself."""
        written = characters.strings(codes, tf.range(tf.size(codes) + 1))
        changed = self.changed.lookup(written)
        forms = tf.where(tf.equal(changed, ""), written, changed)
        forms = tf.strings.regex_replace(forms, self.dropped, "")
        return tf.strings.regex_replace(forms, self.isolated, r" \0 ")

    def numbers(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The pieces of several texts of `forms` in one row, and the text that each is from."""
        found = tf.raw_ops.StringSplit(input=texts, delimiter=" ")
        words, which = tf.unique(found.values)
        cut = tf.gather(self._cut(words), which)  # [words, most pieces], filled with -1
        text = tf.broadcast_to(tf.cast(found.indices[:, :1], tf.int32), tf.shape(cut))
        kept = places(tf.reshape(cut, [-1]) >= 0)
        return tf.gather(tf.reshape(cut, [-1]), kept), tf.gather(tf.reshape(text, [-1]), kept)

    def _cut(self, words: tf.Tensor) -> tf.Tensor:
        """Each step takes the longest piece from what is left of every word."""
        sizes = tf.strings.length(words, "UTF8_CHAR")
        tried = tf.range(1, self.longest_piece + 1)

        def step(at: tf.Tensor, failed: tf.Tensor, cut: tf.Tensor) -> tuple[tf.Tensor, ...]:
            left = tf.where(failed, 0, sizes - at)
            pairs = tf.cast(tf.where(tried <= left[:, tf.newaxis]), tf.int32)
            word, size = pairs[:, 0], pairs[:, 1] + 1
            start = tf.gather(at, word)
            pieces = tf.strings.substr(tf.gather(words, word), start, size, "UTF8_CHAR")
            numbers = self.vocabulary.lookup(tf.where(start > 0, self.prefix, "") + pieces)

            def most(values: tf.Tensor) -> tf.Tensor:
                return tf.maximum(tf.math.unsorted_segment_max(values, word, tf.size(words)), -1)

            best = tf.maximum(most(tf.where(numbers >= 0, size, 0)), 0)
            number = most(tf.where(tf.equal(size, tf.gather(best, word)), numbers, -1))
            failed |= (left > 0) & (number < 0)
            return at + best, failed, tf.concat([cut, number[:, tf.newaxis]], 1)

        _, failed, cut = tf.while_loop(
            lambda at, failed, _: tf.reduce_any((at < sizes) & ~failed),
            step,
            (
                tf.zeros_like(sizes),
                sizes > self.longest_word,
                tf.zeros([tf.size(words), 0], tf.int32),
            ),
            tuple(tf.TensorShape([None] * rank) for rank in (1, 1, 2)),
        )
        failed = failed[:, tf.newaxis]
        return tf.concat([tf.where(failed, self.unknown, -1), tf.where(failed, -1, cut)], 1)


@cache
def _rules(
    handle_chinese_chars: bool, strip_accents: bool | None, lowercase: bool
) -> tuple[dict[str, str], str, str]:
    """The characters that change, a pattern for those that go, and one for those that stand alone.

    The library's normalizer is asked about each, through a tokenizer whose pieces are bytes.
    """
    spelt = {f"<0x{byte:02X}>": byte for byte in range(256)}
    probe = Tokenizer(models.BPE(spelt, [], byte_fallback=True))
    probe.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=handle_chinese_chars, strip_accents=strip_accents, lowercase=lowercase
    )
    asked = [each for each in characters.in_use() if each != "|" and not each.isspace()]
    answers = bytes(probe.compile().encode("|".join(asked)).ids).decode().split("|")
    forms = dict(zip(asked, answers, strict=True))
    changed = {each: form for each, form in forms.items() if form.strip() not in ("", each)}
    dropped = characters.one_of(each for each, form in forms.items() if not form)
    alone = (
        each
        for each, form in forms.items()
        if form.startswith(" ") or unicodedata.category(each).startswith("P")
    )
    # A table cannot be empty, as it would be for an encoder that keeps case and accents.
    changed[_PLAIN] = _PLAIN
    return changed, rf"{dropped}|\p{{Co}}", characters.one_of([*alone, *string.punctuation])
