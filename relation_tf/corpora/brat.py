"""brat's standoff files: `NAME.txt` holds a text, and `NAME.ann` what was marked in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from typing import Any

from relation_tf.corpora.files import Entry, File, Placed
from relation_tf.corpora.json_records import read_each
from relation_tf.corpora.memo import MEMO_KEY
from relation_tf.corpora.offsets import USUAL, Claim, Counting, spans_of
from relation_tf.documents import Document, Link, Status, mention_named
from relation_tf.errors import RelationError, excerpt, located

MEMO = ".pairs"
SUFFIXES = (".ann", ".txt", MEMO)

_COUNTINGS = (*USUAL, Counting(start=1))  # brat counts a byte order mark.
_MOST_EQUIVALENTS = 100
_OPENING = re.compile(r"T\d+\s+\S+ \d+ \d+")
_RANGES = r"\d+ +\d+(?: *; *\d+ +\d+)*"
_FORMS = {
    "T": (rf"(\S+) +({_RANGES})(?:[\t ]+(.*))?", "T1<TAB>Drug 0 7<TAB>Aspirin"),
    "R": (r"(\S+) +(\S+):(\S+) +(\S+):(\S+)(?:\t.*)?", "R1<TAB>inhibits Arg1:T1 Arg2:T2"),
    "E": (r"(\S+):(\S+)((?: +\S+:\S+)*) *(?:\t.*)?", "E1<TAB>Binding:T3 Theme:T1"),
    "*": (r"(\S+)((?: +\S+){2,}) *(?:\t.*)?", "*<TAB>Equiv T1 T2"),
    "A": (r"(\S+) +(\S+)(?: +([^\t]+))?(?:\t.*)?", "A1<TAB>Negation E1"),
    "N": (r"\S+ +(\S+) +(\S+)(?:\s.*)?", "N1<TAB>Reference T1 MeSH:D001241<TAB>aspirin"),
    "#": (r"\S+ +(\S+)(?:\s+(.*))?", "#1<TAB>AnnotatorNotes T1<TAB>a note"),
}
_LINE = re.compile(r"(\*|[TREAMN#]\w*\d\S*)\s+(.*)")
_NEGATION = re.compile(r"negat(ion|ed)|neg", re.IGNORECASE)
_DENIALS = {"false", "no", "0", "none", "notnegated", "affirmed", "positive"}


@dataclass(frozen=True)
class _Line:
    place: str
    id: str
    parts: Sequence[str]


def recognises(file: File) -> bool:
    return _OPENING.match(file.opening[0]) is not None


def is_annotations(entry: Entry) -> bool:
    return entry.suffix.lower() == ".ann"


def beside[Kind: Entry](entry: Kind, suffix: str) -> Kind | None:
    """The file of the same name with another suffix."""
    folder: Any = entry.parent
    siblings = (folder / (entry.stem + each) for each in (suffix, suffix.upper()))
    return next((each for each in siblings if each.is_file()), None)


def read(file: File) -> Placed[Document]:
    text_file, memo_file = beside(file.path, ".txt"), beside(file.path, MEMO)
    if text_file is None or file.path.suffix.lower() == ".txt":
        raise RelationError(
            "brat keeps a text in NAME.txt and its annotations in NAME.ann. Put both in a folder."
        )
    with located(text_file.name):
        text = File(text_file.name, text_file).text()
    lines = _lines(file)
    details = _details(lines)
    claims = [
        Claim(
            f"{line.place}, {line.id}",
            re.findall(r"(\d+) +(\d+)", line.parts[1]),
            line.parts[2],
            {"type": line.parts[0], "id": details[line.id].pop("id", None)}
            | {"extra": details[line.id]},
        )
        for line in lines["T"]
    ]
    mentions = spans_of(text, claims, _COUNTINGS)
    positions = {line.id: at for at, line in enumerate(lines["T"])}
    for event in lines["E"]:  # An event stands at its trigger.
        positions[event.id] = _position(positions, event, event.parts[1])
    links = [*_links(lines, positions, details)]
    status: Status = "annotated" if mentions else "never annotated"
    document = Document(text, mentions, links, file.path.stem, status, [*_implied(links)])
    if memo_file:
        with located(memo_file.name):
            for _, memo in read_each(File(memo_file.name, memo_file), lambda record: record):
                document = replace(document, memo=memo.get(MEMO_KEY))
    yield "", document


def _lines(file: File) -> Mapping[str, list[_Line]]:
    """By their kind, which is the id's first character."""
    lines, seen = defaultdict(list), set()
    for number, raw in enumerate(file.lines(), start=1):
        if not (written := raw.strip()):
            continue
        with located(place := f"line {number}"):
            if not (line := _LINE.fullmatch(written)):
                raise RelationError(
                    f"{excerpt(written)} does not start with an id, such as T1, and a tab. Keep "
                    "each annotation on one line."
                )
            kind = "A" if written[0] == "M" else written[0]  # M is the older name.
            pattern, form = _FORMS[kind]
            if not (match := re.fullmatch(pattern, line[2])):
                raise RelationError(f"cannot read {excerpt(written)}. Write it as {form}")
            if kind in "TRE" and line[1] in seen:
                raise RelationError(f"the id {excerpt(line[1])} occurs twice. Renumber one.")
        seen.add(line[1])
        lines[kind].append(_Line(place, line[1], match.groups("")))
    return lines


