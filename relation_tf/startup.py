"""Imports TensorFlow late, and without its start-up messages."""

import importlib
import os
import platform
import sys
from functools import cache


@cache
def import_tensorflow() -> None:
    """Call this before importing any module that imports TensorFlow or Keras."""
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    if platform.machine() == "x86_64":
        # TensorFlow leaves oneDNN off on processors without AVX-512, which train faster with it.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        return  # The user asked for the messages.
    # Some are written from C++ before the log level is read, so only the descriptor stops them.
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        importlib.import_module("tensorflow").config.list_physical_devices()
    finally:
        os.dup2(original, 2)
        os.close(original)
