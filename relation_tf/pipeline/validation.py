"""The faults of data that stop a pipeline."""

from collections.abc import Sequence

from relation_tf.errors import RelationError, excerpt
from relation_tf.examples import Example, text_hash

_MOST_CUT = 0.25
"""The share of the spans that may start or end inside a word."""
_FEWEST_CUT = 4


def check_offsets(examples: Sequence[Example]) -> None:
    """The readers refuse offsets outside the text. Shifted ones show by cutting words."""
    parts = [
        (position, part)
        for position, each in enumerate(examples)
        for part in (*each.head.ranges, *each.tail.ranges)
    ]
    cut = [(at, part) for at, part in parts if any(_cuts(examples[at].text, end) for end in part)]
    if len(cut) >= max(_FEWEST_CUT, _MOST_CUT * len(parts)):
        position, (start, end) = cut[0]
        raise RelationError(
            f"{len(cut)} of {len(parts)} spans have offsets inside a word, such as "
            f"{excerpt(examples[position].text[start:end])} in {_named(examples, position)}. Count "
            "code points from 0, with end exclusive. If they are right, set whole_words = false."
        )


def check_apart(test: Sequence[Example], others: Sequence[Example], name: str) -> None:
    """A text or a document on both sides would flatter the model."""
    texts = {text_hash(each.text) for each in others}
    documents = {each.document for each in others} - {None}
    overlaps = {
        "text": [at for at, each in enumerate(test) if text_hash(each.text) in texts],
        "document": [at for at, each in enumerate(test) if each.document in documents],
    }
    for shared, positions in overlaps.items():
        if positions:
            renamed = ", or rename documents that only share a name" * (shared == "document")
            raise RelationError(
                f"it overlaps {name}: {len(positions)} of its {len(test)} examples have a {shared} "
                f"from there, first {_named(test, positions[0])}. Remove them from one side"
                f"{renamed}."
            )


def _cuts(text: str, offset: int) -> bool:
    """In scripts with letter case, which all separate their words."""
    around = text[max(offset - 1, 0) : offset + 1]
    return len(around) == 2 and all(each.islower() or each.isupper() for each in around)


def _named(examples: Sequence[Example], position: int) -> str:
    identifier = examples[position].id
    return f"example {position + 1}" + (f" (id {excerpt(identifier)})" if identifier else "")
