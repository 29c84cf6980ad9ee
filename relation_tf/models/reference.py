"""Writes docs/settings.md from the models' configs."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from relation_tf.models.settings import bounds
from relation_tf.models.table import MODELS, architecture

_INTRODUCTION = """\
# Settings

Give a setting as `--set depth=3`, once for each, or in Python as `settings={"depth": 3}`.
`--set preset=paper` starts from the paper's values, and any other setting overrules it.
[Training](training.md#reversal) explains `reversal` and `decoding`.

<!-- `make docs` writes this page from the configs in relation_tf/models. -->"""

_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def settings_page() -> str:
    sections = [_INTRODUCTION, *("\n".join(_section(name)) for name in MODELS)]
    return "\n\n".join(sections) + "\n"


def _section(model: str) -> Iterator[str]:
    module = architecture(model)
    yield f"## {model}\n\n| setting | default | `preset=paper` | values | meaning |"
    yield "|---|---|---|---|---|"
    for name, field in module.Config.__pydantic_fields__.items():
        shown = (_value(field.default), _value(module.PRESETS["paper"].get(name)))
        yield f"| {' | '.join([f'`{name}`', *shown, _values(field), field.description])} |"


def _value(value: object) -> str:
    return "" if value is None else str(value).lower()


def _values(field: Any) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(get_args(field.annotation))
    return ", ".join(f"{_BOUNDS[name]} {limit}" for name, limit in bounds(field).items())


if __name__ == "__main__":
    print(settings_page(), end="")
