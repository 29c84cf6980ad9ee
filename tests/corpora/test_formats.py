import json
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import relation_tf
from relation_tf import Example, Prediction, RelationError, Span
from relation_tf.corpora.files import MAX_RECORD
from relation_tf.corpora.markers import MARKER, mark, parse_marked
from tests import strategies

SEMEVAL = (
    '1\t"The <e1>café</e1> is in "the" <e2>old town</e2>."\nPart-Whole(e1,e2)\nComment: easy\n\n'
    '2\t"<e2>Rain</e2> caused a <e1>flood</e1>."\nOther\nComment:\n\n'
)
EXPECTED = [
    Example(
        'The café is in "the" old town.',
        Span(4, 8),
        Span(21, 29),
        "Part-Whole(e1,e2)",
        id="1",
        fields={"comment": "easy"},
    ),
    Example("Rain caused a flood.", Span(14, 19), Span(0, 4), "Other", id="2"),
]


@pytest.mark.parametrize(
    "clean", [SEMEVAL, relation_tf.convert(EXPECTED)], ids=["semeval", "jsonl"]
)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n\n" + text.replace("\n", " \n\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\t", "   "),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, clean, saved):
    assert read(saved(clean)) == EXPECTED


@pytest.mark.parametrize("indent", [None, 2])
def test_json_records_in_any_layout(read, indent):
    records = [each.to_record() for each in EXPECTED]
    assert read(json.dumps(records, indent=indent)) == EXPECTED
    assert read(json.dumps({"version": 2, "examples": records}, indent=indent)) == EXPECTED
    assert read("\n".join(json.dumps(each, indent=indent) for each in records)) == EXPECTED


@pytest.mark.parametrize(
    ("line", "label", "identifier"),
    [
        ("1990 saw <e1>rain</e1> and <e2>floods</e2>.", None, None),
        ("1990 saw <e1>rain</e1> and <e2>floods</e2>.\tcauses", "causes", None),
        ("1990 saw <e1>rain</e1> and <e2>floods</e2>.;causes", "causes", None),
        ("causes\t1990 saw <e1>rain</e1> and <e2>floods</e2>.", "causes", None),
        ('7\t"1990 saw <e1>rain</e1> and <e2>floods</e2>."\t"causes"', "causes", "7"),
    ],
)
def test_plain_marked_lines(read, line, label, identifier):
    expected = Example("1990 saw rain and floods.", Span(9, 13), Span(18, 24), label, identifier)
    assert read(f"My examples\n\n{line}\r\n{line}") == [expected] * 2


def test_a_late_windows_character_still_decides_the_encoding(read):
    plain = "<e1>rain</e1> <e2>flood</e2>" + " " * 1000 + "\n"
    assert read(plain * 300 + "<e1>café</e1> <e2>b</e2>", "cp1252")[-1].text == "café b"


def test_a_record_past_the_limit_is_refused(read):
    record = json.dumps({**EXPECTED[0].to_record(), "note": "x" * MAX_RECORD})
    for content in (record, f"[{record}]", "text,head,tail\n" + "x" * (MAX_RECORD + 1)):
        with pytest.raises(RelationError, match="longer than the limit"):
            read(content)


@pytest.mark.parametrize("rare", ["\ue2d1", "\x80", "µ"])
def test_valid_utf8_is_never_taken_for_another_encoding(read, rare):
    assert read(f'1\t"{rare}<e1>a</e1><e2>b</e2>"')[0].text == f"{rare}ab"


