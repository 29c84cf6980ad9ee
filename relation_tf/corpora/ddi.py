"""The XML of the DDI corpus: documents of sentences, each with its entities and their pairs."""

import logging
import re
from collections.abc import Mapping
from itertools import pairwise

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.xml import Element, opens_with, parse_xml
from relation_tf.documents import Document
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Span

logger = logging.getLogger(__name__)

_NEGATIVE, _UNSPECIFIED = "none", "int"
_OPENING = re.compile(r"<(document|sentence)[\s>]", re.IGNORECASE)
_RANGE = re.compile(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*")


def recognises(file: File) -> bool:
    return opens_with(file, _OPENING)


def read(file: File) -> Placed[Example | Document]:
    """A sentence with no pair still shows the tagger what a mention is."""
    document, text = None, ""
    entities: dict[str, Span] = {}
    elements = parse_xml(file.text()).elements
    for element, following in pairwise([*elements, None]):
        assert element is not None
        with located(place := f"line {element.line}"):
            if element.name == "document":
                document = element.attributes.get("id")
            elif element.name == "sentence":
                text, entities = element.required("text"), {}
            elif element.name == "entity":
                entities[element.required("id")] = _span(element, text)
            elif element.name == "pair":
                head, tail = (_entity(element.required(end), entities) for end in ("e1", "e2"))
                identifier = element.attributes.get("id")
                yield place, Example(text, head, tail, _label(element), identifier, document)
        is_last = following is None or following.name in ("sentence", "document")
        if is_last and element.name in ("sentence", "entity") and text.strip():
            yield place, Document(text, [*entities.values()], id=document, is_paired=True)


def _span(entity: Element, text: str) -> Span:
    offsets = entity.required("charOffset")
    ranges = [_RANGE.fullmatch(part) for part in offsets.split(";")]
    parts = tuple(sorted((int(match[1]), int(match[2]) + 1) for match in ranges if match))
    if len(parts) != len(ranges):
        raise RelationError(f"charOffset is {excerpt(offsets)}. Write it as 0-6, or 0-6;12-15.")
    span = Span.over(parts, type=entity.attributes.get("type") or None)
    # The corpus itself gives the text of some discontinuous mentions loosely.
    mention, stated = span.mention(text), entity.attributes.get("text")
    if span.hull[1] > len(text) or (
        stated and not span.parts and stated.split() != mention.split()
    ):
        raise RelationError(
            f"charOffset {offsets} selects {excerpt(mention)}, not the entity {excerpt(stated)}. "
            "Count characters from 0, and include the last one."
        )
    return span


def _entity(identifier: str, entities: Mapping[str, Span]) -> Span:
    if identifier not in entities:
        raise RelationError(
            f"the sentence has no entity {excerpt(identifier)} before this pair. Add it."
        )
    return entities[identifier]


def _label(pair: Element) -> str | None:
    interacts = pair.attributes.get("ddi", "").strip().lower()
    kind = pair.attributes.get("type", "").strip().lower()
    if interacts not in ("true", "false", ""):
        raise RelationError(f"ddi is {excerpt(interacts)}. Write true or false.")
    if interacts == "true" and not kind:
        logger.warning(
            "The interaction %s has no type. It is read as %r, DDI's type for one with no details.",
            *(excerpt(pair.attributes.get("id", pair.line)), _UNSPECIFIED),
        )
        return _UNSPECIFIED
    return _NEGATIVE if interacts == "false" else kind or None
