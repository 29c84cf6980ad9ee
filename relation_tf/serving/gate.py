"""What every request passes first: who may ask, the count, and a log without the user's text."""

import logging
import re
import secrets
import time
import traceback
from collections.abc import Collection
from dataclasses import dataclass

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from relation_tf.serving.metrics import Metrics

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "RELATION_TF_TOKEN"

_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_GUARDED = ("/v1/", "/metrics")


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    token: str | None
    metrics: Metrics
    routes: Collection[str]
    """Other paths are counted together, since a path is the user's text."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 0
        route = scope["path"] if scope["path"] in self.routes else "other"

        async def counted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await (self._refusal(scope) or self.app)(scope, receive, counted)
        except ClientDisconnect:
            return
        except Exception as error:  # The app has answered 500. Its message may quote the request.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("%s failed with %s:\n%s", route, type(error).__name__, frames)
        self.metrics.requests.labels(route, status).inc()
        self.metrics.seconds.labels(route).observe(time.perf_counter() - started)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if self.token is None:
            # Any web page could read the answers, by pointing its own name at this machine.
            if _LOOPBACK.fullmatch(headers.get("host", "localhost")):
                return None
            detail = f"Ask for localhost. To serve under another name, set {TOKEN_VARIABLE}."
            return JSONResponse({"detail": detail}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode("latin-1"), self.token.encode())
        if not scope["path"].startswith(_GUARDED) or (scheme.lower() == "bearer" and is_right):
            return None
        detail = "Send the server's token in a header, as Authorization: Bearer TOKEN."
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
