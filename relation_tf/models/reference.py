"""Writes docs/settings.md from the models' configs."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args, get_origin

from relation_tf.models.settings import bounds
from relation_tf.models.table import MODELS, architecture

_INTRODUCTION = """\
# Settings

Give a setting as `--set epochs=3`, once for each, or in Python as `settings={"epochs": 3}`.
`--set preset=paper` starts from the paper's values, and any other setting overrules it.
[Training](training.md#reversal) explains `reversal` and `decoding`.

<!-- `make docs` writes this page from the configs in relation_tf/models. -->"""

_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def settings_page() -> str:
    sections = [_INTRODUCTION, *("\n".join(_section(name)) for name in MODELS)]
    sections.append("\n".join(_distill_section()))
    return "\n\n".join(sections) + "\n"


def _section(model: str) -> Iterator[str]:
    module = architecture(model)
    yield f"## {model}\n"
    yield from _table(module.Config.__pydantic_fields__, module.PRESETS["paper"])


def _distill_section() -> Iterator[str]:
    module = architecture("transformer")
    usual, fields = module.Config.__pydantic_fields__, module.StudentConfig.__pydantic_fields__
    yield "## distill\n\nIt takes these besides `transformer`'s settings, and ignores `margin`.\n"
    own = (
        name for name in fields if name not in usual or usual[name].default != fields[name].default
    )
    yield from _table({name: fields[name] for name in own}, {})


def _table(fields: Mapping[str, Any], paper: Mapping[str, Any]) -> Iterator[str]:
    yield "| setting | default | `preset=paper` | values | meaning |\n|---|---|---|---|---|"
    for name, field in fields.items():
        shown = (_value(field.default), _value(paper.get(name)))
        yield f"| {' | '.join([f'`{name}`', *shown, _values(field), field.description])} |"


def _value(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _values(field: Any) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(get_args(field.annotation))
    return ", ".join(f"{_BOUNDS[name]} {limit}" for name, limit in bounds(field).items())


if __name__ == "__main__":
    print(settings_page(), end="")
