import re
from collections import Counter
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import relation_tf
from relation_tf import RelationError
from relation_tf.features.passages import passage_of
from tests.strategies import awkward

TIMEML = """<?xml version="1.0"?>
<TimeML>
<DOCID>flood-1</DOCID>
<DCT><TIMEX3 tid="t0" value="2020-05-04">4 May</TIMEX3></DCT>
<TEXT>Rivers &amp; lakes <EVENT eid="e1" class="OCCURRENCE">rose</EVENT> on
<TIMEX3 tid="t1" value="2020-05-01">Friday 😀</TIMEX3>. Nobody minded. The dam <SIGNAL>then</SIGNAL>
<EVENT eid="e2"> burst </EVENT>. It was old.</TEXT>
<MAKEINSTANCE eiid="ei1" eventID="e1" tense="PAST"/>
<MAKEINSTANCE eiid="ei2" eventID="e2" polarity="POS"/>
<TLINK eventInstanceID="ei1" relatedToTime="t1" relType="IS_INCLUDED"/>
<TLINK eventInstanceID="ei2" relatedToEventInstance="ei1" relType="SIMULTANEOUS"/>
<TLINK timeID="t0" relatedToEventInstance="ei2" relType="AFTER"/>
<SLINK eventInstanceID="ei1" subordinatedEventInstance="ei2" relType="MODAL"/>
</TimeML>
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "flood.tml").write_bytes(content.encode())
        return relation_tf.read(tmp_path)

    return read


def pairs(examples):
    return [
        (
            *(span.mention(each.text) + "/" + span.type for span in (each.head, each.tail)),
            each.label,
        )
        for each in examples
    ]


def test_each_tlink_is_an_example_with_its_sentences_types_and_attributes(read):
    examples = read(TIMEML)
    assert pairs(examples) == [
        ("rose/EVENT", "Friday 😀/TIMEX3", "IS_INCLUDED"),
        ("burst/EVENT", "rose/EVENT", "SIMULTANEOUS"),
        ("/DCT", "burst/EVENT", "AFTER"),
    ]
    first, last = "Rivers & lakes rose on\nFriday 😀.", "The dam then\n burst ."
    assert [each.text for each in examples] == [first, f"{first} Nobody minded. {last}", last]
    assert (examples[0].id, examples[0].document) == ("flood-1:ei1:t1", "flood-1")
    assert examples[0].fields == {
        "head_class": "OCCURRENCE",
        "head_tense": "PAST",
        "tail_value": "2020-05-01",
    }


@pytest.mark.parametrize(
    "changed",
    [
        TIMEML.replace("\n", "\r\n"),
        "\ufeff\n\n" + TIMEML,
        TIMEML.replace(">4 May</TIMEX3>", "/>"),
        re.sub(r"<(/?)(?=[A-Z])", r"<\1t:", TIMEML),
        TIMEML.replace("TLINK", "tlink").replace("relType", "RELTYPE"),
        TIMEML.replace("<TimeML>", '<!DOCTYPE TimeML SYSTEM "TimeML.dtd">\n<TimeML>'),
        TIMEML.replace("<DCT>", "")
        .replace("</DCT>", "")
        .replace('tid="t0"', 'tid="t0" functionInDocument="CREATION_TIME"'),
        TIMEML.replace("Nobody minded.", "<s><![CDATA[Nobody]]> minded.</s><!-- sic -->"),
        TIMEML.replace("<SLINK", '<MAKEINSTANCE eiid="ei0" eventID="e1"/>' * 2 + "<SLINK"),
        TIMEML.replace('eid="e1"', 'eid="e1" eiid="ei1"'),
    ],
)
def test_files_as_tools_write_them_read_the_same(read, changed):
    assert read(changed) == read(TIMEML)


def test_links_may_name_events_or_their_inline_instances(read):
    plain = "\n".join(line for line in TIMEML.split("\n") if "MAKEINSTANCE" not in line)
    inline = plain.replace('eid="e2"', 'eid="e2" eiid="ei2"').replace('"ei1"', '"e1"')
    assert pairs(read(inline.replace("eventInstanceID", "eventID"))) == pairs(read(TIMEML))


def test_documents_without_a_name_still_differ(read):
    unnamed = TIMEML.replace("<DOCID>flood-1</DOCID>", "")
    one, other = ({each.document for each in read(unnamed.replace("old", age))} for age in "ab")
    assert len(one) == len(other) == 1
    assert one != other


def test_a_sentence_or_section_tag_parts_words(read):
    content = """<TimeML><TITLE>Dam <EVENT eid="a">fails</EVENT></TITLE><TEXT><s>Rain
    fell</s><s><EVENT eid="b">Flood</EVENT>s came</s></TEXT><TLINK eventID="a" relatedToEvent="b"/>
    </TimeML>"""
    (example,) = read(content)
    assert example.text == "Dam fails\n\nRain\n    fell\n\nFloods came"
    assert pairs([example]) == [("fails/EVENT", "Flood/EVENT", None)]


@pytest.mark.parametrize(("name", "encoding"), [("Wałęsa", "ISO-8859-2"), ("東京", "Shift_JIS")])
def test_a_declared_encoding_counts(tmp_path, name, encoding):
    content = TIMEML.replace("Friday 😀", name).replace("?>", f' encoding="{encoding}"?>')
    for actual in (encoding, "utf-8"):
        (tmp_path / "a.tml").write_bytes(content.encode(actual))
        assert pairs(relation_tf.read(tmp_path))[0][1] == f"{name}/TIMEX3"


def test_a_file_without_links_is_named(read, tmp_path, caplog):
    unlinked = re.sub("<TLINK.*", "", TIMEML)
    with pytest.raises(RelationError, match="add a TLINK for each pair"):
        read(unlinked)
    (tmp_path / "notes.tml").write_bytes(unlinked.encode())
    assert len(read(TIMEML)) == 3
    assert "no pair of mentions in 'notes.tml'" in caplog.text


def test_a_link_to_an_empty_tag_is_skipped_with_a_warning(read, caplog):
    assert len(read(TIMEML.replace("Friday 😀", ""))) == 2
    assert "from 'ei1' to 't1' in 'flood-1'" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('relatedToTime="t1"', 'relatedToTime="t9"', "line 10: the TLINK names 't9', but no"),
        ('eventID="e2"', 'eventID="e7"', "line 9: the MAKEINSTANCE names 'e7', but no"),
        ('eiid="ei2"', 'eiid="ei1"', "line 10: the TLINK names 'ei1', and 2 tags"),
        ('relatedToTime="t1"', "", "line 10: the TLINK has no relatedToEventInstance"),
        ('eid="e2"', "", "line 7: the event has no eid"),
        ("&amp;", "&", "line 5: not valid XML.*write & as &amp;"),
        ("&amp;", "&nbsp;", "line 5: not valid XML.*as its character"),
        ("</TimeML>", "</TimeML><TimeML/>", "line 14: .*a file of its own"),
        ("</TimeML>", "<TimeML/></TimeML>", "line 14: a second document"),
        ("</TimeML>", "", "line 15: not valid XML"),
        ("<TimeML>", '<!DOCTYPE T [<!ENTITY a "aa">]><TimeML>', "line 2: the XML entity 'a'"),
        ("<TimeML>", '<!DOCTYPE T [<!ENTITY a SYSTEM "a">]><TimeML>', "line 2: the XML entity"),
        ("<TimeML>", '<!DOCTYPE T SYSTEM "t.dtd"><TimeML>&a;', "line 2: the XML entity 'a'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, old, new, message):
    with pytest.raises(RelationError, match=f"flood.tml: {message}"):
        read(TIMEML.replace(old, new))


def test_an_outside_dtd_is_never_fetched(read, file_server):
    _, address, asked = file_server
    assert read(TIMEML.replace("<TimeML>", f'<!DOCTYPE T SYSTEM "{address}/t.dtd"><TimeML>'))
    assert asked == []


pieces = st.lists(awkward.filter(lambda piece: piece != "\r"), max_size=12).map("".join)


@given(st.lists(pieces, min_size=5, max_size=5))
def test_offsets_hold_in_any_text(tmp_path_factory, around):
    before, head, between, tail, after = around
    head, tail = head + "x", "y" + tail
    content = (
        f'<TimeML><TEXT>{escape(before)}<EVENT eid="a">{escape(head)}</EVENT>{escape(between)}'
        f'<TIMEX3 tid="b">{escape(tail)}</TIMEX3>{escape(after)}</TEXT>'
        '<TLINK eventID="a" relatedToTime="b"/></TimeML>'
    )
    (path := tmp_path_factory.getbasetemp() / "any.tml").write_bytes(content.encode())
    (example,) = relation_tf.read(path)
    assert example.head.mention(example.text) == head.strip()
    assert example.tail.mention(example.text) == tail.strip()
    assert example.text in before + head + between + tail + after
    assert passage_of(example).head


def test_tbdense_has_the_published_links_without_simultaneous(public_data):
    splits = [relation_tf.read(f"tbdense:{split}") for split in ("train", "dev", "test")]
    assert [len({each.document for each in split}) for split in splits] == [22, 5, 9]
    examples = [each for split in splits for each in split]
    assert Counter(each.label for each in examples) == {
        **{"VAGUE": 4272, "BEFORE": 2275, "AFTER": 1794, "IS_INCLUDED": 861, "INCLUDES": 626}
    }
    assert {(each.head.type, each.tail.type) for each in examples} == {
        (head, tail) for head in ("EVENT", "TIMEX3") for tail in ("EVENT", "TIMEX3", "DCT")
    }
