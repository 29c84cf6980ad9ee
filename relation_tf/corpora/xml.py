"""XML as its text and a flat list of elements, each with its line. No entity is ever expanded."""

import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from xml.parsers import expat

from relation_tf.corpora.files import File
from relation_tf.errors import RelationError, excerpt

_REMEDIES = {
    expat.errors.XML_ERROR_INVALID_TOKEN: "In text, write & as &amp; and < as &lt;.",
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "Write an entity such as &nbsp; as its character.",
    expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "Save each document in a file of its own.",
}


@dataclass(slots=True, eq=False)
class Element:
    """It covers `text[start:end]`. Names are in lower case, and its own has no prefix."""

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


def opens_with(file: File, tag: re.Pattern[str]) -> bool:
    return any(line.lstrip().startswith("<") and tag.search(line.strip()) for line in file.opening)


def parse_xml(content: str, blocks: Collection[str] = ()) -> Xml:
    """expat gives the elements' lines, which ElementTree does not, and fetches nothing.

    Where only the tag of one of the `blocks` parts two words, the text gets a blank line.
    """
    elements: list[Element] = []
    unclosed: list[Element] = []
    text = io.StringIO(newline="")
    parser = expat.ParserCreate()
    body = content.lstrip()  # XML allows nothing before its declaration.
    skipped = content.count("\n", 0, len(content) - len(body))

    in_word = at_block = False

    def opened(name: str, attributes: dict[str, str]) -> None:
        nonlocal at_block
        name = name.rpartition(":")[2].lower()
        at_block |= name in blocks
        lowered = {key.lower(): value for key, value in attributes.items()}
        line = parser.CurrentLineNumber + skipped
        parent = unclosed[-1] if unclosed else None
        elements.append(Element(line, name, lowered, parent, text.tell(), text.tell()))
        unclosed.append(elements[-1])

    def closed(_: str) -> None:
        nonlocal at_block
        at_block |= unclosed[-1].name in blocks
        unclosed.pop().end = text.tell()

    def write(data: str) -> None:
        nonlocal in_word, at_block
        text.write("\n\n" * (at_block and in_word and not data[0].isspace()) + data)
        in_word, at_block = not data[-1].isspace(), False

    def refuse(entity: str, *_: object) -> None:
        raise RelationError(
            f"line {parser.CurrentLineNumber + skipped}: the XML entity {excerpt(entity)} is not "
            "expanded. Write its text out instead."
        )

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = write
    # The second is for an entity that only an outside DTD declares, which expat would drop.
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        remedy = _REMEDIES.get(cause, "Correct it there; if the file was cut short, copy it again.")
        raise RelationError(
            f"line {error.lineno + skipped}: not valid XML ({cause}). {remedy}"
        ) from None
    return Xml(text.getvalue(), elements)
