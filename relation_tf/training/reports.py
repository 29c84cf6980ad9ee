"""What a training run shows of itself: a bar, a line for each epoch, and TensorBoard's logs."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import keras

from relation_tf.progress import progress_bar

logger = logging.getLogger(__name__)


@contextmanager
def reports(metric: str, log_dir: Path) -> Iterator[list[keras.callbacks.Callback]]:
    with ExitStack() as bars:
        yield [
            keras.callbacks.TensorBoard(str(log_dir), write_graph=False),
            _Progress(metric, bars),
        ]


class _Progress(keras.callbacks.Callback):
    """A bar during each epoch, and a line of log after it."""

    def __init__(self, metric: str, bars: ExitStack) -> None:
        super().__init__()
        self.metric, self.bars = metric, bars

    def on_epoch_begin(self, epoch: int, logs: object) -> None:
        self.title = f"Epoch {epoch + 1}/{self.params['epochs']}"
        self.advance = self.bars.enter_context(progress_bar(self.title, self.params["steps"]))

    def on_train_batch_end(self, batch: int, logs: object) -> None:
        self.advance()

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        self.bars.close()
        score = logs.get(f"val_{self.metric}", float("nan"))
        logger.info(
            "%s: loss %.3f, validation %s %.1f", self.title, logs["loss"], self.metric, score
        )
