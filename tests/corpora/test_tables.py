import csv
import io
import json
import unicodedata

import openpyxl
import pytest

import relation_tf
from relation_tf import Example, RelationError, Span

TEXT = 'Café "Rio" owns Cafés, Ltd; truly.'
HEADER, ROW = ["Sentence", "Subject", "Object", "Relation"], [TEXT, "Café", "Cafés, Ltd", "NA"]
EXPECTED = Example(TEXT, Span(0, 4), Span(16, 26), "NA")


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, ROW],
        [["TEXT", "Entity 1", "entity_2", "Label"], ROW],
        [["", "label", "e2", "e1", "sent"], [0, *ROW[::-1]]],
        [["text", "h_start", "h_end", "t_start", "t_end", "rel"], [TEXT, 0, 4.0, 16, 26, "NA"]],
        [
            ["sentence", "relation", "head", "head_offset", "tail", "tail_offset"],
            [TEXT, "NA", "Café", 0, "Cafés, Ltd", 16],
        ],
        [["text", "class"], ['<e1>Café</e1> "Rio" owns <e2>Cafés, Ltd</e2>; truly.', "NA"]],
        [["Our annotations, May"], ["text"], [], HEADER, ["", " "], ROW, [], HEADER],
    ],
)
def test_usual_columns_read_alike_however_they_are_saved(read, rows):
    for separator in ",;\t|":
        assert read(table(rows, separator)) == [EXPECTED]
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read(table(rows), encoding) == [EXPECTED]
    assert read(workbook(notes=[["Fill in the next sheet"]], pairs=rows)) == [EXPECTED]


def test_joined_files_and_numbers_as_labels(read):
    one, other = (table([HEADER, [*ROW[:3], label]]) for label in ("1", "1.0"))
    assert [each.label for each in read(f"\ufeff{one}\ufeff{other}")] == ["1", "1"]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Иван живет a b", "cp1251"), ("马云创立 a b", "gbk")]
)
def test_another_code_page_is_refused_and_not_garbled(read, text, encoding):
    with pytest.raises(RelationError, match="Save it as UTF-8"):
        read(table([HEADER, [text, "a", "b", "x"]]), encoding)


def test_a_sheet_that_is_passed_over_is_named(read, caplog):
    assert read(workbook(jan=[HEADER, ROW], feb=[["Sentnce", *HEADER[1:]], ROW])) == [EXPECTED]
    assert "and not 'feb'" in caplog.text


def test_flat_json_records_are_rows(read):
    assert read(json.dumps(dict(zip(HEADER, ROW, strict=True)))) == [EXPECTED]


def test_other_headings_are_named_and_further_columns_become_fields(read):
    saved = table([["Satz", "Von", "Nach", "Typ", "Von Type", "source"], [*ROW, "Shop", "blog"]])
    (example,) = read(saved, columns="text=satz,head=Von,tail=Nach,label=Typ")
    assert (example.tail, example.head.type) == (EXPECTED.tail, "Shop")
    assert (example.label, example.fields) == ("NA", {"source": "blog"})
    with pytest.raises(RelationError, match=r"no column holds the text.*--columns"):
        read(saved, name="data.csv")


def test_unquoted_tsv_may_open_a_text_with_a_quotation(read):
    (example,) = read('text\thead\ttail\n"Rio" owns Faro\tRio\tFaro\n')
    assert example == Example('"Rio" owns Faro', Span(1, 4), Span(11, 15))


@pytest.mark.parametrize(
    ("text", "mention", "start"),
    [
        ("IL-10 and IL-1 bind x", "IL-1", 10),
        ("Aspirin, not aspirin, and x", "aspirin", 13),
        ("😀 ASPIRIN and x", "aspirin", 2),
        ("New\r\nYork and x", "New York", 0),
        (unicodedata.normalize("NFD", "café or cafe x"), "cafe", 9),
        (unicodedata.normalize("NFD", "cafe or café x"), "café", 8),
        ("马云创立了阿里巴巴x", "阿里巴巴", 5),
        ("他在IBM工作x", "IBM", 2),
        ("그는 서울에 산다 x", "서울", 3),
    ],
)
def test_a_string_matches_whole_words_where_a_script_separates_them(read, text, mention, start):
    (example,) = read(table([["text", "head", "tail"], [text, mention, "x"]]))
    assert example.head.start == start


