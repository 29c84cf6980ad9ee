"""What a set of examples is like, and how it differs from another."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from relation_tf.errors import excerpt, listed
from relation_tf.evaluation.slices import slices_of
from relation_tf.examples import Example, text_hash

_DRIFT = 0.1
"""The change of a share that is reported, if it is also beyond chance."""
_STANDARD_ERRORS = 3
_LENGTHS = {
    "under 100 characters": 100,
    "100 to 299 characters": 300,
    "300 to 999 characters": 1000,
}


@dataclass(frozen=True)
class Statistics:
    examples: int
    texts: int
    counts: dict[str, dict[str, int]]
    """The examples by `labels`, `length`, `types`, `distance` and `sentences`."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Statistics:
        counts = {
            "labels": dict(Counter(each.label for each in examples if each.label).most_common()),
            "length": dict(Counter(map(_length, sorted(len(each.text) for each in examples)))),
        }
        for way, parts in slices_of(examples).items():
            counts[way] = {name: len(members) for name, members in parts.items()}
        return cls(len(examples), len({text_hash(each.text) for each in examples}), counts)


def changes(counts: Mapping[str, Mapping[str, int]], now: Statistics, than: str) -> Iterator[str]:
    """How data differs from the `counts` of other data, which `than` names."""
    before, after = counts["labels"].keys(), now.counts["labels"].keys()
    if new := sorted(after - before):
        yield f"has labels that {than} lacks (new): {listed(new)}."
    if vanished := sorted(before - after):
        yield f"lacks labels that {than} has (vanished): {listed(vanished)}."
    for way, earlier in counts.items():
        total, later = sum(earlier.values()) or 1, now.counts[way]
        for name in sorted({*earlier, *later}):
            old, fresh = earlier.get(name, 0), later.get(name, 0)
            pooled = (old + fresh) / (total + now.examples)
            chance = (pooled * (1 - pooled) * (1 / total + 1 / now.examples)) ** 0.5
            if abs(fresh / now.examples - old / total) > max(_DRIFT, _STANDARD_ERRORS * chance):
                yield (
                    f"shows drift in {way}: {excerpt(name)} is {fresh / now.examples:.0%} of the "
                    f"examples, and {old / total:.0%} in {than}."
                )


def _length(characters: int) -> str:
    shorter = (name for name, limit in _LENGTHS.items() if characters < limit)
    return next(shorter, "1,000 or more characters")
