"""The PyTorch peer's model in ONNX Runtime, in int8 with fused attention.

python onnx_peer.py FOLDER    converts the model there, which must be of the BERT family
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from marked_text import Cutter, Record, by_length, padded


def convert(folder: Path) -> None:
    """Writes ONNX Runtime's fused operators itself: its optimizer misses them in some exports."""
    import onnx
    import torch
    from onnx import helper, numpy_helper
    from onnxruntime.quantization import quantize_dynamic

    config = json.loads((folder / "config.json").read_text())
    state = torch.load(folder / "weights.pt", weights_only=True)
    weights = {name.removeprefix("encoder."): values.numpy() for name, values in state.items()}
    nodes: list[Any] = []
    constants: list[Any] = []

    def node(kind: str, *inputs: Any, fused: bool = True, **options: Any) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                constants.append(numpy_helper.from_array(each, f"constant{len(constants)}"))
            names.append(each if isinstance(each, str) else constants[-1].name)
        output, domain = f"node{len(nodes)}", "com.microsoft" * fused
        nodes.append(helper.make_node(kind, names, [output], output, domain=domain, **options))
        return output

    def both(name: str) -> tuple[Any, Any]:
        return weights[f"{name}.weight"].T, weights[f"{name}.bias"]

    def residual(states: str, skipped: str, name: str) -> str:
        kernel, bias = both(f"{name}.dense")
        product = node("MatMul", states, kernel, fused=False)
        return node("SkipLayerNormalization", product, skipped, *both(f"{name}.LayerNorm"), bias)

    word, position, segment = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    norm = both("embeddings.LayerNorm")
    states = node("EmbedLayerNormalization", "pieces", "", word, position + segment[0], "", *norm)
    nodes[-1].output.append("unused_lengths")
    for layer in (f"encoder.layer.{at}" for at in range(config["num_hidden_layers"])):
        parts = [both(f"{layer}.attention.self.{name}") for name in ("query", "key", "value")]
        joined = [np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)]
        heads = config["num_attention_heads"]
        read = node("Attention", states, *joined, "lengths", num_heads=heads)
        states = residual(read, states, f"{layer}.attention.output")
        kernel, bias = both(f"{layer}.intermediate.dense")
        wide = node("BiasGelu", node("MatMul", states, kernel, fused=False), bias)
        states = residual(wide, states, f"{layer}.output")
    inputs = [
        helper.make_tensor_value_info("pieces", onnx.TensorProto.INT32, ["rows", "steps"]),
        helper.make_tensor_value_info("lengths", onnx.TensorProto.INT32, ["rows"]),
    ]
    output = helper.make_tensor_value_info(states, onnx.TensorProto.FLOAT, None)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "encoder", inputs, [output], constants)
    quantize_dynamic(
        helper.make_model(graph, opset_imports=versions, ir_version=9),
        folder / "model.onnx",
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        reduce_range=True,  # Without VNNI, eight-bit weights overflow.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    np.savez(folder / "head.npz", *both("head"))


class Peer:
    CHOICES = ((4, True), (16, True), (16, False))
    """Batch sizes, and whether each core has a batch of its own."""

    def __init__(self, folder: Path, choice: tuple[int, bool]) -> None:
        self.batch, spread = choice
        cores, options = os.process_cpu_count() or 1, onnxruntime.SessionOptions()
        self.threads = ThreadPoolExecutor(cores) if spread else None
        options.intra_op_num_threads = 1 if spread else cores
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        self.kernel, self.bias = np.load(folder / "head.npz").values()
        self.labels, self.cutter = json.loads((folder / "labels.json").read_text()), Cutter(folder)

    def predict(self, records: list[Record]) -> list[str]:
        rows = self.cutter.cut(records)
        answers: dict[int, int] = {}

        def answer(batch: list[int]) -> None:
            pieces, lengths, markers = padded([rows[at] for at in batch])
            (states,) = self.session.run(None, {"pieces": pieces, "lengths": lengths})
            read = states[np.arange(len(batch))[:, None], markers].reshape(len(batch), -1)
            answers.update(zip(batch, (read @ self.kernel + self.bias).argmax(1), strict=True))

        batches = by_length(rows, range(len(rows)), self.batch)
        list((self.threads.map if self.threads else map)(answer, batches))
        return [self.labels[answers[at]] for at in range(len(rows))]


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
