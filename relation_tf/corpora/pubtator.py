"""PubTator: a title, an abstract, mentions with concepts, and relations between those concepts.

A relation names no mention. It is given to each pair of its concepts' mentions that share a
sentence, or else to the nearest pair. Their other pairs are left undecided.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.offsets import Claim, spans_of
from relation_tf.documents import Document, Link, Status
from relation_tf.errors import RelationError, excerpt
from relation_tf.examples import Span
from relation_tf.reach import Distance
from relation_tf.sentences import joined

logger = logging.getLogger(__name__)

_PASSAGE = re.compile(r"([^|\s]+)\|([ta])\|(.*)", re.IGNORECASE | re.DOTALL)
_NO_CONCEPT = ("", "-", "-1")

_Lines = Sequence[tuple[int, str]]


def recognises(file: File) -> bool:
    return any(_PASSAGE.match(line) for line in file.opening)


def read(file: File) -> Placed[Document]:
    return ((place, document_of(lines)) for place, lines in articles(file))


def articles(file: File) -> Placed[_Lines]:
    lines = ((at, line.rstrip("\r\n")) for at, line in enumerate(file.lines(), 1) if line.strip())
    started = False
    for _, group in groupby(lines, key=_identifier):
        own = list(group)
        if started := started or _PASSAGE.match(own[0][1]) is not None:  # Below any title.
            yield f"line {own[0][0]}", own


def _identifier(line: tuple[int, str]) -> str:
    return re.split(r"[|\s]", line[1], maxsplit=1)[0]


def document_of(lines: _Lines) -> Document:
    identifier = _identifier(lines[0])
    passages, claims, relations = [], [], []
    for number, line in lines:
        cells = [cell.strip() for cell in line.split("\t")]
        if passage := _PASSAGE.match(line):
            passages.append(passage[3])
        elif passages and len(cells) >= 5 and cells[1].isdigit():
            concept = cells[5] if len(cells) > 5 and cells[5] not in _NO_CONCEPT else None
            details = {"type": cells[4] or None, "id": concept}
            claims.append(Claim(f"line {number}", [(cells[1], cells[2])], cells[3], details))
        elif passages and len(cells) >= 4 and all(cells[1:4]) and not cells[1].isdigit():
            relations.append((number, cells[1], cells[2], cells[3]))
        else:
            raise RelationError(
                f"line {number}: cannot read {excerpt(line)}. After ID|t|title and ID|a|abstract, "
                "give mentions and relations with that ID, and tabs between their columns."
            )
    text, mentions = joined(passages), spans_of("\n".join(passages), claims)
    links, undecided = [], []
    for number, label, pairs in _mention_pairs(relations, mentions):
        apart = {pair: Distance.between(text, *(mentions[at] for at in pair)) for pair in pairs}
        if not apart:
            logger.warning(
                "Leaving out the relation on line %d of %s: a concept of it has no mention.",
                *(number, excerpt(identifier)),
            )
            continue
        together = [pair for pair in pairs if not apart[pair].sentences]
        links += [Link(*pair, label) for pair in together or [min(pairs, key=apart.__getitem__)]]
        undecided += pairs
    status: Status = "annotated" if mentions else "never annotated"
    return Document(text, mentions, links, identifier, status, undecided)


def _mention_pairs(
    relations: Sequence[tuple[int, str, str, str]], mentions: Sequence[Span]
) -> Iterator[tuple[int, str, list[tuple[int, int]]]]:
    of_concept = defaultdict(list)
    for at, span in enumerate(mentions):
        # A composite mention, such as "renal and hepatic failure", has several concepts.
        for concept in {span.id or "", *re.split(r"[|,;]", span.id or "")}:
            of_concept[concept.removeprefix("MESH:")].append(at)
    for number, label, *concepts in relations:
        heads, tails = (of_concept[each.removeprefix("MESH:")] for each in concepts)
        yield number, label, [pair for pair in product(heads, tails) if pair[0] != pair[1]]
