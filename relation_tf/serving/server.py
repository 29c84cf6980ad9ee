"""Listens, and serves until it is told to stop."""

import asyncio
import ipaddress
import logging
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvicorn

from relation_tf.errors import RelationError, excerpt
from relation_tf.serving.app import application
from relation_tf.serving.gate import TOKEN_VARIABLE, Gate
from relation_tf.serving.live import LiveModel

logger = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 60
_TOKEN = re.compile(r"[!-~]+")


def serve(model_dir: Path, host: str, port: int, tf_serving: str | None) -> None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if token and not _TOKEN.fullmatch(token):
        raise RelationError(f"A header cannot carry {TOKEN_VARIABLE}. Use ASCII, with no spaces.")
    with _listening(host, port, token) as listener:
        live = LiveModel(model_dir, tf_serving)
        config = configured(application(live, token))
        address, port, *_ = listener.getsockname()
        shown = f"[{address}]" if ":" in address else address
        # Once the requests have finished, uvicorn raises again the signal that stopped it.
        with suppress(KeyboardInterrupt), live.following():
            logger.info("Serving %s at http://%s:%d", live.predictor.bundle.folder, shown, port)
            _run(uvicorn.Server(config), listener)


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    """A notebook's thread has an event loop already. Elsewhere uvicorn needs it, for signals."""
    if asyncio._get_running_loop() is None:
        server.run([listener])
        return
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(server.run, [listener]).result()
        finally:
            server.should_exit = True


def configured(app: Gate) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # A path or a query is the user's text.
        proxy_headers=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )


def _listening(host: str, port: int, token: str | None) -> socket.socket:
    if not isinstance(port, int) or not 0 <= port < 2**16:
        raise RelationError(f"The port is {excerpt(port)}. Choose a number from 0 to 65535.")
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)  # IPv4, where a name has both.
        if not (token or ipaddress.ip_address(address[0]).is_loopback):
            raise RelationError(
                f"Other machines could reach {host}, so it needs a bearer token. Set "
                f"{TOKEN_VARIABLE} to a long secret, such as that of: openssl rand -hex 32"
            )
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = (
            os.strerror(number) if (number := getattr(error, "errno", 0)) > 0 else "unknown host"
        )
        raise RelationError(
            f"Cannot listen on port {port} of {excerpt(host)} ({cause}). Choose another --port or "
            "--host."
        ) from None
