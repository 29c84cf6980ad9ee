"""The version that answers, and its replacement by a newer one."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.predictor import Predictor
from relation_tf.errors import RelationError, Unavailable
from relation_tf.startup import return_freed_memory

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_FAULTS_SHOWN = 3

Stamp = frozenset[tuple[Path, int, int]]


class LiveModel:
    """`predictor` is the newest version that loads and answers. Read it once for each answer."""

    predictor: Predictor

    def __init__(self, model_dir: Path, tf_serving: str | None) -> None:
        versions.newest(model_dir)  # It says what is wrong with a folder that holds none.
        self._model_dir, self._tf_serving = model_dir, tf_serving
        self._loaded: Stamp | None = None
        self._damaged: dict[Path, tuple[Stamp, str]] = {}
        self._warned: set[str] = set()
        faults = list(self._renew())
        if self._loaded is None:
            raise RelationError("\n".join(faults[:_FAULTS_SHOWN]))
        self._warn(faults)

    @contextmanager
    def following(self) -> Iterator[None]:
        """Looks for new versions, in a thread of its own."""
        done = threading.Event()

        def follow() -> None:
            moved = False
            while not done.wait(_POLL_SECONDS):
                if moved:  # By now the requests to the old version have mostly ended.
                    return_freed_memory()
                before = self._loaded
                try:
                    self._warn(list(self._renew()))
                except OSError as error:
                    self._warn([f"{error}."])
                if moved := self._loaded != before:
                    logger.info("Now serving %s", self.predictor.bundle.folder)

        watcher = threading.Thread(target=follow, name="versions")
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def _renew(self) -> Iterator[str]:
        """Moves to the newest sound version, and yields what is wrong with any newer ones."""
        for folder in versions.all_of(self._model_dir):
            stamp = _stamp(folder)
            if stamp == self._loaded:
                return
            if stamp != self._damaged.get(folder, (None, ""))[0]:
                try:
                    predictor = Predictor.of(Bundle.open(folder), self._tf_serving)
                    predictor.warm_up()
                except Unavailable as error:  # TF Serving may still be loading it.
                    yield str(error)
                except Exception as error:  # Whatever it holds, the live version must go on.
                    is_plain = isinstance(error, RelationError)
                    fault = str(error) if is_plain else f"{folder}: it fails to load ({error!r})."
                    self._damaged[folder] = stamp, fault
                    if self._loaded is None:
                        yield fault
                else:
                    self.predictor, self._loaded = predictor, stamp
                    self._warned.clear()
                    return
            else:  # It has not changed since, so it is no copy under way.
                yield self._damaged[folder][1]
            if self._loaded is not None and folder == self.predictor.bundle.folder:
                return  # Its files were damaged after loading. What is in memory is whole.

    def _warn(self, faults: list[str]) -> None:
        for fault in faults:
            if fault not in self._warned:
                self._warned.add(fault)
                logger.warning("%s Staying with %s.", fault, self.predictor.bundle.folder)


def _stamp(folder: Path) -> Stamp:
    """It changes while a version is being copied, and when one is replaced."""
    found = ((path, path.stat()) for path in (folder, *folder.rglob("*")))
    return frozenset((path, each.st_size, each.st_mtime_ns) for path, each in found)
