"""The JSON of TACRED, OpenNRE and FewRel, which give a text as tokens. Spaces join them."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record, read_each
from relation_tf.corpora.offsets import CODE_POINTS, USUAL, Claim, spans_of
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example
from relation_tf.values import whole_number

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
"""The Penn Treebank's names, which no encoder knows."""

_Place = Callable[[Any, Any], tuple[int, int]]
"""From the first token and the last, as a file counts, to offsets in the text."""


def recognises_tacred(record: Record) -> bool:
    return record.has("subj_start") and record.has("token", "tokens")


def recognises_opennre(record: Record) -> bool:
    return isinstance(record.get("h"), dict)


def recognises_fewrel(record: Record) -> bool:
    return isinstance(record.get("h"), list)


def read_tacred(file: File) -> Placed[Example]:
    def example(record: Record) -> Example:
        text, place = _joined(record, inclusive=True)
        claims = []
        for side in ("subj", "obj"):
            with located(side):
                ranges = [place(record.get(f"{side}_start"), record.get(f"{side}_end"))]
            claims.append(Claim(side, ranges, details={"type": record.name(f"{side}_type")}))
        return _example(record, text, claims)

    return read_each(file, example)


def read_opennre(file: File) -> Placed[Example]:
    def example(record: Record) -> Example:
        text, place = (record.text("text"), None) if record.has("text") else _joined(record)
        claims = []
        for side in ("h", "t"):
            entity = record.record(side)
            with located(side):
                if len(edges := entity.values("pos")) != 2:
                    raise RelationError(f"pos is {excerpt(edges)}. Give [start, end].")
                ranges = [place(*edges) if place else (edges[0], edges[1])]
                details = {key: entity.name(key) for key in ("type", "id")}
                name = entity.name("name")
            claims.append(Claim(side, ranges, _bracketed(name) if place else name, details))
        return _example(record, text, claims)

    return read_each(file, example)


def read_fewrel(file: File) -> Placed[Example]:
    """An entity lists each of its mentions. As in FewRel's own code, the first is taken."""

    def example(record: Record) -> Example:
        text, place = _joined(record, inclusive=True)
        claims = []
        for side in ("h", "t"):
            with located(side):
                match record.get(side):
                    case [str(name), concept, [[first, *rest], *_]]:
                        ranges = [place(first, [first, *rest][-1])]
                    case other:
                        raise RelationError(f"{excerpt(other)} is not [name, id, [[tokens]]].")
            details = {"id": Record({"id": concept}).name("id")}
            claims.append(Claim(side, ranges, _bracketed(name), details))
        return _example(record, text, claims)

    return read_each(file, example)


def _example(record: Record, text: str, claims: Sequence[Claim]) -> Example:
    head, tail = spans_of(text, claims, USUAL if record.has("text") else [CODE_POINTS])
    label, identifier, document = map(record.name, ("relation", "id", "docid"))
    return Example(text, head, tail, label, identifier, document)


def _bracketed(name: str | None) -> str | None:
    return name and " ".join(_BRACKETS.get(word.upper(), word) for word in name.split())


def _joined(record: Record, inclusive: bool = False) -> tuple[str, _Place]:
    key = "tokens" if record.has("tokens") else "token"
    written = record.required(key, list, "a list of words")
    if not all(isinstance(each, str) for each in written):
        raise RelationError(f"{key} holds something other than words. Give a list of strings.")
    tokens = [_BRACKETS.get(each.upper()) or each for each in written]
    starts = [*accumulate((len(each) + 1 for each in tokens), initial=0)]

    def place(first: Any, last: Any) -> tuple[int, int]:
        start, stop = whole_number(first), whole_number(last)
        if start is None or stop is None or not start < stop + inclusive <= len(tokens):
            raise RelationError(
                f"the tokens from {excerpt(first)} to {excerpt(last)} are not among the "
                f"{len(tokens)}. Count from 0, with the end {'in' if inclusive else 'ex'}clusive."
            )
        return starts[start], starts[stop + inclusive] - 1

    return " ".join(tokens), place
