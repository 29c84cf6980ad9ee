"""Settings: those that every model shares, and how a user's choices become a model's config."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass

from relation_tf.errors import RelationError, excerpt, unknown
from relation_tf.examples import Example

Reversal = Literal["auto", "none", "all", "negative", "directed"]

_FEWEST_STEPS = 40
_SKEWED, _BALANCE_IF_SKEWED = 0.88, 0.5

FINITE = ConfigDict(allow_inf_nan=False)


@dataclass(frozen=True, kw_only=True, config=FINITE)
class TrainingConfig:
    """How a model is fitted. Each model's config adds its own settings to these."""

    reverses_one_order: ClassVar[bool] = True
    """Whether `reversal=auto` applies to data whose head always comes first, or always last."""
    chosen: ClassVar[frozenset[str]] = frozenset()
    """On an instance from `configure`, the settings that the user or a preset gave."""

    epochs: int = Field(
        12, ge=1, le=10_000, description="The most epochs; small data is repeated in each."
    )
    patience: int = Field(
        5, ge=1, description="Stop after this many epochs with no better validation score."
    )
    batch_size: int = Field(128, ge=1, le=4096, description="Examples in each step.")
    optimizer: Literal["adamw", "adamax", "adadelta", "sgd"] = Field(
        "adamw", description="The optimizer."
    )
    learning_rate: float = Field(2e-3, gt=0, description="The peak rate.")
    schedule: Literal["cosine", "constant"] = Field(
        "cosine", description="Whether the rate warms up and falls along a cosine, or stays."
    )
    weight_decay: float = Field(0.3, ge=0, description="Decay for each unit of learning rate.")
    margin: float = Field(
        4.0, ge=0, le=20, description="The lead that the loss asks of the true label's logit."
    )
    balance: float = Field(
        0.0,
        ge=0,
        le=1,
        description="Draw rare labels more often; at 1, all alike. 0.5 on skewed data.",
    )
    validation_share: float = Field(
        0.1, gt=0, le=0.5, description="The share held out when no validation data is given."
    )
    reversal: Reversal = Field(
        "auto", description="Which examples are also learnt with head and tail swapped."
    )
    decoding: Literal["auto", "forward", "inverse", "both", "paper"] = Field(
        "auto", description="Answer from the pair, the swapped pair, or both."
    )
    negative_bias: bool = Field(
        True, description="Fit a bias for the negative label to the headline metric."
    )
    tagger: bool = Field(True, description="If the mentions have types, fit a tagger for extract.")

    def suited_to(self, examples: Sequence[Example]) -> Self:
        """With the settings that depend on the training data worked out."""
        commonest = max(Counter(each.label for each in examples).values())
        if commonest > _SKEWED * len(examples):
            return self.with_defaults(balance=_BALANCE_IF_SKEWED)
        return self

    def with_defaults(self, **values: Any) -> Self:
        """With other values for settings that were not chosen."""
        made = dataclasses.replace(
            self, **{name: values[name] for name in values.keys() - self.chosen}
        )
        object.__setattr__(made, "chosen", self.chosen)
        return made

    def steps_in_epoch(self, steps_in_pass: int) -> int:
        """Small data is passed over several times in an epoch, so one schedule suits any size."""
        return max(steps_in_pass, _FEWEST_STEPS)

    @classmethod
    def names(cls) -> list[str]:
        """All that a user may set."""
        return ["preset", *(field.name for field in dataclasses.fields(cls))]


@dataclass(frozen=True, kw_only=True, config=FINITE)
class WordConfig(TrainingConfig):
    """For a model that reads parsed words through their vectors."""

    spacy_model: str = Field("en_core_web_lg", description="The spaCy model that parses.")
    vectors: Path | None = Field(
        None, description="A word2vec or GloVe file to use in place of spaCy's vectors."
    )


def with_default(name: str, default: object) -> Any:
    """A shared setting with a model's own default."""
    field = vars(TrainingConfig)["__pydantic_fields__"][name]
    return Field(default, description=field.description, **bounds(field))


def bounds(field: Any) -> dict[str, Any]:
    """The limits of a setting, under the names `ge`, `gt`, `le` and `lt`."""
    return {
        name: value for bound in field.metadata for name, value in dataclasses.asdict(bound).items()
    }


def configure[Config: TrainingConfig](
    config: type[Config], presets: Mapping[str, Mapping[str, Any]], chosen: Mapping[str, Any]
) -> Config:
    """The defaults, overruled by the chosen `preset`, overruled by the other choices."""
    names = config.names()
    values = {name.strip().lower(): value for name, value in chosen.items()}
    preset = str(values.pop("preset", "default")).lower()
    if preset not in (known := ["default", *presets]):
        raise unknown("preset", preset, known)
    for name in values:
        if name not in names:
            raise unknown("setting", name, names)
    values = {**presets.get(preset, {}), **values}
    try:
        made = config(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        if isinstance(own := fault.get("ctx", {}).get("error"), RelationError):
            raise own from None  # From a config's own check, which pydantic wraps.
        raise RelationError(
            f"The setting {fault['loc'][0]} cannot be {excerpt(fault['input'])}. "
            f"{fault['msg'].replace('Input should', 'It should')}."
        ) from None
    object.__setattr__(made, "chosen", frozenset(values))
    return made
