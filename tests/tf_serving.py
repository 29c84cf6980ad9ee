"""A stand-in for TF Serving: its gRPC service, from the official stubs, over real SavedModels."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

from relation_tf.bundles import warmup

MAX_BATCH_SIZE = 256


def text_inputs(examples):
    """For `classify_text`."""
    inputs = {"text": np.array([each.text for each in examples])}
    for side in ("head", "tail"):
        spans = [getattr(each, side) for each in examples]
        inputs[f"{side}_start"] = np.array([span.start or 0 for span in spans], np.int32)
        inputs[f"{side}_end"] = np.array([span.end or 0 for span in spans], np.int32)
        inputs[f"{side}_type"] = np.array([span.type or "" for span in spans])
    return inputs


class StandIn(prediction_service_pb2_grpc.PredictionServiceServicer):
    def __enter__(self):
        self.models, self.asked = {}, []
        self.server = grpc.server(
            ThreadPoolExecutor(4), [], [], [("grpc.max_receive_message_length", -1)]
        )
        prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(self, self.server)
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()
        return self

    def __exit__(self, *error):
        self.server.stop(0).wait()

    def load(self, version):
        model = tf.saved_model.load(str(version))
        for log in warmup.read(version):
            run(model, log.request)
        self.models[version.parent.name, int(version.name)] = model

    def Predict(self, request, context):
        wanted = request.model_spec.name, request.model_spec.version.value
        self.asked.append(wanted)
        if wanted not in self.models:
            context.abort(grpc.StatusCode.NOT_FOUND, "Servable not found")
        signature = self.models[wanted].signatures[request.model_spec.signature_name]
        if set(request.inputs) != set(signature.structured_input_signature[1]):
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "input size does not match signature")
        outputs = run(self.models[wanted], request)
        names = request.output_filter or outputs
        return predict_pb2.PredictResponse(
            outputs={name: tf.make_tensor_proto(outputs[name].numpy()) for name in names}
        )


def run(model, request):
    """As with batching on, beside a longer request."""
    signature = model.signatures[request.model_spec.signature_name]
    inputs = {name: tf.make_ndarray(proto) for name, proto in request.inputs.items()}
    (rows,) = {len(values) for values in inputs.values()}
    assert rows <= MAX_BATCH_SIZE
    for name, spec in signature.structured_input_signature[1].items():
        if widths := [(0, 8 * (size is None)) for size in spec.shape[1:]]:
            first = inputs[name].flat[0]
            inputs[name] = np.pad(inputs[name], [(0, 0), *widths], constant_values=first)
    return signature(**{name: tf.constant(values) for name, values in inputs.items()})
