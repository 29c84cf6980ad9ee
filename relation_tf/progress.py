"""Progress bars, on standard error. A log level above WARNING hides them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import Progress, TextColumn


class Advance(Protocol):
    def __call__(self, steps: int = 1, /) -> None: ...


@contextmanager
def progress_bar(description: str, total: int | None, shown: bool = True) -> Iterator[Advance]:
    """Shows a bar on a terminal, and removes it afterwards. Yields the function that moves it."""
    console = Console(stderr=True)
    shown &= console.is_terminal and logging.getLogger("relation_tf").isEnabledFor(logging.WARNING)
    columns = (TextColumn(description, markup=False), *Progress.get_default_columns()[1:])
    with Progress(
        *columns, console=console, transient=True, disable=not shown, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda steps=1: bar.advance(task, steps)
