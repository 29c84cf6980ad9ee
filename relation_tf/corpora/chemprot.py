"""ChemProt as SciBERT gives it: JSON Lines whose text marks `<< one >>` and `[[ the other ]]`."""

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record, read_each
from relation_tf.errors import RelationError
from relation_tf.examples import Example

_MARKS = {"head": ("<< ", " >>"), "tail": ("[[ ", " ]]")}


def recognises(record: Record) -> bool:
    text = record.get("text")
    marks = [("<< ",), ("[[ ",), ("<<", "[[")]
    return isinstance(text, str) and any(all(part in text for part in each) for each in marks)


def read(file: File) -> Placed[Example]:
    return read_each(file, lambda record: Example.from_record(_native(record)))


def _native(record: Record) -> dict[str, object]:
    marked = record.text("text")
    rest = {key: value for key, value in record.raw.items() if key.strip().lower() != "text"}
    cuts = []  # (position, length, span, which of its offsets)
    for role, (opening, closing) in _MARKS.items():
        # Texts rank potencies with " >> ", so only the first after the opening closes a span.
        start = marked.find(opening)
        end = marked.find(closing, start + len(opening))
        if start < 0 or end < 0:
            raise RelationError(
                f"the text must mark one mention as {opening}this{closing}, with the spaces."
            )
        if marked.count(opening) > 1:
            raise RelationError(
                f"the text holds {opening!r} twice. Where it is no marker, remove its space."
            )
        cuts += [(start, len(opening), role, "start"), (end, len(closing), role, "end")]
    text, done = "", 0
    spans: dict[str, dict[str, int]] = {role: {} for role in _MARKS}
    for position, length, role, edge in sorted(cuts):
        text += marked[done:position]
        spans[role][edge], done = len(text), position + length
    return {**rest, "text": text + marked[done:], **spans}
