"""Finds a pretrained encoder, in a folder or on the Hugging Face Hub, and reads its tokenizer."""

import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from relation_tf.errors import RelationError, excerpt, located
from relation_tf.features.pieces import Cutter

logger = logging.getLogger(__name__)

_FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")
_DESCRIPTION = ["config.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt"]
_WEIGHTS = "model.safetensors"
_SAVE_AGAIN = "Save it with save_pretrained in the transformers library, and name that folder."


@dataclass(frozen=True)
class Encoder:
    folder: Path
    config: Mapping[str, Any]

    @property
    def weights(self) -> Path:
        return self.folder / _WEIGHTS

    @property
    def width(self) -> int:
        return int(self.config.get("hidden_size", self.config.get("dim", 768)))

    @property
    def depth(self) -> int:
        return int(self.config.get("num_hidden_layers", self.config.get("n_layers", 12)))

    @property
    def positions(self) -> int:
        """The most pieces that it reads. RoBERTa's first two positions are for padding."""
        unused = 2 * str(self.config["model_type"]).endswith("roberta")
        return int(self.config.get("max_position_embeddings", 512)) - unused

    def cutter(self) -> Cutter:
        try:
            return Cutter(_tokenizer(self.folder))
        except Exception as error:  # The tokenizers library raises plain exceptions.
            cause = f"the tokenizer cannot be read ({excerpt(str(error))})"
            raise RelationError(f"{self.folder}: {cause}. {_SAVE_AGAIN}") from None


def find(name: str | Path) -> Encoder:
    """A folder, or a name on the Hub with an optional `@revision`."""
    with located(f"The encoder {excerpt(str(name))}"):
        folder = name if isinstance(name, Path) else _fetched(name)
        return Encoder(folder, _checked_config(folder))


def _checked_config(folder: Path) -> dict[str, Any]:
    config = _config(folder)
    if not (folder / _WEIGHTS).is_file():
        raise RelationError(
            f"it has no {_WEIGHTS}, and other weight files can run code. {_SAVE_AGAIN}"
        )
    if not any((folder / file).is_file() for file in ("tokenizer.json", "vocab.txt")):
        raise RelationError(f"it has no tokenizer.json or vocab.txt. {_SAVE_AGAIN}")
    return config


def _tokenizer(folder: Path) -> str:
    """As the JSON of the tokenizers library."""
    if (folder / "tokenizer.json").is_file():
        return (folder / "tokenizer.json").read_text("utf-8")
    # Older BERT models, many biomedical ones among them, have only a list of pieces.
    settings = folder / "tokenizer_config.json"
    chosen = json.loads(settings.read_bytes()) if settings.is_file() else {}
    pieces = (folder / "vocab.txt").read_text("utf-8").split("\n")
    vocabulary = {piece: number for number, piece in enumerate(pieces) if piece}
    lowercase = chosen.get("do_lower_case", "The" not in vocabulary)
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    opening, closing = ({"ids": [vocabulary[name]]} for name in ("[CLS]", "[SEP]"))
    tokenizer.post_processor = processors.TemplateProcessing([opening, {"seq": "A"}, closing])
    return tokenizer.to_str()


def _config(folder: Path) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / "config.json").read_bytes()))
    except OSError, ValueError, TypeError:
        if any(folder.glob("saved_model.pb")) or any(folder.glob("*/saved_model.pb")):
            raise RelationError(
                "it is a trained model. Name a pretrained encoder, or give this folder to distill "
                "as --teacher."
            ) from None
        raise RelationError(f"it has no readable config.json. {_SAVE_AGAIN}") from None
    if config.get("model_type") not in _FAMILIES:
        raise RelationError(
            f"its model_type is {excerpt(config.get('model_type'))}. Choose an encoder of one of "
            f"these families: {', '.join(_FAMILIES)}."
        )
    usual = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
    for key, value in usual.items():
        if not str(config.get(key, value)).startswith(value):
            raise RelationError(
                f"its {key} is {excerpt(config[key])}. Choose an encoder with {value}."
            )
    return config


@cache
def _fetched(name: str) -> Path:
    """The Hub's cache answers first, so that a second run needs no network."""
    if name.startswith(("/", ".", "~")):
        raise RelationError("there is no such folder. Check the path.")
    from huggingface_hub import snapshot_download

    repository, _, revision = name.removeprefix("hf://").partition("@")

    def snapshot(files: list[str], cached: bool = False) -> Path:
        return Path(
            snapshot_download(
                repository, revision=revision or None, allow_patterns=files, local_files_only=cached
            )
        )

    with suppress(OSError, ValueError):
        _checked_config(folder := snapshot([*_DESCRIPTION, _WEIGHTS], cached=True))
        return folder
    try:
        _config(snapshot(_DESCRIPTION))  # Before a large download that would be of no use.
        logger.info("Fetching %s", name)
        return snapshot([*_DESCRIPTION, _WEIGHTS])
    except RelationError:
        raise
    except Exception as error:  # The Hub's client passes on those of its HTTP library, too.
        raise RelationError(
            f"it is no folder here, and cannot be fetched from the Hugging Face Hub "
            f"({type(error).__name__}). Check the name, which is like FacebookAI/roberta-base, and "
            "the network, or copy the encoder from another machine and name its folder."
        ) from None
