"""The runtime that runs a bundle's graph in TF Serving, over gRPC."""

import os
from typing import Any

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Its failures are reported here, in plain words.

import grpc
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub

from relation_tf.addresses import checked_address
from relation_tf.bundles import versions, warmup
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.savedmodel import SIGNATURE
from relation_tf.errors import RelationError, Unavailable
from relation_tf.features.arrays import Batch

_SECONDS = 60
_TOLERANCE = 0.02
"""Of a log-probability, between two processors that run one graph."""
_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # The features of users' text go to the server alone.
    ("grpc.max_reconnect_backoff_ms", 1000),
]
_CHECK = "Check that the server runs, that this is its gRPC port (8500), and its log"
_REPLACE = "Serve this folder there, and restart TF Serving if a version was replaced"
_REMEDIES = {
    grpc.StatusCode.NOT_FOUND: "List the model in models.config, or name it as HOST:PORT/NAME",
    grpc.StatusCode.INVALID_ARGUMENT: _REPLACE,
}


class TFServingRuntime:
    """Asks for the bundle's own version, since another's featurizer would differ from this one."""

    workers = 4
    chunk = 1024

    def __init__(self, bundle: Bundle, server: str) -> None:
        """`server` is HOST:PORT, with /NAME if the model is not named as its folder is."""
        address, _, name = server.partition("/")
        self._address = checked_address(address, "HOST:PORT or HOST:PORT/NAME")
        self._name = name or bundle.folder.absolute().parent.name
        self._version = versions.number(bundle.folder)
        if self._version is None:
            raise RelationError(
                "TF Serving knows a version by its number. Name the folder that it serves."
            )
        self._stub = PredictionServiceStub(grpc.insecure_channel(self._address, _OPTIONS))
        known = warmup.read(bundle.folder)[0]
        expected = tf.make_ndarray(known.response.outputs["probabilities"])
        found = self._answers(known.request)
        if found.shape != expected.shape or not np.allclose(found, expected, _TOLERANCE, 1e-12):
            raise Unavailable(f"{self._described} is another model than this one. {_REPLACE}.")

    @property
    def _described(self) -> str:
        return f"version {self._version} of {self._name!r} in TF Serving at {self._address}"

    def __call__(self, batch: Batch) -> NDArray[np.float32]:
        # The server's batching needs as many rows in every input, so a shared text is repeated.
        rows = max(map(len, batch.values()))
        inputs = {name: np.repeat(each, rows // len(each), axis=0) for name, each in batch.items()}
        return self._answers(warmup.request_for(SIGNATURE, inputs))

    def _answers(self, request: Any) -> NDArray[np.float32]:
        request.model_spec.name, request.model_spec.version.value = self._name, self._version
        request.output_filter.append("probabilities")
        try:
            response = self._stub.Predict(request, timeout=_SECONDS)
        except grpc.RpcError as error:
            remedy = _REMEDIES.get(error.code(), _CHECK)
            raise Unavailable(
                f"{self._described} does not answer ({error.code().name}). {remedy}."
            ) from None
        return np.asarray(tf.make_ndarray(response.outputs["probabilities"]))
