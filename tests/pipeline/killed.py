"""Runs a pipeline, and kills it when a stage has written its files and not yet finished.

Usage: killed.py CONFIG STAGE
"""

import os
import signal
import sys

import relation_tf
from relation_tf.pipeline import cache, repository


def flush_folder(folder):
    if sys.argv[2] == ("push" if folder.name == ".pushing" else folder.parent.name):
        for path in filter(os.path.isfile, folder.rglob("*")):
            os.truncate(path, path.stat().st_size // 2)
        os.kill(os.getpid(), signal.SIGKILL)


cache.flush_folder = repository.flush_folder = flush_folder
relation_tf.run_pipeline(sys.argv[1])
