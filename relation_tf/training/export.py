"""The graph that a bundle runs: the network, its decoding and its calibration."""

import logging
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from relation_tf.bundles import warmup
from relation_tf.bundles.manifest import Manifest
from relation_tf.bundles.savedmodel import SIGNATURE, TEXT_SIGNATURE
from relation_tf.errors import RelationError
from relation_tf.examples import made_up_example
from relation_tf.features.featurizers import INVERSE, PREFIXES, Decoding, Featurizer, inputs_for
from relation_tf.features.piece_featurizer import PieceFeaturizer
from relation_tf.labels import LabelSet
from relation_tf.startup import quietly
from relation_tf.training.calibration import calibrated
from relation_tf.training.text_graph import signature, wordpiece

logger = logging.getLogger(__name__)


def input_specs(network: keras.Model, decoding: Decoding) -> dict[str, tf.TensorSpec]:
    return {
        prefix + name: tf.TensorSpec(tensor.shape, tensor.dtype, prefix + name)
        for prefix in PREFIXES[decoding]
        for name, tensor in network.input.items()
    }


def decoded_logits(
    network: keras.Model, inputs: Mapping[str, tf.Tensor], decoding: Decoding, labels: LabelSet
) -> tf.Tensor:
    """The mean logits of the orientations that `decoding` reads, as labels of the pair asked."""
    prefixes = PREFIXES[decoding]
    stacked = {
        name: tf.concat([inputs[prefix + name] for prefix in prefixes], axis=0)
        for name in network.input
    }  # [orientations * batch, ...]
    views = tf.split(network(stacked, training=False), len(prefixes))
    mapped = [
        tf.gather(logits, labels.inverse_indices(), axis=1) if prefix == INVERSE else logits
        for prefix, logits in zip(prefixes, views, strict=True)
    ]
    return tf.add_n(mapped) / len(mapped)  # [batch, labels]


def _traced(network: keras.Model, manifest: Manifest, with_labels: bool) -> Any:
    def serve(inputs: Mapping[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        logits = decoded_logits(network, inputs, manifest.decoding, manifest.labels)
        probabilities = tf.nn.softmax(calibrated(logits, manifest.calibration, manifest.labels))
        if not with_labels:
            return {"probabilities": probabilities}
        # TF Serving's batching needs a batch dimension on every output.
        names = tf.broadcast_to(manifest.labels.names, tf.shape(probabilities))
        return {"probabilities": probabilities, "labels": names}

    specs = input_specs(network, manifest.decoding)
    return tf.function(serve, autograph=False).get_concrete_function(specs)


def litert_model(network: keras.Model, manifest: Manifest, int8: bool) -> bytes:
    return converted(_traced(network, manifest, with_labels=False), int8)


def converted(function: Any, int8: bool) -> bytes:
    """With `int8`, weights are rounded now, and each piece's states as they are multiplied."""
    module = tf.Module()
    module.weights = list(function.variables)
    with quietly(), redirect_stdout(None):
        converter = tf.lite.TFLiteConverter.from_concrete_functions([function], module)
        converter.optimizations = [tf.lite.Optimize.DEFAULT] * int8
        return bytes(converter.convert())


def export(network: keras.Model, featurizer: Featurizer, manifest: Manifest, folder: Path) -> None:
    """Writes the SavedModel and its warm-up requests."""
    serve, example = _traced(network, manifest, with_labels=True), made_up_example()
    # A bare module stores the weights once, where `keras.Model.export` stores them twice.
    module = tf.Module()
    module.weights = list(serve.variables)
    signatures = {SIGNATURE: serve}
    batch = inputs_for(manifest.decoding, featurizer, [example]).batch(slice(None))
    requests = {SIGNATURE: {name: tf.constant(values) for name, values in batch.items()}}
    if reader := _text_featurizer(featurizer):
        module.reader = reader
        signatures[TEXT_SIGNATURE] = signature.traced(reader, serve, manifest)
        requests[TEXT_SIGNATURE] = reader.request(example)
    try:
        tf.saved_model.save(module, str(folder), signatures=signatures)
        warmup.write(folder, requests, serve(requests[SIGNATURE])["probabilities"])
    except tf.errors.OpError as error:
        cause = " ".join(error.message.split())[-200:]
        raise RelationError(f"Cannot write the model ({cause}). Check the free space.") from None


def _text_featurizer(featurizer: Featurizer) -> signature.TextFeaturizer | None:
    if not isinstance(featurizer, PieceFeaturizer):
        return None
    if parts := wordpiece.described(featurizer.cutter.description):
        return signature.TextFeaturizer(featurizer, parts)
    logger.warning(
        "The bundle has no %s signature: a stock TF Serving can run BERT's plain WordPiece "
        "tokenizer, and this encoder has another. To serve text, use relation-tf serve.",
        TEXT_SIGNATURE,
    )
    return None
