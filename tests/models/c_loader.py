"""Runs a SavedModel through the C++ loader that TF Serving uses, without importing TensorFlow.

Usage: c_loader.py VERSION_FOLDER RUNS.json INPUTS.npz OUTPUTS.npz

Each run is a pair of objects, which give the tensor of each input and of each output.
"""

import ctypes
import importlib.util
import json
import sys
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

FLOAT, INTEGER, STRING = 1, 3, 7
STRING_BYTES = 24


class Port(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


def main(folder, runs_file, inputs_file, output_file):
    package = Path(importlib.util.find_spec("tensorflow").origin).parent
    library = ctypes.CDLL(
        str(
            next(
                package.glob(
                    "libtensorflow_cc.2.dylib"
                    if sys.platform == "darwin"
                    else "libtensorflow_cc.so.2"
                )
            )
        )
    )

    def call(name, *arguments, returns=c_void_p):
        function = getattr(library, f"TF_{name}")
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result

    def check():
        assert call("GetCode", status, returns=c_int) == 0, call(
            "Message", status, returns=c_char_p
        )

    def port(name):
        operation, index = name.split(":")
        return Port(call("GraphOperationByName", graph, operation.encode()), int(index))

    def cell(tensor, at):
        return c_void_p(call("TensorData", tensor).value + at * STRING_BYTES)

    def tensor(array):
        kind = {"f": FLOAT, "i": INTEGER, "U": STRING}[array.dtype.kind]
        size = c_size_t(array.size * STRING_BYTES if kind == STRING else array.nbytes)
        made = call("AllocateTensor", kind, (c_int64 * array.ndim)(*array.shape), array.ndim, size)
        if kind != STRING:
            ctypes.memmove(call("TensorData", made), array.tobytes(), array.nbytes)
            return made
        for at, text in enumerate(map(str.encode, array.flat)):
            call("StringInit", cell(made, at))
            call("StringCopy", cell(made, at), text, c_size_t(len(text)))
        return made

    def text(string):
        size = call("StringGetSize", string, returns=c_size_t)
        return ctypes.string_at(call("StringGetDataPointer", string), size).decode()

    def array(tensor):
        axes = range(call("NumDims", tensor, returns=c_int))
        shape = [call("Dim", tensor, axis, returns=c_int64) for axis in axes]
        if call("TensorType", tensor, returns=c_int) == STRING:
            return np.reshape([text(cell(tensor, at)) for at in range(np.prod(shape))], shape)
        size = call("TensorByteSize", tensor, returns=c_size_t)
        values = np.frombuffer(ctypes.string_at(call("TensorData", tensor), size), np.float32)
        return values.reshape(shape)

    status, graph = call("NewStatus"), call("NewGraph")
    options, tags = call("NewSessionOptions"), (c_char_p * 1)(b"serve")
    session = call(
        "LoadSessionFromSavedModel", options, None, folder.encode(), tags, 1, graph, None, status
    )
    check()
    arrays, found = np.load(inputs_file), {}
    for inputs, outputs in json.loads(Path(runs_file).read_text()):
        given, wanted = (
            (Port * len(side))(*map(port, side.values())) for side in (inputs, outputs)
        )
        tensors = (c_void_p * len(inputs))(*(tensor(arrays[name]) for name in inputs))
        results = (c_void_p * len(outputs))()
        feed, fetch = (given, tensors, len(inputs)), (wanted, results, len(outputs))
        call("SessionRun", session, None, *feed, *fetch, None, 0, None, status)
        check()
        found |= {name: array(c_void_p(each)) for name, each in zip(outputs, results, strict=True)}
    np.savez(output_file, **found)
    assert "tensorflow" not in sys.modules


if __name__ == "__main__":
    main(*sys.argv[1:])
