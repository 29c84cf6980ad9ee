"""The checks of `inspect`, which every command that trains runs first."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from relation_tf import labels
from relation_tf.errors import RelationError, counted, excerpt, listed
from relation_tf.examples import Example, text_hash
from relation_tf.sentences import cuts_a_word

logger = logging.getLogger(__name__)

_FEW = 10
_MOST_CUT, _FEWEST_CUT = 0.25, 4
"""The share, and the number, of spans with an edge inside a word that point to shifted offsets."""


@dataclass(frozen=True)
class Problem:
    """An error stops training, a warning is printed before it, and only `inspect` shows a note."""

    kind: str
    severity: Literal["error", "warning", "note"]
    examples: int
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


def problems_of(data: Sequence[Example], dev: Sequence[Example]) -> Iterator[Problem]:
    yield from _unlabelled([*data, *dev])
    yield from _spellings(data)
    yield from _repeats(data)
    yield from _rare_labels(data)
    yield from shifted_offsets(data)
    if dev:
        yield from _repeats(dev)
        yield from _new_labels(data, dev)
        yield from overlap(dev, data, "the training data")


def enforce(data: Sequence[Example], dev: Sequence[Example]) -> None:
    problems = [*problems_of(data, dev)]
    if errors := [str(each) for each in problems if each.severity == "error"]:
        raise RelationError("\n".join(errors))
    for problem in problems:
        logger.warning("%s", problem)


def shifted_offsets(examples: Sequence[Example]) -> Iterator[Problem]:
    """The readers refuse offsets outside the text. Shifted ones show by cutting words."""
    parts = [
        (at, p) for at, each in enumerate(examples) for p in each.head.ranges + each.tail.ranges
    ]
    cut = [(at, p) for at, p in parts if any(cuts_a_word(examples[at].text, end) for end in p)]
    if len(cut) >= max(_FEWEST_CUT, _MOST_CUT * len(parts)):
        at, (start, end) = cut[0]
        yield Problem(
            "offsets",
            "warning",
            len({at for at, _ in cut}),
            f"{len(cut):,} of {len(parts):,} spans have offsets inside a word, such as "
            f"{excerpt(examples[at].text[start:end])} in {examples[at].named(at)}.",
            "Count code points from 0, with end exclusive.",
        )


def overlap(held: Sequence[Example], others: Sequence[Example], name: str) -> Iterator[Problem]:
    """A text or a document on both sides flatters the model."""
    texts = {text_hash(text) for text in {each.text for each in others}}
    documents = {each.document for each in others} - {None}
    shared = {
        "text": [at for at, each in enumerate(held) if text_hash(each.text) in texts],
        "document": [at for at, each in enumerate(held) if each.document in documents],
    }
    if set(shared["document"]) <= set(shared["text"]):
        del shared["document"]
    for what, found in shared.items():
        if found:
            renamed = ", or rename documents that only share a name" * (what == "document")
            yield Problem(
                "overlap",
                "warning",
                len(found),
                f"The held-out data overlaps {name}, which flatters scores: {len(found):,} of its "
                f"{counted(len(held), 'example')} have a {what} from there, first "
                f"{held[found[0]].named(found[0])}.",
                f"Remove them from one side{renamed}.",
            )


def _unlabelled(examples: Sequence[Example]) -> Iterator[Problem]:
    if found := [at for at, each in enumerate(examples) if each.label is None]:
        first = examples[found[0]].named(found[0])
        message = f"There is no label on {counted(len(found), 'example')}, first {first}."
        yield Problem("unlabelled", "error", len(found), message, "Label them, or remove them.")


def _spellings(examples: Sequence[Example]) -> Iterator[Problem]:
    counts = Counter(each.label for each in examples if each.label)
    for group in labels.alike(counts):
        usual, *others = sorted(group, key=lambda label: -counts[label])
        at = next(at for at, each in enumerate(examples) if each.label in others)
        yield Problem(
            "label_spelling",
            "error",
            sum(counts[label] for label in others),
            f"The labels {listed([usual, *others])} differ only in case or spacing; "
            f"{excerpt(examples[at].label)} is first in {examples[at].named(at)}.",
            "Spell them alike if they are one label, or rename one.",
        )


def _repeats(examples: Sequence[Example]) -> Iterator[Problem]:
    """Pairs are the same if all but spacing and letter case is, before, in and after the spans."""
    first: dict[object, dict[str | None, int]] = defaultdict(dict)
    repeats, conflicts = [], []
    for at, each in enumerate(examples):
        edges = [edge for span in (each.head, each.tail) for edge in span.hull]
        spans = each.head.mention(each.text), each.tail.mention(each.text)
        place = tuple(edge - each.text.count(" ", 0, edge) for edge in edges)
        seen = first[text_hash(each.text), place, *map(str.casefold, spans)]
        if each.label in seen:
            repeats.append((seen[each.label], at))
        elif seen and each.label and None not in seen:
            conflicts.append((next(iter(seen.values())), at))
        seen.setdefault(each.label, at)
    if repeats:
        earlier, later = (examples[at].named(at) for at in repeats[0])
        yield Problem(
            "duplicates",
            "warning",
            len(repeats),
            f"Duplicates: {len(repeats):,}, such as {later}, which repeats {earlier}.",
            "Each copy counts again; remove those that are not meant to.",
        )
    if conflicts:
        one, other = (
            f"{excerpt(examples[at].label)} in {examples[at].named(at)}" for at in conflicts[0]
        )
        yield Problem(
            "conflicting_labels",
            "warning",
            len(conflicts),
            f"Conflicting labels for the same pair: {len(conflicts):,}, such as {one} and {other}.",
            "A model gives a pair one answer, so keep one label.",
        )


def _rare_labels(examples: Sequence[Example]) -> Iterator[Problem]:
    counts = Counter(each.label for each in examples if each.label)
    if rare := sorted((label for label in counts if counts[label] < _FEW), key=counts.__getitem__):
        yield Problem(
            "rare_labels",
            "warning",
            sum(counts[label] for label in rare),
            f"There are fewer than {_FEW} examples of {listed(rare)}, so they are hard to learn.",
            "Add examples, or merge each with a related label.",
        )


def _new_labels(data: Sequence[Example], dev: Sequence[Example]) -> Iterator[Problem]:
    names = tuple({each.label for each in data if each.label})
    known = labels.LabelSet(names, next(filter(labels.is_usual_negative, names), None), {})
    counts = Counter(each.label for each in dev if each.label)
    if new := sorted(label for label in counts if known.spell(label) not in names):
        yield Problem(
            "new_labels",
            "warning",
            sum(counts[label] for label in new),
            f"The training data lacks the validation label {listed(new)}.",
            "Name the labels alike in both, or add training examples.",
        )
