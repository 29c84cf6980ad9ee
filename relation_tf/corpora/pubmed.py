"""PubMed's XML, read an article at a time."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from relation_tf.corpora.files import File, Placed
from relation_tf.documents import Document
from relation_tf.errors import RelationError
from relation_tf.sentences import joined


def recognises(file: File) -> bool:
    opening = re.match(r"\s*<(\?xml|!DOCTYPE Pubmed|PubmedArticle)", "".join(file.opening))
    return file.suffix == ".xml" or opening is not None


def read(file: File) -> Placed[Document]:
    """An article's text is its title and each part of its abstract."""
    with file.opened() as stream:
        try:
            events = iterparse(stream, ("start", "end"))
            _, root = next(events)
            if not root.tag.startswith(("Pubmed", "MedlineCitation")):
                raise RelationError("it is not PubMed's XML. Save its documents as text.")
            for event, element in events:
                if event == "end" and element.tag in ("MedlineCitation", "BookDocument"):
                    yield "", _article(element)
                    root.clear()
        except (ParseError, DefusedXmlException) as error:
            raise RelationError(f"not valid XML ({error}). Download it again.") from None


def _article(citation: Element) -> Document:
    parts = [*citation.iterfind(".//ArticleTitle"), *citation.iterfind(".//Abstract/AbstractText")]
    text = joined(["".join(part.itertext()) for part in parts])
    return Document(text, id=(citation.findtext("PMID") or "").strip())
