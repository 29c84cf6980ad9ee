"""Records to a file or to standard output."""

import sys
from collections.abc import Iterable

from relation_tf.corpora.memo import Item
from relation_tf.corpora.output import Output


def write(output: Output, items: Iterable[Item], negative: str | None) -> None:
    if output.path:
        output.save(items, negative)
    else:
        sys.stdout.buffer.writelines(output.text(items, negative))  # UTF-8 on any terminal.
