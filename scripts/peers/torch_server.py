"""The PyTorch peer behind FastAPI.

python torch_server.py FOLDER BATCH    with BATCH above 1, requests that wait are answered together
"""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import torch
import uvicorn
from fastapi import FastAPI
from torch_peer import Peer

_MOST_WAITING = 16


def application(folder: Path, batch: int) -> FastAPI:
    torch.set_num_threads(1)  # A request or a batch for each core is faster than all on one.
    peer = Peer(folder, batch)
    waiting: asyncio.Queue[tuple[Any, asyncio.Future[str]]] = asyncio.Queue()

    async def work() -> None:
        while True:
            jobs = [await waiting.get()]
            while batch > 1 and len(jobs) < _MOST_WAITING and not waiting.empty():
                jobs.append(waiting.get_nowait())
            labels = await asyncio.to_thread(peer.predict, [record for record, _ in jobs])
            for (_, answer), label in zip(jobs, labels, strict=True):
                answer.set_result(label)

    @asynccontextmanager
    async def working(app: FastAPI) -> AsyncIterator[None]:
        workers = [asyncio.create_task(work()) for _ in range(os.process_cpu_count() or 1)]
        yield
        for worker in workers:
            worker.cancel()

    app = FastAPI(lifespan=working)

    @app.post("/v1/predict")
    async def predict(body: dict[str, Any]) -> dict[str, Any]:
        answers = [asyncio.get_running_loop().create_future() for _ in body["examples"]]
        for job in zip(body["examples"], answers, strict=True):
            waiting.put_nowait(job)
        return {"predictions": [{"predicted": await answer} for answer in answers]}

    return app


if __name__ == "__main__":
    config = uvicorn.Config(application(Path(sys.argv[1]), int(sys.argv[2])), log_level="error")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"Serving at http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr)
        uvicorn.Server(config).run([listener])
