"""The runtime that runs a bundle's SavedModel in this process."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from relation_tf.bundles.bundle import Bundle, damaged
from relation_tf.errors import RelationError, excerpt
from relation_tf.features.arrays import Batch
from relation_tf.features.featurizers import INVERSE, PREFIXES

SIGNATURE = "serving_default"
TEXT_SIGNATURE = "classify_text"

# A graph is a program, and TensorFlow has operations that reach files, the network and Python.
# A model may use only these, which compute and do nothing else.
_ALLOWED_OPERATIONS = frozenset(
    """
    Abs Add AddN AddV2 All Any ArgMax BatchMatMulV2 BiasAdd BroadcastTo Cast ConcatV2 Const Cumsum
    Equal Erfc ExpandDims Fill GatherV2 Greater GreaterEqual HashTableV2 Identity LeakyRelu Less
    LessEqual LogicalAnd LogicalNot LogicalOr LookupTableFindV2 LookupTableImportV2 LowerBound
    MatMul Max Maximum Mean Min Minimum Mul Neg NoOp NotEqual OneHot OnesLike Pack Pad
    PartitionedCall Prod Range ReadVariableOp RealDiv ReduceJoin Relu Reshape ResourceGather
    ReverseSequence Rsqrt ScatterNd SelectV2 Shape Sigmoid Size Softmax Split Squeeze
    StatefulPartitionedCall StaticRegexFullMatch StaticRegexReplace StridedSlice StringLength
    StringLower StringSplit StringStrip Sub Substr Sum Tanh TensorListFromTensor TensorListGetItem
    TensorListReserve TensorListSetItem TensorListStack Tile TopKV2 Transpose UnicodeDecode
    UnicodeEncode Unique Unpack UnsortedSegmentMax UnsortedSegmentMin UpperBound Where While
    ZerosLike
    """.split()  # noqa: SIM905
)


class SavedModelRuntime:
    workers = 1
    """TensorFlow spreads each batch over the cores."""
    chunk = 1024

    def __init__(self, bundle: Bundle) -> None:
        folder, manifest = bundle.folder, bundle.manifest
        try:
            saved = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
            if refused := set(_operations(saved)) - _ALLOWED_OPERATIONS:
                raise RelationError(
                    f"the graph uses the operation {excerpt(min(refused))}, which this release "
                    "does not run. Upgrade relation-tf if a later release trained the bundle; "
                    "otherwise do not trust it."
                )
            self._module = tf.saved_model.load(str(folder))  # It owns the signature's variables.
            self._signature = self._module.signatures[SIGNATURE]
            specs = self._signature.structured_input_signature[1]
            blank = {
                name: tf.zeros([size or 1 for size in spec.shape], spec.dtype)
                for name, spec in specs.items()
            }
            labels = self._signature(**blank)["labels"][0].numpy()
        except RelationError:
            raise
        except (OSError, ValueError, LookupError, DecodeError, tf.errors.OpError) as error:
            raise damaged(f"TensorFlow cannot load it ({excerpt(str(error))})") from None
        prefixes = {INVERSE if name.startswith(INVERSE) else "" for name in specs}
        names = tuple(label.decode() for label in labels)
        if (names, prefixes) != (manifest.labels.names, set(PREFIXES[manifest.decoding])):
            raise damaged("its manifest does not describe its graph")

    def __call__(self, batch: Batch) -> NDArray[np.float32]:
        inputs = {name: tf.constant(values) for name, values in batch.items()}
        return np.asarray(self._signature(**inputs)["probabilities"])


def _operations(saved: SavedModel) -> Iterator[str]:
    """The operations of every function that loading or calling the model can reach."""
    (graph,) = saved.meta_graphs
    library = {function.signature.name: function for function in graph.graph_def.library.function}
    waiting = list(graph.object_graph_def.concrete_functions)
    if not waiting:
        raise ValueError("it is not a TensorFlow 2 SavedModel")
    reached = set(waiting)
    while waiting:
        for node in library[waiting.pop()].node_def:
            yield node.op
            called = {value.func.name for value in node.attr.values()} - {""} - reached
            reached |= called
            waiting += called
