"""A bundle's warm-up requests, which TF Serving runs before a version answers anyone.

Each is stored with its answer, by which a client can tell that a server has this very model.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow_serving.apis.predict_pb2 import PredictRequest
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from relation_tf.bundles.bundle import WARMUP


def request_for(signature: str, inputs: Mapping[str, Any]) -> PredictRequest:
    request = PredictRequest(inputs={name: tf.make_tensor_proto(inputs[name]) for name in inputs})
    request.model_spec.signature_name = signature
    return request


def write(folder: Path, requests: Mapping[str, Mapping[str, Any]], answer: tf.Tensor) -> None:
    """Writes a request for each signature. `answer` holds the probabilities of the first."""
    logs = [PredictionLog(predict_log={"request": request_for(*each)}) for each in requests.items()]
    logs[0].predict_log.response.outputs["probabilities"].CopyFrom(tf.make_tensor_proto(answer))
    (folder / WARMUP).parent.mkdir(exist_ok=True)
    with tf.io.TFRecordWriter(str(folder / WARMUP)) as writer:
        for log in logs:
            writer.write(log.SerializeToString())


def read(folder: Path) -> list[Any]:
    """Each with its `request`, and the first with its `response`."""
    records = tf.data.TFRecordDataset(str(folder / WARMUP)).as_numpy_iterator()
    return [PredictionLog.FromString(record).predict_log for record in records]
