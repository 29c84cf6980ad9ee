"""TimeML: a document with its events and times marked inline, and TLINKs between them."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.xml import Element, Xml, opens_with, parse_xml
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import DCT, Example, Span, text_hash
from relation_tf.sentences import sentence_end, sentence_start

logger = logging.getLogger(__name__)

_OPENING = re.compile(r"<(\w+:)?(TimeML[\s>]|TimeML$|(EVENT|TIMEX3)\s)", re.IGNORECASE)
_SECTIONS = ("text", "title", "dct")
_ID_OF = {"event": "eid", "timex3": "tid"}
_FIELDS = ("class", "tense", "aspect", "polarity", "modality", "pos", "value")
_ENDS = (
    ("eventInstanceID", "timeID", "eventID"),
    ("relatedToEventInstance", "relatedToTime", "relatedToEvent"),
)


@dataclass(frozen=True)
class _Mention:
    span: Span | None
    """In the whole text. None for an empty tag, which has no words to classify."""
    fields: Mapping[str, str]
    sentence: tuple[int, ...] = ()
    """Where its sentence starts and ends."""


_ById = Mapping[str, Sequence[_Mention]]
"""By the id of an event, an instance or a time. Real files repeat ids that no link names."""


def recognises(file: File) -> bool:
    return opens_with(file, _OPENING)


def read(file: File) -> Placed[Example]:
    annotated = Annotated.of(file)
    for link in annotated.xml.elements:
        if link.name == "tlink":
            with located(place := f"line {link.line}"):
                first, second = (_end(link, names) for names in _ENDS)
                label = link.attributes.get("reltype", "").strip() or None
                yield from ((place, each) for each in annotated.linked(first, second, label))


@dataclass(frozen=True)
class Annotated:
    document: str
    xml: Xml
    mentions: _ById

    @classmethod
    def of(cls, file: File) -> Annotated:
        xml = parse_xml(file.text(), (*_SECTIONS, "headline", "docid", "p", "s"))
        if later := [each for each in xml.elements if each.name == "timeml"][1:]:
            raise RelationError(
                f"line {later[0].line}: a second document begins. Save each in a file of its own."
            )
        names = (_content(xml, each) for each in xml.elements if each.name in ("docid", "docno"))
        return cls(next(names, "").strip() or text_hash(xml.text), xml, _mentions(xml))

    def linked(self, first: str, second: str, label: str | None) -> Iterator[Example]:
        """The example for a link, if it has one. Its text is the sentences from span to span."""
        head, tail = (_known(end, self.mentions, "TLINK") for end in (first, second))
        if head.span is None or tail.span is None:
            logger.warning(
                "Skipping the link from %s to %s in %s: one is an empty tag, with no words.",
                *map(excerpt, (first, second, self.document)),
            )
            return
        edges = (*head.sentence, *tail.sentence)
        start, end = min(edges, default=0), max(edges, default=0)
        fields = {
            f"{side}_{name}": value
            for side, mention in (("head", head), ("tail", tail))
            for name, value in mention.fields.items()
        }
        yield Example(
            self.xml.text[start:end],
            head.span.moved(-start),
            tail.span.moved(-start),
            label,
            f"{self.document}:{first}:{second}",
            self.document,
            fields,
        )


def _mentions(xml: Xml) -> _ById:
    mentions: dict[str, list[_Mention]] = defaultdict(list)
    inline: dict[str, list[_Mention]] = defaultdict(list)  # ISO-TimeML has no MAKEINSTANCE.
    # A sentence stays within its section, so that a header never opens the first one.
    sections: dict[Element, Element] = {}
    for element in xml.elements:
        above = None if element.name in _SECTIONS else element.parent
        sections[element] = sections[above] if above else element
        if element.name in _ID_OF:
            mention = _mention(xml, element, sections[element])
            with located(f"line {element.line}"):
                mentions[element.required(_ID_OF[element.name]).strip()].append(mention)
            if instance := element.attributes.get("eiid", "").strip():
                inline[instance].append(mention)
    for element in xml.elements:
        if element.name == "makeinstance":
            with located(f"line {element.line}"):
                event = _known(element.required("eventID").strip(), mentions, "MAKEINSTANCE")
                described = replace(event, fields={**event.fields, **_fields(element)})
                mentions[element.required("eiid").strip()].append(described)
    return {**inline, **mentions}


def _mention(xml: Xml, element: Element, section: Element) -> _Mention:
    function = element.attributes.get("functionindocument", "").upper()
    if section.name == "dct" or function == "CREATION_TIME":
        return _Mention(Span(type=DCT), _fields(element))
    words = _content(xml, element)
    if not words.strip():
        return _Mention(None, {})
    start = element.end - len(words.lstrip())
    end = start + len(words.strip())
    sentence = (
        max(section.start, sentence_start(xml.text, start)),
        min(section.end, sentence_end(xml.text, end)),
    )
    return _Mention(Span(start, end, element.name.upper()), _fields(element), sentence)


def _content(xml: Xml, element: Element) -> str:
    return xml.text[element.start : element.end]


def _fields(element: Element) -> dict[str, str]:
    return {name: element.attributes[name] for name in _FIELDS if name in element.attributes}


def _end(link: Element, names: Sequence[str]) -> str:
    for name in names:
        if identifier := link.attributes.get(name.lower(), "").strip():
            return identifier
    raise RelationError(f"the TLINK has no {names[0]} or {names[1]}. Add one.")


def _known(identifier: str, mentions: _ById, tag: str) -> _Mention:
    found = mentions.get(identifier, ())
    if not found:
        raise RelationError(
            f"the {tag} names {excerpt(identifier)}, but no event, instance or time has that id. "
            f"Correct the id, or remove the {tag}."
        )
    if len(found) > 1:
        raise RelationError(
            f"the {tag} names {excerpt(identifier)}, and {len(found)} tags have that id. "
            "Give each its own."
        )
    return found[0]
