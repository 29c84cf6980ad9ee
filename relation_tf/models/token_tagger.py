"""The encoder again, fine-tuned to say which word pieces open or continue a mention."""

import keras
from keras import layers, ops
from keras.initializers import RandomNormal

from relation_tf.extraction.reader import SHAPES
from relation_tf.features import encoders
from relation_tf.models.encoder import Dropout, Lookup, Norm, Pretrained
from relation_tf.models.markers import Padding
from relation_tf.models.parts import Inputs
from relation_tf.models.transformer import Config, blocks_of

_MOST_LAYERS = 6
_PACE = 10


def build(config: Config, tag_count: int) -> keras.Model:
    """Gives logits of [rows * steps, tags]. `shapes` bring back the case that an encoder drops."""
    encoder = encoders.find(config.encoder)
    pretrained, width, inputs = Pretrained.of(encoder), encoder.width, Inputs()
    pieces, length = inputs.take("pieces", None), inputs.take("length")
    start = RandomNormal(stddev=float(pretrained.pieces.std()) / 4)
    shapes = layers.Embedding(SHAPES, width, start, name="case")(inputs.take("shapes", None))
    text = ops.reshape(Lookup(pretrained, config.max_pieces)(pieces) + shapes, (-1, width))
    text = Dropout(config.dropout, width)(Norm(pretrained.norm, "", "norm")(text))
    padding = Padding()(pieces, length)
    for block in blocks_of(config, pretrained)[:_MOST_LAYERS]:
        text = block(text, text, padding)
    network = inputs.model(text, tag_count, "tagger", kernel_initializer="zeros")
    for name in ("case", "logits"):
        network.get_layer(name).pace = _PACE
    return network
