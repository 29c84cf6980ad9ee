"""A pipeline's TOML file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from relation_tf.corpora import named
from relation_tf.corpora.toml import read_table, with_lower_keys
from relation_tf.errors import RelationError, excerpt, located, unknown
from relation_tf.labels import parse_inverses
from relation_tf.models.table import DEFAULT_MODEL, MODELS, with_paths_from

SPLITS = ("data", "dev", "test")


@dataclass(frozen=True, kw_only=True)
class Tuning:
    space: str
    tuner: str = "bayesian"
    max_trials: int | None = None


@dataclass(frozen=True, kw_only=True)
class Keys:
    """What the file says."""

    data: str
    test: str
    out: str
    dev: str | None = None
    format: str | None = None
    columns: str | dict[str, str] = ""
    model: str | None = None
    seed: int = 0
    negative_label: str | None = None
    inverse: str | dict[str, str] = ""
    metric: str | None = None
    whole_words: bool = True
    settings: dict[str, bool | int | float | str] = field(default_factory=dict)
    tune: Tuning | None = None


@dataclass(frozen=True)
class Config:
    path: Path
    keys: Keys

    @classmethod
    def read(cls, path: Path) -> Config:
        with located(str(path)):
            table = _known(read_table(path), Keys)
            for name in table.keys() & {"settings", "tune"}:
                table[name] = with_lower_keys(table[name])
            _known(table.get("tune", {}), Tuning)
            try:
                config = cls(path, TypeAdapter(Keys).validate_python(table))
            except ValidationError as error:
                raise _explained(error) from None
            config._check()
        return config

    @property
    def out(self) -> Path:
        return self.beside(self.keys.out)

    @property
    def work(self) -> Path:
        """The folder of its cache and its runs."""
        return self.path.parent / ".relation-tf" / self.path.stem

    @property
    def model(self) -> str:
        return (self.keys.model or DEFAULT_MODEL).lower()

    @property
    def settings(self) -> dict[str, Any]:
        return with_paths_from(self.path.parent, self.keys.settings)

    @property
    def inverses(self) -> Mapping[str, str]:
        written = self.keys.inverse
        return parse_inverses(written) if isinstance(written, str) else written

    @property
    def sources(self) -> dict[str, str | Path]:
        """For each split that it has, a path or the name of a corpus."""
        written = {split: getattr(self.keys, split) for split in SPLITS}
        return {
            split: name if named.parts(name) else self.beside(name)
            for split, name in written.items()
            if name
        }

    def beside(self, name: str) -> Path:
        return self.path.parent / Path(name).expanduser()

    def _check(self) -> None:
        keys = self.keys
        for name in ("data", "test", "out"):
            if not getattr(keys, name).strip():
                raise RelationError(f"{name} is empty. Give it a path.")
        if self.model not in MODELS:
            raise unknown("model", self.model, MODELS)
        if keys.tune and (keys.model or keys.settings):
            raise RelationError(
                "with [tune], the space names the model and its settings. Move them there."
            )
        if misplaced := sorted(keys.settings.keys() & {each.name for each in fields(Keys)}):
            raise RelationError(f"{misplaced[0]} is not a setting. Move it above [settings].")


def _known(table: dict[str, Any], kind: type) -> dict[str, Any]:
    names = [each.name for each in fields(kind)]
    for key in table.keys() - names:
        raise RelationError(f"{unknown('key', key, names)} A model's go under [settings].")
    return table


def _explained(error: ValidationError) -> RelationError:
    fault = error.errors()[0]
    name = ".".join(map(str, fault["loc"][: 1 + (fault["loc"][0] in ("settings", "tune"))]))
    if fault["type"] == "missing":
        return RelationError(f'{name} is missing. Add it, as in {fault["loc"][-1]} = "PATH".')
    remedy = fault["msg"].replace("Input should be", "Give")
    if name in SPLITS:
        remedy = "Give one path; for several files, their folder"
    return RelationError(f"{name} cannot be {excerpt(fault['input'])}. {remedy}.")
