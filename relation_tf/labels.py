"""The label set: which label is negative, and which labels are each other's inverse."""

import difflib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from relation_tf.errors import RelationError, excerpt, unknown

logger = logging.getLogger(__name__)

MAX_LABELS = 1000

_NEGATIVE = {"other", "no_relation", "norelation", "no_rel", "none", "na", "n/a"}
_MAYBE_NEGATIVE = {"false", "0", "negative", "no", "o", "null", "unrelated", "not_related"}
_TEMPORAL_INVERSES = (
    ("before", "after"),
    ("includes", "is_included"),
    ("ibefore", "iafter"),
    ("begins", "begun_by"),
    ("ends", "ended_by"),
    ("during", "during_inv"),
    ("identity", "identity"),
    ("vague", "vague"),
    ("simultaneous", "simultaneous"),
)
_DIRECTED = re.compile(r"(?P<relation>.+?)\s*\(\s*(e1\s*,\s*e2|e2\s*,\s*e1)\s*\)", re.IGNORECASE)


@dataclass(frozen=True)
class LabelSet:
    """The labels of a model, in the order of its outputs. `inverses` lists both directions."""

    names: tuple[str, ...]
    negative: str | None
    inverses: Mapping[str, str]

    @classmethod
    def of(
        cls,
        labels: Iterable[str],
        negative: str | None = None,
        inverses: Mapping[str, str] | None = None,
    ) -> LabelSet:
        """The label set of training data.

        `negative` names the negative label, "" says that there is none, and None recognises it
        by name. `inverses` declares inverses beyond the known ones.
        """
        seen = sorted(set(labels))
        _check_trainable(seen)
        negative = _negative_label(seen, negative)
        mapping = _declared_inverses(seen, inverses or {})
        if negative is not None and mapping.setdefault(negative, negative) != negative:
            raise RelationError(
                f"The negative label {excerpt(negative)} is its own inverse. "
                "Remove it from --inverse."
            )
        for label, inverse in _known_inverses(seen):
            if label not in mapping and inverse not in mapping:
                mapping.update({label: inverse, inverse: label})
        _warn_of_lone_temporal_labels([label for label in seen if label not in mapping], seen)
        return cls(tuple(sorted({*seen, *mapping})), negative, dict(sorted(mapping.items())))

    @property
    def temporal(self) -> bool:
        """Whether the labels put things in order of time."""
        return _are_temporal(self.names)

    def for_extraction(self) -> LabelSet:
        """With VAGUE as the negative label, if it orders events and has no other."""
        vague = spelt_as_in(self.names, "vague")
        is_vague = self.negative is None and self.temporal and vague in self.names
        return replace(self, negative=vague) if is_vague else self

    def spell(self, label: str) -> str:
        """This set's spelling of a label from another file; an unknown label stays as it is."""
        if label in self.names:
            return label
        if (name := spelt_as_in(self.names, label)) != label:
            return name
        both_negative = {plain_label(label), plain_label(self.negative or "")} <= _NEGATIVE
        return self.negative if self.negative and both_negative else label

    def inverse_indices(self) -> list[int]:
        """For each label, the position of its inverse, or its own if it has none."""
        return [self.names.index(self.inverses.get(name, name)) for name in self.names]


def is_usual_negative(label: str) -> bool:
    return plain_label(label) in _NEGATIVE


def may_be_negative(label: str) -> bool:
    return plain_label(label) in _MAYBE_NEGATIVE


def alike(labels: Iterable[str]) -> list[list[str]]:
    """The groups of labels that differ only in case or spacing."""
    spellings = defaultdict(list)
    for label in sorted(set(labels)):
        spellings[plain_label(label)].append(label)
    return [group for group in spellings.values() if len(group) > 1]


def spelt_as_in(labels: Iterable[str], label: str) -> str:
    return next((each for each in labels if plain_label(each) == plain_label(label)), label)


def with_inverses(labels: Iterable[str], declared: Mapping[str, str]) -> set[str]:
    """Those of the labels that say what holds for the swapped pair, too."""
    names = sorted(set(labels))
    paired = {
        plain_label(side) for pair in (*declared.items(), *_known_inverses(names)) for side in pair
    }
    return {label for label in names if plain_label(label) in paired}


def relation_of(label: str) -> str:
    """A label without its direction: `Cause-Effect` for `Cause-Effect(e2,e1)`."""
    match = _DIRECTED.fullmatch(label)
    return match["relation"] if match else label


def runs_backwards(label: str) -> bool:
    """Whether it is of the form `X(e2,e1)`."""
    return _DIRECTED.fullmatch(label) is not None and plain_label(label).endswith("e1)")


