"""Runs a SavedModel through the C++ loader that TF Serving uses, without importing TensorFlow.

Usage: c_loader.py VERSION_FOLDER TENSOR_NAMES.json INPUTS.npz OUTPUT.npy
"""

import ctypes
import importlib.util
import json
import sys
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

DATA_TYPES = {"float32": 1, "int32": 3}


class Port(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


def main(folder, names_file, inputs_file, output_file):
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

    def tensor(array):
        shape, size = (c_int64 * array.ndim)(*array.shape), c_size_t(array.nbytes)
        made = call("AllocateTensor", DATA_TYPES[array.dtype.name], shape, array.ndim, size)
        ctypes.memmove(call("TensorData", made), array.tobytes(), array.nbytes)
        return made

    status, graph = call("NewStatus"), call("NewGraph")
    options, tags = call("NewSessionOptions"), (c_char_p * 1)(b"serve")
    session = call(
        "LoadSessionFromSavedModel", options, None, folder.encode(), tags, 1, graph, None, status
    )
    check()
    names, inputs = json.loads(Path(names_file).read_text()), np.load(inputs_file)
    ports = (Port * len(inputs))(*(port(names[name]) for name in inputs))
    tensors = (c_void_p * len(inputs))(*(tensor(inputs[name]) for name in inputs))
    wanted, result = port(names["probabilities"]), c_void_p()
    fetch = (byref(wanted), byref(result), 1)
    call("SessionRun", session, None, ports, tensors, len(inputs), *fetch, None, 0, None, status)
    check()
    size = call("TensorByteSize", result, returns=c_size_t)
    values = np.frombuffer(ctypes.string_at(call("TensorData", result), size), np.float32)
    np.save(output_file, values.reshape(call("Dim", result, 0, returns=c_int64), -1))
    assert "tensorflow" not in sys.modules


if __name__ == "__main__":
    main(*sys.argv[1:])
