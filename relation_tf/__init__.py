"""relation-tf reads text and says how two things in it are related."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relation_tf.errors import RelationError
from relation_tf.examples import Example, Prediction, Span

if TYPE_CHECKING:
    from relation_tf.api import (
        Model,
        compare,
        convert,
        distill,
        join_search,
        load,
        read,
        roll_back,
        run_pipeline,
        score_answers,
        serve,
        train,
        tune,
    )

__all__ = [
    "Example",
    "Model",
    "Prediction",
    "RelationError",
    "Span",
    "compare",
    "convert",
    "distill",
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
    if name in __all__:
        return getattr(import_module("relation_tf.api"), name)
    raise AttributeError(f"module 'relation_tf' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
