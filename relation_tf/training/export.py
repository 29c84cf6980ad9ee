"""The graph that a bundle runs: the network, its decoding and its calibration."""

from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from relation_tf.bundles.manifest import Manifest
from relation_tf.bundles.savedmodel import SIGNATURE
from relation_tf.errors import RelationError
from relation_tf.features.featurizers import INVERSE, PREFIXES, Decoding
from relation_tf.labels import LabelSet
from relation_tf.startup import quietly
from relation_tf.training.calibration import calibrated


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
    """With `int8`, weights are rounded now, and each piece's states as they are multiplied."""
    function = _traced(network, manifest, with_labels=False)
    module = tf.Module()
    module.weights = list(function.variables)
    with quietly(), redirect_stdout(None):
        converter = tf.lite.TFLiteConverter.from_concrete_functions([function], module)
        converter.optimizations = [tf.lite.Optimize.DEFAULT] * int8
        return bytes(converter.convert())


def export(network: keras.Model, manifest: Manifest, folder: Path) -> None:
    signature = _traced(network, manifest, with_labels=True)
    # A bare module stores the weights once, where `keras.Model.export` stores them twice.
    module = tf.Module()
    module.weights = list(signature.variables)
    try:
        tf.saved_model.save(module, str(folder), signatures={SIGNATURE: signature})
    except tf.errors.OpError as error:
        cause = " ".join(error.message.split())[-200:]
        raise RelationError(f"Cannot write the model ({cause}). Check the free space.") from None
