"""Ways to divide pairs for scoring: by their types, their distance, and their sentences."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from relation_tf.examples import DCT, Example
from relation_tf.reach import Distance

MAX_SLICES = 20

_CREATION_TIME = "creation time"
_DISTANCES = {"0 to 4 words": 5, "5 to 9 words": 10, "10 to 19 words": 20}
_FAR = "20 or more words"
_ORDER = (*_DISTANCES, _FAR, "within", "across", _CREATION_TIME)


def slices_of(examples: Sequence[Example]) -> dict[str, dict[str, list[int]]]:
    """For each way, the positions of the examples in each slice that has any."""
    ways = {"types": _types, "distance": _distance, "sentences": _sentences}
    return {way: _divided(examples, name_of) for way, name_of in ways.items()}


def _divided(
    examples: Sequence[Example], name_of: Callable[[Example], str]
) -> dict[str, list[int]]:
    members = defaultdict(list)
    for position, example in enumerate(examples):
        members[name_of(example)].append(position)
    names = [name for name in _ORDER if name in members]
    names = names or sorted(members, key=lambda name: (-len(members[name]), name))
    if len(names) > MAX_SLICES:
        names, rest = [*names[: MAX_SLICES - 1], "others"], names[MAX_SLICES - 1 :]
        members["others"] = sorted(position for name in rest for position in members[name])
    return {name: members[name] for name in names}


def _types(example: Example) -> str:
    """The two types, whichever is the head's."""
    types = (span.type or "untyped" for span in (example.head, example.tail))
    return "-".join(sorted(types, key=lambda name: (name == DCT, name)))


def _distance(example: Example) -> str:
    if (apart := Distance.of(example)) is None:
        return _CREATION_TIME
    return next((name for name, limit in _DISTANCES.items() if apart.words < limit), _FAR)


def _sentences(example: Example) -> str:
    if (apart := Distance.of(example)) is None:
        return _CREATION_TIME
    return "across" if apart.sentences else "within"
