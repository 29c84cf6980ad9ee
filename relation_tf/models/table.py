"""The table of models. A new model is one module and one line here.

A model's module defines:

    Config            its settings, a frozen subclass of `TrainingConfig`
    PRESETS           named sets of settings, with "paper" among them
    fit_featurizer    (config, training examples) -> Featurizer
    build             (config, featurizer, number of labels) -> keras.Model that gives logits
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from relation_tf.errors import unknown
from relation_tf.startup import import_tensorflow

if TYPE_CHECKING:
    from relation_tf.models.settings import TrainingConfig

MODELS = {
    "drnn": "relation_tf.models.drnn",
}
DEFAULT_MODEL = "drnn"


def architecture(name: str) -> ModuleType:
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    import_tensorflow()
    return import_module(MODELS[name])


def configured(name: str, chosen: Mapping[str, Any]) -> "TrainingConfig":
    """A model's config, with a user's settings applied."""
    from relation_tf.models.settings import configure

    module = architecture(name)
    config: TrainingConfig = configure(module.Config, module.PRESETS, chosen)
    return config
