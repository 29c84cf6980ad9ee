import csv
import io
import json
from collections import Counter
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

import relation_tf
from relation_tf import RelationError

SENTENCE = "Low zinc, we find, raises cortisol."
HEADINGS = [
    *("ID", "Sent ID", "Entity-L", "Type-L", "Context-L", "Entity-R", "Type-R", "Context-R"),
    *("Negation", "Tense", "Verb", "Relation", "Context level", "Verb phrase", "Sentence", "Label"),
]
PAPER = [
    *("71", "2", "zinc", "COMPOUND", "NA", "cortisol", "HORMONE", "NA"),
    *("POSITIVE", "ACTIVE", "raise", "RAISE", "level=0", "raises", SENTENCE, "Directed Link"),
]
BERTSRC = [
    *("71", "2", "Low", "zinc", "COMPOUND", "", "NA;", "", "cortisol", "HORMONE", ""),
    *("POSITIVE", "ACTIVE", "raise", SENTENCE, "Directed Link", "Negative Increase"),
]
XML = """<?xml version="1.0" encoding="UTF-8"?>
<document id="d1">
  <sentence id="s0" text="Alphex &amp; beta or gamma blockers interact.">
    <entity id="a" charOffset="0-5" type="brand" text="Alphex"/>
    <entity id="b" charOffset="9-12;23-30" type="group" text="beta blockers"/>
    <pair id="p0" e1="a" e2="b" ddi="true" type="effect"/>
    <pair id="p1" e1="b" e2="a" ddi="false"/>
  </sentence>
</document>
"""
words = st.text("abcXYZé😀中\u0301-(),;&'\"", min_size=1, max_size=6)


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def mentions(example):
    return example.head.mention(example.text), example.tail.mention(example.text)


def test_the_papers_columns(read):
    (example,) = read(table([HEADINGS, PAPER]))
    assert mentions(example) == ("zinc", "cortisol")
    assert (example.document, example.label, example.tail.type) == (
        "71",
        "Directed Link",
        "HORMONE",
    )
    assert (example.fields["voice"], example.fields["relation"]) == ("ACTIVE", "RAISE")


def test_bertsrcs_columns(read):
    (example,) = read(table([range(17), BERTSRC]))
    assert (example.label, example.extra["coarse_label"]) == ("Negative Increase", "Directed Link")
    assert example.fields["head_trigger_before"] == "Low"
    assert example.swapped().fields["tail_trigger_before"] == "Low"


@pytest.mark.parametrize(("header", "record"), [(HEADINGS, PAPER), (list(range(17)), BERTSRC)])
def test_a_table_reads_the_same_however_it_was_saved(read, header, record):
    clean = read(table([header, record]))
    for saved in (
        table([record]),
        table([header, record], "\t"),
        table([header, record], ";"),
        table([["Our records"], [], header, [""] * 16, record, []]),
        table([[str(cell).upper() for cell in header], record]),
        "\ufeff" + table([header, record]),
    ):
        assert read(saved) == clean
    assert read(table([header, record]), "utf-16") == clean


def test_an_entity_that_occurs_twice_takes_the_nearest_mention_and_says_so(read, caplog):
    sentence = "With zinc absent or zincate present, zinc raises cortisol."
    (example,) = read(table([HEADINGS, [*PAPER[:14], sentence, "x"]]))
    assert example.head.start == sentence.rindex("zinc")
    assert "Line 2: an entity occurs more than once" in caplog.text


def test_an_entity_inside_a_longer_name_gets_a_warning(read, caplog):
    read("Entity-L,Entity-R,Sentence\nIL-1,TNF,IL-10 induces TNF.\n")
    assert "Line 2: an entity occurs only inside a longer word" in caplog.text


@given(st.lists(words, min_size=3, max_size=3), st.sampled_from(",;\t"))
def test_offsets_select_the_entities_in_every_format(read, parts, separator):
    head, between, tail = f"H{parts[0]}", parts[1], f"T{parts[2]}"
    text = f"{head} {between} {tail}"
    record = [*PAPER[:2], head, *PAPER[3:5], tail, *PAPER[6:14], text, "x"]
    marked = json.dumps({"text": f"<< {head} >> {between} [[ {tail} ]]", "label": "x"})
    xml = (
        f'<sentence text={quoteattr(text)}><entity id="a" charOffset="0-{len(head) - 1}"/>'
        f'<entity id="b" charOffset="{len(text) - len(tail)}-{len(text) - 1}"/>'
        '<pair e1="a" e2="b"/></sentence>'
    )
    saved = table([HEADINGS, record], separator)
    for content in (saved, marked, xml):
        (example,) = read(content)
        assert (example.text, *mentions(example)) == (text, head, tail)


def test_ddi_keeps_types_documents_and_discontinuous_mentions(read):
    positive, negative = read(XML)
    assert mentions(positive) == ("Alphex", "beta blockers")
    assert (positive.label, positive.head.type, positive.document) == ("effect", "brand", "d1")
    assert (negative.label, negative.head) == ("none", positive.tail)
    assert read("\ufeff\n" + XML.replace("\n", "\r\n")) == [positive, negative]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table([HEADINGS, PAPER, PAPER[:9]]), "line 3: the row has 9 columns"),
        (table([HEADINGS, [*PAPER[:2], "iron", *PAPER[3:]]]), "line 2: 'iron' is not in the text"),
        (table([HEADINGS[:14], PAPER[:14]]), "line 1: the header has no column Sentence"),
        (XML.replace("0-5", "0-7"), "line 4: charOffset 0-7 selects"),
        (XML.replace('e2="b"', 'e2="c"'), "line 6: the sentence has no entity 'c'"),
        (XML[:-30], "line 7: not valid XML"),
        (XML.replace("?>", '?>\n<!DOCTYPE d [<!ENTITY a "b">]>'), "line 2: the XML entity 'a'"),
        ('{"text": "<< a >> b", "label": "x"}', r"line 1: the text must mark one mention as \[\["),
        ('{"text": "<<a>> [[b]]"}', "with the spaces"),
        ('{"text": "<< a >> [[ b ]], p << 0.1"}', "twice"),
    ],
)
def test_a_bad_file_names_its_line_and_cause(read, content, cause):
    with pytest.raises(RelationError, match=cause):
        read(content)


def test_the_corpora_have_their_published_counts(public_data):
    sizes = {
        "bertsrc:all": 5031,
        "bertsrc:dev": 1006,
        "chemprot:all": 10065,
        "ddi2013:train": 27792,
    }
    assert {name: len(relation_tf.read(name)) for name in sizes} == sizes
    labels = {
        name: Counter(example.label for example in relation_tf.read(f"{name}:test"))
        for name in ("bertsrc", "bertsrc-binary", "ddi2013")
    }
    assert [len(counts) for counts in labels.values()] == [8, 2, 5]
    assert (labels["ddi2013"].total(), labels["ddi2013"]["none"]) == (5716, 5716 - 979)