def test_bare_offsets_are_not_shifted_by_padding_or_line_ends(read):
    header = ["text", "head_start", "head_end", "tail_start", "tail_end"]
    rows = [
        [text, "0E+00", 4, 5, "1.0E+01"] for text in (" Zinc liver", "Zinc\r\nliver", "Zinc liver")
    ]
    assert {each.tail.mention(each.text) for each in read(table([header, *rows]))} == {"liver"}


def test_offsets_follow_the_strings_through_emoji_and_changed_line_ends(read):
    header = ["text", "head", "head_start", "head_end", "tail", "tail_start", "tail_end"]
    emoji, lines = ["😀 a b", "a", 3, 4, "b", 5, 6], ["a\r\n\r\nb", "a", 0, 1, "b", 3, 4]
    assert [each.tail.start for each in read(table([header, emoji, lines]))] == [4, 5]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            [HEADER, ROW, ["a b a", "a", "b", "x"]],
            "line 3: head: 'a' occurs 2 times.*head_start: 0 or 4",
        ),
        ([HEADER, ["IL-10 b", "IL-1", "b", "x"]], "line 2: head: 'IL-1' is only inside a longer"),
        (
            [HEADER, ["a\nb", "a", "b"], ["a", "a", "c"], ["", "a"]],
            "line 4: tail.*\nline 5: the text is empty",
        ),
        ([HEADER, [*ROW[:3], "#N/A"]], "line 2: the label is the spreadsheet's error"),
        ([HEADER, [*ROW, "more"]], "line 2: the row has 5 cells"),
        ([[*HEADER, "label"], ROW], "line 1: .*'Relation' and 'label'.*--columns label="),
        ([["text", "label"], ["a b", "x"]], "line 2: no column holds the head"),
        (
            [["text", "e1", "e2"], ["<e1>a</e1> <e2>b</e2>", "b", "a"]],
            "line 2: head: .*select 'a', not 'b'",
        ),
        ([[*HEADER, "subj_start", "obj_start"], [*ROW, 1, 16]], "line 2: head: its offsets select"),
        ([["x", "<e1>a</e1> <e2>b</e2>"]] * 2, "no header"),
    ],
)
def test_a_bad_row_is_named_with_its_remedy(read, rows, cause):
    with pytest.raises(RelationError, match=rf"data\.csv: .*{cause}"):
        read(table(rows), name="data.csv")


def test_a_quote_that_never_closes_swallows_no_rows(read):
    with pytest.raises(RelationError, match="line 2: a quoted cell"):
        read('text,head,tail\n"a b,a,b\nc d,c,d\n')


def test_sheets_are_never_joined_unasked(tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook(train=[HEADER, ROW, ROW], test=[HEADER, ROW, ["a", "b", "c"]]))
    with pytest.raises(RelationError, match=r"book\.xlsx:train"):
        relation_tf.read(path)
    assert relation_tf.read(f"{path}:Train") == [EXPECTED] * 2
    with pytest.raises(RelationError, match="sheet 'test', row 3: head"):
        relation_tf.read(f"{path}:test")


@pytest.mark.parametrize(
    "text", ["=cmd|' /C calc'!A0 x", "+1 x", "-2 x", "@SUM(A1) x", " =1 x", "'=1 x"]
)
def test_a_cell_that_starts_like_a_formula_stays_text(tmp_path, text):
    example = Example(
        text, Span(0, 2), Span(len(text) - 1, len(text)), "=x", "-1", fields={"=a": "@b"}
    )
    for name in ("out.csv", "out.xlsx"):
        relation_tf.convert([example], out=tmp_path / name)
        assert relation_tf.read(tmp_path / name) == [example]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.strip()[0] in "=+-@"]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet.rows for cell in row} == {"s", "n"}


def test_a_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    with pytest.raises(RelationError, match="32,767"):
        relation_tf.convert(
            [Example("a b" * 11_000, Span(0, 1), Span(2, 3))], out=tmp_path / "a.xlsx"
        )
    assert not list(tmp_path.iterdir())