def _details(lines: Mapping[str, list[_Line]]) -> Mapping[str, dict[str, Any]]:
    """The attributes, concept and note of each annotation."""
    details: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, target, value in (line.parts for line in lines["A"]):
        details[target].setdefault("attributes", {})[name] = value.strip() or True
    for target, concept in (line.parts for line in lines["N"]):
        details[target].setdefault("id", concept)
    for target, note in (line.parts for line in lines["#"]):
        details[target]["note"] = f"{details[target].get('note', '')} {note}".strip()
    return details


def _links(
    lines: Mapping[str, list[_Line]],
    positions: Mapping[str, int],
    details: Mapping[str, dict[str, Any]],
) -> Iterator[Link]:
    def link(line: _Line, head: str, tail: str, label: str) -> Link:
        extra = details[line.id]
        negated = any(
            _NEGATION.fullmatch(name) and str(value).lower().replace("_", "") not in _DENIALS
            for name, value in extra.get("attributes", {}).items()
        )
        ends = _position(positions, line, head), _position(positions, line, tail)
        return Link(*ends, label, line.id == "*", negated, extra)

    for line in lines["R"]:
        label, role, first, other_role, second = line.parts
        if (role.lower(), other_role.lower()) == ("arg2", "arg1"):
            yield link(line, second, first, label)
        else:
            yield replace(link(line, first, second, label), roles=(role, other_role))
    for line in lines["E"]:
        for role, _, argument in (each.rpartition(":") for each in line.parts[2].split()):
            # brat numbers a role that recurs, as in Theme2. Arg1 and Arg2 are two roles.
            recurs = f" {role.rstrip('0123456789')}:" in line.parts[2]
            yield link(line, line.id, argument, role.rstrip("0123456789") if recurs else role)
    for line in lines["*"]:
        if len(members := line.parts[1].split()) > _MOST_EQUIVALENTS:
            raise RelationError(
                f"{line.place}: it joins more than {_MOST_EQUIVALENTS} mentions. Split it."
            )
        yield from (link(line, *pair, line.parts[0]) for pair in combinations(members, 2))


def _position(positions: Mapping[str, int], line: _Line, identifier: str) -> int:
    with located(line.place):
        return mention_named(positions, identifier)


def _implied(links: Sequence[Link]) -> Iterator[tuple[int, int]]:
    """Annotators draw a relation to one of the mentions that Equiv joins, and mean them all."""
    same = defaultdict(set)
    for link in links:
        if link.symmetric:
            for one, other in permutations((link.head, link.tail)):
                same[one].add(other)
    for link in links:
        if not link.symmetric:
            for pair in product({link.head, *same[link.head]}, {link.tail, *same[link.tail]}):
                if pair != (link.head, link.tail):
                    yield pair
