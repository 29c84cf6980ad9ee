"""Hypothesis strategies for valid examples."""

from hypothesis import assume
from hypothesis import strategies as st

from relation_tf import Example, RelationError, Span

awkward = st.sampled_from(
    [*"ab Z.\"'\t\n\r<>\\é😀中\u0301\u2028\x85\xa0\u200b", "Dr. ", "\n\n", ". A"]
)
characters = st.characters(exclude_categories=["Cs"])
texts = st.lists(awkward | characters, min_size=1, max_size=40).map("".join)


@st.composite
def spans(draw, text):
    start = draw(st.integers(0, len(text) - 1))
    return Span(start, draw(st.integers(start + 1, len(text))))


@st.composite
def examples(draw, texts=texts):
    text = draw(texts)
    head, tail = draw(spans(text)), draw(spans(text))
    try:
        return Example(text, head, tail, draw(st.sampled_from(["Other", "Part-Whole(e2,e1)", "é"])))
    except RelationError:  # A span of white space alone.
        assume(False)
