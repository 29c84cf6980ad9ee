"""Finds a mention that a table gives as a string."""

import re
import unicodedata
from itertools import islice

from relation_tf.errors import RelationError, excerpt
from relation_tf.sentences import cuts_a_word

_MOST = 100


def places(mention: str, text: str, whole_words: bool = True) -> list[tuple[int, int]]:
    """Where it stands in its own letter case and spacing, and failing that, in any."""

    def fits(start: int, end: int) -> bool:
        return not (whole_words and (cuts_a_word(text, start) or cuts_a_word(text, end)))

    mention = mention.strip()
    start = text.find(mention)
    if mention and 0 <= start == text.rfind(mention) and fits(start, start + len(mention)):
        return [(start, start + len(mention))]  # Nearly always, and compiling patterns is slow.
    forms = {mention, *(unicodedata.normalize(form, mention) for form in ("NFC", "NFD"))}
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in sorted(forms))
    for case in (re.NOFLAG, re.IGNORECASE) if mention else ():
        matches = (match.span(1) for match in re.finditer(f"(?=({pattern}))", text, case))
        if found := [*islice((each for each in matches if fits(*each)), _MOST)]:
            return found
    return []


def not_found(mention: str, text: str) -> RelationError:
    how = "only inside a longer word" if places(mention, text, whole_words=False) else "not"
    return RelationError(
        f"{excerpt(mention)} is {how} in the text {excerpt(text)}. Spell it as the text does."
    )
