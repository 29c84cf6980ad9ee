"""What the columns of a table mean, by their headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from relation_tf.errors import RelationError, excerpt, listed, unknown

SIDES = ("head", "tail")
FIELD = "fields."
"""Sets apart a field whose name would mean something else as a heading."""

# Of each role, the plain names, and then those that count only in their absence.
_NAMES = {
    "text": ("text sentence sentencetext markedtext", "sent context passage abstract content"),
    "label": (
        "label relation relationtype relationlabel relationname relationship goldlabel",
        "rel predicate class category type gold",
    ),
    "id": ("id", "exampleid"),
    "document": ("document documentid doc docid", "pmid article"),
    "predicted": ("predicted", ""),
    "score": ("score", ""),
    "extra": ("extra", ""),
}
_ASPECTS = {
    "": ("", "text", "name", "mention", "entity", "word"),
    "_start": ("start", "begin", "offset", "startoffset", "startchar", "startindex", "startidx"),
    "_end": ("end", "endoffset", "endchar", "endindex", "endidx"),
    "_parts": ("parts", "offsets"),
    "_type": ("type", "entitytype", "label"),
    "_id": ("id",),
}
_NUMBERED = ("e", "ent", "entity", "arg", "argument", "mention", "term", "span", "")
_PAIRS = (
    *(SIDES, ("subject", "object"), ("subj", "obj"), ("h", "t")),
    *((f"{stem}1", f"{stem}2") for stem in _NUMBERED),
    *(("entitya", "entityb"), ("entityl", "entityr"), ("first", "second")),
)
_LOOSE_PAIRS = (("source", "target"), ("from", "to"))
ROLES = (*_NAMES, *(side + aspect for side, aspect in product(SIDES, _ASPECTS)))

_NO_HEADING = re.compile(r"[{}]|^.{200}", re.DOTALL)

_Meanings = dict[str, tuple[str, int]]
"""A heading's role, and its rank among the names of that role."""


@dataclass(frozen=True)
class Columns:
    roles: Mapping[str, int]
    fields: Mapping[str, int]
    """The other columns that have a heading."""
    headings: Sequence[str]

    @classmethod
    def of(cls, headings: Sequence[str], chosen: Mapping[str, str]) -> Columns:
        plain = [plain_heading(each) for each in headings]
        for role, name in chosen.items():
            if plain_heading(name) not in plain:
                raise RelationError(
                    f"there is no column {excerpt(name)}, which --columns names as {role}. "
                    f"Choose from {listed([*filter(None, headings)])}."
                )
        meanings, roles = _meanings(plain, chosen), dict[str, int]()
        ranked = sorted((meanings[name], at) for at, name in enumerate(plain) if name in meanings)
        for (role, rank), at in ranked:
            first = roles.setdefault(role, at)
            if first != at and meanings[plain[first]][1] == rank:
                raise RelationError(
                    f"the columns {excerpt(headings[first])} and {excerpt(headings[at])} may both "
                    f"be the {role}. Rename one, or choose with --columns {role}=NAME."
                )
        fields = {
            name.strip().removeprefix(FIELD): at
            for at, name in enumerate(headings)
            if at not in roles.values() and not re.fullmatch(r"\s*|Unnamed: \d+", name)
        }
        return cls(roles, fields, headings)

    def gives(self, side: str) -> bool:
        return any(side + aspect in self.roles for aspect in ("", "_start", "_parts"))


def likeness(headings: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many of the text, the label and the two spans a row of cells names."""
    plain = [plain_heading(each) for each in headings if not _NO_HEADING.search(each)]
    meanings = _meanings(plain, chosen)
    named = {meanings[name][0].partition("_")[0] for name in plain if name in meanings}
    return len(named & {"text", "label", *SIDES})


def field_heading(name: str) -> str:
    """The heading under which a field is read back as one."""
    reserved = {*_plain_meanings(), *(each for pair in _LOOSE_PAIRS + _PAIRS for each in pair)}
    reserved.update(each for pair in _LOOSE_PAIRS + _PAIRS for each in _side_meanings(pair, 0))
    is_plain = re.fullmatch(r"\w+", name) and plain_heading(name) not in reserved
    return name if is_plain else FIELD + name


def parse_columns(chosen: str | Mapping[str, str]) -> dict[str, str]:
    """Reads `text=Satz,head=Von`."""
    if isinstance(chosen, str):
        pairs = [each.partition("=") for each in re.split(r",(?=[^,=]+=)", chosen) if each.strip()]
        chosen = {role: name for role, _, name in pairs}
    columns = {role.strip().lower(): str(name).strip() for role, name in chosen.items()}
    for role, name in columns.items():
        if role not in ROLES:
            raise unknown("role in --columns:", role, ROLES)
        if not plain_heading(name):
            raise RelationError(f"--columns names no column for {role}. Write {role}=HEADING.")
    return columns


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _meanings(plain: Sequence[str], chosen: Mapping[str, str]) -> _Meanings:
    named = {role: plain_heading(name) for role, name in chosen.items()}
    own = [(named["head"], named["tail"])] if named.keys() >= set(SIDES) else []
    meanings = dict(_plain_meanings())
    for rank, pairs in ((1, _LOOSE_PAIRS), (0, (*_PAIRS, *own))):
        for pair in pairs:
            sides = _side_meanings(pair, rank)
            # A lone `source` or `subject` is about something else.
            if len({sides[name][0][:4] for name in plain if name in sides}) == 2:
                meanings.update(sides)
    return meanings | {name: (role, -1) for role, name in named.items()}


@lru_cache(maxsize=1)
def _plain_meanings() -> _Meanings:
    return {
        name: (role, rank)
        for role, ranks in _NAMES.items()
        for rank, names in enumerate(ranks)
        for name in names.split()
    }


@lru_cache(maxsize=64)
def _side_meanings(pair: tuple[str, str], rank: int) -> _Meanings:
    return {
        heading: (side + aspect, rank)
        for side, stem in zip(SIDES, pair, strict=True)
        for aspect, words in _ASPECTS.items()
        for word in words
        for heading in (stem + word, word + stem)
        if not heading.isdigit() and (len(stem) > 1 or stem.isdigit() or heading == stem + word)
    }