def parse_inverses(text: str) -> dict[str, str]:
    """Reads `parent_of=child_of,spouse=spouse`. Commas in parentheses belong to a label."""
    inverses: dict[str, str] = {}
    for pair in filter(str.strip, re.split(r",(?![^()]*\))", text)):
        label, _, inverse = (side.strip() for side in pair.partition("="))
        if not label or not inverse or inverses.setdefault(label, inverse) != inverse:
            raise RelationError(
                f"Cannot use {excerpt(pair)} in --inverse. "
                "Name each label once, as in parent_of=child_of,spouse=spouse."
            )
    return inverses


def plain_label(label: str) -> str:
    label = re.sub(r"\s*([(),])\s*", r"\1", label.strip().casefold())
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "_", label)


def _check_trainable(labels: list[str]) -> None:
    if len(labels) < 2:
        raise RelationError(
            f"The data has only one label, {', '.join(map(excerpt, labels))}. Add examples of "
            "another, such as pairs labelled no_relation."
        )
    if len(labels) > MAX_LABELS:
        raise RelationError(
            f"The data has {len(labels)} labels, past the limit of {MAX_LABELS}. "
            "Check that label holds the relation's name."
        )
    for first, second, *_ in alike(labels):
        raise RelationError(
            f"The labels {excerpt(first)} and {excerpt(second)} differ only in case or "
            "spacing. Spell them alike if they are one label, or rename one."
        )


def _negative_label(labels: list[str], named: str | None) -> str | None:
    if named == "":
        return None
    if named is not None:
        if (label := spelt_as_in(labels, named)) in labels:
            return label
        raise unknown("negative label", named, labels)
    usual = [*filter(is_usual_negative, labels)]
    if len(usual) == 1:
        return usual[0]
    if doubtful := usual or [*filter(may_be_negative, labels)]:
        raise RelationError(
            f"{' or '.join(map(excerpt, doubtful))} may mean that no relation holds. If so, say "
            f"--negative_label={doubtful[0]!r}. If every label is a relation, say "
            "--negative_label=''."
        )
    return None


def _declared_inverses(labels: list[str], declared: Mapping[str, str]) -> dict[str, str]:
    spelling = {plain_label(label): label for label in labels}
    mapping: dict[str, str] = {}
    for pair in declared.items():
        label, inverse = (spelling.get(plain_label(side), side) for side in pair)
        if label not in labels and inverse not in labels:
            raise unknown("label in --inverse:", label, labels)
        for one, other in ((label, inverse), (inverse, label)):
            if mapping.setdefault(one, other) != other:
                raise RelationError(
                    f"--inverse gives {excerpt(one)} two inverses. Declare each label once."
                )
    undeclared = [label for label in labels if label not in mapping]
    for new in sorted(mapping.keys() - set(labels)):
        if close := difflib.get_close_matches(new, undeclared, n=1, cutoff=0.8):
            raise RelationError(
                f"The data has no label {excerpt(new)}, which --inverse names. Did you mean "
                f"{excerpt(close[0])}? If it is a new label, give it a more distinct name."
            )
        logger.warning(
            "Adding the label %s, as the inverse of %s.", excerpt(new), excerpt(mapping[new])
        )
    return mapping


def _warn_of_lone_temporal_labels(lone: list[str], labels: list[str]) -> None:
    other = {one: two for pair in _TEMPORAL_INVERSES for one, two in (pair, pair[::-1])}
    pairs = [
        f"{label}={inverse.upper() if label.isupper() else inverse}"
        for label in lone
        if (inverse := other.get(plain_label(label)))
    ]
    if pairs and _are_temporal(labels):
        logger.warning(
            "Some labels occur without their inverse, so the model cannot answer a pair that is "
            "the other way round. To let it, add --inverse %s",
            ",".join(pairs),
        )


def _are_temporal(labels: Iterable[str]) -> bool:
    return not {"before", "after"}.isdisjoint(map(plain_label, labels))


def _known_inverses(labels: list[str]) -> Iterable[tuple[str, str]]:
    spelling = {plain_label(label): label for label in labels}
    for label in labels:
        if match := _DIRECTED.fullmatch(label):
            direction = label[match.end("relation") :].translate(str.maketrans("12", "21"))
            inverse = match["relation"] + direction
            yield label, spelling.get(plain_label(inverse), inverse)
    # A lone `includes` or `ends` need not be about time, so both names must be in the data.
    for one, other in _TEMPORAL_INVERSES:
        if one in spelling and other in spelling:
            yield spelling[one], spelling[other]
