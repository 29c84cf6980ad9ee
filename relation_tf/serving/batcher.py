"""Joins the requests that wait into batches. No request waits for a batch to fill."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.predictor import Predictor
from relation_tf.errors import Unavailable
from relation_tf.serving.live import LiveModel

Work = Callable[[Predictor, Sequence[Any]], Sequence[Any]]
"""Gives an answer for each example, or each document."""
Answers = tuple[list[Any], Bundle]
"""With the version that gave them."""

_BATCH_LOAD = 64


@dataclass(frozen=True)
class _Job:
    work: Work
    examples: Sequence[Any]
    load: int
    answers: asyncio.Future[Answers]


class Batcher:
    """All but `_run` belongs to the event loop's thread, and so needs no lock."""

    def __init__(self, live: LiveModel, on_batch: Callable[[int], None]) -> None:
        self._live, self._on_batch = live, on_batch
        self._waiting: deque[_Job] = deque()
        self._running = 0
        self._threads = ThreadPoolExecutor(max(4, os.process_cpu_count() or 1), "model")
        self.load = 0
        """Of the jobs that wait."""

    async def answer(self, work: Work, examples: Sequence[Any], load: int) -> Answers:
        job = _Job(work, examples, load, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self.load += load
        self._start()
        return await job.answers

    def _start(self) -> None:
        predictor, waiting = self._live.predictor, self._waiting
        while waiting and self._running < predictor.runtime.workers:
            jobs = [waiting.popleft()]
            load = jobs[0].load
            while waiting and waiting[0].work is jobs[0].work:
                if load + waiting[0].load > _BATCH_LOAD:
                    break
                jobs.append(waiting.popleft())
                load += jobs[-1].load
            self.load -= load
            self._running += 1
            self._on_batch(sum(len(job.examples) for job in jobs))
            run = asyncio.get_running_loop().run_in_executor(self._threads, _run, predictor, jobs)
            run.add_done_callback(partial(self._finish, jobs))

    def _finish(self, jobs: list[_Job], run: asyncio.Future[list[Answers | Exception]]) -> None:
        self._running -= 1
        self._start()
        for job, outcome in zip(jobs, run.result(), strict=True):
            if job.answers.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.answers.set_exception(outcome)
            else:
                job.answers.set_result(outcome)


def _run(predictor: Predictor, jobs: list[_Job]) -> list[Answers | Exception]:
    try:
        answers = iter(jobs[0].work(predictor, [each for job in jobs for each in job.examples]))
    except Exception as error:
        if len(jobs) == 1 or isinstance(error, Unavailable):
            return [error] * len(jobs)
        return [_run(predictor, [job])[0] for job in jobs]  # One's fault is not the others'.
    return [(list(islice(answers, len(job.examples))), predictor.bundle) for job in jobs]
