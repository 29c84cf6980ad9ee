"""The table of models. A new model is one module and one line here.

A model's module, or a namespace in it that follows a colon, defines:

    Config            its settings, a frozen subclass of `TrainingConfig`
    PRESETS           named sets of settings, with "paper" among them
    fit_featurizer    (training examples, the settings that it needs, by name) -> Featurizer
    build             (config, featurizer, number of labels) -> keras.Model that gives logits
"""

import inspect
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from relation_tf.errors import RelationError, unknown
from relation_tf.startup import import_tensorflow

if TYPE_CHECKING:
    from relation_tf.models.settings import TrainingConfig
    from relation_tf.models.transformer import StudentConfig

MODELS = {
    "transformer": "relation_tf.models.transformer",
    "drnn": "relation_tf.models.drnn",
    "feature_cnn": "relation_tf.models.feature_cnn",
    "question_cnn": "relation_tf.models.question:CNN",
    "question_lstm": "relation_tf.models.question:LSTM",
    "window_cnn": "relation_tf.models.window_cnn",
    "sdp_lstm": "relation_tf.models.sdp_lstm",
}
DEFAULT_MODEL = "transformer"
BASELINE_NAMES = ("svm", "sgd", "naive_bayes", "logistic", "random_forest", "knn")


def architecture(name: str) -> Any:
    if name in BASELINE_NAMES:
        raise RelationError(f"{name} is a baseline, which saves no model. Use it in compare.")
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    import_tensorflow()
    return resolve_name(MODELS[name])


def setting_names(name: str) -> list[str]:
    return list(architecture(name).Config.names())


def feature_settings(name: str, config: TrainingConfig) -> dict[str, Any]:
    """The settings that a model's features depend on."""
    _, *names = inspect.signature(architecture(name).fit_featurizer).parameters
    return {setting: getattr(config, setting) for setting in names}


def with_paths_from(folder: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a file in `folder`, where their relative paths start."""
    chosen = dict(settings)
    if isinstance(chosen.get("vectors"), str):
        chosen["vectors"] = folder / Path(chosen["vectors"]).expanduser()
    if "encoder" in chosen and (beside := folder / str(chosen["encoder"])).is_dir():
        chosen["encoder"] = beside
    return chosen


def configured(name: str, chosen: Mapping[str, Any]) -> TrainingConfig:
    """A model's config, with a user's settings applied."""
    from relation_tf.models.settings import configure

    module = architecture(name)
    for setting in sorted({key.strip().lower() for key in chosen} - set(setting_names(name))):
        if others := [other for other in MODELS if setting in setting_names(other)]:
            raise RelationError(
                f"{name} has no setting {setting}. Remove it, or choose the model "
                f"{' or '.join(others)}."
            )
    config: TrainingConfig = configure(module.Config, module.PRESETS, chosen)
    return config


def configured_student(chosen: Mapping[str, Any]) -> StudentConfig:
    """The config of the `transformer` that `distill` trains."""
    from relation_tf.models.settings import configure

    module = architecture("transformer")
    config: StudentConfig = configure(module.StudentConfig, module.PRESETS, chosen)
    return config
