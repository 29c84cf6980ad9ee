"""A model that saw head and tail in one order only is asked in that order only."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from relation_tf.examples import Example
from relation_tf.labels import LabelSet

Order = Literal["head_first", "tail_first", "both"]


def order_of(examples: Iterable[Example]) -> Order:
    # Spans that start together, as the discontinuous ones in DDI may, show no order.
    seen = {each.head_first for each in examples if each.head.start != each.tail.start}
    return "both" if len(seen) != 1 else "head_first" if True in seen else "tail_first"


def in_order(
    examples: Sequence[Example], order: Order, labels: LabelSet
) -> tuple[list[Example], Callable[[NDArray[np.float32]], NDArray[np.float32]]]:
    """The pairs to ask, and the function that turns their scores into those of `examples`."""
    swapped = [
        order != "both" and example.head_first is (order == "tail_first") for example in examples
    ]
    asked = [
        example.swapped() if swap else example
        for example, swap in zip(examples, swapped, strict=True)
    ]
    inverse = labels.inverse_indices()
    return asked, lambda scores: np.where(np.array(swapped)[:, None], scores[:, inverse], scores)
