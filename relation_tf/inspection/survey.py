"""All that `inspect` reports."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from relation_tf.errors import RelationError, counted
from relation_tf.examples import Example
from relation_tf.features import languages
from relation_tf.inspection.problems import Problem, problems_of
from relation_tf.inspection.statistics import Statistics, changes
from relation_tf.labels import LabelSet
from relation_tf.reach import Distance

_SKEWED = 0.9
_FAR = 200
"""In words. A model reads little more than this between two spans."""


@dataclass(frozen=True)
class Survey:
    data: Statistics
    dev: Statistics | None
    negative_label: str | None
    problems: list[Problem]

    @classmethod
    def of(
        cls,
        data: Sequence[Example],
        dev: Sequence[Example],
        negative: str | None,
        inverses: Mapping[str, str],
    ) -> Survey:
        problems, found, labels = [*problems_of(data, dev)], Statistics.of(data), None
        if all(each.severity != "error" for each in problems):
            try:
                labels = LabelSet.of(found.counts["labels"], negative, inverses)
            except RelationError as error:
                cause, stop, remedy = str(error).partition(". ")
                problems.append(Problem("labels", "error", len(data), cause + stop.strip(), remedy))
        problems += [*_balance(found, labels), *_reading(data)]
        held = Statistics.of(dev) if dev else None
        for change in changes(found.counts, held, "the training data") if held else ():
            remedy = "If that is not meant, draw both from the same texts."
            problems.append(
                Problem("drift", "note", len(dev), f"The held-out data {change}", remedy)
            )
        problems.sort(key=lambda each: ("error", "warning", "note").index(each.severity))
        return cls(found, held, labels.negative if labels else None, problems)

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


def _balance(found: Statistics, labels: LabelSet | None) -> Iterator[Problem]:
    if labels is None:
        return
    if labels.negative is None:
        message = "No label means that no relation holds, so a model will relate every pair."
        remedy = "If some pairs are unrelated, add such pairs with the label no_relation."
        yield Problem("no_negatives", "note", found.examples, message, remedy)
    elif (count := found.counts["labels"][labels.negative]) >= _SKEWED * found.examples:
        message = f"{count / found.examples:.0%} of the examples are negatives."
        remedy = "Keep them, since training allows for it; more relations would help most."
        yield Problem("skew", "note", count, message, remedy)


def _reading(data: Sequence[Example]) -> Iterator[Problem]:
    apart = map(Distance.of, data)
    if far := [at for at, each in enumerate(apart) if each and each.words > _FAR]:
        message = (
            f"The spans are over {_FAR} words apart in {counted(len(far), 'example')}, first "
            f"{data[far[0]].named(far[0])}, and a model reads only the text around each."
        )
        yield Problem("far_apart", "note", len(far), message, "Mark nearer mentions.")
    if foreign := sum(bool(languages.foreign_words(each.text)) for each in data):
        message = f"The default encoder reads English, and not {counted(foreign, 'example')}."
        yield Problem("script", "note", foreign, message, languages.ANOTHER_ENCODER)
