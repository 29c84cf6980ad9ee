"""A search space: a model, its fixed settings, and the values to try of others."""

import itertools
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from relation_tf.corpora.sources import read_lines
from relation_tf.errors import RelationError, excerpt, located, unknown
from relation_tf.models.table import configured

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
        with located(str(path)):
            try:
                table = _named(tomllib.loads("".join(read_lines(path))))
            except tomllib.TOMLDecodeError as error:
                raise RelationError(
                    f"{error}. Write the space as TOML: words and paths in 'single quotes', true "
                    "and false in lower case, and 0.1 for .1."
                ) from None
            for key in table.keys() - _KEYS:
                raise unknown("key", key, _KEYS)
            model, stop_early = table.get("model"), table.get("stop_early", True)
            if not isinstance(model, str):
                raise RelationError('it names no model. Begin it with model = "feature_cnn".')
            if not isinstance(stop_early, bool):
                raise RelationError("stop_early must be true or false.")
            fixed, search = (_named(table.get(key, {})) for key in ("fixed", "search"))
            space = cls(
                model.lower(),
                {name: _value(name, value) for name, value in fixed.items()},
                {name: _values(name, values) for name, values in search.items()},
                stop_early,
                path.parent,
            )
            space._check()
        return space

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

    def config(self, point: Point) -> TrainingConfig:
        chosen: dict[str, Any] = {**self.fixed, **point}
        if isinstance(chosen.get("vectors"), str):
            chosen["vectors"] = self.folder / Path(chosen["vectors"]).expanduser()
        if "encoder" in chosen and (beside := self.folder / str(chosen["encoder"])).is_dir():
            chosen["encoder"] = beside
        return configured(self.model, chosen)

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


def _named(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise RelationError(f"expected a table such as [search], not {excerpt(table)}.")
    named = {name.lower(): value for name, value in table.items()}
    if len(named) < len(table):
        raise RelationError("two keys differ only in letter case. Remove one.")
    return named


def _value(name: str, value: object) -> Value:
    if not isinstance(value, bool | int | float | str):
        raise RelationError(
            f"{excerpt(name)} cannot be {excerpt(value)}. Give one value under [fixed], or a list "
            "of them under [search]."
        )
    return value


def _values(name: str, written: object) -> list[Value]:
    if isinstance(written, dict):
        written = _range(name, **_named(written))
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
