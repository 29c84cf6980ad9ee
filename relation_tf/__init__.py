"""relation-tf reads text and says how two things in it are related."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relation_tf.errors import RelationError
from relation_tf.examples import Example, Prediction, Span

if TYPE_CHECKING:
    from relation_tf.api.data import convert, inspect, read, score_answers
    from relation_tf.api.learning import (
        compare,
        distill,
        join_search,
        roll_back,
        run_pipeline,
        train,
        tune,
    )
    from relation_tf.api.model import Model, load, serve
    from relation_tf.corpora.sources import Source

__all__ = [
    "Example",
    "Model",
    "Prediction",
    "RelationError",
    "Source",
    "Span",
    "compare",
    "convert",
    "distill",
    "inspect",
    "join_search",
    "load",
    "read",
    "roll_back",
    "run_pipeline",
    "score_answers",
    "serve",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    """Imports the rest on first use, so that `--help` answers at once."""
    for part in ("data", "model", "learning") if name in __all__ else ():
        if hasattr(module := import_module(f"relation_tf.api.{part}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'relation_tf' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
