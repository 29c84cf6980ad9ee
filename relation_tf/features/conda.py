"""Fetches data packages from conda-forge, with no conda installed."""

import asyncio
import logging
import tarfile
from collections.abc import Coroutine
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any

from filelock import FileLock

from relation_tf.errors import RelationError
from relation_tf.storage import staging_folder

logger = logging.getLogger(__name__)

CHANNEL = "conda-forge"


def fetch(spec: str, inside: str, target: Path, remedy: str) -> None:
    """Fills the folder `target`, whole or not at all, from the newest package matching `spec`.

    Only the files whose path in the package starts with `inside` are kept.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        if target.exists():
            return
        with staging_folder(target.parent) as staging:
            try:
                _unpack(_run(_download(spec, staging)), inside, staging / "files")
                (staging / "files" / inside).rename(target)
            except Exception as error:  # Rattler's errors share no base class.
                cause = " ".join(str(error).split())[:300]
                raise RelationError(
                    f"Could not download {spec} from {CHANNEL} ({cause}).\n"
                    f"Check the name, the network and free disk space, or {remedy}"
                ) from None


async def _download(spec: str, staging: Path) -> Path:
    import pooch
    import rattler
    from rattler.package_streaming import download_to_path

    client = rattler.Client.default_client()
    gateway = rattler.Gateway(cache_dir=staging / "index", client=client)
    found = await gateway.query([CHANNEL], ["noarch"], [spec], recursive=False)
    records = [record for source in found for record in source]
    if not records:
        raise LookupError("there is no such package")
    record = max(records, key=lambda record: (record.version, record.build_number))
    logger.info("Downloading %s (%d MB, once)", record.file_name, (record.size or 0) // 10**6)
    archive = staging / record.file_name
    await download_to_path(client, record.url, archive)
    if record.sha256 is None or pooch.file_hash(str(archive)) != record.sha256.hex():
        raise ValueError("its SHA-256 hash is not the channel's")
    return archive


def _unpack(archive: Path, inside: str, folder: Path) -> None:
    """Unpacks at least the files under `inside`, from either kind of conda package."""
    import indexed_bzip2
    from rattler.package_streaming import extract

    logger.info("Unpacking it")
    if archive.suffix == ".conda":
        extract(archive, folder)
        return
    # WordNet is 1% of a 3 GB stream, which rattler takes minutes to read on one core.
    with (
        indexed_bzip2.open(str(archive), parallelization=0) as stream,
        tarfile.open(fileobj=stream, mode="r|") as entries,
    ):
        for entry in entries:
            wanted = entry.isfile() and entry.name.startswith(inside) and ".." not in entry.name
            if wanted and (content := entries.extractfile(entry)):
                path = folder / entry.name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.read())
                path.chmod(0o644)  # NLTK refuses files that a group may write to.


def _run(coroutine: Coroutine[Any, Any, Path]) -> Path:
    """Runs on a thread of its own, since a notebook's thread already has an event loop."""
    outcome: Future[Path] = Future()

    def work() -> None:
        try:
            outcome.set_result(asyncio.run(coroutine))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()  # A daemon, so that Ctrl-C need not wait for it.
    return outcome.result()
