"""Fetches data packages from conda-forge, with no conda installed."""

import asyncio
import logging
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
                _run(_download(spec, inside, staging))
            except Exception as error:  # Rattler's errors share no base class.
                cause = " ".join(str(error).split())[:300]
                raise RelationError(
                    f"Could not download {spec} from {CHANNEL} ({cause}).\n"
                    f"Check the network and free disk space and try again, or {remedy}"
                ) from None
            (staging / "files").rename(target)


async def _download(spec: str, inside: str, staging: Path) -> None:
    import pooch
    import rattler
    from rattler.package_streaming import PackageArchive, download_to_path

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
    logger.info("Unpacking it")
    files = staging / "files"
    async for entry in (await PackageArchive.from_path(archive)).stream():
        if entry.is_file and ".." not in entry.name and entry.name.startswith(inside):
            path = files / entry.name.removeprefix(inside)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(await entry.read())
            path.chmod(0o644)  # NLTK refuses files that a group may write to.
    if not files.exists():
        raise LookupError("the package lacks the expected files")


def _run(coroutine: Coroutine[Any, Any, None]) -> None:
    """Runs on a thread of its own, since a notebook's thread already has an event loop."""
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            outcome.set_result(asyncio.run(coroutine))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()  # A daemon, so that Ctrl-C need not wait for it.
    outcome.result()
