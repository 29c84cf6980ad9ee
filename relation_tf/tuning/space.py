"""A search space: a model, its fixed settings, and the values to try of others."""

import itertools
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from relation_tf.corpora.toml import read_table, with_lower_keys
from relation_tf.errors import RelationError, excerpt, located, unknown
from relation_tf.models.table import configured, with_paths_from

if TYPE_CHECKING:
    from relation_tf.models.settings import TrainingConfig

Value = bool | int | float | str
Point = Mapping[str, Value]
"""A value for each setting that is searched."""

MAX_VALUES = 1000
_KEYS = ("model", "fixed", "search", "stop_early")
_RANGE = "{min = 0.1, max = 0.5, step = 0.1} or {min = 1e-5, max = 0.1, count = 5, log = true}"


@dataclass(frozen=True)
class Space:
    model: str
    fixed: Mapping[str, Value]
    search: Mapping[str, list[Value]]
    stop_early: bool
    folder: Path
    """Where the space's file is, and so where its relative paths start."""

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> Space:
        """Reads a TOML file, and checks every value against the model's settings."""
        if not isinstance(file, str | os.PathLike):
            raise RelationError(f"The space is {excerpt(file)}. Name a TOML file.")
        path = Path(file).expanduser()
        space = cls.unchecked(path)
        with located(str(path)):
            space._check()
        return space

    @classmethod
    def unchecked(cls, path: Path) -> Space:
        """Without the model's settings, which take TensorFlow to load."""
        with located(str(path)):
            table = read_table(path)
            for key in table.keys() - _KEYS:
                raise unknown("key", key, _KEYS)
            model, stop_early = table.get("model"), table.get("stop_early", True)
            if not isinstance(model, str):
                raise RelationError('it names no model. Begin it with model = "feature_cnn".')
            if not isinstance(stop_early, bool):
                raise RelationError("stop_early must be true or false.")
            fixed, search = (with_lower_keys(table.get(key, {})) for key in ("fixed", "search"))
            return cls(
                model.lower(),
                {name: _value(name, value) for name, value in fixed.items()},
                {name: _values(name, values) for name, values in search.items()},
                stop_early,
                path.parent,
            )

    @property
    def size(self) -> int:
        return math.prod(map(len, self.search.values()))

    def points(self) -> Iterator[Point]:
        """The grid, with the last setting changing fastest."""
        for values in itertools.product(*self.search.values()):
            yield dict(zip(self.search, values, strict=True))

    def axes(self) -> Iterator[Point]:
        """Each value of each setting, beside the first values of the others."""
        first = next(self.points())
        return ({**first, name: value} for name in self.search for value in self.search[name])

    def settings(self, point: Point) -> dict[str, Any]:
        return with_paths_from(self.folder, {**self.fixed, **point})

    def config(self, point: Point) -> TrainingConfig:
        return configured(self.model, self.settings(point))

    def _check(self) -> None:
        if not self.search:
            raise RelationError(
                "it has nothing to search. Add [search], with dropout = [0.3, 0.5]."
            )
        for name in self.search.keys() & self.fixed:
            raise RelationError(f"{excerpt(name)} is both fixed and searched. Remove one.")
        for name in {*self.fixed, *self.search} & set(_KEYS):
            raise RelationError(f"{name} is not a setting. Move it to the top of the file.")
        if "validation_share" in self.search:
            raise RelationError("all trials share one split. Move validation_share to [fixed].")
        for point in self.axes():
            self.config(point)


def described(point: Point) -> str:
    return " ".join(f"{name}={value}" for name, value in point.items())


def _value(name: str, value: object) -> Value:
    if not isinstance(value, bool | int | float | str):
        raise RelationError(
            f"{excerpt(name)} cannot be {excerpt(value)}. Give one value under [fixed], or a list "
            "of them under [search]."
        )
    return value


def _values(name: str, written: object) -> list[Value]:
    if isinstance(written, dict):
        written = _range(name, **with_lower_keys(written))
    values = [_value(name, each) for each in (written if isinstance(written, list) else [written])]
    if not 0 < len(values) <= MAX_VALUES:
        raise RelationError(f"{excerpt(name)} needs from 1 to {MAX_VALUES} values to try.")
    return list(dict.fromkeys(values))


def _range(name: str, /, **keys: Any) -> list[float]:
    """The values of a range. They are whole numbers if `min`, `max` and any `step` are."""
    is_log, shape = keys.pop("log", False), "step" if "step" in keys else "count"
    low, high, spacing = numbers = [keys.pop(key, None) for key in ("min", "max", shape)]
    if keys or not all(type(each) in (int, float) and math.isfinite(each) for each in numbers):
        raise RelationError(f"{excerpt(name)} is not a range. Write it as {_RANGE}.")
    if not (low < high and spacing > 0):
        raise RelationError(
            f"the range of {excerpt(name)} needs min below max, and {shape} above 0."
        )
    if is_log and (low <= 0 or shape == "step"):
        raise RelationError(f"the log range of {excerpt(name)} needs min above 0, and a count.")
    count = (high - low) / spacing + 1 + 1e-9 if shape == "step" else spacing
    count = int(min(count, MAX_VALUES + 1))
    if shape == "step":
        values = low + spacing * np.arange(count)
    else:
        values = (np.geomspace if is_log else np.linspace)(low, high, count)
    if all(isinstance(number, int) for number in numbers):
        return [round(value) for value in values.tolist()]
    return [float(f"{value:.6g}") for value in values]
