"""What English grammar says about when a word's event happens, and whether it happens at all."""

import re

from relation_tf.features.pairs import ParsedPair
from relation_tf.features.readings import band

_FUTURE = frozenset(("will", "shall", "'ll", "’ll", "wo"))
_HAVE = frozenset(("have", "has", "had", "having", "'ve", "’ve"))
_TENSES = {"VBD": "past", "VBZ": "present", "VBP": "present", "TO": "infinitive"}
_FINITE = ("past", "present", "future", "modal")
_CONDITIONS = frozenset(("if", "unless", "whether"))
_QUOTATION_MARKS = re.compile(r"``|''|[\"“”]")
_REPORTING = re.compile(
    r"sa(ys?|id|ying)|t(ells?|old|elling)|(report|add|insist|claim|warn|explain|acknowledg|"
    r"announc|stat|not|argu|declar|confirm|contend|suggest|indicat)(e|e?s|ed|ing)?"
)
_WHEN = {
    "past": r"yesterday|ago|last|earlier|previous(ly)?|already|recent(ly)?|once|former(ly)?|past",
    "present": r"now|today|tonight|current(ly)?|still|nowadays",
    "future": r"tomorrow|next|soon|later|eventually|upcoming|future",
    "day": r"(mon|tues|wednes|thurs|fri|satur|sun)day",
    "date": r"(1\d|20)\d\ds?|(jan|febr)uary|march|april|june|july|august|"
    r"(septem|octo|novem|decem)ber",
    "period": r"(second|minute|hour|day|week|month|year|decade)s?|morning|afternoon|evening|night",
}
_TIME_WORD = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _WHEN.items()))

_OF_A_SPAN = (
    *("word", "tag", "relation", "tense", "aspect", "modal", "negated", "signal", "determiner"),
    *("clause", "governor", "governor_tense", "root_tense", "doubt", "reporting", "reported"),
    *("quoted", "time", "clause_time", "depth", "branch", "branch_signal"),
)
_CROSSED = ("tense", "clause", "doubt", "reporting")
CUES = (
    *(f"{side}_{name}" for side in ("head", "tail") for name in _OF_A_SPAN),
    *(f"both_{name}" for name in _CROSSED),
    *("distance", "shape", "same_word"),
)


def cues_of(pair: ParsedPair) -> dict[str, str]:
    """The values of `CUES`."""
    head, tail = (_of_span(pair, lineage) for lineage in pair.lineages)
    distance = shape = ""
    if all(pair.lineages):
        distance = band(pair.lineages[1][0] - pair.lineages[0][0])
        climbs = (min(3, len(lineage) - len(pair.shared)) for lineage in pair.lineages)
        shape = "{} up, {} down".format(*climbs) if pair.shared else "apart"
    return {
        **{f"head_{name}": value for name, value in head.items()},
        **{f"tail_{name}": value for name, value in tail.items()},
        **{f"both_{name}": f"{head[name]}, {tail[name]}" for name in _CROSSED},
        "distance": distance,
        "shape": shape,
        "same_word": str(head["word"][:5] == tail["word"][:5]),
    }


def _of_span(pair: ParsedPair, lineage: list[int]) -> dict[str, str]:
    if not lineage:
        return dict.fromkeys(_OF_A_SPAN, "<>")  # The creation time.
    parse, anchor = pair.parse, lineage[0]
    tenses = [tense(pair, at) for at in lineage]
    clause = next((at for at, each in zip(lineage, tenses, strict=True) if each in _FINITE), None)
    governor = next((at for at in lineage[1:] if parse[at].tag not in ("IN", "TO")), None)
    branch = next((at for at in reversed(lineage) if at not in pair.shared), None)
    return {
        "word": _word(pair, anchor),
        "tag": parse[anchor].tag,
        "relation": parse[anchor].relation,
        "tense": tenses[0],
        "aspect": aspect(pair, anchor),
        "modal": _modal(pair, anchor),
        "negated": str(_has(pair, anchor, "neg") != ""),
        "signal": _signal(pair, anchor),
        "determiner": _has(pair, anchor, "det") or "'s" * bool(_has(pair, anchor, "poss")),
        "clause": _form(pair, clause),
        "governor": _word(pair, governor),
        "governor_tense": _form(pair, governor),
        "root_tense": _form(pair, lineage[-1]),
        "doubt": next(filter(None, (_doubt(pair, at) for at in lineage)), ""),
        "reporting": str(bool(_REPORTING.fullmatch(_word(pair, anchor)))),
        "reported": str(any(_REPORTING.fullmatch(_word(pair, at)) for at in lineage[1:])),
        "quoted": str(len(_QUOTATION_MARKS.findall(pair.passage.text, 0, parse[anchor].start)) % 2),
        "time": _time(pair, anchor),
        "clause_time": "" if clause is None else _time(pair, clause),
        "depth": str(min(4, len(lineage))),
        # How the span's side of the path hangs from the common ancestor.
        "branch": "" if branch is None else parse[branch].relation,
        "branch_signal": "" if branch is None else _signal(pair, branch),
    }


