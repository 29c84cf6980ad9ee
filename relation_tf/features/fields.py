"""Derives from a parse the fields that PKDE4J would give: verb, negation, voice and triggers."""

from collections.abc import Callable

from relation_tf.features.pairs import ParsedPair

TRIGGERS = (
    *("head_trigger_before", "head_trigger_after"),
    *("tail_trigger_before", "tail_trigger_after"),
)

_NEGATIONS = frozenset(("no", "not", "n't", "never", "neither", "nor", "none", "without", "cannot"))
_FAILURES = frozenset(("fail", "fails", "failed", "failing", "unable"))
_VERB_PHRASE = frozenset(("aux", "auxpass", "neg", "advmod", "prt", "prep", "agent"))


def derived(pair: ParsedPair, lemma: Callable[[str], str]) -> dict[str, str]:
    """Context, context level and PKDE4J's name for the relation are not in a parse."""
    head, tail = (_triggers(pair, side) for side in (0, 1))
    fields = dict(zip(TRIGGERS, (*head, *tail), strict=True))
    verb = _verb(pair)
    fields["negation"] = "NEGATIVE" if _is_negated(pair, verb) else "POSITIVE"
    if verb is None:
        return {**fields, "voice": "ACTIVE"}
    helpers = [at for at in pair.children(verb) if pair.parse[at].relation in _VERB_PHRASE]
    # Of the prepositions, only those that lead to one of the spans.
    helpers = [at for at in helpers if pair.parse[at].relation != "prep" or at in pair.path]
    relations = {pair.parse[at].relation for at in helpers}
    passive = "auxpass" in relations or (pair.parse[verb].tag == "VBN" and "aux" not in relations)
    return {
        **fields,
        "voice": "PASSIVE" if passive else "ACTIVE",
        "verb": lemma(pair.words[verb].lower()),
        "verb_phrase": " ".join(pair.words[at] for at in sorted([verb, *helpers])),
    }


def _verb(pair: ParsedPair) -> int | None:
    """The verb on the path that is nearest to the later span, else the lowest above the path."""
    earlier, later = sorted(pair.lineages, key=lambda lineage: lineage[:1])
    on_path = [at for at in (*later, *reversed(earlier)) if at in pair.path]
    inside = {*pair.spans[0], *pair.spans[1]}
    verbs = [at for at in (*on_path, *pair.shared) if pair.parse[at].tag.startswith("V")]
    return min(verbs, key=inside.__contains__, default=None)


def _is_negated(pair: ParsedPair, verb: int | None) -> bool:
    scope = pair.path if verb is None else {verb, *pair.path}
    if verb is not None and pair.words[pair.parse[verb].parent].lower() in _FAILURES:
        return True
    return any(
        word.lower() in _NEGATIONS
        and (token.parent in scope or at in scope)
        and pair.words[at + 1 : at + 2] != ["only"]
        for at, (word, token) in enumerate(zip(pair.words, pair.parse, strict=True))
    )


def _triggers(pair: ParsedPair, side: int) -> tuple[str, str]:
    """What says how a span changes: `inhibition of` or `reduced` before it, `deficiency` after."""
    span, lineage, parse = pair.spans[side], pair.lineages[side], pair.parse
    if not span:
        return "", ""
    phrase, above = [lineage[0]], lineage[1:]
    while above and parse[phrase[-1]].relation in ("compound", "nmod", "npadvmod", "conj"):
        phrase.append(above.pop(0))
    found = {at for at in phrase if at > span[-1]}
    if len(above) > 1 and pair.words[above[0]].lower() in ("of", "in"):
        governor = above[1]
        if parse[governor].tag.startswith("N"):
            found |= {above[0], governor}
            phrase.append(governor)
    found |= {at for word in phrase for at in pair.children(word) if parse[at].relation == "amod"}
    kept = sorted(found.difference(*pair.spans))
    return (
        " ".join(pair.words[at] for at in kept if at < span[0]),
        " ".join(pair.words[at] for at in kept if at > span[-1]),
    )
