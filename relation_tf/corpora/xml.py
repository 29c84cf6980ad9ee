"""XML as its text and a flat list of elements, each with its line. No entity is ever expanded."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from xml.parsers import expat

from relation_tf.errors import RelationError, excerpt


@dataclass(slots=True, eq=False)
class Element:
    """Its name and the keys of its attributes are in lower case. It covers `text[start:end]`."""

    line: int
    name: str
    attributes: Mapping[str, str]
    parent: Element | None
    start: int
    end: int

    def required(self, attribute: str) -> str:
        if attribute.lower() not in self.attributes:
            raise RelationError(f"the {self.name} has no {attribute}. Add that attribute.")
        return self.attributes[attribute.lower()]


@dataclass(frozen=True)
class Xml:
    text: str
    """All that stands between the tags."""
    elements: list[Element]
    """In the order in which they open."""


def parse_xml(content: str) -> Xml:
    """expat gives the elements' lines, which ElementTree does not, and fetches nothing."""
    elements: list[Element] = []
    unclosed: list[Element] = []
    text = io.StringIO(newline="")
    parser = expat.ParserCreate()
    body = content.lstrip()  # XML allows nothing before its declaration.
    skipped = content.count("\n", 0, len(content) - len(body))

    def opened(name: str, attributes: dict[str, str]) -> None:
        lowered = {key.lower(): value for key, value in attributes.items()}
        line = parser.CurrentLineNumber + skipped
        parent = unclosed[-1] if unclosed else None
        elements.append(Element(line, name.lower(), lowered, parent, text.tell(), text.tell()))
        unclosed.append(elements[-1])

    def closed(_: str) -> None:
        unclosed.pop().end = text.tell()

    def refuse(entity: str, *_: object) -> None:
        raise RelationError(
            f"line {parser.CurrentLineNumber + skipped}: the XML entity {excerpt(entity)} is not "
            "expanded. Write its text out instead."
        )

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = text.write
    # The second is for an entity that only an outside DTD declares, which expat would drop.
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise RelationError(
            f"line {error.lineno + skipped}: not valid XML ({expat.ErrorString(error.code)}). "
            "Correct it there, and write & as &amp; and < as &lt; in text. If the file was cut "
            "short, copy it again."
        ) from None
    return Xml(text.getvalue(), elements)
