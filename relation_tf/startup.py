"""Starts TensorFlow and LiteRT late, and without their messages."""

import ctypes
import gc
import importlib
import os
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_STANDARD_ERROR = threading.RLock()
_MALLOC_LIMITS = {-1: 256 << 20, -2: 64 << 20, -3: 32 << 20}
"""In bytes: glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD."""


@cache
def import_tensorflow() -> None:
    """Call this before importing any module that imports TensorFlow or Keras."""
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if platform.machine() == "x86_64":
        # TensorFlow leaves oneDNN off on processors without AVX-512, which train faster with it.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    with quietly():
        importlib.import_module("tensorflow").config.list_physical_devices()


def keep_freed_memory() -> None:
    """glibc would give a step's tensors back to the system, and the next step would wait for it."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in _MALLOC_LIMITS.items():
            ctypes.CDLL(None).mallopt(option, size)


def return_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so each new model would add to it."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def quietly() -> Iterator[None]:
    """Closes standard error for a moment: some messages from C++ heed no log level."""
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        yield  # The user asked for the messages.
        return
    with _STANDARD_ERROR, open(os.devnull, "wb") as nowhere:
        sys.stderr.flush()
        original = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)