def test_semeval_without_labels(read):
    (example,) = read('8001\t"<e1>Rain</e1> fell on <e2>us</e2>."\r\n')
    assert example == Example("Rain fell on us.", Span(0, 4), Span(13, 15), id="8001")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        ("a,b\n1,2\n", "not recognised"),
        (SEMEVAL[:20], "line 1: .*closing quote"),
        (SEMEVAL[: SEMEVAL.index(",e2")], "line 2: .*cut short"),
        (SEMEVAL[: SEMEVAL.index("Other")], "line 5: .*no label"),
        (SEMEVAL.replace("</e2> caused", " caused"), "line 5: unmatched markers"),
        (SEMEVAL.replace("flood", ""), "line 5: .*empty"),
        (relation_tf.convert(EXPECTED)[:-20], "line 2: not valid JSON"),
        (SEMEVAL + '3\t"<e1>a</e1> <e2>b</e2>"\t"causes"\n', "line 9: .*two columns"),
        ("1\t<e1>a</e1> <e2>b</e2>\tcauses\tsure\n", "line 1: .*more columns"),
        ("<e1>a</e1> <e2>b</e2>\nc and d\n<e1>e</e1>\n", "line 2: unmatched.*\nline 3: unmatched"),
        (json.dumps([EXPECTED[0].to_record()], indent=2)[:-2], "list does not end"),
        (
            '[{"text": "a",\n"head": {}},\n\n{"text": "b"}]',
            "line 1, record 1: .*\nline 4, record 2",
        ),
        ('{"train": [{"a": 1}], "test": [{"a": 1}]}', "several lists"),
        ('{"text": ' + "[" * 101 + "]" * 101 + "}", "line 1: .*limit of 100"),
        ("<e1>é</e1> <e2>b</e2>".encode() + b" " * 2**18 + b"\n\xe9", "line 2: .*mix of encodings"),
        ('{"a":' * 100_000, "line 1: .*too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_its_name_line_and_cause(read, content, cause):
    with pytest.raises(RelationError, match=rf"data\.txt: .*{cause}"):
        read(content)


@given(st.lists(strategies.examples(), min_size=1, max_size=3))
def test_json_lines_round_trip(read, examples):
    assert read(relation_tf.convert(examples)) == examples


@given(strategies.examples())
def test_markers_round_trip(example):
    assume(not MARKER.search(example.text))
    assert parse_marked(mark(example)) == replace(example, label=None)


@given(strategies.examples())
def test_semeval_round_trip_keeps_offsets(read, example):
    assume("\0" not in example.text)
    one_line = example.text.replace("\n", " ").replace("\r", " ").replace("\t", " ")
    assert read(relation_tf.convert([example], "semeval")) == [
        replace(example, text=one_line, id="1")
    ]


@given(st.data(), st.sampled_from([SEMEVAL, relation_tf.convert(EXPECTED)]))
def test_a_mangled_file_is_read_or_refused_but_never_crashes(read, data, clean):
    start = data.draw(st.integers(0, len(clean)))
    junk, end = data.draw(st.binary(max_size=4)), start + data.draw(st.integers(0, 30))
    try:
        examples = read(clean.encode()[:start] + junk + clean.encode()[end:])
    except RelationError as error:
        refusal = str(error)
    else:
        assert all(example.head.mention(example.text) for example in examples)
        return
    assert "data.txt" in refusal


def test_inclusive_ends_are_pointed_out(read, demo, caplog):
    read(relation_tf.convert(demo))
    assert not caplog.text
    records = [each.to_record() for each in demo]
    for record in records:
        record["head"]["end"] -= 1
        record["tail"]["end"] -= 1
    read(json.dumps(records))
    assert "end is exclusive" in caplog.text


@pytest.mark.parametrize("to", ["semeval", "answers"])
def test_saved_predictions_convert_as_fresh_ones_do(read, to):
    answers = [Prediction(EXPECTED[0], "Other", 1.0, {"Other": 1.0})]
    saved = read(relation_tf.convert(answers))
    assert relation_tf.convert(saved, to) == relation_tf.convert(answers, to)


def test_the_answer_file_holds_predictions_or_else_labels():
    answer = Prediction(EXPECTED[0], "Other", 1.0, {"Other": 1.0})
    assert relation_tf.convert([answer], "answers") == "1\tOther\n"
    assert relation_tf.convert(EXPECTED, "answers") == "1\tPart-Whole(e1,e2)\n2\tOther\n"