def tense(pair: ParsedPair, at: int) -> str:
    """A verb's tense, which its first auxiliary carries; "" for any other word."""
    token = pair.parse[at]
    if not token.tag.startswith(("V", "MD")):
        return ""
    first = [*_auxiliaries(pair, at), at][0]
    tag = pair.parse[first].tag
    if _word(pair, first) in _FUTURE or (tag == "TO" and _word(pair, token.parent) == "going"):
        return "future"
    return "modal" if tag == "MD" else _TENSES.get(tag, tag)


def aspect(pair: ParsedPair, at: int) -> str:
    auxiliaries = _auxiliaries(pair, at)
    perfect = any(_word(pair, each) in _HAVE for each in auxiliaries)
    progressive = bool(auxiliaries) and any(
        pair.parse[each].tag == "VBG" for each in (*auxiliaries, at)
    )
    return " ".join(["perfect"] * perfect + ["progressive"] * progressive)


def _auxiliaries(pair: ParsedPair, at: int) -> list[int]:
    """A verb's own, or those that it shares with an earlier one, as in "will come and go"."""
    while True:
        token = pair.parse[at]
        own = [each for each in pair.children(at) if pair.parse[each].relation.startswith("aux")]
        if own or token.relation != "conj" or pair.parse[token.parent].tag != token.tag:
            return own
        at = token.parent


def _form(pair: ParsedPair, at: int | None) -> str:
    return "" if at is None else f"{tense(pair, at) or pair.parse[at].tag[:2]} {aspect(pair, at)}"


def _modal(pair: ParsedPair, at: int) -> str:
    modals = (each for each in _auxiliaries(pair, at) if pair.parse[each].tag == "MD")
    return _word(pair, next(modals, None))


def _doubt(pair: ParsedPair, at: int) -> str:
    """Why a word's event, and those that depend on it, may not happen."""
    if _has(pair, at, "mark") in _CONDITIONS:
        return "condition"
    if _has(pair, at, "neg"):
        return "negation"
    return found if (found := tense(pair, at)) in ("modal", "future", "infinitive") else ""


def _signal(pair: ParsedPair, at: int) -> str:
    """The word that ties a clause or a phrase to the rest, such as "after", "since" or "when"."""
    token = pair.parse[at]
    if token.relation == "prep":
        return _word(pair, at)
    if token.relation in ("pobj", "pcomp"):
        return _word(pair, token.parent)
    asking = (each for each in pair.children(at) if pair.parse[each].tag == "WRB")
    return _has(pair, at, "mark") or _word(pair, next(asking, None))


def _time(pair: ParsedPair, at: int) -> str:
    """The kind of time that a word names, or that the words below it, short of a clause, name."""
    kinds, level = set(), [at]
    for _ in range(4):
        kinds |= {
            found.lastgroup for each in level if (found := _TIME_WORD.fullmatch(_word(pair, each)))
        }
        below = (child for each in level for child in pair.children(each))
        level = [each for each in below if not pair.parse[each].tag.startswith("V")]
    return next((kind for kind in _WHEN if kind in kinds), "")


def _has(pair: ParsedPair, at: int, relation: str) -> str:
    """The first word that depends on a word in that way."""
    found = (each for each in pair.children(at) if pair.parse[each].relation == relation)
    return _word(pair, next(found, None))


def _word(pair: ParsedPair, at: int | None) -> str:
    return "" if at is None else pair.words[at].lower()
