"""Finds a spaCy model by name, fetching it if need be, and loads it once."""

import importlib.metadata
import importlib.util
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from relation_tf.errors import RelationError, excerpt
from relation_tf.features import conda
from relation_tf.storage import cache_folder

if TYPE_CHECKING:
    from spacy.language import Language

FETCHED_VERSION = "3.8.0"

_UNUSED_COMPONENTS = ("ner", "senter", "attribute_ruler")
_NOT_FOR_ENTITIES = ("tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer")


@dataclass(frozen=True)
class SpacyModel:
    name: str
    version: str
    folder: Path


def find(name: str, version: str | None = None) -> SpacyModel:
    """The model in `$RELATION_TF_SPACY`, else the installed package, else the cached download."""
    if not re.fullmatch(r"[a-z]{2,3}_\w+", name):
        raise RelationError(
            f"{excerpt(name)} is not the name of a spaCy model, such as en_core_web_lg. For a "
            "model in a folder, set RELATION_TF_SPACY=FOLDER and give the model's name."
        )
    cached = cache_folder() / "spacy" / f"{name}-{FETCHED_VERSION}"
    present = [model for model in map(_describe, _folders(name, cached)) if model.name == name]
    for model in present:
        if version in (None, model.version):
            return model
    remedy = "install that spaCy model, or put it in a folder and set RELATION_TF_SPACY=FOLDER."
    if version not in (None, FETCHED_VERSION):
        found = ", ".join(model.version for model in present) or "none"
        raise RelationError(
            f"The bundle needs the spaCy model {name} {excerpt(version)}, and this machine has "
            f"{found}. Another version would change its answers. Train again, or {remedy}"
        )
    inside = f"site-packages/{name}/{cached.name}/"
    conda.fetch(f"spacy-model-{name} =={FETCHED_VERSION}", inside, cached, remedy)
    return _describe(cached)


@lru_cache(maxsize=3)
def load(model: SpacyModel, for_entities: bool = False) -> Language:
    import spacy
    from thinc.api import use_ops

    unused = _NOT_FOR_ENTITIES if for_entities else _UNUSED_COMPONENTS
    try:
        with use_ops("numpy", use_blis=False):  # NumPy's products use every core, BLIS's one.
            nlp = spacy.load(model.folder, exclude=unused)
    except ImportError as error:
        raise RelationError(
            f"The spaCy model {model.name} needs another package: {error}"
        ) from None
    except (OSError, ValueError, EOFError) as error:
        raise RelationError(
            f"Cannot load the spaCy model in {model.folder} ({excerpt(str(error))}). "
            "Remove that folder, or install the model again."
        ) from None
    if not nlp.has_pipe(needed := "ner" if for_entities else "parser"):
        raise RelationError(f"The spaCy model {model.name} has no {needed}. Choose one that has.")
    if nlp.has_pipe("lemmatizer"):
        nlp.disable_pipe("lemmatizer")  # `verb_lemma` calls it, for the few words that need it.
    return nlp


@lru_cache(maxsize=2**14)
def verb_lemma(model: SpacyModel, verb: str) -> str:
    """A verb's base form, if the model finds lemmas by rule; else the verb as it is."""
    from spacy.tokens import Doc

    nlp = load(model)
    lemmatizer = dict(nlp.components).get("lemmatizer")
    if lemmatizer is None or getattr(lemmatizer, "mode", None) != "rule":
        return verb
    with nlp.memory_zone():
        return str(lemmatizer(Doc(nlp.vocab, words=[verb], pos=["VERB"]))[0].lemma_)


def _folders(name: str, cached: Path) -> Iterator[Path]:
    if chosen := os.environ.get("RELATION_TF_SPACY"):
        yield Path(chosen)
    # Located, never imported: the name may come from a bundle, which must not choose code to run.
    if importlib.metadata.entry_points(group="spacy_models", name=name):
        package = importlib.util.find_spec(name)
        if package and package.origin:
            yield from (meta.parent for meta in Path(package.origin).parent.glob("*/meta.json"))
    if cached.exists():
        yield cached


def _describe(folder: Path) -> SpacyModel:
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        return SpacyModel(f"{meta['lang']}_{meta['name']}", meta["version"], folder)
    except OSError, ValueError, KeyError:
        raise RelationError(
            f"{folder} is not a spaCy model: it has no readable meta.json. Remove it, or point "
            "RELATION_TF_SPACY at the folder that holds meta.json and config.cfg."
        ) from None
