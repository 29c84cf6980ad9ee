"""From a source's documents to its examples. The tools record no negatives, so they are made."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from relation_tf import labels
from relation_tf.corpora.memo import Restored, restored
from relation_tf.corpora.pairs import Rules, Tally, examples_in
from relation_tf.documents import Document, Link
from relation_tf.errors import RelationError, counted, excerpt, listed, located
from relation_tf.examples import Example
from relation_tf.reach import Reach

logger = logging.getLogger(__name__)

NEGATIVE = "no_relation"

Purpose = Literal["convert", "learn", "predict"]


@dataclass(frozen=True)
class Pairing:
    """What the examples are for, and what the user or a model says of their labels."""

    purpose: Purpose = "convert"
    negative: str | None = None
    """The negative label, "" if there is none, and None to recognise it by name."""
    inverses: Mapping[str, str] = field(default_factory=dict)
    reach: Reach | None = None
    """Of the training data. Alone, test data would choose its negatives by its own labels."""

    def after(self, training: Sequence[Example]) -> Pairing:
        """For data that is held out from these examples."""
        names = sorted({each.label for each in training if each.label})
        negative = self.negative
        if negative is None:
            negative = next(filter(labels.is_usual_negative, names), "")
        negative = labels.spelt_as_in(names, negative)
        return replace(self, negative=negative, reach=Reach.of_examples(training, negative))


def paired(
    source: str, documents: Sequence[tuple[str, Document]], pairing: Pairing
) -> Iterator[Example | Document]:
    """The examples of each document at its place, or the document itself if it has none."""
    opened = []
    orders = Counter((each.label, each.roles) for _, one in documents for each in one.links)
    for place, document in documents:
        links = [_in_usual_order(link, orders) for link in document.links]
        with located(place):
            opened.append((place, restored(replace(document, links=links))))
    with located(source):
        rules = _rules([each for _, each in opened], pairing)
    predicting, tally, left_out = pairing.purpose == "predict", Tally(), Counter[str]()
    kept = ("annotated", *["never annotated"] * (predicting or not rules.labelled))
    needs_label = pairing.purpose == "learn" or (
        rules.labelled and not (predicting or rules.negative)
    )
    for number, (place, each) in enumerate(opened, start=1):
        if each.document.status not in kept:
            left_out[each.document.status] += 1
            continue
        with located(place):
            made = examples_in(each, number, rules, tally)
            found = [one.found_at(place) for one in made if one.label or not needs_label]
        yield from found
        if not found:
            yield each.document
    if notes := [*_notes(rules, tally, left_out)]:
        logger.info("%s: %s", source, " ".join(notes))
    if tally.unnamed:
        logger.warning(
            "%s: left out %s with no label. Give each one, as the other relations have.",
            *(source, counted(tally.unnamed, "relation")),
        )


def _in_usual_order(link: Link, orders: Counter[tuple[str | None, tuple[str, ...]]]) -> Link:
    """A relation with the roles Cause and Effect runs one way, however a line lists them."""
    own, other = link.roles, link.roles[::-1]
    if (orders[link.label, other], own) > (orders[link.label, own], other):
        return replace(link, head=link.tail, tail=link.head)
    return link


def _rules(everything: Sequence[Restored], pairing: Pairing) -> Rules:
    done = [each for each in everything if each.document.status == "annotated"]
    drawn = [(each.document, link) for each in done for link in each.document.links]
    names = {link.label for _, link in drawn if link.label}
    answered = any(pair.answer for each in done for pair in each.asked)
    if pairing.purpose == "learn" and not (drawn or answered):
        raise RelationError(
            "no relation is annotated in it, so there is nothing to learn or to score. Draw the "
            "relations, or review and submit the predicted ones, and export it again."
        )
    remembered = sorted({each.negative for each in done if each.negative})
    negative = _negative(names, remembered, pairing.negative)
    relations = [
        (document.text, document.mentions[head], document.mentions[tail])
        for document, link in drawn
        if not (link.negated or link.label == negative)
        for head, tail in [link.ends(document)]
    ]
    reach = Reach.of(relations)
    if pairing.reach:
        reach = reach.widened(pairing.reach) if relations else pairing.reach
    two_way = labels.with_inverses(names, pairing.inverses)
    return Rules(bool(drawn) or answered, bool(names), answered, negative, two_way, reach)


def _negative(names: Collection[str], remembered: Sequence[str], chosen: str | None) -> str:
    """The label of the negatives: the one that annotators drew, if they drew any."""
    if chosen is not None:
        return labels.spelt_as_in(names, chosen)
    if known := remembered or sorted(filter(labels.is_usual_negative, names)):
        return known[0]
    for doubtful in sorted(filter(labels.may_be_negative, names)):
        raise RelationError(
            f"{excerpt(doubtful)} may mean that no relation holds. If so, say "
            f"--negative_label={doubtful!r}. If it is a relation, say --negative_label={NEGATIVE}"
        )
    return NEGATIVE


def _notes(rules: Rules, tally: Tally, left_out: Mapping[str, int]) -> Iterator[str]:
    reach = rules.reach
    if tally.relations or tally.made:
        sentences = counted(reach.sentences + 1, "sentence") if reach.sentences else "one sentence"
        yield (
            f"read {counted(tally.relations, 'relation')}, and made "
            f"{counted(tally.made, 'negative')} from the other pairs of their types within "
            f"{sentences} and {reach.words} words."
        )
    if tally.reversed:
        yield (
            f"{tally.reversed:,} of those reverse a relation; if it holds both ways, declare it, "
            "as in --inverse spouse=spouse."
        )
    if tally.far:
        yield (
            f"Out of that reach, and kept: {counted(len(tally.far), 'relation')} "
            f"({listed(tally.far)})."
        )
    if left_out:
        parts = ", ".join(f"{count:,} {status}" for status, count in left_out.items())
        yield f"Documents left out: {parts}."
