"""`classify_text`: a text and two spans in, a label and its probability out."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from relation_tf.bundles.manifest import Manifest
from relation_tf.examples import DCT, Example
from relation_tf.features.featurizers import INVERSE, PREFIXES
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.training.text_graph import characters, pieces
from relation_tf.training.text_graph.passages import passage
from relation_tf.training.text_graph.wordpiece import WordPiece, table

Tensors = Mapping[str, tf.Tensor]

_SIDES = ("head", "tail")
_OFFSETS = [f"{side}_{edge}" for side in _SIDES for edge in ("start", "end")]
_TYPES = [f"{side}_type" for side in _SIDES]


class TextFeaturizer(tf.Module):
    """A `PieceFeaturizer` in the graph. It owns the tables that the graph looks up."""

    def __init__(self, featurizer: PieceFeaturizer, parts: Mapping[str, Any]) -> None:
        super().__init__()
        self.featurizer, self.wordpiece = featurizer, WordPiece(parts)
        types = featurizer.layout.types
        self.types = table({"": 0, **{name: at for at, name in enumerate(types, start=1)}}, 0)
        # TensorFlow has lower case, and no case folding.
        self.folded = table({"": "", **_folds()}, "")

    def specs(self) -> dict[str, tf.TensorSpec]:
        kinds = {"text": tf.string, **dict.fromkeys(_OFFSETS, tf.int32)}
        kinds |= dict.fromkeys(_TYPES if self.featurizer.layout.types else (), tf.string)
        return {name: tf.TensorSpec([None], kind, name) for name, kind in kinds.items()}

    def request(self, *examples: Example) -> dict[str, tf.Tensor]:
        columns: dict[str, list[Any]] = {"text": [each.text for each in examples]}
        for side in _SIDES:
            spans = [getattr(each, side) for each in examples]
            for key, absent in (("start", 0), ("end", 0), ("type", "")):
                columns[f"{side}_{key}"] = [getattr(span, key) or absent for span in spans]
        return {name: tf.constant(columns[name]) for name in self.specs()}

    def __call__(
        self, inputs: Tensors, manifest: Manifest
    ) -> tuple[dict[str, tf.Tensor], tf.Tensor, tf.Tensor]:
        """The network's inputs, which pairs were swapped for it, and which had sound offsets."""
        layout, cutter = self.featurizer.layout, self.featurizer.cutter
        prefixes = PREFIXES[manifest.decoding]

        def one(given: Tensors) -> dict[str, tf.Tensor]:
            codes = _codes(given["text"])
            spans = tf.reshape([given[name] for name in _OFFSETS], [2, 2])
            names = tf.strings.strip([given.get(name, "") for name in _TYPES])
            inside = tf.not_equal(names, DCT)
            swapped = _against_the_order(spans, inside, tf.size(codes), manifest.order)
            codes, spans, sound = passage(codes, spans, inside)
            cut = pieces.cut(self.wordpiece, cutter, codes, spans, inside & sound)
            numbers, spans = pieces.within(*cut, layout.max_pieces - len(layout.markers))
            types = tf.stack([self._type(name) for name in tf.unstack(names)])
            found = {"swapped": swapped, "sound": sound}
            for prefix in prefixes:
                sides = tf.where(tf.not_equal(swapped, prefix == INVERSE), [1, 0], [0, 1])
                row, edges = pieces.marked(
                    numbers, tf.gather(spans, sides), layout.markers, cutter.closing
                )
                found |= {
                    f"{prefix}pieces": tf.pad(row, [(0, layout.max_pieces - tf.size(row))]),
                    f"{prefix}length": tf.size(row),
                    f"{prefix}spans": tf.reshape(edges, [4]),
                    f"{prefix}types": tf.gather(types, sides),
                }
            return found

        names = [p + name for p in prefixes for name in ("pieces", "length", "spans", "types")]
        kinds = {**dict.fromkeys(names, tf.int32), "swapped": tf.bool, "sound": tf.bool}
        found = tf.map_fn(one, dict(inputs), fn_output_signature=kinds)
        steps = tf.reduce_max([found[f"{prefix}length"] for prefix in prefixes])
        for prefix in prefixes:
            found[f"{prefix}pieces"] = found[f"{prefix}pieces"][:, :steps]
        return {name: found[name] for name in names}, found["swapped"], found["sound"]

    def _type(self, name: tf.Tensor) -> tf.Tensor:
        codes = _codes(tf.strings.lower(name, "utf-8"))
        letters = characters.strings(codes, tf.range(tf.size(codes) + 1))
        folded = self.folded.lookup(letters)
        letters = tf.where(tf.equal(folded, ""), letters, folded)
        return self.types.lookup(tf.strings.reduce_join(letters, 0))


def traced(featurizer: TextFeaturizer, serve: Callable[..., Tensors], manifest: Manifest) -> Any:
    """A pair with unsound offsets gets no label: an error would fail the server's whole batch."""

    def classify(inputs: Tensors) -> dict[str, tf.Tensor]:
        features, swapped, sound = featurizer(inputs, manifest)
        scores = serve(features)["probabilities"]
        inverse = tf.gather(scores, manifest.labels.inverse_indices(), axis=1)
        scores = tf.where(swapped[:, tf.newaxis], inverse, scores)
        labels = tf.gather(manifest.labels.names, tf.argmax(scores, axis=1))
        return {
            "label": tf.where(sound, labels, ""),
            "score": tf.where(sound, tf.reduce_max(scores, axis=1), 0.0),
        }

    return tf.function(classify, autograph=False).get_concrete_function(featurizer.specs())


def _codes(text: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.UnicodeDecode(input=[text], input_encoding="UTF-8").char_values


def _folds() -> dict[str, str]:
    lower = filter(str.islower, characters.in_use())
    return {each: each.casefold() for each in lower if each.casefold() != each}


def _against_the_order(
    spans: tf.Tensor, inside: tf.Tensor, size: tf.Tensor, order: str
) -> tf.Tensor:
    """As in `bundles.order`."""
    if order == "both":
        return tf.constant(False)
    spans = tf.where(inside[:, tf.newaxis], spans, size * np.array([1, 0], np.int32))
    early, late = tf.unstack(spans)[:: 1 if order == "tail_first" else -1]
    return (early[0] < late[0]) | (tf.equal(early[0], late[0]) & (early[1] < late[1]))
